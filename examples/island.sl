#include "island.h"

// The land of `island.toml`, above the water and below it.
displacement island()
{
    P += vector(0, ground(P, footprint(P)), 0);
    N = calculatenormal(P);
}
