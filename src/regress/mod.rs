//! Regression tests, and the comparison of any two results.
//!
//! `discover` finds each test. `run` takes its `snapshot`s, checks its `assertions`, and holds it against its
//! `reference`. `meshes` and `pictures` compare, within a `tolerance`, and give each `finding`; `diff` does the same
//! for two files, after `pairing` their vertices.
//! `figures` draws a finding, and `html` and `junit` report each `outcome`.

mod assertions;
mod diff;
mod discover;
mod figures;
mod finding;
mod html;
mod junit;
mod meshes;
mod outcome;
mod pairing;
mod pictures;
mod reference;
mod run;
mod snapshot;
mod tolerance;

pub use diff::diff;
pub use discover::{Suite, Test};
pub use html::write_html;
pub use junit::write_junit;
pub use meshes::compare_meshes;
pub use outcome::{Outcome, Status};
#[cfg(fuzzing)]
pub use reference::decode as decode_reference;
pub use tolerance::{Ranges, Tolerance};
