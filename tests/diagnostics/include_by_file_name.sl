#include "H:/rman/shaders/wave/getWaveHt.h"
displacement moved() {}
