// A bulb in a cone with a soft edge.
light spotlight(
    float intensity = 1;
    color lightcolor = 1;
    point from = point "shader" (0, 0, 0);
    point to = point "shader" (0, 0, 1);
    float coneangle = radians(30), conedeltaangle = radians(5), beamdistribution = 2;
)
{
    vector axis = normalize(to - from);
    illuminate(from, axis, coneangle) {
        float centred = max(normalize(L) . axis, 0);
        float edge = smoothstep(cos(coneangle), cos(coneangle - conedeltaangle), centred);
        Cl = lightcolor * (intensity * edge * pow(centred, beamdistribution) / (L . L));
    }
}
