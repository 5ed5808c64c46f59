//! `rumple run`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::command::Verdict;
use super::flags::ShotFlags;
use super::terminal::{Terminal, say};
use super::watch::watch;
use crate::shot::{self, DicingReport, MeshSource, Report, Session, Shot};
use crate::words::counted;
use crate::{Result, files};

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A shader file, the name of a built-in shader, or a shot file that the flags override
    #[arg(value_name = "SHADER|SHOT.toml")]
    subject: PathBuf,
    /// An OBJ, PLY, STL, glTF or CSV file, or plane, sphere, cylinder, torus or cube, with an optional size, as in
    /// plane:400 [default: plane]
    mesh: Option<MeshSource>,
    /// Run again whenever a shader, header, map, mesh or shot changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    flags: ShotFlags,
}

const EXAMPLES: &str = "\
Examples:
  rumple run waves -o waves.png -o waves.obj
  rumple run rock.sl sphere -p Km=0.3 --size 800x800
  rumple run knurl part.stl --edge 0.2 --projection cylindrical -o knurled.stl
  rumple run waves -p sfreq=1..4 --frames 60 -o out/wave.####.png
  rumple run gerstner bones.csv --time 1.5 -o offsets.csv";

/// Lines of a profile that are shown.
const PROFILED_LINES: usize = 12;

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    if arguments.watch {
        watch(|| once(arguments))?
    } else {
        once(arguments).0?
    };
    Ok(Verdict::Passed)
}

/// The outcome, and the files that it depends on.
fn once(arguments: &Arguments) -> (Result<()>, Vec<PathBuf>) {
    let (started, mut inputs) = (Instant::now(), vec![arguments.subject.clone()]);
    let outcome = described(arguments).and_then(|shot| {
        let terminal = Terminal::new(shot.frames.count() > 1);
        let session = Session::new(&terminal);
        let outcome = shot::run(shot, &session);
        inputs.extend(session.inputs());
        outcome
    });
    (outcome.map(|report| summarize(&report, started)), inputs)
}

fn described(arguments: &Arguments) -> Result<Shot> {
    let mut shot = match &*files::extension(&arguments.subject) {
        "toml" => Shot::read(&arguments.subject)?,
        _ => Shot {
            shader: Some(arguments.subject.clone()),
            ..Shot::default()
        },
    };
    shot.mesh = arguments.mesh.clone().unwrap_or(shot.mesh);
    arguments.flags.apply(&mut shot);
    Ok(shot)
}

/// To four significant figures.
fn rounded(number: f32) -> f32 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

fn summarize(report: &Report, started: Instant) {
    let dicing = match report.dicing {
        Some(DicingReport::Dice(rate)) => format!(", at --dice {rate}"),
        Some(DicingReport::Edge(length)) => format!(", at --edge {}", rounded(length)),
        Some(DicingReport::Micropolygon(pixels)) => {
            format!(", diced for the camera at {} px", rounded(pixels))
        }
        None => String::new(),
    };
    say(format!(
        "{}, {}{dicing}",
        counted(report.vertices, "vertex", "vertices"),
        counted(report.triangles, "triangle", "triangles")
    ));
    say(format!(
        "displacement {} to {}; {}, {}, {}",
        rounded(report.displacement.min),
        rounded(report.displacement.max),
        counted(report.folded, "folded", "folded"),
        counted(report.non_finite, "not finite", "not finite"),
        counted(report.open_edges, "open edge", "open edges"),
    ));
    if report.folded + report.non_finite > 0 {
        say("`--show folds` draws where; such places flash in an animation");
    }
    if let Some(profile) = &report.profile {
        let total: f64 = profile.0.iter().map(|line| line.seconds).sum();
        say("\n share        ms  line");
        for line in profile.0.iter().take(PROFILED_LINES) {
            let (share, text) = (
                100.0 * line.seconds / total,
                line.text.chars().take(80).collect::<String>(),
            );
            say(format!(
                "{share:5.1}% {:9.2}  {}:{}  {text}",
                line.seconds * 1e3,
                line.file,
                line.line
            ));
        }
        say("");
    }
    let written = match &report.outputs[..] {
        [first, others @ ..] if others.len() > 3 => {
            format!("{first} and {} more files", others.len())
        }
        few => few.join(", "),
    };
    say(format!(
        "wrote {written} in {:.2} s",
        started.elapsed().as_secs_f64()
    ));
}
