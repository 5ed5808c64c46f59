#define SQUARE(x) ((x) * (x) * gain)
#define FALLOFF(x) (1 - SQUARE(x))
float falloff(float x) { return FALLOFF(x); }
