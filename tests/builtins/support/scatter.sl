displacement scatter(output varying color chance = 0, cell = 0; output varying float line = 0, rounds[2] = 0)
{
    chance = random();
    cell = cellnoise(P * 1000);
    line = cellnoise(round(s * 99) + 100 * round(t * 99));
    // The condition varies, so the loop is not unrolled.
    for (float i = 0; i < 1.5 + s / 4; i++)
        rounds[i] = random();
}
