//! The command line: one file a subcommand. `flags` turns flags into a shot, `terminal` shows what happens, and
//! `watch` runs again on a change.

mod check;
mod command;
mod diff;
mod flags;
mod info;
mod run;
mod terminal;
mod test;
mod watch;

pub use command::main;
