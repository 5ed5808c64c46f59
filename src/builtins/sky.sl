vector d = normalize(direction), sun = (0, 1, 0);
option("sun", sun);
float up = max(d[1], 0), dusk = 1 - smoothstep(0, 0.55, sun[1]);
// About the angle from the sun, in radians.
float apart = length(d - sun), sunward = exp(-1.3 * apart);
// The lower the sun, the more air it shines through, and air takes out the blue.
color sunlight = exp(color(-0.02, -0.085, -0.2) / (max(sun[1], 0) + 0.06));

// Clear air, paler lower down, and a band of haze on the horizon.
color zenith = mix(color(0.06, 0.19, 0.58), color(0.025, 0.085, 0.24), dusk);
color pale = mix(color(0.33, 0.58, 1), color(0.2, 0.38, 0.58), dusk);
color haze = mix(color(0.85, 1, 1.2), color(0.42, 0.42, 0.5), dusk) + sunlight * sunlight * (2.6 * dusk * sunward);
color air = mix(mix(zenith, pale, exp(-3.5 * up)), haze, exp(-11 * up));
air += sunlight * (0.7 * exp(-5 * apart) + 3 * exp(-22 * apart));

// One layer of cloud, which curves down to the horizon.
float reach = 1 / (up + 0.09), x = 0.8 * d[0] * reach + 3.1, z = 1.1 * d[2] * reach + 7.7;
float cloud = 0, weight = 1;
for (float octave = 0; octave < 6; octave += 1) {
    cloud += weight * (float noise(x, z) - 0.5);
    float turned = 1.7 * x + 1.3 * z + 5.2;
    z = 1.7 * z - 1.3 * x;
    x = turned;
    weight *= 0.53;
}
float cover = smoothstep(0.03, 0.3, cloud) * smoothstep(0.01, 0.14, up);
// Thin edges pass the sunlight on; thick middles are in their own shade.
color lit = mix(color(1.7), color(0.45, 0.4, 0.42), dusk) + sunlight * (3.2 * exp(-2.6 * apart));
color shade = mix(color(0.7, 0.8, 1), color(0.17, 0.19, 0.27), dusk) + sunlight * (0.5 * exp(-3 * apart));
air = mix(air, mix(lit, shade, smoothstep(0.1, 0.48, cloud)), 0.9 * cover);

// Below the horizon, the haze thins over dark ground.
air = mix(air, 0.12 * pale + 0.03 * sunlight, smoothstep(0, 0.35, -d[1]));
// Roll off towards white, as film does. Only the sun's disc is brighter.
float disc = (1 - smoothstep(0.009, 0.014, apart)) * (1 - cover) * step(0, d[1]);
return (1 - exp(-1.15 * air) + 2 * disc * sunlight) * mix(0.03, 1, smoothstep(-0.25, 0.02, sun[1]));
