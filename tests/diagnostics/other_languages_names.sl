displacement habits(matrix m = 1)
{
    float height = P.y + fract(s) + dot(N, N) + fabs(s) + M_PI;
    point p = P * m;
}
