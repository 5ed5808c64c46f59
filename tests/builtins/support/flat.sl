displacement flat(float depth = 7; output varying float height = 0; output varying color paint = 0)
{
    height = 2 * s;
    paint = color(s, t, 1);
}
