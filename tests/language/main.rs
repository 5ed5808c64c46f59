//! The language, through the real program.
//!
//! `conformance`, `builtins` and `diagnostics` each run the shaders in the folder of that name, so a new test is a new
//! file. `random_programs` holds the evaluator to a reference that takes one vertex at a time.

mod builtins;
mod conformance;
mod diagnostics;
mod normals;
mod random_programs;
mod support;
