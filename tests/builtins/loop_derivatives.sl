#include "expect.h"

float slope(float x) { return Du(x); }

// Each loop sums the slopes 1, 2, 4... for 2 rounds on the left and 5 on the right.
displacement loop_derivatives()
{
    float rounds = s < 0.5 ? 2 : 5, wanted = s < 0.5 ? 3 : 31, i, f, sum, x;

    for (i = 0, f = 1, sum = 0; i < rounds; i += 1, f *= 2)
        sum += Du(f * s);
    NEAR(sum, wanted, 1e-3);
    SAME(f, wanted + 1);
    SAME(i, rounds);

    for (i = 0, x = s, sum = 0; i < 9; i += 1) {
        if (i >= rounds)
            break;
        sum += slope(x);
        x *= 2;
    }
    NEAR(sum, wanted, 1e-3);
    SAME(x, s * (wanted + 1));

    for (i = 0, x = s, sum = 0; i < 9 + t; i += 1) {
        sum += Du(x);
        if (i + 1 < rounds)
            x *= 2;
        else
            break;
    }
    NEAR(sum, wanted, 1e-3);
    SAME(x, s * (wanted + 1) / 2);

    // Two variables that swap are each the other's next value.
    float a = s, b = 3 * s;
    for (i = 0, sum = 0; i < rounds; i += 1) {
        sum += Du(a);
        x = a; a = b; b = x;
    }
    NEAR(sum, s < 0.5 ? 4 : 9, 1e-3);
    DONE;
}
