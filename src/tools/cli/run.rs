//! `rumple run`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use clap::Args;

use super::command::Verdict;
use super::subject::Subject;
use super::terminal::{Terminal, say};
use crate::Result;
use crate::evaluator::Profile;
use crate::pipeline::{self, Context, DicingReport, Report};
use crate::scene::{Scene, Show};
use crate::support::watch::Watch;
use crate::support::words::{counted, figures, figures_together};

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Run again whenever a shader, header, map, mesh or shot changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    subject: Subject,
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
    loop {
        let started = SystemTime::now();
        let (outcome, inputs) = once(&arguments.subject);
        if !arguments.watch {
            return outcome.map(|()| Verdict::Passed);
        }
        if let Err(error) = &outcome {
            say(error.styled());
        }
        let watch = Watch::new(inputs, outcome.is_err(), started);
        say("watching for changes; Ctrl-C stops");
        watch.wait();
    }
}

/// The outcome, and the files that it depends on.
fn once(subject: &Subject) -> (Result<()>, BTreeSet<PathBuf>) {
    let mut started = Instant::now();
    let terminal = Terminal::new();
    let context = Context::new(&terminal);
    context.journal.add_inputs([subject.path.clone()]);
    let outcome = subject.request().runs(&context.journal).and_then(|runs| {
        for (scenes, delivery) in runs {
            let frames: u32 = scenes
                .iter()
                .map(|scene| scene.timeline.frames.count())
                .sum();
            terminal.name_frames(frames > 1);
            let shows_faults = |scene: &Scene| scene.picture.show == Some(Show::Faults);
            let are_faults_shown = scenes.iter().any(shows_faults);
            let report = pipeline::deliver(scenes, &delivery, &context)?;
            terminal.clear_bar();
            let since = std::mem::replace(&mut started, Instant::now());
            summarize(&report, are_faults_shown, since);
        }
        Ok(())
    });
    (outcome, context.journal.inputs())
}

fn summarize(report: &Report, are_faults_shown: bool, started: Instant) {
    let dicing = match report.dicing {
        Some(DicingReport::Dice(rate)) => format!(", at --dice {rate}"),
        Some(DicingReport::Edge(length)) => format!(", at --edge {}", figures(length)),
        Some(DicingReport::Micropolygon(pixels)) => {
            format!(", diced for the camera at {} px", figures(pixels))
        }
        None => String::new(),
    };
    let objects = match report.objects.len() {
        0 | 1 => String::new(),
        count => counted(count, "object", "objects") + ", ",
    };
    say(format!(
        "{objects}{}, {}{dicing}",
        counted(report.vertices, "vertex", "vertices"),
        counted(report.triangles, "triangle", "triangles")
    ));
    let [least, most] = figures_together([report.displacement.min, report.displacement.max]);
    say(format!(
        "displacement {least} to {most}; {}, {}, {}",
        counted(report.folded, "folded", "folded"),
        counted(report.non_finite, "not finite", "not finite"),
        counted(report.open_edges, "open edge", "open edges"),
    ));
    if report.folded + report.non_finite > 0 && !are_faults_shown {
        let why = if report.frames.len() > 1 {
            "; such places flash in an animation"
        } else {
            ""
        };
        say(format!("to see where, add `--show folds`{why}"));
    }
    report.asset.summary().iter().for_each(say);
    if let Some(profile) = &report.profile {
        say_profile(profile);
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

fn say_profile(profile: &Profile) {
    let total: f64 = profile.0.iter().map(|line| line.seconds).sum();
    say("\n share        ms  line");
    for line in profile.0.iter().take(PROFILED_LINES) {
        let share = 100.0 * line.seconds / total;
        let milliseconds = line.seconds * 1e3;
        let place = format!("{}:{}", line.file, line.line);
        let text: String = line.text.chars().take(80).collect();
        say(format!("{share:5.1}% {milliseconds:9.2}  {place}  {text}"));
    }
    say("");
}
