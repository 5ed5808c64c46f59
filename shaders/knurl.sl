#include "tiles.h"

// A grip for a printed part, cut in so that the part keeps its size. `--projection cylindrical` wraps it about Y.
displacement knurl(
    float depth = 0.03;   // of the grooves, in the units of the mesh
    float teeth = 32;     // along s; rounded, so that the pattern closes
    float rows = 8;       // diamonds along t; 0 gives straight grooves
    float flat = 0.2;     // the part of each tooth's height that is cut off flat, 0..1
    float start = 0.08;   // the t at which the grip begins
    float end = 0.92;     // and at which it ends
    float runout = 0.03;  // the length in t over which the grooves reach their depth
    float bore = 0;       // whatever lies within this distance of the Y axis stays smooth
)
{
    float tooth = min(diamonds(s * round(teeth), t * rows) / max(1 - flat, 1e-3), 1);
    point p = transform("object", P);
    float grip = band(start, end, runout, t) * step(bore, length(vector(p[0], 0, p[2])));
    P -= normalize(N) * depth * min(1 - tooth, grip);
    N = calculatenormal(P);
}
