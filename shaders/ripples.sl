// Rings that spread from drops of rain, which land near the origin.
displacement ripples(
    float height = 0.016;     // of a fresh ring
    float wavelength = 0.085; // from one crest to the next, in the middle of a train of rings
    float drops = 12;         // how many are spreading at once
    float scatter = 0.8;      // how far from the origin they land, along each axis
    float reach = 1.1;        // how far the rings spread before they die away
    float period = 3;         // seconds in the life of a drop; the motion repeats after it
    float seed = 0;           // each whole number gives another shower
)
{
    point p = transform("shader", P);
    normal n = normalize(ntransform("shader", N));
    float sum = 0;
    for (float i = 0; i < drops; i += 1) {
        point drop = scatter * (2 * point cellnoise(i, seed) - 1);
        // It lands on the level through the origin. On a ball about the origin, it lands on the ball.
        float depth = p . n;
        vector flat = drop - n * (drop . n);
        point landing = mix(point(flat), point(normalize(drop) * depth), smoothstep(0, 0.5 * scatter, abs(depth)));
        float age = mod(time / period + (i + 0.5) / drops, 1), r = distance(p, landing);
        // The train widens as it goes, and its short waves run ahead.
        float ahead = (r - reach * age) / wavelength, width = 0.7 + 2.2 * age;
        float strength = smoothstep(0, 0.04, age) * (1 - smoothstep(0.3, 1, age)) / sqrt(1 + r / wavelength / 2);
        sum += strength * exp(-pow(ahead / width, 2)) * cos(2 * PI * ahead * (1 + 0.15 * ahead / width));
    }
    P += normalize(N) * height * sum;
    N = calculatenormal(P);
}
