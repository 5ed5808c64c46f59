//! Regression tests, and the comparison of any two results.
//!
//! `discover` finds each test, and `run` runs it. `record` makes its `passes`, checks its `assertions`, and takes a
//! `snapshot` of each surface, as a `sample` and a `digest`, and of its `assets`. `compare` holds those against its
//! `reference`, whose arrays `packing` stores, which `migrate` brings from an older format, and which `summary` prints.
//! `sources` says which files have changed since, and `stale` whether an input is an output that is out of date.
//!
//! `surfaces`, `meshes` and `pictures` compare, within a `tolerance`, and give each `finding`; `diff` does the same for two
//! files, after `pairing` their vertices. `figures` draws a finding, and `html` and `junit` report each `outcome`.
//!
//! `functions` runs each `void test_NAME()`, and `coverage` reports the lines that the tests reached.

mod assertions;
mod assets;
mod compare;
mod coverage;
mod diff;
mod digest;
mod discover;
mod figures;
mod finding;
mod functions;
mod html;
mod junit;
mod meshes;
mod migrate;
mod outcome;
mod packing;
mod pairing;
mod passes;
mod pictures;
mod record;
mod reference;
mod run;
mod sample;
mod snapshot;
mod sources;
mod stale;
mod summary;
mod surfaces;
mod tolerance;

#[cfg(any(test, fuzzing))]
pub use compare::Comparison;
pub use coverage::Coverage;
pub use diff::diff;
pub use discover::{Suite, Test};
pub use functions::FunctionTest;
pub use html::write_html;
pub use junit::write_junit;
pub use meshes::compare_meshes;
pub use outcome::{Outcome, Status};
#[cfg(any(test, fuzzing))]
pub use reference::decode as decode_reference;
pub use reference::is_reference;
pub use run::{Update, test_request};
pub use summary::summary;
pub use tolerance::{Ranges, Tolerance};
