// Voronoi cells round a scatter of sites, one to each unit square or cube. Unlike `worley`, these are vectorised.
#pragma once

// Takes one more site into the two least squared distances, and the number of the nearest.
void nearersite(vector offset; float number; output float first, second, id)
{
    float square = offset . offset;
    id = square < first ? number : id;
    second = min(second, max(first, square));
    first = min(first, square);
}

// The distances to the nearest site and to the next, and a number in 0..1 that is the same all over a cell.
void cells(point p; output float first, second, id)
{
    point home = floor(p);
    first = second = 9;
    for (float i = 0; i < 27; i += 1) {
        point cell = home + vector(mod(i, 3), mod(floor(i / 3), 3), floor(i / 9)) - 1;
        vector jitter = cellnoise(cell);
        nearersite(cell - p + 0.1 + 0.8 * jitter, mod(64 * jitter[0], 1), first, second, id);
    }
    first = sqrt(first);
    second = sqrt(second);
}

// The same in a plane, at a third of the cost.
void cells(float x, y; output float first, second, id)
{
    first = second = 9;
    for (float i = 0; i < 9; i += 1) {
        float column = floor(x) + mod(i, 3) - 1, row = floor(y) + floor(i / 3) - 1;
        vector jitter = cellnoise(column, row);
        vector offset = (column - x + 0.1 + 0.8 * jitter[0], row - y + 0.1 + 0.8 * jitter[1], 0);
        nearersite(offset, jitter[2], first, second, id);
    }
    first = sqrt(first);
    second = sqrt(second);
}
