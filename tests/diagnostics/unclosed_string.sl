displacement open(string name = "map.png) {}
