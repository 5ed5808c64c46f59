//! The subcommands, and the exit status.

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::signals::tidy_up_on_signals;
use super::terminal::{print, printed_well, say};
use super::{check, diff, export, info, new, probe, run, test};
use crate::{Error, ErrorKind, Result};

/// Runs RenderMan-style displacement shaders on meshes and RIB scenes.
#[derive(Parser)]
#[command(name = "rumple", version, after_help = EXAMPLES, max_term_width = 120)]
struct Command {
    #[command(subcommand)]
    action: Action,
    /// Threads to use; the result is the same [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "\
Examples:
  rumple run waves -o waves.png -o waves.obj    a built-in shader on a plane
  rumple run dents.sl part.stl -o dented.stl    your shader on your mesh
  rumple run sea.toml --watch                   a shot file, again at each change
  rumple run planet.rib                         an old project, as it is
  rumple info ocean                             a shader's parameters
  rumple test shots --update                    record references, then `rumple test shots`

Exit status: 0 success, 1 an error in a shader or in RIB, or a difference found, 2 anything else.";

#[derive(Subcommand)]
enum Action {
    /// Start a folder with a shader, a shot and a test
    New(new::Arguments),
    /// Displace a mesh; write pictures, meshes and tables
    Run(Box<run::Arguments>),
    /// See a shader in the browser as you edit it, with sliders and a probe
    #[cfg(feature = "view")]
    View(Box<super::view::Arguments>),
    /// Follow the shaders at one place, and print each value beside its line
    Probe(Box<probe::Arguments>),
    /// Write a displacement as Luau, JavaScript, C#, GLSL, HLSL or WGSL, to run in a game
    Export(Box<export::Arguments>),
    /// Compile shaders and headers, and report their errors
    Check(check::Arguments),
    /// List a shader's parameters, a mesh's parts, or the built-in shaders
    Info(info::Arguments),
    /// Run shots as regression tests, against their references
    Test(test::Arguments),
    /// Compare two meshes, tables or pictures
    Diff(diff::Arguments),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[cfg(feature = "lsp")]
    Lsp {
        /// Some editors always pass this.
        #[arg(long, hide = true)]
        stdio: bool,
        /// End when this process does
        #[arg(long = "clientProcessId", value_name = "PID")]
        client: Option<u32>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// The whole program, for the `rumple` binary and the Python package's command. It gives the exit status, and is no
/// part of the library's interface. The first of the `words` is the program's name.
pub fn main(words: &[OsString]) -> u8 {
    let matches = Command::command().get_matches_from(words);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    tidy_up_on_signals();
    let outcome =
        act(command, words, &matches).and_then(|verdict| printed_well().map(|()| verdict));
    match outcome {
        Ok(Verdict::Passed) => 0,
        Ok(Verdict::Failed) => 1,
        Err(error) => {
            say(error.styled());
            match error.kind() {
                ErrorKind::Shader => 1,
                ErrorKind::Cancelled | ErrorKind::Other => 2,
            }
        }
    }
}

/// Only the viewer needs the `_matches`, to repeat its arguments as they were written.
fn act(command: Command, words: &[OsString], _matches: &ArgMatches) -> Result<Verdict> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(command.threads.unwrap_or(0).into());
    pool.build_global()
        .map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
    let mut text = Vec::new();
    match command.action {
        Action::New(arguments) => return new::run(&arguments),
        Action::Run(arguments) => return run::run(&arguments),
        #[cfg(feature = "view")]
        Action::View(arguments) => return super::view::run(*arguments, _matches),
        Action::Probe(arguments) => return probe::run(&arguments),
        Action::Export(arguments) => return export::run(&arguments, words),
        Action::Check(arguments) => return check::run(&arguments),
        Action::Info(arguments) => return info::run(&arguments),
        Action::Test(arguments) => return test::run(&arguments),
        Action::Diff(arguments) => return diff::run(&arguments),
        Action::Completions { shell } => {
            clap_complete::generate(shell, &mut Command::command(), "rumple", &mut text)
        }
        #[cfg(feature = "lsp")]
        Action::Lsp { client, .. } => return crate::tools::lsp::serve(client).map(Verdict::of),
        Action::Man => manual(&mut text).map_err(|cause| Error::new(cause.to_string()))?,
    }
    print(String::from_utf8_lossy(&text));
    Ok(Verdict::Passed)
}

/// One page, with the options of every subcommand.
fn manual(out: &mut Vec<u8>) -> std::io::Result<()> {
    clap_mangen::Man::new(Command::command()).render(out)?;
    for subcommand in Command::command()
        .get_subcommands()
        .filter(|subcommand| subcommand.get_arguments().count() > 0)
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let heading = format!(".SH RUMPLE {} ", subcommand.get_name().to_uppercase());
        out.extend(
            String::from_utf8_lossy(&options)
                .replace(".SH ", &heading)
                .bytes(),
        );
    }
    Ok(())
}
