// Mirrors the lights and an environment in its own colour.
surface metal(
    float Ka = 1;            // weight of the ambient light
    float Ks = 1.2;          // weight of the highlights
    float Kr = 0.8;          // weight of the environment
    float roughness = 0.12;  // width of the highlights
    string map = "sky";      // a latitude-longitude picture, "sky", or "" for none
)
{
    vector view = -normalize(I);
    normal facing = faceforward(normalize(N), I);
    color light = Ka * ambient() + Ks * specular(facing, view, roughness);
    if (map != "")
        light += Kr * environment(map, reflect(-view, facing));
    // Every metal turns white at a grazing angle.
    Ci = light * mix(Cs, color 1, pow(1 - clamp(facing . view, 0, 1), 5));
    Oi = Os;
    Ci *= Os;
}
