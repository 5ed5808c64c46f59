/* args: --light "pointlight from=0,2,0 intensity=3" --light "spotlight from=0,1,0 to=0,0,0 conedeltaangle=0" */
#include "expect.h"
surface point_lights()
{
    float bulb = distance(P, point(0, 2, 0)), spot = distance(P, point(0, 1, 0));
    // The inverse square times the cosine; the spot light adds its own cosine, squared, within 30 degrees.
    float wanted = 3 * 2 / pow(bulb, 3) + (1 / spot > cos(radians(30)) ? 1 / pow(spot, 5) : 0);
    SAME(diffuse(N), color wanted);
    DONE;
}
