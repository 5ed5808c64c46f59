// A coloured body under a clear gloss.
surface plastic(float Ka = 1, Kd = 0.5, Ks = 0.5, roughness = 0.1; color specularcolor = 1)
{
    normal facing = faceforward(normalize(N), I);
    color body = Cs * (Ka * ambient() + Kd * diffuse(facing));
    color gloss = specular(facing, -normalize(I), roughness);
    Oi = Os;
    Ci = Os * (body + specularcolor * Ks * gloss);
}
