// A sum of Gerstner waves on water that lies in XZ, in metres and seconds.
displacement gerstner(
    vector waves[] = {(1, 0.3, 0.3), (0.6, 1, 0.22), (1, -0.7, 0.18)};  // x and z of the direction, then steepness
    float wavelengths[] = {1.1, 0.6, 0.33};                             // one for each wave
    float circle = 2 * PI;  // the phase in one wavelength
    float drift = 0;        // a current against every wave, in metres a second
    float scale = 1;        // scales the whole motion
)
{
    vector offset = 0;
    for (float i = 0; i < arraylength(waves); i += 1) {
        vector d = normalize(vector(waves[i][0], 0, waves[i][1]));
        float k = circle / wavelengths[i];
        float c = sqrt(9.8 / k);
        float f = k * (d[0] * P[0] + d[2] * P[2] - (c - drift) * time);
        // The water folds over where the steepnesses, times the scale, add up to more than 1.
        float a = waves[i][2] / k;
        offset += vector(d[0] * a * cos(f), a * sin(f), d[2] * a * cos(f));
    }
    P += scale * offset;
    N = calculatenormal(P);
}
