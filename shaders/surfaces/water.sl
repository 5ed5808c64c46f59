#include "fractals.h"

// Deep water in metres, with +Y up. It reads `foam`, `crest` and `roughness` from a displacement that has them.
surface water(
    color deepcolor = (0.003, 0.022, 0.04);  // of the light that comes back from the depths
    color crestcolor = (0.02, 0.26, 0.21);   // of the light that shines through a crest
    color foamcolor = 0.85;                  // of the foam
    float foamsize = 0.6;                    // width of the holes in thin foam
    float glitter = 1;                       // weight of the lights' reflections
    float roughness = 0.035;                 // the RMS slope of ripples too small to see; it widens the glitter
    float visibility = 9000;                 // the distance at which haze hides two thirds of the water
    string map = "sky";                      // what it reflects: a latitude-longitude picture, or "sky"
)
{
    float foam = 0, crest = 0, unseen = 0;
    displacement("foam", foam);
    displacement("crest", crest);
    displacement("roughness", unseen);
    float variance = roughness * roughness + unseen * unseen;
    vector view = -normalize(I), level = normalize(vector(view[0], 0, view[2]));
    normal n = normalize(N);

    // Of the ripples too small to see, those that lean towards the eye hide the rest.
    float facing = max(n . view, 0), lean = 0.5 * variance / sqrt(facing * facing + 0.3 * variance + 1e-9);
    color mirrored = 0;
    float reflectance = 0;
    for (float side = -1; side <= 1; side += 2) {
        normal facet = normalize(n + view * (lean + 0.4 * side * sqrt(variance)));
        float part = 0.5 * (0.02 + 0.98 * pow(1 - clamp(facet . view, 0, 1), 5));
        vector ray = reflect(-view, facet);
        // A ray that leaves low meets another wave, which passes on a little of the sky above.
        float open = mix(0.45, 1, smoothstep(-0.05, 0.1, ray[1]));
        ray[1] = abs(ray[1]) + 0.02;
        mirrored += part * open * environment(map, ray);
        reflectance += part;
    }

    color skylight = (environment(map, vector(0, 1, 0)) + environment(map, vector(0.7, 0.3, 0.6))) / 2 + ambient();
    color daylight = skylight, onfoam = skylight, through = 0, glints = 0;
    illuminance(P) {
        vector light = normalize(L), halfway = normalize(light + view);
        daylight += Cl * max(light[1], 0);
        onfoam += Cl * max(0.7 * (n . light) + 0.2, 0);
        through += Cl * pow(0.5 - 0.5 * (light . view), 3);
        // Beckmann's distribution of slopes, with Schlick's Fresnel term.
        float cosine2 = max(pow(n . halfway, 2), 1e-4), width = variance + 1e-4;
        float facets = exp((1 - 1 / cosine2) / width) / (width * cosine2 * cosine2);
        float kr = 0.02 + 0.98 * pow(1 - max(view . halfway, 0), 5);
        glints += Cl * (facets * kr * smoothstep(0, 0.05, n . light) / (4 * (facing + lean) + 0.1));
    }
    float thin = smoothstep(-0.3, 1.3, crest) * smoothstep(-0.05, 0.45, n . level);
    color body = deepcolor * daylight + crestcolor * (thin * (0.3 * through + 0.2 * skylight) + 0.2 * foam * daylight);
    Ci = (1 - reflectance) * body + mirrored + 0.25 * glitter * glints;

    // Thick foam is whole; thin foam is lace.
    point p = P / foamsize;
    float width = footprint(p);
    float lace = abs(fractal(p, 4, 0.65, width)) + 0.3 * (1 - resolved(1, 0.5 * width));
    float mottle = fractal(0.4 * p + 9, 6, 0.8, 0.4 * width);
    float cover = smoothstep(0, 0.7, foam * (1.15 + 0.8 * mottle) - lace - 0.06);
    Ci = mix(Ci, foamcolor * onfoam, cover);

    // Highlights roll off to white, and the distance fades into the sky at the horizon.
    color over = max(Ci - 0.6, 0);
    Ci += 0.4 * (1 - exp(-over / 0.4)) - over;
    Ci = mix(environment(map, -level), Ci, exp(-length(I) / visibility));
}
