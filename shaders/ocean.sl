#include "fractals.h"

// Noise of about this frequency that repeats after `tile` in X and in Z, unless that is 0.
vector tilednoise(point p; float frequency; vector shift; float tile)
{
    if (tile <= 0)
        return vector noise(frequency * p + shift);
    float cells = max(round(frequency * tile), 1);
    vector value = vector pnoise(cells / tile * p + shift, point(cells, 256, cells));
    // Noise that had to be made finer to fit is made as much weaker, so that it is no steeper.
    return 0.5 + (value - 0.5) * min(frequency * tile / cells, 1);
}

// The open sea: Gerstner waves drawn from a wind spectrum, on water that lies in XZ, in metres and seconds.
displacement ocean(
    float windspeed = 7;       // in metres a second; the length and the height of the waves go with its square
    float winddirection = 60;  // where the wind blows to, in degrees from +X towards +Z
    float spread = 35;         // how far the longest waves stray from the wind, in degrees; short ones stray more
    float height = 1;          // scales the height of every wave
    float choppiness = 1.2;    // draws the water towards the crests; 0 gives round ones
    float whitecaps = 0.5;     // how readily crests break, 0..1
    float shortest = 0.05;     // the length of the shortest wave
    float waves = 96;          // how many are summed
    float seed = 0;            // each whole number gives another sea
    float period = 0;          // the motion repeats exactly after this many seconds; 0 for never
    float tile = 0;            // the sea repeats after this length in X and in Z, and has no longer waves; 0 for never
    float spacing = 0;         // fade short waves as if vertices were this far apart, so that all dicings agree
    output varying float foam = 0;       // 1 on a breaking crest, fading in its wake
    output varying float crest = 0;      // from about -1 in deep troughs to 1 on high, sharp crests
    output varying float roughness = 0;  // the RMS slope of the waves that are too short for the dicing
)
{
    float gravity = 9.81, peak = 0.77 * gravity / pow(max(windspeed, 0.5), 2);
    // Wave numbers rise in equal ratios, from below the spectrum's peak.
    float lowest = 0.55 * peak, ratio = log(max(2 * PI / shortest / lowest, 2)) / max(waves, 1);
    float now = period > 0 ? mod(time, period) : time;
    vector stepu = Du(P) * du, stepv = Dv(P) * dv;
    // Level water is the same at any height. Elsewhere, the height keeps the crests from becoming streaks.
    point rest = (P[0], P[1] * (1 - pow(normalize(N)[1], 2)), P[2]);
    if (tile > 0)
        rest = (mod(rest[0], tile), rest[1], mod(rest[2], tile));
    point bent = rest;

    vector offset = 0, wake = 0;
    float squeeze = 0, breaking = 0, unseen = 0, gust = 1, slack = 1;
    for (float i = 0; i < waves; i += 1) {
        vector chance = cellnoise(i, seed);
        float k = lowest * exp(ratio * (i + chance[0]));
        if (mod(i, 4) == 0) {
            // A few waves at a time bend, swell and fade together, which hides that they repeat.
            vector group = 2 * tilednoise(rest, 0.035 * k, seedshift(i + 1000 * seed), tile) - 1;
            bent = rest + vector(group[0], 0, group[2]) * (5 / k);
            gust = 1 + 1.3 * group[1];
            // Water that is already drawn together is drawn less, so that it does not fold.
            slack = 1 - smoothstep(0.1, 0.8, squeeze);
        }

        // Pierson and Moskowitz's spectrum gives every octave above its peak the same slope.
        float steepness = height * sqrt(0.014 * ratio * exp(-1.25 * pow(peak / k, 2)));
        float stray = (2 * mod(0.618034 * i + 0.3 * chance[1], 1) - 1) * mix(2.4, 1, sqrt(lowest / k));
        float angle = radians(winddirection + spread * stray);
        vector d = (cos(angle), 0, sin(angle)), travel = d + vector(0, 2 * chance[1] - 1, 0);
        if (tile > 0) {
            // A whole number of waves must fit along each side. The nearest such wave stands in, if there is one.
            vector fitting = (round(d[0] * k * tile / (2 * PI)), 0, round(d[2] * k * tile / (2 * PI)));
            if (length(fitting) == 0) {
                steepness = 0;
            } else {
                k = length(fitting) * 2 * PI / tile;
                d = normalize(fitting);
                travel = d + vector(0, travel[1], 0);
            }
        }
        float omega = sqrt(gravity * k);
        if (period > 0)
            omega = max(round(omega * period / (2 * PI)), 1) * 2 * PI / period;

        float slope = steepness * gust, phase = k * (travel . bent) + (2 * PI * chance[2] - omega * now);
        float rise = slope * sin(phase), pull = slope * cos(phase);
        // Only the height fades with the dicing: neighbours that moved sideways by different rules would cross.
        float apart = spacing > 0 ? spacing : max(abs(travel . stepu), abs(travel . stepv));
        float shown = resolved(2 * PI / k, apart);
        offset += vector(0, shown * rise / k, 0) + (d * (choppiness / k)) * (slack * pull);
        unseen += (1 - shown * shown) * slope * slope / 2;

        // To first order, the Jacobian of the sideways motion is 1 - squeeze.
        squeeze += choppiness * slack * rise;
        // Only long waves break. The wake is their squeeze at three earlier moments.
        float weight = 1 / (1 + k / (14 * peak)), lag = 0.45 * omega / sqrt(gravity * peak);
        breaking += weight * rise;
        wake += rise * (weight * vector(cos(lag), cos(2 * lag), cos(3.2 * lag)))
              + pull * (weight * vector(sin(lag), sin(2 * lag), sin(3.2 * lag)));
    }

    float limit = mix(0.42, 0.1, whitecaps);
    foam = smoothstep(0.55 * limit, 1.4 * limit, breaking);
    for (float i = 0; i < 3; i += 1)
        foam += (1 - foam) * 0.4 * pow(0.75, i) * smoothstep(0.25 * limit, 1.3 * limit, wake[i]);
    foam *= smoothstep(0, 0.1, whitecaps);
    crest = 4 * peak * offset[1] + 2.2 * breaking;
    roughness = sqrt(unseen);
    P += offset;
    N = calculatenormal(P);
}
