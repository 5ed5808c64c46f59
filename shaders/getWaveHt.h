// A sine wave along `x` whose crests waver with the noise at `p`.
#pragma once

float getWaveHt(point p; float x, freq, phase, waviness)
{
    return sin((x + phase + noise(p) * waviness) * 2 * PI * freq);
}
