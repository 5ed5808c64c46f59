//! RIB scenes from outside: the `meshes` and the `pictures` that they give, and the `files` that they read and write.

mod files;
mod meshes;
mod pictures;
