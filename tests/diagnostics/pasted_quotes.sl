displacement pasted() { point p = transform(“shader”, P); }
