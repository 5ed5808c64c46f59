displacement lift() { P += N * s; }
