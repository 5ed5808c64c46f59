// Parallel light, like the sun's.
light distantlight(
    float intensity = 1;     // scales the colour
    color lightcolor = 1;    // linear
    point from = (0, 1, 0);  // it shines from here
    point to = (0, 0, 0);    // towards here
)
{
    solar(to - from, 0)
        Cl = lightcolor * intensity;
}
