//! Writing to the terminal. A closed pipe is no failure.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::language::Diagnostic;
use crate::pipeline::{FrameReport, Listener};
use crate::support::lock::locked;
use crate::support::words::counted;
use crate::{Error, Result};

static PRINT_FAILURE: OnceLock<Error> = OnceLock::new();

/// A line on standard error.
pub fn say(text: impl Display) {
    write_line(&text);
}

fn write_line(text: &dyn Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Text on standard output.
pub fn print(text: impl Display) {
    write_out(&text);
}

fn write_out(text: &dyn Display) {
    let mut out = anstream::stdout();
    if let Err(cause) = write!(out, "{text}").and_then(|()| out.flush())
        && cause.kind() != ErrorKind::BrokenPipe
    {
        PRINT_FAILURE
            .get_or_init(|| Error::new(format!("cannot write to standard output: {cause}")));
    }
}

/// Whether all that was printed arrived.
pub fn printed_well() -> Result<()> {
    PRINT_FAILURE.get().cloned().map_or(Ok(()), Err)
}

pub fn print_json(value: &impl serde::Serialize) {
    print(serde_json::to_string_pretty(value).unwrap_or_default() + "\n");
}

/// Shows messages and, on a terminal, what a run that has gone on for a while is doing.
pub struct Terminal {
    status: Arc<Mutex<RunStatus>>,
}

struct RunStatus {
    /// Nothing between runs.
    stage: Option<(&'static str, Option<f64>)>,
    /// Of all the frames.
    done: f64,
    has_frames: bool,
    bar: Option<ProgressBar>,
}

const BAR_STEPS: f64 = 10_000.0;
const QUIET_START: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

impl RunStatus {
    fn draw(&mut self, started: Instant) {
        let Some((doing, of_stage)) = self.stage else {
            return;
        };
        let bar = self.bar.get_or_insert_with(|| {
            ProgressBar::new(BAR_STEPS as u64).with_elapsed(started.elapsed())
        });
        let done = if self.has_frames {
            Some(self.done)
        } else {
            of_stage
        };
        let template = match done {
            Some(_) => "{spinner} {elapsed} {msg:12} {wide_bar} {percent}%",
            None => "{spinner} {elapsed} {msg}",
        };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.set_message(doing);
        bar.set_position((done.unwrap_or(0.0) * BAR_STEPS) as u64);
        bar.tick();
    }
}

/// A stage may say nothing for seconds, so the line is drawn by a thread of its own.
fn keep_drawing(status: Weak<Mutex<RunStatus>>) {
    let started = Instant::now();
    std::thread::sleep(QUIET_START);
    while status
        .upgrade()
        .map(|status| locked(&status).draw(started))
        .is_some()
    {
        std::thread::sleep(TICK);
    }
}

impl Terminal {
    /// In an animation, each frame that has faults is named.
    pub fn name_frames(&self, wanted: bool) {
        locked(&self.status).has_frames = wanted;
    }

    pub fn new() -> Self {
        let status = Arc::new(Mutex::new(RunStatus {
            stage: None,
            done: 0.0,
            has_frames: false,
            bar: None,
        }));
        if std::io::stderr().is_terminal() {
            let status = Arc::downgrade(&status);
            let _ = std::thread::Builder::new().spawn(|| keep_drawing(status));
        }
        Self { status }
    }

    pub fn clear_bar(&self) {
        let mut status = locked(&self.status);
        (status.stage, status.done) = (None, 0.0);
        if let Some(bar) = status.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn above_the_bar(&self, show: &dyn Fn()) {
        match &locked(&self.status).bar {
            Some(bar) => bar.suspend(show),
            None => show(),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear_bar();
    }
}

impl Listener for Terminal {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.above_the_bar(&|| say(diagnostic.styled()));
    }

    fn printed(&self, text: &str) {
        self.above_the_bar(&|| print(text));
    }

    fn progress(&self, done: f64) {
        locked(&self.status).done = done;
    }

    fn stage(&self, doing: &'static str, done: Option<f64>) {
        locked(&self.status).stage = Some((doing, done));
    }

    fn frame(&self, report: &FrameReport) {
        let has_frames = locked(&self.status).has_frames;
        if has_frames && report.folded + report.non_finite > 0 {
            let folded = counted(report.folded, "folded micropolygon", "folded micropolygons");
            let lost = counted(report.non_finite, "vertex", "vertices");
            self.above_the_bar(&|| {
                say(format!(
                    "frame {}: {folded}, {lost} not finite",
                    report.frame
                ))
            });
        }
    }
}
