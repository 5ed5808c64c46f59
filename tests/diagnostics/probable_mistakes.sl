float forgetful(float x) { x * 2; }
displacement careless()
{
    float a = 1, a = 2;
    if (a = 3)
        setxcomp(P + N, 0);
    if (P < 0)
        Ci = 1;
}
displacement second() {}
