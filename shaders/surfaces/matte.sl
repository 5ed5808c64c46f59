// Scatters light evenly, like chalk.
surface matte(
    float Ka = 1;  // weight of the ambient light
    float Kd = 1;  // weight of the other lights
)
{
    normal facing = faceforward(normalize(N), I);
    Oi = Os;
    Ci = Os * Cs * (Ka * ambient() + Kd * diffuse(facing));
}
