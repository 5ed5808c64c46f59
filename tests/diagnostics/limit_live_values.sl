displacement crowded(output varying float x = 0)
{
    float table[25000];
    for (float i = 0; i < 25000; i++)
        table[i] = s + i;
    x = table[t * 100];
}
