displacement mapped(string map = "stones.tex") { float height = texture(map); }
