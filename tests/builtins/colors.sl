#include "expect.h"
displacement colors()
{
    color orange = (1, 0.5, 0), any = (0.1 + 0.8 * s, 0.1 + 0.8 * t, 0.46);
    SAME(ctransform("hsv", orange), color(30 / 360, 1, 1)); SAME(ctransform("hsl", orange), color(30 / 360, 1, 0.5));
    SAME(color "hsv" (2 / 3, 0.5, 0.8), color(0.4, 0.4, 0.8)); SAME(color "hsl" (0.5, 1, 0.75), color(0.5, 1, 1));
    SAME(ctransform("hsv", color 0.5), color(0, 0, 0.5));
    // White is D65, and red is where Rec. 709 puts it.
    NEAR(ctransform("XYZ", color 1), color(0.9505, 1, 1.089), 1e-3);
    NEAR(ctransform("xyY", color(1, 0, 0)), color(0.64, 0.33, 0.2126), 1e-3);
    NEAR(ctransform("YIQ", color 1), color(1, 0, 0), 1e-3);
    string spaces[] = {"rgb", "hsv", "hsl", "XYZ", "xyY", "YIQ"};
    for (float i = 0; i < arraylength(spaces); i++)
        SAME(ctransform(spaces[i], "rgb", ctransform(spaces[i], any)), any);
    SAME(ctransform("hsv", "hsl", ctransform("hsv", any)), ctransform("hsl", any));
    DONE;
}
