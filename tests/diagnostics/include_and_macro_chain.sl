#include "headers/outer.h"
displacement chain() { float x = falloff(s); }
