displacement steep(output varying float x = 0)
{
    x = noise(P);
    for (float i = 0; i < 20; i++)
        x = Du(x);
}
