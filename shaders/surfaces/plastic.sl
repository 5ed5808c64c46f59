// A coloured body under a clear gloss.
surface plastic(
    float Ka = 1;             // weight of the ambient light
    float Kd = 0.85;          // weight of the body
    float Ks = 0.22;          // weight of the highlight
    float roughness = 0.14;   // width of the highlight
    color specularcolor = 1;  // tint of the highlight
)
{
    normal facing = faceforward(normalize(N), I);
    color body = Ka * ambient() + Kd * diffuse(facing);
    color gloss = specular(facing, -normalize(I), roughness);
    Ci = Cs * body + specularcolor * gloss * Ks;
    Oi = Os;
    Ci *= Os;
}
