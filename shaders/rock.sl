#include "cells.h"
#include "fractals.h"

// Broken stone: flat facets at three scales, cracks and grit. It needs no texture coordinates.
displacement rock(
    float height = 0.16;   // of the largest facets
    float size = 0.8;      // their width
    float cracks = 0.5;    // depth of the cracks, 0..1
    float grit = 0.5;      // height of the fine roughness, 0..1
    float seed = 0;        // each whole number gives another stone
    output varying float cavity = 0;  // 1 in a crack
    output varying float tint = 0;    // 0..1, in beds across the stone
)
{
    point p = transform("shader", P) / size + seedshift(seed);
    float width = footprint(p), rough = fractal(5 * p, 7, 0.6, 5 * width);
    point q = p + 0.1 * (vector noise(2.5 * p) - 0.5) + 0.008 * rough;
    float relief = 0.8 * fractal(0.7 * p, 2, 0.5, 0), weight = 1;
    for (float i = 0; i < 4; i += 1) {
        float first, second, id;
        cells(q, first, second, id);
        // The difference of the squares is flat on each side of a cell, so it makes facets.
        float border = second * second - first * first;
        relief += weight * (min(border, 0.25 + 0.4 * id) - 0.25);
        float crack = (1 - smoothstep(0, 0.035, border)) * smoothstep(0.45, 0.65, float noise(q + 31)) * pow(0.7, i);
        relief -= 0.25 * cracks * weight * crack;
        cavity = max(cavity, min(2 * cracks, 1) * crack);
        q = 1.2 * nextoctave(q);
        weight *= 0.36;
    }
    tint = clamp(0.5 + 0.6 * fractal(p * vector(0.6, 4, 0.6) + 0.1 * rough, 4, 0.7, 4 * width), 0, 1);
    P += normalize(N) * height * (relief + 0.1 * grit * rough);
    N = calculatenormal(P);
}
