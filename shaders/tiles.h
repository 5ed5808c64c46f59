// Patterns that repeat at whole coordinates.
#pragma once

// 0 at whole numbers, rising in a straight line to 1 halfway between.
float zigzag(float x)
{
    return 2 * abs(x - round(x));
}

// 1 from `low` to `high` and 0 outside, easing over a width of `soft` within each end.
float band(float low, high, soft, x)
{
    return smoothstep(low, low + soft, x) * (1 - smoothstep(high - soft, high, x));
}

// Pyramids, 0..1, between two sets of diagonal grooves.
float diamonds(float x, y)
{
    return min(zigzag(x + y), zigzag(x - y));
}

// Rows of tiles, each slid along by `stagger` from the last: which tile this is, and where in it, -0.5..0.5.
void bond(float x, y, stagger; output float column, row, along, up)
{
    row = floor(y);
    column = floor(x + stagger * row);
    along = x + stagger * row - column - 0.5;
    up = y - row - 0.5;
}

// How far (x, y) is inside a rectangle about the origin with round corners; negative outside.
float inset(float x, y, width, height, radius)
{
    float a = abs(x) - width / 2 + radius, b = abs(y) - height / 2 + radius;
    return radius - length(vector(max(a, 0), max(b, 0), 0)) - min(max(a, b), 0);
}
