#include "film.h"
#include "fractals.h"

// Brick or stone, by the `tint` and `cavity` of a displacement like `bricks` or `rock`.
surface masonry(
    color darkcolor = (0.11, 0.04, 0.03);    // where the tint is 0
    color lightcolor = (0.46, 0.18, 0.09);   // where it is 1
    color cavitycolor = (0.4, 0.37, 0.31);   // of the mortar, or in the cracks
    color staincolor = (0.5, 0.45, 0.38);    // of salts or lichen
    float stains = 0.3;                      // how much of the surface they cover, 0..1
    float grain = 0.2;                       // width of the largest stains
)
{
    float tint = 0.5, cavity = 0;
    displacement("tint", tint);
    displacement("cavity", cavity);
    point p = P / grain;
    float width = pixelwidth(P) / grain;
    float mottle = fractal(2 * p + 7, 5, 0.7, 2 * width), speckle = fractal(20 * p, 3, 0.9, 20 * width);
    color body = mix(darkcolor, lightcolor, clamp(tint + 0.35 * mottle, 0, 1));
    float stain = smoothstep(0, 0.6, fractal(p, 7, 0.75, width) + 1.6 * stains - 0.7) * min(10 * stains, 1);
    body = mix(body, staincolor, 0.8 * stain);
    body = mix(body, cavitycolor, cavity) * (1 + 0.35 * speckle);

    normal n = faceforward(normalize(N), I);
    Ci = body * (ambient() * (1 - 0.4 * cavity) + diffuse(n)) + 0.02 * (1 - cavity) * specular(n, -normalize(I), 0.3);
    Oi = Os;
    Ci *= Os;
}
