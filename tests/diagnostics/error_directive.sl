#ifndef OCTAVES
#error define OCTAVES first
#endif
