displacement spread()
{
    float wobble = 1;
    wobble *= noise(P);
    uniform float size = 2 * wobble;
}
