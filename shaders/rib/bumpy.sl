// Lifts the surface by a texture map, in the units of the shader's space. Renderers differ on the name of the height.
displacement bumpy(float Km = 1, amplitude = 1; string texturename = "")
{
    if (texturename != "") {
        normal up = normalize(N);
        float height = Km * amplitude * float texture(texturename, s, t);
        P += up * (height / length(vtransform("shader", up)));
        N = calculatenormal(P);
    }
}
