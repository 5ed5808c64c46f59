#define PULSE(a, b, x) (step(a, x) - step(b, x))
displacement pulse() { float x = PULSE(0.2, s); }
