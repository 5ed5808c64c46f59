displacement steps(float heights[4] = {1, 2, 3, 4})
{
    float height = heights[4 * s];
}
