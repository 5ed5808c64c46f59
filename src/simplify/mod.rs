//! Fewer triangles for the same shape.
