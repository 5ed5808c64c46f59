#include "film.h"
#include "fractals.h"

// Sand, weed, scrub and cliffs, by height and slope.
surface shore()
{
    normal n = normalize(N);
    float height = P[1], width = pixelwidth(P);
    float patches = fractal(P / 7, 5, 0.7, width / 7), leaves = fractal(P / 0.9, 3, 0.8, width / 0.9);

    color sand = color(0.6, 0.53, 0.36) * (0.75 + 0.25 * smoothstep(0, 0.4, abs(height - 0.05)));
    color weed = color(0.1, 0.13, 0.06);
    color scrub = mix(color(0.025, 0.07, 0.015), color(0.13, 0.19, 0.035), smoothstep(-0.5, 0.6, patches + leaves));
    color cliff = color(0.23, 0.2, 0.17) * (1 + 0.5 * leaves);

    color albedo = mix(sand, weed, smoothstep(0.2, 0.35, patches + 0.2 * leaves) * (1 - smoothstep(-1.6, -0.7, height)));
    albedo = mix(albedo, scrub, smoothstep(1.2, 1.5, height + 0.7 * patches + 0.5 * leaves));
    albedo = mix(albedo, cliff, (1 - smoothstep(0.6, 0.7, n[1] + 0.15 * patches)) * smoothstep(0, 1, height));
    Ci = rolloff(albedo * (ambient() + diffuse(n)));
}
