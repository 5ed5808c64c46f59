/* args: --light "support/lamp.sl towards=0,-3,-4 __category=key,warm"
         --light "support/lamp.sl __category=fill __nondiffuse=1 __nonspecular=1"
         --light "support/lamp.sl towards=0,1,0" --light "ambientlight intensity=0.25" */
#include "expect.h"
surface lighting(float roughness = 0.5)
{
    color lamp = (1, 2, 4);
    vector key = (0, 0.6, 0.8), view = (0, 0.8, -0.6);
    SAME(ambient(), color 0.25);
    SAME(diffuse(N), 0.6 * lamp); SAME(diffuse(-N), lamp);
    // The key light and the view are at right angles, so half way between them is their sum over the root of 2.
    SAME(specular(N, view, roughness), pow(1.4 / sqrt(2), 16) * lamp);
    SAME(specularstd(N, view, roughness), specular(N, view, roughness));
    SAME(specularbrdf(key, N, reflect(-key, N), roughness), color 1);
    SAME(phong(N, view, 3), (pow(0.96, 3) + pow(0.8, 3)) * lamp);

    float count;
#define COUNT(wanted, ...) count = 0; illuminance(__VA_ARGS__) count++; SAME(count, wanted)
    COUNT(3, P); COUNT(2, P, N, PI / 2); COUNT(1, P, N, 0.1);
    COUNT(1, "warm", P); COUNT(2, "-key", P); COUNT(2, "key|fill", P); COUNT(0, "key&fill", P);
    illuminance("key", P) {
        SAME(normalize(L), key); SAME(Cl, lamp);
        TRUE(lightsource("heard", count) && count == roughness); TRUE(!lightsource("unheard", count));
    }
    DONE;
}
