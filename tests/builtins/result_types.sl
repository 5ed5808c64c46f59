#include "expect.h"
#define snoise(p) (2 * noise(p) - 1)
float own() { return 1; }
color own() { return color(2, 3, 4); }
displacement result_types()
{
    point p = 3.3 * P + 0.4, three = point noise(p), assigned = noise(p);
    float one = float noise(p);
    vector v = (1, 2, 3);
    SAME(assigned, three); SAME(v * noise(p), v * three); SAME(length(noise(p)), length(three));
    SAME(noise(p) * v, one * v); SAME(2 * noise(p) * v, 2 * one * v); SAME(v * snoise(p), v * (2 * one - 1));
    SAME(vector snoise(p), 2 * three - 1);

    color tint = noise(p), grey = 0.5 * noise(p), dirtied = tint;
    dirtied *= 1 - 0.3 * noise(p);
    SAME(tint, three); SAME(grey, 0.5 * one); SAME(dirtied, tint * (1 - 0.3 * one));
    SAME(tint * noise(p), tint * three); SAME(noise(p) * tint, one * tint);
    SAME(tint * (1 + 0.2 * snoise(p)), tint * (0.8 + 0.4 * one)); SAME(color snoise(p), 2 * three - 1);
    color above = environment("sky", v), mirrored = 0.5 * environment("sky", v);
    SAME(mirrored, 0.5 * above); SAME(environment("sky", v) * tint, above * tint);
    SAME(tint + noise(p) * environment("sky", v), tint + one * above);
    SAME(float own(), 1); SAME(tint * own(), tint * color(2, 3, 4));

    // The kind of a transform is in its name, whatever takes the result.
    matrix m = translate(scale(matrix 1, point(2, 1, 1)), vector(1, 0, 0));
    vector moved = transform(m, v);
    point stretched = vtransform(m, v), squeezed = ntransform(m, v);
    SAME(moved, vector(4, 2, 3)); SAME(stretched, point(2, 2, 3)); SAME(squeezed, point(0.5, 2, 3));
    DONE;
}
