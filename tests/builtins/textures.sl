#include "expect.h"
displacement textures()
{
    // The ramps rise from 0 to 1 over the centres of 16 texels.
    float x = 1 + 13 * s, at = (x + 0.5) / 16;
    SAME(float texture("ramp.png", at, t), x / 15); SAME(float texture("ramp.tif", at, t), x / 15);
    SAME(color texture("ramp.png", at, t), color(x / 15));
    SAME(float texture("ramp.png"), float texture("ramp.png", s, t));
    SAME(float texture("ramp.png", 0.25, 0, 0.75, 0, 0.75, 1, 0.25, 1), 0.5);
    SAME(float texture("ramp.png", 0.5, t, "blur", 0.2), 0.5);
    SAME(float texture("ramp.png", at - 3, t), x / 15);
    SAME(float texture("ramp.png", 2, t, "wrap", "clamp"), 1); SAME(float texture("ramp.png", 2, t, "wrap", "black"), 0);
    NEAR(float texture("grey.jpg"), 128 / 255, 0.005);
    NEAR(float texture("grey.jpg", "colorspace", "srgb"), 0.2159, 0.005);
    SAME(color texture("floats.exr"), color(-1.5, 0.25, 40));

    // The top row is red and green, and `t` rises towards it.
    SAME(color texture("corners.png", 0.25, 0.75), color(1, 0, 0)); SAME(color texture("corners.png", 0.25, 0.25), color(0, 0, 1));
    SAME(float texture("corners.png"[1], 0.75, 0.75), 1); SAME(float texture("corners.png"[3], 0.75, 0.75), 0.2);
    SAME(float texture("floats.exr"[3], "fill", 0.7), 0.7);

    // Each texel holds its own coordinates.
    float turn = 4 * s - 2, rise = 2 * t - 1;
    vector direction = (sin(turn) * cos(rise), sin(rise), -cos(turn) * cos(rise));
    SAME(color environment("places.exr", 3 * direction), color(0.5 + turn / (2 * PI), 0.5 + rise / PI, 0));
    SAME(float environment("places.exr"[1], direction), 0.5 + rise / PI);

    float size[2], number;
    TRUE(textureinfo("ramp.png", "resolution", size) && size[0] == 16 && size[1] == 4);
    TRUE(textureinfo("corners.png", "channels", number) && number == 4);
    TRUE(!textureinfo("absent.png", "exists", number)); TRUE(!textureinfo("ramp.png", "resolution", number));
    DONE;
}
