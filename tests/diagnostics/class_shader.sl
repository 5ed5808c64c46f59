class modern(float Km = 1) { public void displacement(output point P; output normal N) {} }
