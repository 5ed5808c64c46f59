/* args: --time 1000000 */
displacement late(output varying float height = 0) { height = sin(s + time) + cos(time); }
