//! The command line: `command` chooses a subcommand, and each of those has a file.
//!
//! `subject` turns arguments into a request. `terminal` shows what happens, `listing` lays out a
//! probe, and `signals` tidies up after an interrupt. `starter/` has the files that `new` writes.

mod check;
mod command;
mod diff;
mod export;
mod info;
mod listing;
mod new;
mod probe;
mod run;
mod signals;
mod subject;
mod terminal;
mod test;
#[cfg(feature = "view")]
mod view;

pub use command::main;
