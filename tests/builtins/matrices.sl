#include "expect.h"
displacement matrices()
{
    matrix one = 1, m = (2, 0, 0, 0,  s, 3, 0, 0,  5, t, 4, 0,  1, 2, 3, 1);
    SAME(comp(m, 2, 0), 5); SAME(determinant(m), 24); SAME(determinant(m * m), 576);
    SAME(m / m, one); SAME(m * (1 / m), one); SAME(comp(transpose(m), 0, 1), s);
    setcomp(m, 3, floor(2.9 * s), 9);
    SAME(m[3][floor(2.9 * s)], 9);

    point p = (1, 2, 3);
    matrix shift = translate(one, vector(10, 0, 0)), stretch = scale(one, point(2, 3, 4));
    SAME(transform(shift, p), point(11, 2, 3)); SAME(vtransform(shift, vector p), p);
    SAME(transform(shift * stretch, p), point(22, 6, 12));
    SAME(translate(stretch, vector(10, 0, 0)), shift * stretch); SAME(scale(shift, point(2, 3, 4)), stretch * shift);
    SAME(transform(rotate(one, s, vector(0, 0, 2)), point(1, 0, 0)), point(cos(s), sin(s), 0));
    SAME(ntransform(m, normal(1, 1, 0)) . vtransform(m, vector(1, -1, t)), 0);
    SAME(transform(matrix 2, p), p);
    DONE;
}
