//! `rumple view`.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args};

use super::command::Verdict;
use super::subject::{ShotFlags, Subject, takes_values};
use super::terminal::{print, say};
use crate::pipeline::built_in_source;
use crate::tools::view::{Flag, Invocation, Server};
use crate::{Error, Result};

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The port to listen on, at 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, but open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    subject: Subject,
}

const EXAMPLES: &str = "\
Examples:
  rumple view rock sphere
  rumple view dents.sl part.stl --edge 0.5
  rumple view sea.toml --no-open";

/// `matches` are those of the whole command line.
pub fn run(
    Arguments {
        port,
        no_open,
        subject,
    }: Arguments,
    matches: &ArgMatches,
) -> Result<Verdict> {
    let matches = matches.subcommand_matches("view").unwrap_or(matches);
    // Any other fault shows in the page, and is mended by saving a file.
    if !subject.path.exists() && built_in_source(&subject.path.to_string_lossy()).is_none() {
        return Err(Error::in_file(
            &subject.path,
            "there is no such file or built-in shader",
        ));
    }
    let invocation = Invocation {
        subject: subject.path,
        flags: given_flags(matches),
    };
    let server = Server::bind(port.unwrap_or(0), invocation)?;
    print(format!("{}\n", server.address()));
    if !no_open && let Err(cause) = open::that_detached(server.address()) {
        say(format!("note: cannot open a browser: {cause}"));
    }
    say("the viewer runs until Ctrl-C");
    server.serve();
    Ok(Verdict::Passed)
}

/// The mesh and the flags that describe the shot, as they were written.
fn given_flags(matches: &ArgMatches) -> Vec<Flag> {
    let command =
        ShotFlags::augment_args(clap::Command::new("")).arg(Arg::new("mesh").long("mesh"));
    let given = |argument: &Arg| {
        let id = argument.get_id().as_str();
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        let name = argument.get_long().filter(|_| is_given)?.into();
        let mut values = written(matches, id);
        values.retain(|_| takes_values(argument));
        Some(Flag { name, values })
    };
    command.get_arguments().filter_map(given).collect()
}

/// The text of each time that an argument was given.
fn written(matches: &ArgMatches, id: &str) -> Vec<String> {
    let occurrences = matches.get_raw_occurrences(id).into_iter().flatten();
    occurrences
        .map(|values| {
            values
                .map(|value| value.to_string_lossy())
                .collect::<Vec<_>>()
                .join(",")
        })
        .collect()
}
