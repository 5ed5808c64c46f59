vector d = normalize(direction), sun = (0, 1, 0);
option("sun", sun);
return color(0.5, 0.6, 0.8);
