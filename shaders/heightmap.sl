// Heights from a picture, laid out in s and t. With no map, it embosses a test card.
displacement heightmap(
    string map = "";     // a PNG, JPEG, TIFF or EXR file; 16 bits or more avoid terraces
    float height = 0.2;  // from black to white
    float midlevel = 0;  // the value that stays where it is; 0.5 for a map that is mostly grey
    float channel = 0;   // 0 to 3: red, green, blue or alpha
    float repeat = 1;    // copies along s and along t
    float blur = 0;      // width of a blur, as a part of the map; it smooths the steps of an 8-bit map
    string wrap = "";    // "clamp", "periodic", "mirror" or "black"; by default it repeats if s or t go well past 0..1
    float on_vertices = 0; // 1 puts the outermost texels on the edges, for tiles of 2^n + 1 that share their borders
    float filter = 1;    // how many micropolygons each vertex averages over; 0 reads the map at one point
)
{
    float x = s, y = t, value;
    if (repeat != 1) {
        x *= repeat;
        y *= repeat;
    }
    if (map != "") {
        value = texture(map[channel], x, y, "blur", blur, "width", filter, "wrap", wrap,
                        "texels", on_vertices != 0 ? "vertices" : "cells");
    } else {
        // A stepped mound in the middle of each copy.
        float rise = 5 * max(1 - length(vector(mod(x, 1), mod(y, 1), 0) - vector(0.5, 0.5, 0)) / 0.45, 0);
        value = (floor(rise) + smoothstep(0, 0.35, mod(rise, 1))) / 5;
    }
    P += normalize(N) * height * (value - midlevel);
    N = calculatenormal(P);
}
