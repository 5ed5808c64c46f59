displacement laborious()
{
    float table[65536], x = s;
    void look() { x = table[x]; }
    void often() { look(); look(); look(); look(); look(); look(); look(); look(); }
    void more_often() { often(); often(); often(); often(); often(); often(); often(); often(); }
    more_often(); more_often();
}
