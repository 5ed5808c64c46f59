// Lays a picture on any part as relief, at a size in the part's units. It needs no texture coordinates.
displacement emboss(
    string map = "";              // a PNG, JPEG, TIFF or EXR file; with none, arrows that point up
    float size = 1;               // the width of one copy; its height follows from the picture's shape
    float height = 0.03;          // from black to white; below 0, white is cut in
    float midlevel = 0;           // the value that stays where it is; 1 for a dark mark on white paper
    float cylindrical = 0;        // 1 wraps it round the axis `up`; 0 lays it on from six sides (triplanar)
    vector up = (0, 0, 1);        // the picture is upright when this points up
    point center = 0;             // where the middle of one copy lies; the axis runs through it
    float radius = 0;             // round the axis, `size` holds at this distance; 0 for each point's own
    float repeat = 1;             // 0 for one copy on each side, or one on the front (-Y) of a cylinder
    float blend = 0.2;            // how gradually the six views give way to each other, 0..1
    float channel = 0;            // 0 to 3: red, green, blue or alpha
    float blur = 0;               // width of a blur, in the units of the part
)
{
    float pixels[2] = {1, 1};
    if (map != "")
        textureinfo(map, "resolution", pixels);
    float tall = size * pixels[1] / pixels[0];

    // The relief at a distance to the right of the middle of a copy, and above it.
    float relief(float right, above)
    {
        extern string map;
        extern float size, tall, midlevel, repeat, channel, blur;
        float x = right / size + 0.5, y = above / tall + 0.5, value;
        if (map != "" && repeat != 0) {
            value = texture(map[channel], x, y, "blur", blur / size, "wrap", "periodic");
        } else if (map != "") {
            value = texture(map[channel], x, y, "blur", blur / size, "wrap", "clamp");
        } else {
            float aside = abs(mod(x, 1) - 0.5), rise = mod(y, 1);
            float head = min(0.7 * (0.88 - rise - aside), rise - 0.52);
            float shaft = min(0.11 - aside, min(rise - 0.12, 0.7 - rise));
            value = smoothstep(-0.02, 0.02, max(head, shaft));
        }
        float inside = repeat != 0 ? 1 : step(max(abs(x - 0.5), abs(y - 0.5)), 0.5);
        return inside * (value - midlevel);
    }

    // In `p` and `n`, Z is up. X stays X unless that is up.
    vector z = normalize(up);
    vector y = normalize(z ^ (abs(z[0]) < 0.9 ? vector(1, 0, 0) : vector(0, 1, 0))), x = y ^ z;
    vector from = transform("object", P) - center, facing = normalize(ntransform("object", N));
    vector p = (from . x, from . y, from . z), n = (facing . x, facing . y, facing . z);

    float amount = 0;
    if (cylindrical != 0) {
        float around = 2 * PI * (radius > 0 ? radius : length(vector(p[0], p[1], 0)));
        // The copies are stretched a little, so that a whole number of them closes the ring.
        if (repeat != 0)
            around = size * max(round(around / size), 1);
        float outward = n[0] * p[0] + n[1] * p[1] < 0 ? -1 : 1;
        float wall = 1 - smoothstep(0.7, 0.9, abs(n[2]));
        amount = wall * relief(outward * around * atan(p[0], -p[1]) / (2 * PI), p[2]);
    } else {
        vector side = (n[0] < 0 ? -1 : 1, n[1] < 0 ? -1 : 1, n[2] < 0 ? -1 : 1), square = n * side;
        float least = max(square[0], square[1], square[2]) * (1 - clamp(blend, 1e-3, 1));
        vector weight = max(square - least, vector(0));
        amount = weight . vector(relief(side[0] * p[1], p[2]), relief(-side[1] * p[0], p[2]), relief(side[2] * p[0], p[1]));
        amount /= weight[0] + weight[1] + weight[2];
    }
    P += normalize(N) * height * amount;
    N = calculatenormal(P);
}
