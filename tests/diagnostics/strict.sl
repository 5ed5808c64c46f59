/* args: --strict */
displacement lift() { P += N * s; }
