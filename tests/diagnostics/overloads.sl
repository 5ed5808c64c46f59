float bump(point p; float size) { return size; }
displacement calls()
{
    float x = bump(P) + noise("a") + clamp(s, 1);
}
