// Fades to the background between two depths, which run from 0 to 1 between the clipping planes.
volume depthcue(float mindistance = 0, maxdistance = 1; color background = 0)
{
    float faded = clamp((depth(P) - mindistance) / (maxdistance - mindistance), 0, 1);
    Ci = mix(Ci, background, faded);
    Oi = mix(Oi, color 1, faded);
}
