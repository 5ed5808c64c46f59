// Bowls with raised rims, in three sizes.
displacement craters(
    float depth = 0.07;    // of the largest bowls
    float frequency = 1.6; // of the largest bowls, in each unit of the shader's space
)
{
    point here = transform("shader", P) * frequency;
    float height = 0, size = 1, octave;
    for (octave = 0; octave < 3; octave += 1) {
        // Each cell of a lattice holds one ball that stays inside it. A crater is where the surface cuts a ball.
        point cell = point(floor(xcomp(here)), floor(ycomp(here)), floor(zcomp(here))) + 0.5;
        point centre = cell + 0.24 * (vector cellnoise(cell) - 0.5);
        float away = distance(here, centre) / 0.38;
        float bowl = smoothstep(0.2, 0.8, away) - 1;
        float rim = smoothstep(0.5, 0.8, away) - smoothstep(0.8, 1, away);
        height += size * (bowl + 0.25 * rim + 0.4 * (float noise(2 * here) - 0.5));
        here = rotate(here * 2.3, 1, point(0, 0, 0), point(1, 2, 3));
        size *= 0.42;
    }
    P += normalize(N) * depth * height;
    N = calculatenormal(P);
}
