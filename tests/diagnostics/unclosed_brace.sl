displacement open()
{
    if (s > 0.5) {
        N = -N;
}
