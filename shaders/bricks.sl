#include "fractals.h"
#include "tiles.h"

// Worn bricks with raked joints, laid out in s and t.
displacement bricks(
    float height = 0.018;  // of the bricks above the mortar
    float columns = 6;     // bricks along s; a whole number closes round a cylinder
    float rows = 16;       // courses along t
    float stagger = 0.5;   // how far each course slides from the last, as a part of a brick
    float joint = 0.14;    // width of the joints, as a part of a course
    float wear = 0.5;      // chips, pits and uneven laying, 0..1
    float seed = 0;        // each whole number gives another wall
    output varying float cavity = 0;  // 1 on the mortar
    output varying float tint = 0;    // 0..1, another for each brick
)
{
    float column, row, along, up, aspect = rows / columns;
    bond(s * columns, t * rows, stagger, column, row, along, up);
    vector chance = vector cellnoise(point(mod(column, columns), row, seed)) - 0.5;
    tint = chance[0] + 0.5;

    point p = transform("shader", P) / (5 * max(abs(height), 1e-6)) + seedshift(seed);
    float width = footprint(p), chips = fractal(p, 4, 0.6, width), grit = fractal(4 * p, 4, 0.75, 4 * width);
    float inside = inset(along * aspect, up, aspect - joint, 1 - joint, 0.06);
    inside -= 0.12 * wear * pow(max(chips + 0.3, 0), 2);
    float face = 1 + wear * (0.5 * chance[1] + 0.7 * chance[2] * along + 0.25 * chips + 0.12 * grit);
    face -= 0.5 * wear * smoothstep(0.35, 0.7, grit);
    cavity = 1 - smoothstep(-0.02, 0.01, inside);
    P += normalize(N) * height * mix(0.1 * grit + 0.1, face, smoothstep(-0.03, 0.06, inside));
    N = calculatenormal(P);
}
