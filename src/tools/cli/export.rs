//! `rumple export`.

use std::ffi::OsString;

use clap::{Arg, Args};

use super::command::Verdict;
use super::subject::Subject;
use super::terminal::say;
use crate::language::Diagnostic;
use crate::pipeline::{Context, ExportRequest, Listener, export};
use crate::scene::rib;
use crate::{Error, Result};

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args = as_it_bears_on_export)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Keep this parameter as an argument, after `time`
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Shader"
    )]
    live: Vec<String>,
    /// The object to export, of a shot that has several
    #[arg(
        long = "object",
        id = "exported_object",
        value_name = "NAME",
        help_heading = "Shader"
    )]
    object: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  rumple export gerstner -o Sea.js -o Sea.glsl
  rumple export ocean -p spacing=2.8 --live height -o Sea.luau
  rumple export rock sphere --edge 0.01 -o Rock.hlsl";

/// It accepts all the flags of a run, so that the line of one can be exported as it is, and lists those that it uses.
fn as_it_bears_on_export(argument: Arg) -> Arg {
    let shown = argument.get_help_heading() == Some("Shader") || argument.is_positional();
    match argument.get_id().as_str() {
        "path" => argument
            .value_name("SHADER|SHOT.toml")
            .help("A shader file, the name of a built-in shader, or a shot file"),
        "output" => argument
            .help("A file to write, whose extension picks the language: luau js cs glsl hlsl wgsl")
            .long_help(None),
        "edge" => argument.help(
            "The side of a micropolygon, for a shader that fades its detail [default: 1/1024]",
        ),
        "strict" | "max_iterations" => argument,
        _ => argument.hide(!shown),
    }
}

struct Warnings;

impl Listener for Warnings {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        say(diagnostic.styled());
    }
}

/// `words` are the whole command line.
pub fn run(arguments: &Arguments, words: &[OsString]) -> Result<Verdict> {
    let subject = &arguments.subject;
    if rib::is_scene(&subject.path) {
        return Err(Error::in_file(
            &subject.path,
            "a RIB scene cannot be exported; name its displacement shader instead",
        ));
    }
    let context = Context::new(&Warnings);
    let (scenes, delivery) = subject.read(&context.journal)?;
    let words = words
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let request = ExportRequest {
        // Those of a shot are for `run`.
        outputs: &subject.flags.shot.delivery.outputs,
        live: &arguments.live,
        object: arguments.object.as_deref(),
        command: &Vec::from_iter(["rumple".into()].into_iter().chain(words)),
        strict: delivery.strict,
    };
    scenes
        .into_iter()
        .try_for_each(|scene| export(scene, &request, &context))?;
    for path in request.outputs {
        say(format!("wrote {}", path.display()));
    }
    Ok(Verdict::Passed)
}
