light lamp(vector towards = (0, -1, 0); string __category = ""; float __nondiffuse = 0, __nonspecular = 0;
           output varying float heard = 0)
{
    surface("roughness", heard);
    solar(towards, 0)
        Cl = color(1, 2, 4);
}
