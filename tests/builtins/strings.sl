#include "expect.h"
displacement strings()
{
    SAME(concat("a", "", "bc", "d"), "abcd"); SAME("one" " string", "one string");
    SAME(concat(s < 0.5 ? "left" : "right", ".png"), s < 0.5 ? "left.png" : "right.png");
    // As C's printf gives them.
    SAME(format("%f %.2f %8.3f|%-5d|%04d %+d", 1.5, -0.126, PI, 42, 7, 3), "1.500000 -0.13    3.142|42   |0007 +3");
    SAME(format("%g %g %g %e", 0.5, 1e7, 0.00001, 1250), "0.5 1e+07 1e-05 1.250000e+03");
    SAME(format("%d %+d|% d|% d|%.1E %G", -0.5, -0.5, 7, -7, 1260, 1e-7), "0 +0| 7|-7|1.3E+03 1E-07");
    SAME(format("%s|%5s|%.2s|100%%", "a", "b", "xyz"), "a|    b|xy|100%");
    SAME(format("%.1p, %.0c", point(1, 2, 3), color 1), "1.0 2.0 3.0, 1 1 1");
    TRUE(match("^wa.e[0-9]+$", "wave12")); TRUE(match("av", "wave")); TRUE(!match("^av", "wave"));
    DONE;
}
