//! Choosing the faces that a shader may move.
//!
//! `centres` and `region` help to make a choice. `held` keeps it and finds its border, and `fade` measures the
//! distance from that.

mod centres;
mod fade;
mod held;
mod region;

pub use held::Choice;
