#include "cells.h"
#include "film.h"
#include "fractals.h"

// Water in metres, with +Y up. It reads `foam`, `crest`, `roughness` and `depth` from a displacement that has them.
surface water(
    color deepcolor = (0.002, 0.026, 0.052);  // of the light that comes back from the depths
    color crestcolor = (0.02, 0.38, 0.37);    // of the light that shines through a crest
    color foamcolor = 0.85;                   // of the foam
    float foamsize = 0.7;                     // width of the holes in thin foam
    float glitter = 1;                        // weight of the lights' reflections
    float roughness = 0.04;                   // the RMS slope of ripples too small to see; it widens the glitter
    float visibility = 6000;                  // the distance at which haze hides two thirds of the water
    string map = "sky";                       // what it reflects: a latitude-longitude picture, or "sky"
    float clarity = 0;                        // the distance through it that hides two thirds of the bed; 0 for opaque
    varying float depth = 1;                  // down to the bed, unless the displacement has an output of this name
)
{
    float schlick(float cosine)
    {
        return 0.02 + 0.98 * pow(1 - clamp(cosine, 0, 1), 5);
    }

    float foam = 0, crest = 0, unseen = 0;
    displacement("foam", foam);
    displacement("crest", crest);
    displacement("roughness", unseen);
    float variance = roughness * roughness + unseen * unseen + 1e-5;
    vector view = -normalize(I), level = normalize(vector(view[0], 0, view[2]));
    normal n = normalize(N);

    // Of the ripples too small to see, those that lean towards the eye hide the rest.
    float facing = max(n . view, 0), lean = 0.4 * variance / sqrt(facing * facing + 0.3 * variance);
    color mirrored = 0;
    float reflectance = 0;
    for (float side = -1; side <= 1; side += 2) {
        normal facet = normalize(n + view * (lean + 0.4 * side * sqrt(variance)));
        float part = schlick(facet . view) / 2;
        vector ray = reflect(-view, facet);
        // A ray that leaves low meets another wave, which passes on some of the sky above.
        float open = mix(0.55, 1, smoothstep(-0.05, 0.1, ray[1]));
        ray[1] = abs(ray[1]) + 0.02;
        color above = environment(map, ray);
        // The built-in sky has its highlights rolled off, and a dim reflection needs them back.
        mirrored += part * open * (map == "sky" ? above / (1 - 0.6 * min(above, 1)) : above);
        reflectance += part;
    }

    // The same ripples break the glitter into sparks, a few pixels wide.
    point pixel = transform("raster", P);
    vector spark = vector noise(point(0.45 * pixel[0], 0.9 * pixel[1], 5 * P[1])) - 0.5;
    normal sparkling = normalize(n + 3 * unseen * spark);
    float width = variance - 0.7 * unseen * unseen;

    color horizon = environment(map, -level);
    color skylight = ambient() + 0.3 * horizon;
    skylight += 0.35 * (environment(map, vector(0, 1, 0)) + environment(map, vector(0.7, 0.3, 0.6)));
    color daylight = skylight, onfoam = skylight + 0.4 * horizon, glints = 0;
    illuminance(P) {
        vector light = normalize(L), halfway = normalize(light + view);
        daylight += Cl * max(light[1], 0);
        onfoam += Cl * max(0.6 * (n . light) + 0.3, 0);
        // Beckmann's distribution of slopes.
        float cosine2 = max(pow(sparkling . halfway, 2), 1e-4);
        float facets = exp((1 - 1 / cosine2) / width) / (width * cosine2 * cosine2);
        float unwanted = 0;
        lightsource("__nonspecular", unwanted);
        glints += Cl * (1 - unwanted) * (facets * schlick(view . halfway) * smoothstep(0, 0.05, n . light));
    }
    // The near side of a high, steep wave is lit from behind.
    float thin = pow(smoothstep(-0.6, 1.5, crest), 2) * (0.06 + 1.7 * smoothstep(0.05, 0.75, n . level));
    color body = deepcolor * daylight + crestcolor * (thin * (horizon + skylight) / 2 + 0.15 * foam * daylight);
    // What is not mirrored goes down to the bed and back, and loses its red first.
    color clear = 0;
    if (clarity > 0) {
        float below = depth;
        displacement("depth", below);
        float sinking = sqrt(1 - (1 - facing * facing) / (1.33 * 1.33));
        clear = exp(-max(below, 0) * (1 + 1 / sinking) / (2 * clarity) * color(2.6, 0.75, 0.6));
        body *= 1 - clear;
        clear *= 1 - reflectance;
    }
    Ci = (1 - reflectance) * body + mirrored + glints * (0.22 * glitter / (4 * (facing + lean) + 0.1));

    // Thick foam is whole. As it thins, holes of three sizes open until only lace is left.
    if (foam > 0) {
        point p = P / foamsize;
        float blur = pixelwidth(P) / foamsize, holes = 0;
        float mottle = fractal(0.5 * p, 4, 0.7, 0.5 * blur), bubbles = fractal(9 * p, 3, 0.9, 9 * blur);
        p += 0.7 * vector noise(1.3 * p) + 0.04 * bubbles;
        for (float scale = 1; scale < 9; scale *= 2.7) {
            float first, second, id;
            cells(scale * p, first, second, id);
            holes += mix(0.3, 1 - first / second, resolved(1 / scale, 0.5 * blur)) / sqrt(scale);
        }
        float thickness = foam * (1.25 + 0.9 * mottle) + sqrt(foam) * (0.22 + 0.25 * bubbles) - 0.8 * holes;
        float cover = 1 - exp(-2.2 * max(thickness, 0));
        Ci = mix(Ci, foamcolor * onfoam * (1 + 0.3 * bubbles), cover * smoothstep(0, 0.1, foam));
        if (clarity > 0)
            clear *= 1 - cover * smoothstep(0, 0.1, foam);
    }

    float unhazed = exp(-length(I) / visibility);
    Ci = Os * mix(horizon, rolloff(Ci), unhazed);
    Oi = Os * (clarity > 0 ? 1 - clear * unhazed : color 1);
}
