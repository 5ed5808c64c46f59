// For a surface with no shader: lit from the eye, so that it shows in a scene without lights.
surface defaultsurface(float Ka = 0.2, Kd = 0.8)
{
    float facing = normalize(N) . normalize(I);
    Oi = Os;
    Ci = Os * Cs * (Ka + Kd * facing * facing);
}
