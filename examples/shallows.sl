#include "island.h"

// Moves nothing, and tells `water` how far down the bed of `island.toml` is.
displacement shallows(output varying float depth = 0)
{
    depth = -ground(P, footprint(P));
}
