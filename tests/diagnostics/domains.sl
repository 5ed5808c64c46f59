displacement domains()
{
    printf("%g %g %g\n", sqrt(-4), log(0), pow(-8, 0.5));
    float x = acos(2 * s);
    // No vertex that comes here is outside the domain.
    if (s >= 0.5)
        x = sqrt(s - 0.5);
}
