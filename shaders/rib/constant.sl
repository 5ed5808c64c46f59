// The surface's own colour, unlit.
surface constant()
{
    Oi = Os;
    Ci = Os * Cs;
}
