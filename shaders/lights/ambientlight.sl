// Light from no direction.
light ambientlight(
    float intensity = 1;   // scales the colour
    color lightcolor = 1;  // linear
)
{
    Cl = lightcolor * intensity;
}
