float inner(point p) { return sample_volume(p); }
float outer(point p) { return inner(p); }
displacement plain() {}
