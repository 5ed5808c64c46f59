// Fades to the background exponentially with the distance from the eye.
volume fog(float distance = 1; color background = 0)
{
    float faded = 1 - exp(-length(I) / distance);
    Ci = mix(Ci, background, faded);
    Oi = mix(Oi, color 1, faded);
}
