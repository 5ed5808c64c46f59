// Plastic whose body is tinted by a texture map.
surface paintedplastic(
    float Ka = 1, Kd = 0.5, Ks = 0.5, roughness = 0.1;
    color specularcolor = 1;
    string texturename = "";
)
{
    normal facing = faceforward(normalize(N), I);
    color body = Cs * (Ka * ambient() + Kd * diffuse(facing));
    if (texturename != "")
        body *= color texture(texturename);
    color gloss = specular(facing, -normalize(I), roughness);
    Oi = Os;
    Ci = Os * (body + specularcolor * Ks * gloss);
}
