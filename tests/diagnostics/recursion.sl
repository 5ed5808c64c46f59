float factorial(float n) { return n < 2 ? 1 : n * factorial(n - 1); }
