displacement large() { matrix a[65536], b[65536], c[65536], d[65536]; a[0] = 1; }
