#include "expect.h"
displacement splines()
{
    // Catmull-Rom goes through its inner knots and reproduces a quadratic; a B-spline raises that by a third.
    float squares[] = {1, 0, 1, 4, 9, 16}, x = 3 * s, r = 1 - s;
    SAME(spline(s, 1, 0, 1, 4, 9, 16), x * x); SAME(spline(s, squares), x * x);
    SAME(spline("catmull-rom", s, squares), x * x); SAME(spline("b-spline", s, squares), x * x + 1 / 3);
    SAME(spline(-1, squares), 0); SAME(spline(2, squares), 9);
    SAME(spline("bezier", s, 2, 3, 5, 7), 2 * r * r * r + 9 * r * r * s + 15 * r * s * s + 7 * s * s * s);
    SAME(spline("bezier", s, 0, 1, 2, 3, 4, 5, 6), 6 * s);
    SAME(spline("hermite", s, 0, 0, 1, 3), s * s * s);
    SAME(spline("power", s, 2, 3, 5, 7), ((2 * s + 3) * s + 5) * s + 7);
    SAME(spline("linear", s, 9, 0, 1, 0, 9), 1 - abs(2 * s - 1));
    SAME(spline(s, color(-1, 5, 1), color(0, 5, 0), color(1, 5, 1), color(2, 5, 4)), color(s, 5, s * s));
    NEAR(spline("solvecatmull-rom", x * x, squares), s, 1e-3);
    DONE;
}
