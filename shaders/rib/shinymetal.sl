// Metal that also mirrors an environment map.
surface shinymetal(float Ka = 1, Ks = 1, Kr = 1, roughness = 0.1; string texturename = "")
{
    normal facing = faceforward(normalize(N), I);
    color light = Ka * ambient() + Ks * specular(facing, -normalize(I), roughness);
    if (texturename != "")
        light += Kr * color environment(texturename, vtransform("world", reflect(I, facing)));
    Oi = Os;
    Ci = Os * Cs * light;
}
