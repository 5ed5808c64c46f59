#include "expect.h"
displacement derivatives()
{
    // A centred difference is exact for a quadratic.
    SAME(du, 1 / 32); SAME(dv, 1 / 32);
    SAME(Du(u * u + v), 2 * u); SAME(Dv(u * v), u); SAME(Du(time), 0);
    NEAR(Du(Du(u * u)), 2, 1e-3);
    SAME(Du(P), dPdu); SAME(Dv(color(u, v, 1)), color(0, 1, 0));
    SAME(Deriv(u * u, u), 2 * u); SAME(Deriv(3 * v, 2 * v), 1.5);
    SAME(area(point(2 * u, 3 * v, 0)) / (du * dv), 6);
    SAME(area(P) / (du * dv), length(dPdu ^ dPdv));

    SAME(calculatenormal(P), N);
    SAME(calculatenormal(P + vector(0, P[0] * P[0], 0)), normalize(vector(-2 * P[0], 1, 0)));
    // In a branch, the neighbours that do not take it still count.
    if (mod(round(u * 32), 3) == 0) {
        float square = u * u;
        SAME(Du(square), 2 * u);
    }

    SAME(filterstep(0.5, u), u == 0.5 ? 0.5 : step(0.5, u));
    SAME(filterstep(0.5, u, "width", 4), clamp((u - 0.5) * 8 + 0.5, 0, 1));
    SAME(filterstep(1, 0, 4), 0.75);
    DONE;
}
