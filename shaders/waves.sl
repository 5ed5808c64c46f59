#include "getWaveHt.h"

// A wavering sine wave with turbulence on top, each in a space of its own.
displacement waves(
    float Km = 0.06;            // height of the whole
    float wKm = 1;              // height of the wave, as a part of Km
    float tKm = 0.45;           // height of the turbulence, as a part of Km
    float sfreq = 4;            // waves across the mesh, along s
    float phase = 0;            // shifts the wave along s
    float speed = 0.1;          // widths of the mesh that the wave travels in a second
    float waviness = 0.12;      // how far the crests waver
    float nfreq = 2.5;          // frequency of the turbulence
    float detail = 4;           // octaves of turbulence
    string wavesys = "object";  // the space in which the crests waver
    string turbsys = "object";  // the space of the turbulence
)
{
    float wave = getWaveHt(transform(wavesys, P), s, sfreq, phase - speed * time, waviness);
    // Turbulence has creases in its valleys; upside down, they are crests.
    float chop = 0.4 - turbulence(transform(turbsys, P), detail, nfreq);
    P += normalize(N) * Km * (wKm * wave + tKm * chop);
    N = calculatenormal(P);
}
