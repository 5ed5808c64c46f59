displacement steps() { float heights[2] = {1, 2, 3}; }
