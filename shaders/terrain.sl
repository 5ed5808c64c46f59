#include "fractals.h"

// Mountain ranges, with gullies that run downhill and branch.
displacement terrain(
    float height = 0.3;     // from the lowest ground to the highest peaks
    float size = 0.9;       // from one range to the next
    float erosion = 1;      // depth of the gullies
    float octaves = 6;      // of gullies, each half the size of the last
    float sealevel = 0.15;  // ground below this part of the height lies under flat water
    float seed = 0;         // each whole number gives another land
    output varying float altitude = 0;   // 0 at the shore and about 1 on the peaks; negative under water
    output varying float steepness = 0;  // the sine of the slope
    output varying float cavity = 0;     // from 0 on spurs to 1 in gullies
)
{
    float ranges(point p)
    {
        return ridges(p, 2, 0.06) * smoothstep(0.05, 0.8, float noise(0.7 * p + 17));
    }

    point p = transform("shader", P) / size + seedshift(seed);
    normal up = normalize(ntransform("shader", N));
    float width = footprint(p), land = ranges(p), nudge = 0.02;
    vector uphill = 0;
    for (float axis = 0; axis < 3; axis += 1) {
        vector aside = 0;
        aside[axis] = nudge;
        uphill[axis] = (ranges(p + aside) - ranges(p - aside)) / (2 * nudge);
    }

    // Each octave cuts along the slope that the earlier ones have left.
    float depth = 0.05 * erosion * smoothstep(0, 0.6, land), frequency = 6;
    for (float i = 0; i < octaves; i += 1) {
        vector contour = up ^ uphill, gradient = 0;
        float cut = furrows(frequency * p, contour / (length(contour) + 0.35), gradient);
        float shown = resolved(1 / frequency, 0.7 * width);
        land += shown * depth * cut;
        uphill += shown * depth * frequency * gradient;
        cavity -= 0.22 * shown * cut;
        depth *= 0.5;
        frequency *= 2.03;
    }
    land += 0.016 * fractal(9 * p, 7, 0.6, 9 * width);

    normal level = normalize(N);
    altitude = (land - sealevel) / max(0.85 - sealevel, 0.01);
    cavity = clamp(cavity + 0.5, 0, 1);
    P += level * height * max(land - sealevel, 0) / 0.85;
    N = calculatenormal(P);
    steepness = length(N ^ level);
}
