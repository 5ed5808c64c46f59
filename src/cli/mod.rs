//! The command line: one file a subcommand. `flags` turns flags into a shot, `terminal` shows what happens, and
//! `watch` runs again on a change.

mod asset_flags;
mod check;
mod command;
mod diff;
mod flags;
mod info;
mod run;
mod subject;
mod terminal;
mod test;
mod watch;

pub use command::main;
