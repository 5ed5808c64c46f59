//! The language server, for editors.
//!
//! `server` reads messages and answers them, in the forms that the `client` takes. The `workspace` holds the open files
//! and what the compiler makes of them, in which `symbols` says what a name means. `shots` finds the shots that run
//! a file. `diagnostics`, `navigation` and `assistance` each answer a family of requests. `positions` converts between
//! our spans and the protocol's places.

mod assistance;
mod client;
mod diagnostics;
mod navigation;
mod positions;
mod server;
mod shots;
mod symbols;
mod workspace;

pub use server::serve;
