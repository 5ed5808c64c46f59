#include "expect.h"
#pragma nolint
#if 0
int main(int argc, char **argv) { return 'it isn't a shader; }
#elif defined(RUMPLE) && (7 % 4 << 1) == 6
#define JOIN(a, b) a ## b
#endif
#define QUOTE(a) #a
#define LARGEST(...) max(__VA_ARGS__)
#define TWICE 1
#define TWICE 2

float calls = 0;
untyped(float x) { calls++; return x + s; }
void borrow() { extern float lent; lent += 1; }
void halve(float x) { x /= 2; }
float turbulence(point p; float octaves) { return 42; }
float abs(vector v) { return abs(v[0]) + abs(v[1]) + abs(v[2]); }
float total(float values[])
{
    float sum;
    for (float i = 0; i < arraylength(values); i++)
        sum += values[i];
    return sum;
}

displacement dialect(float a = 1, b = a + 1; string space = "world";)
{
    float JOIN(lig, ht) = 3, scale = 4, int = 5, lent = s;
    SAME(light * scale * int, 60); SAME(b, TWICE); SAME(QUOTE(x + "y"), "x + \"y\""); SAME(LARGEST(1, 3, 2), 3);
    SAME(half_of(8), 4); SAME(untyped(1) + untyped(2), 3 + 2 * s); SAME(calls, 2);
    borrow();
    halve(lent);
    SAME(lent, (s + 1) / 2);
    SAME(turbulence(P, 3), 42); SAME(abs(vector(-1, 2, -3)), 6);
    float three[] = {1, 2, s,}, filled[4] = 2;
    SAME(total(three), 3 + s); SAME(total(filled), 8);
    SAME(point space (1, 2, 3), point(1, 2, 3)); SAME((vector) 2, vector(2, 2, 2)); SAME(a--b, 3);
    {
        float t = t + 1, P = 7;
        SAME(t, v + 1); SAME(P, 7);
    }
    DONE;
    if (s < 2)
        return;
    TRUE(0);
}

float half_of(float x) { return x / 2; }
