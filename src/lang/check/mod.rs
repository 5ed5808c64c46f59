//! The syntax tree to the typed tree.
//!
//! `checker` holds the scopes and walks the file; `definition`, `statement`, `expression` and `call` each check their
//! kind of node; `convert` fits a value to its context. `uniformity` then reads the finished tree, and `unused`
//! pardons what the shader never calls.

mod call;
mod checker;
mod convert;
mod definition;
mod expression;
mod statement;
mod uniformity;
mod unused;

pub use checker::check;
