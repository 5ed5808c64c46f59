displacement typos(float a = 1; flaot b = 2)
{
}

float f(float x)
{
    float y = x * 2
    y = 2;
    y = x % 2;
    y = x ** 2;
    y = (x + 1;
    y = x + ;
    if x > 1 { y = 2; }
    y = x > 1 ? 2;
    y = 1.2.3;
    float normal = 1;
    else y = 3;
    return y;
}
