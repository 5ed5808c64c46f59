// A bulb, which fades with the square of the distance.
light pointlight(
    float intensity = 1;     // at a distance of 1
    color lightcolor = 1;    // linear
    point from = (0, 1, 0);  // where it is
)
{
    illuminate(from)
        Cl = lightcolor * (intensity / (L . L));
}
