//! Vector kernels over registers of `f32` lanes, for the instruction set chosen at run time.
//!
//! `registers` holds the lanes and `kernel` runs a function over them. `arithmetic`, `transcendental`, `perlin` and
//! `stencil` are the kernels; `fused` joins common pairs of them; `fill` writes a shader's inputs.
//!
//! Every kernel gives the same bits on every instruction set: multiply-adds are fused everywhere or nowhere, and
//! nothing calls the platform's maths library.

pub mod arithmetic;
mod fill;
pub mod fused;
mod kernel;
mod level;
mod lookup;
pub mod perlin;
mod registers;
pub mod stencil;
#[cfg(test)]
mod tests;
pub mod transcendental;

pub use kernel::{F, Kernel, Reach, dot, normalize, splat};
pub use level::{InstructionSet, vectorized};
pub use registers::{LANES, Operand, Register, Registers};
