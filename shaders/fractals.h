// Sums of noise that leave out what the dicing is too coarse to show.
#pragma once

// The side of a micropolygon of `p`.
float footprint(point p)
{
    return sqrt(area(p));
}

// 1 where a pattern of this period spans several micropolygons of this width, falling to 0 where it would alias.
float resolved(float period, width)
{
    return 1 - smoothstep(0.2, 0.5, width / period);
}

// A shift that takes each seed to another part of the noise.
vector seedshift(float seed)
{
    return 100 * vector cellnoise(seed);
}

// `p` at about twice the frequency, and turned, so that the lattices of two octaves do not line up.
point nextoctave(point p)
{
    return point(p . (1.34, -0.67, 1.34), p . (1.34, 1.34, -0.67), p . (-0.67, 1.34, 1.34)) + 3.7;
}

// Rolling noise, about -1..1. Each octave is `gain` times as high as the last; `width` is the footprint of `p`.
float fractal(point p; float octaves, gain, width)
{
    point q = p;
    float sum = 0;
    for (float i = 0; i < octaves; i += 1) {
        sum += pow(gain, i) * resolved(pow(0.5, i), 0.5 * width) * (2 * float noise(q) - 1);
        q = nextoctave(q);
    }
    return sum;
}

// Ridges, about 0..1, rough on top and smooth in the valleys. `blunt` rounds their edges.
float ridges(point p; float octaves, blunt)
{
    point q = p;
    float sum = 0, weight = 0.6;
    for (float i = 0; i < octaves; i += 1) {
        float n = 2 * float noise(q) - 1;
        float ridge = pow(1 + blunt - sqrt(n * n + blunt * blunt), 2);
        sum += weight * ridge;
        weight *= 0.5 * ridge;
        q = nextoctave(q);
    }
    return sum;
}

// Furrows, -1..1, that are `1 / length(across)` apart and break up over a distance of 1. Sets their gradient too.
float furrows(point p; vector across; output vector gradient)
{
    point cell = floor(p);
    vector inside = p - cell, blend = inside * inside * (3 - 2 * inside);
    float height = 0, slope = 0;
    for (float i = 0; i < 8; i += 1) {
        vector corner = (mod(i, 2), mod(floor(i / 2), 2), floor(i / 4));
        vector near = mix(1 - blend, blend, corner);
        float weight = near[0] * near[1] * near[2];
        float phase = 2 * PI * ((inside - corner) . across + 0.6 * float cellnoise(cell + corner));
        height += weight * cos(phase);
        slope -= weight * sin(phase);
    }
    gradient = 2 * PI * slope * across;
    return height;
}
