/* args: --max-iterations 1000 */
displacement endless()
{
    float x = s;
    while (x < 2)
        x *= 1.5;
}
