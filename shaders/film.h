// What a surface shader needs to know of the picture.
#pragma once

// The width of a pixel at `p`. Unlike `area`, it needs no neighbours, so the displacement need not run again.
float pixelwidth(point p)
{
    // A baked map has a texel for each micropolygon, and no camera.
    float unlit = 0;
    option("Unlit", unlit);
    if (unlit != 0)
        return sqrt(area(p));
    vector unit = transform("camera", "raster", point(1, 0, 1)) - transform("camera", "raster", point(0, 0, 1));
    return distance(p, E) / abs(unit[0]);
}

// Leaves a colour alone up to 0.6, and eases what is brighter towards white, where the picture would clip it.
color rolloff(color c)
{
    color over = max(c - 0.6, 0);
    return c - over + 0.4 * (1 - exp(-over / 0.4));
}
