//! The command line: one file a subcommand. `subject` and `flags` turn arguments into scenes, `terminal` shows what
//! happens, and `signals` tidies up after an interrupt.

mod asset_flags;
mod check;
mod command;
mod diff;
mod flags;
mod info;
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
