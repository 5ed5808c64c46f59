#include "cells.h"
#include "fractals.h"

// Broken stone: chipped facets at four scales, cracks and grit. It needs no texture coordinates.
displacement rock(
    float height = 0.15;   // of the largest facets
    float size = 1.1;      // their width
    float cracks = 0.5;    // depth of the cracks, 0..1
    float grit = 0.5;      // height of the fine roughness, 0..1
    float seed = 0;        // each whole number gives another stone
    output varying float cavity = 0;  // 1 in a crack
    output varying float tint = 0;    // 0..1, in beds across the stone
)
{
    point p = transform("shader", P) / size + seedshift(seed);
    float width = footprint(p), rough = fractal(5 * p, 7, 0.6, 5 * width);
    // The stone splits along tilted beds, so its cells are flattened.
    vector bed = normalize(vector(0.35, 1, 0.2));
    point q = p + bed * (0.5 * (p . bed)) + 0.06 * vector noise(2.5 * p) + 0.012 * rough;
    float relief = 0, weight = 1;
    for (float i = 0; i < 4; i += 1) {
        float first, second, id;
        cells(q, first, second, id);
        // Each cell is a shallow scoop with a sharp rim, and stands a step above or below its neighbours.
        float border = second * second - first * first, broken = smoothstep(0.45, 0.65, float noise(q + 31));
        relief += weight * (first * first - 0.3 + 0.6 * (id - 0.5) * smoothstep(0, 0.15, border));
        float crack = (1 - smoothstep(0, 0.04, border)) * broken * pow(0.6, i);
        relief -= 0.25 * cracks * weight * crack;
        cavity = max(cavity, min(2 * cracks, 1) * crack);
        q = 2.3 * q + 11;
        weight *= 0.4;
    }
    tint = clamp(0.5 + 0.6 * fractal(0.6 * p + bed * (4 * (p . bed)) + 0.1 * rough, 4, 0.7, 4 * width), 0, 1);
    P += normalize(N) * height * (relief + 0.1 * grit * rough);
    N = calculatenormal(P);
}
