#include "fractals.h"

// The height of the ground above the sea, in metres. `width` is that of a micropolygon.
float ground(point place; float width)
{
    point p = (place[0], 0, place[2]);
    vector stray = vector noise(p / 45 + 7) - 0.5;
    float away = length(vector(p[0], 0, 1.25 * p[2]) + 55 * vector(stray[0], 0, stray[2]));
    // A peak, a shelf of sand round it, and then the drop to the deep.
    float peak = pow(1 - smoothstep(0, 44, away), 1.3);
    float height = 1.2 - 4 * smoothstep(26, 70, away) - 30 * smoothstep(62, 130, away);
    height += peak * (5 + 19 * ridges(p / 36 + 3, 5, 0.03));
    return height + (0.9 + 2.2 * peak) * fractal(p / 14, 7, 0.55, width / 14);
}
