displacement levels(string map = ""; output varying float level = 0)
{
    level = texture(map, (round(s * 255) + 0.5) / 256, (round(t * 255) + 0.5) / 256);
}
