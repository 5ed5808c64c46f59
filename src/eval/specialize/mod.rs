//! Partial evaluation of the typed tree.
//!
//! `shader` sets up the globals and parameters, in the cells of `memory`. `statement`, `expression`, `reference`,
//! `call` and `lighting` walk the tree. Where a condition varies, `branch` runs both arms and selects between their
//! results, and `loops` leaves a loop for run time; all else is unrolled and inlined.

mod branch;
mod call;
mod expression;
mod lighting;
mod loops;
mod memory;
mod reference;
mod shader;
mod statement;
mod walker;

pub use shader::{Output, Residue, displace, shade};
