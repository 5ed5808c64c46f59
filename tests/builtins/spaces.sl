/* args: --space "object=translate(1,0,0)" --space "tall=translate(0,1,0) scale(1,4,1)"
         --eye 0,0,10 --target 0,0,0 --fov 90 --size 200x100 */
#include "expect.h"
displacement spaces()
{
    point p = (2, 5, 0);
    SAME(transform("world", p), p); SAME(transform("object", p), point(1, 5, 0)); SAME(point "shader" (1, 5, 0), p);
    SAME(transform("tall", p), point(2, 1, 0)); SAME(transform("tall", "object", point(2, 1, 0)), point(1, 5, 0));
    SAME(vtransform("tall", vector(1, 4, 0)), vector(1, 1, 0)); SAME(vector "tall" (1, 1, 0), vector(1, 4, 0));
    SAME(ntransform("tall", normal(1, 1, 0)), normal(1, 4, 0));
    SAME(transform(matrix "tall" 1, P), transform("tall", P));
    SAME(mtransform("tall", matrix "tall" 1), matrix 1); SAME(ptransform("tall", p), point(2, 1, 0));
    SAME(transform("tall", scale(matrix 1, point 2), point(2, 1, 0)), 2 * p);
    SAME(transform(s < 0.5 ? "tall" : "world", p), s < 0.5 ? point(2, 1, 0) : p);

    SAME(E, point(0, 0, 10)); SAME(I, P - E);
    SAME(transform("camera", p), point(2, 5, 10)); SAME(transform("eye", p), point(2, 5, 10));
    vector across = (1, 1, 0);
    SAME(transform("screen", p) * across, point(0.2, 0.5, 0));
    SAME(transform("NDC", p) * across, point(0.55, 0.25, 0));
    SAME(transform("raster", p) * across, point(110, 25, 0));
    float clipping[2];
    TRUE(option("Clipping", clipping));
    SAME(depth(point(3, 3, 10 - mix(clipping[0], clipping[1], s))), s);
    DONE;
}
