#include "expect.h"
void add_twice(output float first, second) { first += 1; second += 1; }
displacement operators()
{
    vector v = (0, s, 0);
    SAME(v ? 1 : 0, s > 0); SAME(!v, s == 0); SAME(v && t, s > 0 && t > 0);
    SAME(step(0.5, color(0, 0.5, 1)), color(0, 1, 1)); SAME(sign(vector(-2, 0, 3)), vector(-1, 0, 1));
    SAME(smoothstep(0, 1, color(-1, 0.5, 2)), color(0, 0.5, 1));

    // An element is passed by reference, whether or not its index varies.
    float counts[2], which = step(0.5, s);
    add_twice(counts[which], counts[which]);
    SAME(counts[which], 2); SAME(counts[1 - which], 0);
    DONE;
}
