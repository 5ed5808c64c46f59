// Paints rosette.png, the map that heightmap.toml reads. From this folder:
// rumple run rosette.sl --size 256x256 --eye 0,1,0 --target 0,0,0 --up 0,0,-1 --fov 90 -o rosette.png
surface rosette()
{
    float dome(float x)
    {
        return sqrt(max(1 - x * x, 0));
    }

    float r = length(vector P), turn = atan(P[2], P[0]) / (2 * PI), height = 0;
    // Three rings of petals, each on top of the last.
    for (float ring = 0; ring < 3; ring += 1) {
        float reach = 0.78 - 0.2 * ring, across = abs(2 * mod(12 * turn + ring / 2, 1) - 1);
        float out = r / (reach * (1 - 0.25 * across * across));
        float petal = 0.22 * ring + 0.2 + out * (0.15 + 0.14 * sin(PI * pow(across, 1.5)));
        height = max(height, petal * (1 - smoothstep(0.96, 1.01, out)));
    }
    // A boss in the middle and beads round the rim.
    height = max(height, pow(dome(r / 0.16), 0.5));
    height = max(height, 0.3 * dome(length(vector(r - 0.88, (mod(48 * turn, 1) - 0.5) * 0.115, 0)) / 0.052));
    // A PNG is written as sRGB and a map is read as it stands, so this undoes the encoding.
    Ci = height < 0.04045 ? height / 12.92 : pow((height + 0.055) / 1.055, 2.4);
}
