//! What engines and slicers need beside a mesh.
