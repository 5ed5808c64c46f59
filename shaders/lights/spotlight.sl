// A bulb in a cone with a soft edge.
light spotlight(
    float intensity = 1;                // at a distance of 1, on the axis
    color lightcolor = 1;               // linear
    point from = (0, 1, 0);             // where it is
    point to = (0, 0, 0);               // what it points at
    float coneangle = radians(30);      // from the axis to the edge, in radians
    float conedeltaangle = radians(5);  // width of the soft edge, in radians
    float beamdistribution = 2;         // how fast it dims away from the axis
)
{
    vector axis = normalize(to - from);
    illuminate(from, axis, coneangle) {
        float centred = max(normalize(L) . axis, 0);
        float edge = smoothstep(cos(coneangle), cos(coneangle - conedeltaangle), centred);
        Cl = lightcolor * (intensity * edge * pow(centred, beamdistribution) / (L . L));
    }
}
