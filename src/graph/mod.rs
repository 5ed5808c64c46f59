//! What is left of a shader once everything uniform has been computed: a tree of steps on varying floats.
//!
//! `step` is the tree and `builder` grows it, folding constants and sharing repeated work as it goes, with what
//! `bounds` knows of each value. `algebra` is shorthand for arithmetic. `prune` and `fuse` then shorten the tree.

mod algebra;
mod bounds;
mod builder;
mod change;
mod fuse;
mod prune;
mod step;
mod strings;

pub use bounds::Bounds;
pub use builder::{Graph, Remark};
pub use fuse::fuse;
pub use prune::prune;
pub use step::{
    Carried, LaneFunction, Loop, Node, Op, Operation, Purpose, Report, Site, Step, Triple, Value,
    Values, Wording,
};
