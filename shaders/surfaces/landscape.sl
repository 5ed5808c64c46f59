#include "film.h"
#include "fractals.h"

// Water, grass, forest, rock and snow, by the `altitude`, `steepness` and `cavity` of a displacement like `terrain`.
surface landscape(
    color watercolor = (0.012, 0.06, 0.1);    // of deep water
    color grasscolor = (0.15, 0.17, 0.045);   // of open ground
    color forestcolor = (0.02, 0.05, 0.02);   // of the woods
    color rockcolor = (0.15, 0.135, 0.125);   // of cliffs and high ground
    float treeline = 0.3;                     // the altitude at which plants give out
    float snowline = 0.6;                     // the altitude at which snow begins
    float grain = 0.04;                       // width of the largest patches
    float visibility = 0;                     // the distance at which haze hides two thirds of the land; 0 for no haze
)
{
    normal n = faceforward(normalize(N), I);
    float altitude = max(P[1], 0), steepness = length(n ^ vector(0, 1, 0)), cavity = 0.5;
    displacement("altitude", altitude);
    displacement("steepness", steepness);
    displacement("cavity", cavity);
    point p = P / grain;
    float width = pixelwidth(P) / grain;
    float patches = fractal(p, 6, 0.75, width), speckle = fractal(9 * p, 3, 0.8, 9 * width);

    float woods = smoothstep(0, 0.15, patches + cavity - 0.1 - 0.7 * altitude / treeline + 0.4 * speckle);
    color ground = mix(grasscolor, forestcolor, woods) * (1 + 0.6 * speckle);
    float bare = smoothstep(0.7, 1.5, altitude / treeline + 0.5 * patches);
    bare = max(bare, smoothstep(0.7, 0.8, steepness + 0.1 * patches));
    ground = mix(ground, rockcolor * (1.3 - 0.6 * cavity + 0.4 * patches + 0.3 * speckle), bare);
    // Snow lies lower in the gullies, and slides off cliffs.
    float snow = altitude - snowline + 0.5 * (cavity - 0.5) + 0.08 * patches - 0.6 * smoothstep(0.6, 0.9, steepness);
    ground = mix(ground, color 0.85, smoothstep(-0.02, 0.02, snow));
    ground = mix(color(0.3, 0.26, 0.18), ground, smoothstep(0, 0.008, altitude));

    float wet = 1 - smoothstep(-0.002, 0, altitude);
    ground = mix(ground, watercolor * (1 + color(2, 2.2, 1.2) * exp(25 * min(altitude, 0))), wet);
    Ci = ground * (ambient() * (1.3 - 0.6 * cavity * (1 - wet)) + diffuse(n));
    vector ray = normalize(I);
    Ci += wet * (0.02 + 0.6 * pow(1 - abs(ray . n), 5)) * environment("sky", reflect(ray, n));

    Ci = rolloff(Ci);
    if (visibility > 0) {
        color clear = exp(-pow(length(I) / visibility, 2) * color(0.7, 0.95, 1.35));
        Ci = mix(environment("sky", vector(ray[0], 0, ray[2])), Ci, clear);
    }
    Oi = Os;
    Ci *= Os;
}
