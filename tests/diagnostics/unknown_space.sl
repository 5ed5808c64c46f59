displacement lost() { point p = transform("shadr", P); }
