displacement holes()
{
    float distance = abs(s - 0.5);
    float ripple = sin(20 * distance) / distance;
    P += N * (0.01 * ripple + 0.1);
    N = calculatenormal(P);
}
