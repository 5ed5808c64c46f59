//! Tokens to a syntax tree, by `grammar/rsl.pest`.
//!
//! `screen` refuses what the grammar should not be given, `statement` and `expression` build the tree from the
//! grammar's pairs, and `errors` words what did not parse.

mod errors;
mod expression;
mod parser;
mod screen;
mod statement;

pub use parser::parse;
