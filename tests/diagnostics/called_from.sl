float root(float x) { return sqrt(x); }
float twice(float x) { return 2 * root(x); }
displacement called_from(output varying float height = 0)
{
    height = twice(s);
    height += twice(s - 0.5);
}
