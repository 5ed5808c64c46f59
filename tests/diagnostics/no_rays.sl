displacement rays()
{
    printf("%c\n", color trace(P, N));
    printf("%g\n", occlusion(P, N, 16));
    printf("%c\n", transmission(P, E));
    printf("%g\n", float shadow("key.shd", P));
    gather("illuminance", P, N, PI / 2, 16) printf("hit\n"); else printf("miss\n");
}
