#include "expect.h"
displacement geometry()
{
    point p = (1, 2, 3);
    SAME(xcomp(p) * 100 + ycomp(p) * 10 + zcomp(p), 123);
    setxcomp(p, 4); setycomp(p, 5); setzcomp(p, 6);
    SAME(p, point(4, 5, 6));
    float axis = floor(2.9 * s);
    SAME(comp(p, axis), 4 + axis);
    setcomp(p, axis, 0);
    SAME(p . vector 1, 11 - axis);

    SAME(length(vector(2, 3, 6)), 7); SAME(distance(point(1, 1, 1), point(3, 4, 7)), 7);
    SAME(normalize(vector(0, 3, 4) * (1 + s)), vector(0, 0.6, 0.8)); SAME(normalize(vector 0), vector 0);
    SAME(vector(1, 0, 0) ^ vector(0, 1, 0), vector(0, 0, 1));
    point start = 0, end = (2, 0, 0);
    SAME(ptlined(start, end, point(2 * s, 3, 4)), 5); SAME(ptlined(start, end, point(5, 4, 0)), 5);
    SAME(ptlined(start, start, point(0, 3, 4)), 5);
    SAME(rotate(point(2, 0, 5), s, point(1, 0, 0), point(1, 0, 3)), point(1 + cos(s), sin(s), 5));

    // A ray that comes down on a floor at an angle from the vertical.
    float angle = 1.5 * s;
    normal up = (0, 1, 0);
    vector ray = (sin(angle), -cos(angle), 0), r, tr;
    SAME(faceforward(up, ray, up), up); SAME(faceforward(up, -ray, up), -up); SAME(faceforward(up, -Ng), up);
    SAME(reflect(ray, up), vector(sin(angle), cos(angle), 0));
    float bent = asin(sin(angle) / 1.5), kr, kt;
    SAME(refract(ray, up, 1 / 1.5), vector(sin(bent), -cos(bent), 0));
    fresnel(ray, up, 1 / 1.5, kr, kt, r, tr);
    SAME(r, reflect(ray, up)); SAME(tr, refract(ray, up, 1 / 1.5)); SAME(kr + kt, 1);
    // Fresnel's own sine and tangent laws.
    if (angle > 0)
        SAME(kr, (pow(sin(angle - bent) / sin(angle + bent), 2) + pow(tan(angle - bent) / tan(angle + bent), 2)) / 2);
    else
        SAME(kr, 0.04);
    if (sin(angle) > 0.67) {
        fresnel(ray, up, 1.5, kr, kt);
        SAME(kr, 1); SAME(refract(ray, up, 1.5), vector 0);
    }
    DONE;
}
