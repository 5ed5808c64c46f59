displacement endless() { for (float i = 0; i < 10; i -= 1) {} }
