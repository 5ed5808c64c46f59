// Each macro prints its line where it does not hold. A test ends with DONE, to show that it ran.
#define NEAR(got, wanted, allowed) expect(got, wanted, allowed, __LINE__)
#define SAME(got, wanted) NEAR(got, wanted, 2e-5)
#define TRUE(condition) NEAR((condition) ? 1 : 0, 1, 0)
#define DONE printf("done\n")

void expect(float got, wanted, allowed, line)
{
    if (!(abs(got - wanted) <= allowed * max(1, abs(wanted))))
        printf("line %d: %g is not %g\n", line, got, wanted);
}

void expect(vector got, wanted; float allowed, line)
{
    for (float i = 0; i < 3; i++)
        expect(got[i], wanted[i], allowed, line);
}

void expect(matrix got, wanted; float allowed, line)
{
    for (float i = 0; i < 16; i++)
        expect(got[i / 4][mod(i, 4)], wanted[i / 4][mod(i, 4)], allowed, line);
}

void expect(string got, wanted; float allowed, line)
{
    if (got != wanted)
        printf("line %d: \"%s\" is not \"%s\"\n", line, got, wanted);
}
