//! The command line: one file a subcommand. `subject` and `flags` turn arguments into scenes, `terminal` shows what
//! happens, and `signals` tidies up after an interrupt.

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
mod new;
mod signals;

pub use command::main;
