displacement warped()
{
    point p = P + 0.2 * noise(P);
    p += 0.2 * float noise(P) + N * (noise(P) - 0.5);
}
