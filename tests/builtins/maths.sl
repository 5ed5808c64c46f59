#include "expect.h"
displacement maths()
{
    float x = 6 * s - 3, y = 4 * t + 0.25;
    SAME(radians(180), 3.14159265); SAME(degrees(PI / 4), 45);
    SAME(sin(PI / 6), 0.5); SAME(cos(PI / 3), 0.5); SAME(tan(PI / 4), 1);
    SAME(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y));
    SAME(asin(sin(x / 3)), x / 3); SAME(acos(cos(s + 1)), s + 1); SAME(atan(tan(x / 3)), x / 3);
    SAME(asin(-1), -PI / 2); SAME(acos(-1), PI);
    SAME(atan(y * sin(x), y * cos(x)), x); SAME(atan(0, 0), 0);

    SAME(exp(1), 2.7182818); SAME(log(exp(x)), x); SAME(log(1000, 10), 3); SAME(log(pow(3, x), 3), x);
    SAME(pow(y, x), exp(x * log(y))); SAME(pow(x, 3), x * x * x); SAME(pow(-2, -3), -0.125); SAME(pow(0, 0), 1);
    SAME(pow(-1, round(s * 32)), 1 - 2 * mod(round(s * 32), 2));
    SAME(sqrt(x * x), abs(x)); SAME(inversesqrt(y * y), 1 / y);
    NEAR(pow(10, 2), 100, 0);

    SAME(mod(7, 3), 1); SAME(mod(-7, 3), 2); SAME(mod(7, -3), -2); SAME(mod(7, 0), 0);
    TRUE(mod(x, y) >= 0 && mod(x, y) < y);
    SAME(sign(-3), -1); SAME(sign(0), 0); SAME(sign(x) * abs(x), x);
    SAME(floor(-1.5), -2); SAME(ceil(-1.5), -1); SAME(round(-1.5), -2); SAME(round(2.5), 3); SAME(round(2.4), 2);

    SAME(min(3, 1, 2), 1); SAME(max(1, 2, 4, 3), 4); SAME(min(x, y) + max(x, y), x + y);
    SAME(clamp(x, -1, 2), min(max(x, -1), 2));
    SAME(mix(2, 6, 0.25), 3); SAME(mix(x, y, 2), 2 * y - x);
    SAME(step(1, 0.99), 0); SAME(step(1, 1), 1);
    SAME(smoothstep(0, 1, s), s * s * (3 - 2 * s)); SAME(smoothstep(1, 2, 0), 0); SAME(smoothstep(1, 1, 1), 1);

    color a = (1, -2, 3), b = (0, 4, 9);
    SAME(min(a, b), color(0, -2, 3)); SAME(max(a, b, color 5), color(5, 5, 9)); SAME(abs(a), color(1, 2, 3));
    SAME(clamp(a, color 0, color 2), color(1, 0, 2)); SAME(sqrt(b), color(0, 2, 3)); SAME(mod(b, 4), color(0, 0, 1));
    SAME(mix(a, b, 0.5), color(0.5, 1, 6)); SAME(mix(a, b, color(0, 1, 0.5)), color(1, 4, 6));
    DONE;
}
