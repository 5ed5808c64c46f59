#include "expect.h"

float raise(output float x) { x += 10; return 0; }
float first(float x, y) { return x; }
float second(float list[]; float y) { return list[1]; }
void add(output float x; float y) { x += y + 1; }

// An argument has the value that it had when its turn came, unless the function assigns it.
displacement argument_order()
{
    float a = s, list[2] = {1, s};
    SAME(max(a, raise(a)), s);
    SAME(a, s + 10);
    SAME(max(raise(a), a), s + 20);
    SAME(first(a, raise(a)), s + 20);
    SAME(min(a, a += 1), s + 30);
    SAME(first(list[1], raise(list[1])), s);
    SAME(second(list, raise(list[1])), s + 10);
    add(a, raise(a));
    SAME(a, s + 42);
    SAME("\101\x42", "AB");
    DONE;
}
