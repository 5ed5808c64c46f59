//! The command line: one file a subcommand. `flags` turns flags into a shot, `terminal` shows what happens, and
//! `watch` runs again on a change.

mod check;
mod command;
mod flags;
mod info;
mod run;
mod terminal;
mod watch;

pub use command::main;
