#include "../expect.h"
displacement wrong()
{
    SAME(s, s + 0.001);
    SAME(P, P + vector(0, 0, 0.001));
    SAME(matrix 1, matrix 2);
    SAME("a", "b");
    TRUE(s < 1);
    SAME(s / s, 1);
}
