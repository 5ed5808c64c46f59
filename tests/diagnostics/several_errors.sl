displacement several(float height = 0.1; string name = 3)
{
    float bump = noise(P) * hieght;
    P += N * smothstep(0, 1, bump) * hieght;
    float size = P;
    N = calculatenormal(P) + name;
    bump = s ^ 2;
    1 = bump;
    bump[0] = (1, 2);
    break;
}
