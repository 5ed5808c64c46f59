float f(float x)
{
    int n = 3;
    vec3 a = vec3(1, 2, 3);
    const float b = 2;
    float grid[2][2];
    do { x += 1; } while (x < 3);
    if (x < 1 & x > 0) x = 0;
    for (int i = 0; i < 3; i++) x += i;
    uniform c = 1;
    return x;
}
surface normal() {}
