displacement large() { float table[1000000]; }
