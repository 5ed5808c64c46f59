// Highlights in the surface's own colour.
surface metal(float Ka = 1, Ks = 1, roughness = 0.1)
{
    normal facing = faceforward(normalize(N), I);
    color gloss = specular(facing, -normalize(I), roughness);
    Oi = Os;
    Ci = Os * Cs * (Ka * ambient() + Ks * gloss);
}
