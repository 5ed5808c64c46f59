// What an exported shader needs beyond a language's own arithmetic. Each function gives what the kernel of its name does.
//
// It is specialized and printed like any shader, with one difference: an index that varies must be whole, and wraps
// round its table.

float remainder(float a, b)
{
    float rest = a - b * floor(a / b);
    // A graphics card's quotient may fall just short of a whole number.
    float held = rest * b < 0 ? rest + b : abs(rest) >= abs(b) ? rest - b : rest;
    return b == 0 ? 0 : held;
}

float ease(float low, high, x)
{
    float part = (x - low) / (high - low);
    return x < low ? 0 : x >= high ? 1 : part * part * (3 - 2 * part);
}

// `rate * time` less whole numbers. `perlap` is what one lap adds to that.
float turns(float time, rate, perlap)
{
    float laps = floor(time / LAP), all = laps * perlap + (time - laps * LAP) * rate;
    return all - floor(all + 0.5);
}

float fade(float x)
{
    return x * x * x * (x * (x * 6 - 15) + 10);
}

float bit(float number, place)
{
    return mod(floor(number / pow(2, place)), 2);
}

// The colour of this hue whose least and greatest components are `low` and `high`.
color fromhue(float hue, low, high)
{
    return low + (high - low) * clamp(abs(mod(6 * hue - color(0, 2, 4), 6) - 3) - 1, 0, 1);
}

float ratio(float part, whole)
{
    return whole == 0 ? 0 : part / whole;
}

float hueof(color c; float high, chroma)
{
    float lean = c[0] == high ? c[1] - c[2] : c[1] == high ? c[2] - c[0] + 2 * chroma : c[0] - c[1] + 4 * chroma;
    return mod(ratio(lean, chroma) / 6, 1);
}

color linear(string from, to; color c)
{
    return c[0] * ctransform(from, to, color(1, 0, 0)) + c[1] * ctransform(from, to, color(0, 1, 0))
         + c[2] * ctransform(from, to, color(0, 0, 1));
}

color convert(string name; color c)
{
    float high = max(c[0], c[1], c[2]), low = min(c[0], c[1], c[2]), middle = (high + low) / 2;
    float hue = hueof(c, high, high - low), spread = c[1] * min(c[2], 1 - c[2]);
    color xyz = linear("rgb", "XYZ", c);
    float sum = xyz[0] + xyz[1] + xyz[2];
    if (name == "to_hsv") return color(hue, ratio(high - low, high), high);
    if (name == "to_hsl") return color(hue, ratio(high - middle, min(middle, 1 - middle)), middle);
    if (name == "to_xyz") return xyz;
    if (name == "to_xyy") return color(ratio(xyz[0], sum), ratio(xyz[1], sum), xyz[1]);
    if (name == "to_yiq") return linear("rgb", "YIQ", c);
    if (name == "from_hsv") return fromhue(c[0], c[2] * (1 - c[1]), c[2]);
    if (name == "from_hsl") return fromhue(c[0], c[2] - spread, c[2] + spread);
    if (name == "from_xyz") return linear("XYZ", "rgb", c);
    if (name == "from_xyy") return linear("XYZ", "rgb", color(c[0], c[1], 1 - c[0] - c[1]) * ratio(c[2], c[1]));
    return linear("YIQ", "rgb", c);
}

// Stands for the exported `position`, over a place. The caller puts that in.
#define moved(x, z) normalize(vector(x, 0, z))

// The `x` and `z` at rest that end up at these, by the method of `--at-xz`: Newton's, or near a fold half of the miss.
vector search(float wantedx, wantedz)
{
    float x = wantedx, z = wantedz, bestx = x, bestz = z, best = 1e30, motion = 0;
    // A count that varies keeps the loop from being unrolled.
    for (float tries = min(abs(x), 0); tries < 60; tries += 1) {
        vector here = moved(x, z);
        float missx = here[0] - wantedx, missz = here[2] - wantedz, miss = length(vector(missx, 0, missz));
        float better = miss < best;
        if (better != 0) {
            bestx = x;
            bestz = z;
            best = miss;
            motion = length(here - vector(x, 0, z));
        }
        float grain = 1.2e-7 * max(abs(wantedx), abs(wantedz), motion);
        float stepx = missx / 2, stepz = missz / 2, far = best > 4 * grain + 1e-5 * motion;
        if (better * far != 0) {
            float probe = max(64 * grain, 1e-3 * motion, 1e-20);
            vector byx = (moved(x + probe, z) - here) / probe, byz = (moved(x, z + probe) - here) / probe;
            float area = byx[0] * byz[2] - byz[0] * byx[2];
            vector newton = vector(byz[2] * missx - byz[0] * missz, 0, byx[0] * missz - byx[2] * missx) / area;
            newton *= min(4 * miss / length(newton), 1);
            stepx = area > 0 ? newton[0] : stepx;
            stepz = area > 0 ? newton[2] : stepz;
        }
        x -= stepx;
        z -= stepz;
        tries = far != 0 ? tries : 60;
    }
    return vector(bestx, bestz, 0);
}

displacement library(
    string name = "";
    float given[8] = 0;
    float shuffle[] = {0};
    float alongx[] = {0}, alongy[] = {0}, alongz[] = {0}, alongw[] = {0};  // a vector for each hash
    output varying color result = 0;
)
{
    float perlin(float count, repeats, scale)
    {
        extern float given[], shuffle[], alongx[], alongy[], alongz[], alongw[];
        float offsets[4] = 0, hashes[16] = 0, values[16] = 0, gradients[256], base = count < 4 ? 512 : 2048;
        // Lookups are slow on a graphics card. So the last one gives a whole gradient, as signed digits of base 8.
        for (float index = 0; index < 256; index += 1) {
            float hash = mod(shuffle[index], arraylength(alongx));
            gradients[index] = (512 * alongx[hash] + 64 * alongy[hash] + 8 * alongz[hash] + alongw[hash]) / pow(8, 4 - count);
        }
        // Bit n of a corner's number is its side along axis n.
        for (float axis = count - 1; axis >= 0; axis -= 1) {
            float cell = floor(given[axis]), period = max(round(given[axis + count * repeats]), 1), table[256], pairs[256];
            float within = given[axis] - cell;
            offsets[axis] = within;
            for (float index = 0; index < 256; index += 1)
                table[index] = axis == 0 ? gradients[index] : shuffle[index];
            // Unless the noise repeats, the two sides are neighbours in the table, and one lookup gives both.
            for (float index = 0; index < 256; index += 1)
                pairs[index] = table[index] + base * table[mod(index + 1, 256)];
            for (float corner = 0; corner < pow(2, count); corner += pow(2, axis + 1)) {
                float hash = hashes[corner], both = pairs[hash + cell];
                float far = repeats != 0 ? table[hash + mod(cell + 1, period)] : floor(both / base + 0.5);
                hashes[corner] = repeats != 0 ? table[hash + mod(cell, period)] : both - base * far;
                hashes[corner + pow(2, axis)] = far;
            }
        }
        for (float corner = 0; corner < pow(2, count); corner += 1) {
            float digits = hashes[corner];
            for (float axis = 0; axis < count; axis += 1) {
                float unit = pow(8, count - 1 - axis), slope = unit == 1 ? digits : floor(digits / unit + 0.5);
                digits -= slope * unit;
                values[corner] += slope * (offsets[axis] - bit(corner, axis));
            }
        }
        for (float axis = 0; axis < count; axis += 1) {
            float weight = fade(offsets[axis]);
            for (float pair = 0; pair < pow(2, count - 1 - axis); pair += 1)
                values[pair] = values[2 * pair] + weight * (values[2 * pair + 1] - values[2 * pair]);
        }
        return values[0] * (0.5 * scale) + 0.5;
    }

    // The `noise` crate's hash of a lattice point. It takes the exclusive or of two bytes four bits at a time.
    float hashed(point cell)
    {
        extern float shuffle[];
        float nibbles[256];
        for (float pair = 0; pair < 256; pair += 1)
            for (float place = 0; place < 4; place += 1)
                nibbles[pair] += pow(2, place) * abs(bit(pair, place) - bit(pair, place + 4));
        float hash = shuffle[cell[0]];
        for (float axis = 1; axis < 3; axis += 1) {
            float high = floor(hash / 16), own = floor(cell[axis] / 16);
            hash = shuffle[nibbles[16 * hash + (cell[axis] - 16 * own)] + 16 * nibbles[16 * own + high]];
        }
        return hash;
    }

    // The floor, except that the crate puts a whole number that is not positive in the cell below it.
    point cellof(point p)
    {
        return point(p[0] <= 0 ? ceil(p[0]) - 1 : floor(p[0]), p[1] <= 0 ? ceil(p[1]) - 1 : floor(p[1]),
                     p[2] <= 0 ? ceil(p[2]) - 1 : floor(p[2]));
    }

    vector tableat(point cell)
    {
        extern float alongx[], alongy[], alongz[];
        float hash = hashed(cell);
        return vector(alongx[hash], alongy[hash], alongz[hash]);
    }

    vector corner(float number)
    {
        return vector(bit(number, 0), bit(number, 1), bit(number, 2));
    }

    float total(vector p)
    {
        return p[0] + p[1] + p[2];
    }

    // What a lattice point adds at `offset` from it: a slope that fades away at a squared distance of `reach`.
    float surflet(point cell; vector offset; float reach)
    {
        return pow(max(reach - offset . offset, 0), 4) * (offset . tableat(cell));
    }

    float simplexat(point p)
    {
        point cell = cellof(p + total(p) / 3);
        vector offset = p - (cell - total(cell) / 6);
        // How many of the other two axes each comes before.
        float xy = step(offset[1], offset[0]), xz = step(offset[2], offset[0]), yz = step(offset[2], offset[1]);
        vector rank = (xy + xz, 1 - xy + yz, 2 - xz - yz);
        float sum = 0;
        for (float i = 0; i < 4; i += 1) {
            vector steps = i == 0 ? vector 0 : i == 3 ? vector 1 : step(vector(3 - i), rank);
            vector from = offset - steps + i / 6;
            float square = pow(max(1 - 2 * (from . from), 0), 2);
            sum += (2 * square + square * square) * (from . tableat(cell + steps));
        }
        return 0.5 + 0.5 * sum;
    }

    float worleyat(point p)
    {
        point cell = cellof(p);
        float nearest = 100;
        for (float i = 0; i < 8; i += 1) {
            vector apart = p - cell - corner(i) - tableat(cell + corner(i));
            nearest = min(nearest, apart . apart);
        }
        return sqrt(nearest);
    }

    float valueat(point p)
    {
        point cell = cellof(p);
        vector far = (fade(p[0] - cell[0]), fade(p[1] - cell[1]), fade(p[2] - cell[2]));
        float sum = 0;
        for (float i = 0; i < 8; i += 1) {
            vector weights = mix(1 - far, far, corner(i));
            sum += weights[0] * weights[1] * weights[2] * hashed(cell + corner(i));
        }
        return sum / 255;
    }

    float opensimplexat(point p)
    {
        point stretched = p - total(p) / 6, cell = cellof(stretched);
        vector offset = p - (cell + total(cell) / 3);
        float region = total(stretched - cell), sum = 0;
        // Whether the corners count that are no, one, two and three steps away.
        float counts[4] = {region <= 1 ? 1 : 0, region < 2 ? 1 : 0, region > 1 ? 1 : 0, region >= 2 ? 1 : 0};
        for (float i = 0; i < 8; i += 1)
            sum += counts[total(corner(i))] * surflet(cell + corner(i), offset - total(corner(i)) / 3 - corner(i), 2);
        return 0.5 + sum / 28;
    }

    float supersimplexat(point p)
    {
        float sum = 0;
        // The second lattice is moved by 512.5, of which the hash sees only the half.
        for (float shift = 0; shift < 1; shift += 0.5) {
            point turned = total(p) * 2 / 3 - p + shift, cell = cellof(turned);
            vector offset = turned - cell;
            // Of each two opposite corners, the nearer.
            for (float i = 0; i < 4; i += 1) {
                vector near = corner(i == 3 ? 4 : i), across = 1 - 2 * near;
                vector steps = near + across * step(i == 0 ? 1.5 : 0.5, offset . across);
                sum += surflet(cell + steps, offset - steps, 0.75);
            }
        }
        return 0.5 + sum * (0.5 / 0.0867664);
    }

    point p = (given[0], given[1], given[2]);
    float scales[4] = {0.188, 0.507, 0.936, 0.87};
    for (float count = 1; count <= 4; count += 1) {
        if (name == format("noise_%d", count)) result = perlin(count, 0, scales[count - 1]);
        if (name == format("periodic_%d", count)) result = perlin(count, 1, scales[count - 1]);
    }
    if (name == "mod") result = remainder(p[0], p[1]);
    if (name == "smoothstep") result = ease(p[0], p[1], p[2]);
    if (name == "turns") result = turns(p[0], p[1], p[2]);
    if (name == "angle") result = 2 * PI * turns(p[0], p[1], p[2]);
    if (name == "simplex") result = simplexat(p);
    if (name == "worley") result = worleyat(p);
    if (name == "valuenoise") result = valueat(p);
    if (name == "opensimplex") result = opensimplexat(p);
    if (name == "supersimplex") result = supersimplexat(p);
    if (name == "search") result = color search(p[0], p[1]);
    if (match("^(to|from)_", name) != 0) result = convert(name, color p);
}
