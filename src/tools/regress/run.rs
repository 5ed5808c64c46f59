//! Runs one test.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::compare::Comparison;
use super::record::{Destination, Recorder};
use super::reference::VERSION;
use super::snapshot::{Recording, RunPart, Snapshot};
use super::stale::stale_inputs;
use super::{Outcome, Ranges, Status, Test, Tolerance, reference, sources};
use crate::language::tree::Program;
use crate::language::{Severity, ShaderKind};
use crate::pipeline::{Context, RunRequest, Silent, accept, compile, compile_file};
use crate::scene::rib;
use crate::scene::shot::Shot;
use crate::scene::{Given, Scene, ShaderSource};
use crate::support::words::counted;
use crate::{Error, ErrorKind, Result};

/// Which references are written. None is for a test that breaks an assertion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Nothing,
    /// Those that are missing, unreadable or different.
    Differing,
    /// Also those of an older format.
    DifferingOrOld,
}

/// One test, while it runs.
struct Attempt<'a> {
    shot: &'a Shot,
    /// Unless the shot wants none.
    reference: Option<&'a Path>,
    /// Whether the one shader is a surface, which has only a picture to compare.
    is_surface: bool,
    context: &'a Context<'a>,
    outcome: &'a mut Outcome,
}

/// Tests what the library was asked for, as `rumple test` would a shot that says the same.
pub fn test_request(
    request: &RunRequest,
    reference: &Path,
    update: Update,
    context: &Context,
) -> Result<Outcome> {
    let (scenes, delivery) = request.read(&context.journal)?;
    let mut shot = request.shot_file()?.unwrap_or_default();
    let keys = &request.flags.test;
    shot.test.overlay(keys);
    shot.document.take_if(|_| !keys.points.is_empty());
    // The files that a RIB names are no part of its test, but its picture is.
    shot.test.picture |= rib::is_scene(&request.path);
    shot.delivery = delivery;
    if shot.delivery.is_named_by_scene {
        shot.delivery.outputs.clear();
    }
    let mut is_surface = false;
    if let [scene] = &scenes[..]
        && let [object] = &scene.objects[..]
        && object.name.is_none()
    {
        is_surface = compile(scene, false, context)?[0].is_surface_alone;
    }
    let mut outcome = Outcome {
        name: reference.display().to_string(),
        ..Outcome::default()
    };
    let mut attempt = Attempt {
        shot: &shot,
        reference: (shot.test.reference != Some(false)).then_some(reference),
        is_surface,
        context,
        outcome: &mut outcome,
    };
    outcome.status = attempt.judge(&scenes, update, &[])?;
    Ok(outcome)
}

impl Test {
    /// `writers` are the shots whose outputs this one might read.
    pub fn run(&self, update: Update, writers: &[Shot]) -> Outcome {
        let started = Instant::now();
        let context = Context::new(&Silent);
        let mut outcome = Outcome {
            name: self.name.clone(),
            ..Outcome::default()
        };
        outcome.status = self
            .attempt(update, writers, &context, &mut outcome)
            .unwrap_or_else(|error| {
                outcome.messages.push(error.styled());
                if error.kind() == ErrorKind::Shader {
                    Status::Failed
                } else {
                    Status::Broken
                }
            });
        if outcome.status.is_failure() {
            for warning in context.journal.warnings() {
                outcome.messages.push(warning.styled());
            }
        }
        Outcome {
            seconds: started.elapsed().as_secs_f64(),
            ..outcome
        }
    }

    fn attempt(
        &self,
        update: Update,
        writers: &[Shot],
        context: &Context,
        outcome: &mut Outcome,
    ) -> Result<Status> {
        let shot = self.shot.as_ref().map_err(Error::clone)?;
        context.journal.add_inputs([self.path.clone()]);
        let mut main = None;
        if let Some(path) = shot.lone_shader() {
            context.journal.add_inputs([path.to_owned()]);
            let compilation = compile_file(path, &shot.scene()?.options)?;
            let can_run = |program: &Program| {
                matches!(
                    program.shader.kind,
                    ShaderKind::Displacement | ShaderKind::Surface
                )
            };
            let is_broken = compilation
                .diagnostics
                .iter()
                .any(|told| told.severity == Severity::Error);
            // One that had a reference has lost its shader, which is a failure.
            if self.is_bare()
                && !is_broken
                && !compilation.program.as_ref().is_some_and(can_run)
                && !self.reference.exists()
            {
                return Ok(Status::Skipped);
            }
            main = Some(accept(
                compilation,
                &path.to_string_lossy(),
                &context.journal,
            )?);
        }
        let is_surface = |program: &Arc<Program>| program.shader.kind == ShaderKind::Surface;
        let mut attempt = Attempt {
            shot,
            reference: self.has_reference().then_some(&self.reference),
            is_surface: main.as_ref().is_some_and(is_surface),
            context,
            outcome,
        };
        attempt.judge(&self.scenes(shot, main, context)?, update, writers)
    }

    /// `main` is the one shader of a shot with no objects.
    fn scenes(
        &self,
        shot: &Shot,
        main: Option<Arc<Program>>,
        context: &Context,
    ) -> Result<Vec<Scene>> {
        if rib::is_scene(&self.path) {
            let request = RunRequest {
                path: self.path.clone(),
                flags: shot.clone(),
                ..RunRequest::default()
            };
            return Ok(request.read(&context.journal)?.0);
        }
        let mut scene = shot.scene()?;
        if let Some(program) = main {
            scene.objects[0].displacement.source = ShaderSource::Compiled(program);
        }
        Ok(vec![scene])
    }
}

impl Attempt<'_> {
    fn judge(&mut self, scenes: &[Scene], update: Update, writers: &[Shot]) -> Result<Status> {
        let existing = self.reference.filter(|path| path.exists());
        let (stored, damage) = match existing.map(reference::read).transpose() {
            Ok(stored) => (stored, None),
            Err(error) if update == Update::Nothing => return Err(error),
            Err(_) => (None, Some("the old reference could not be read".to_owned())),
        };
        if let Some((path, stored)) = existing.zip(stored) {
            return self.compare(scenes, path, &stored, update, writers);
        }
        let mut fresh = Vec::new();
        self.record(scenes, Destination::Stored(&mut fresh), writers)?;
        if !self.holds() {
            return Ok(Status::Failed);
        }
        let Some(path) = self.reference else {
            return Ok(Status::Passed);
        };
        if update == Update::Nothing {
            let message = format!(
                "there is no reference {}; `--update` records it",
                path.display()
            );
            self.outcome.messages.push(message);
            return Ok(Status::Failed);
        }
        self.outcome.messages.extend(damage);
        self.write(path, fresh)?;
        Ok(if existing.is_some() {
            Status::Updated
        } else {
            Status::Recorded
        })
    }

    fn compare(
        &mut self,
        scenes: &[Scene],
        path: &Path,
        stored: &Recording,
        update: Update,
        writers: &[Shot],
    ) -> Result<Status> {
        let tolerance = Tolerance::of(&self.shot.test);
        let all = Scene::frames_of(scenes);
        let mut comparison = Comparison::new(stored, all, tolerance, update == Update::Nothing);
        self.record(
            scenes,
            Destination::Compared(&mut comparison, stored),
            writers,
        )?;
        let holds = self.holds();
        let agrees = comparison.agrees(self.outcome);
        if !agrees {
            let now = sources::checksums(&self.context.journal.inputs(), path);
            self.outcome.changed_sources = sources::changes(&stored.sources, &now);
        }
        let (format, is_old) = (stored.format, stored.format < VERSION);
        let is_due = !agrees || (is_old && update == Update::DifferingOrOld);
        if holds && is_due && update != Update::Nothing {
            return self.record_anew(scenes, path, format);
        } else if is_old && agrees {
            self.outcome.notes.push(format!(
                "a reference of format {format} holds less than `rumple run` makes, and only that is compared; `--upgrade` moves it on"
            ));
        } else if is_old {
            self.outcome.messages.push(format!(
                "release {format} wrote this reference, and a default may have improved since: see CHANGELOG.md"
            ));
        }
        Ok(if agrees && holds {
            Status::Passed
        } else {
            Status::Failed
        })
    }

    /// Until the comparison, each message is a broken assertion or a stale input.
    fn holds(&self) -> bool {
        self.outcome.messages.is_empty()
    }

    fn record_anew(&mut self, scenes: &[Scene], path: &Path, old_format: u32) -> Result<Status> {
        let told = self.outcome.messages.len();
        let mut fresh = Vec::new();
        self.record(scenes, Destination::Stored(&mut fresh), &[])?;
        if self.outcome.messages.len() > told {
            return Ok(Status::Failed);
        } else if old_format < VERSION {
            let message = format!("the reference moves from format {old_format} to {VERSION}");
            self.outcome.messages.push(message);
        }
        self.write(path, fresh).map(|()| Status::Updated)
    }

    fn record(
        &mut self,
        scenes: &[Scene],
        destination: Destination,
        writers: &[Shot],
    ) -> Result<()> {
        let mut recorder = Recorder {
            shot: self.shot,
            is_surface: self.is_surface,
            context: self.context,
            outcome: self.outcome,
            all: Scene::frames_of(scenes),
            destination,
        };
        recorder.record(scenes)?;
        let journal = &self.context.journal;
        journal.enforce(self.shot.delivery.strict)?;
        self.outcome
            .messages
            .extend(stale_inputs(journal.inputs(), writers)?);
        Ok(())
    }

    fn write(&mut self, path: &Path, snapshots: Vec<Snapshot>) -> Result<()> {
        let mut ranges = Ranges::default();
        let surfaces = snapshots
            .iter()
            .filter(|one| one.key.part == RunPart::Surface);
        surfaces.for_each(|surface| ranges.add_snapshot(surface));
        let recording = Recording {
            format: VERSION,
            snapshots,
            sources: sources::checksums(&self.context.journal.inputs(), path),
        };
        let kilobytes = reference::write(path, &recording)?.div_ceil(1000);
        self.outcome.messages.push(format!(
            "wrote {}, {}",
            path.display(),
            counted(kilobytes, "kB", "kB")
        ));
        if self.shot.test.tolerance.is_none() && ranges.is_lost_in_rounding() {
            let advice = "so a change of 1% may pass; `tolerance = 0` under `[test]` sees any";
            let name = &self.outcome.name;
            self.outcome.messages.push(format!(
                "note: in {name} the displacement is tiny beside the coordinates, {advice}"
            ));
        }
        Ok(())
    }
}
