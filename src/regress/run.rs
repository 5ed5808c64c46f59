//! Runs one test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use super::assertions::{self, Assertion};
use super::finding::Quantity;
use super::pictures::Levels;
use super::snapshot::Snapshot;
use super::{Outcome, Status, Test, Tolerance, reference};
use crate::lang::tree::Program;
use crate::lang::{Severity, ShaderKind};
use crate::shot::{
    Drawn, Session, Shot, Silent, Size, Stage, Supplied, Track, Wanted, compile_file,
};
use crate::words::counted;
use crate::{ErrorKind, Result};

/// With no dicing in its shot, a test has about this many vertices. References depend on it.
const VERTICES: u64 = 5_000;
/// How many keyframes are compared by default, beside the first, middle and last frames.
const KEYFRAMES: usize = 6;
const PICTURE_WIDTH: u32 = 320;
/// How many frames of a loop show how far its values range.
const LOOP_FRAMES: u32 = 6;
const MOST_ILLUSTRATIONS: usize = 3;

impl Test {
    /// With `update`, a reference that is missing, unreadable or different is written, unless an assertion fails.
    pub fn run(&self, update: bool) -> Outcome {
        let (started, session) = (Instant::now(), Session::new(&Silent));
        let mut outcome = Outcome {
            name: self.name.clone(),
            ..Outcome::default()
        };
        outcome.status = self
            .attempt(update, &session, &mut outcome)
            .unwrap_or_else(|error| {
                outcome.messages.push(error.styled());
                if error.kind() == ErrorKind::Shader {
                    Status::Failed
                } else {
                    Status::Broken
                }
            });
        if outcome.status.is_failure() {
            outcome
                .messages
                .extend(session.warnings().into_iter().map(|warning| warning.styled));
        }
        Outcome {
            seconds: started.elapsed().as_secs_f64(),
            ..outcome
        }
    }

    fn attempt(&self, update: bool, session: &Session, outcome: &mut Outcome) -> Result<Status> {
        let mut shot = self.shot.clone()?;
        let Some(shader) = self.shader(&shot, session)? else {
            return Ok(Status::Skipped);
        };
        if shot.test.dice.is_some() {
            (shot.dice, shot.edge) = (shot.test.dice, None);
        }
        let is_surface = shader.shader.kind == ShaderKind::Surface;
        let misplaced = (is_surface && shot.test.asserts_geometry())
            .then_some("a surface shader has no geometry to assert on");
        if let Some(fault) = shot.test.fault(shot.frames).or(misplaced) {
            return Err(shot.error(None, fault));
        }
        let stage = |shot, wanted| {
            Stage::new(
                shot,
                Supplied {
                    shader: Some(shader.clone()),
                    polygons: None,
                },
                wanted,
                session,
            )
        };
        let mut snapshots = match is_surface {
            true => kept_frames(&shot)
                .into_iter()
                .map(|frame| Snapshot {
                    frame,
                    ..Snapshot::default()
                })
                .collect(),
            false => displace(
                &stage(
                    shot.clone(),
                    Wanted {
                        vertices: Some(VERTICES),
                        pictures: false,
                    },
                )?,
                outcome,
            )?,
        };
        if is_surface || shot.test.picture {
            let size = Some(picture_size(&shot));
            let stage = stage(
                Shot {
                    size,
                    ..shot.clone()
                },
                Wanted {
                    vertices: None,
                    pictures: true,
                },
            )?;
            snapshots
                .iter_mut()
                .try_for_each(|snapshot| draw(&stage, snapshot, outcome))?;
        }
        session.enforce(shot.strict)?;
        let holds = outcome.messages.is_empty();
        let status = match self.has_reference() && (holds || (!update && self.reference.exists())) {
            true => self.against_reference(&shot, &snapshots, update, outcome)?,
            false => Status::Passed,
        };
        Ok(if holds { status } else { Status::Failed })
    }

    fn shader(&self, shot: &Shot, session: &Session) -> Result<Option<Arc<Program>>> {
        let kinds = [ShaderKind::Displacement, ShaderKind::Surface];
        let path = shot.shader_path()?;
        if !self.is_bare() {
            return session.load(path, shot, &kinds).map(Some);
        }
        let compilation = compile_file(path, &shot.options())?;
        let is_runnable = compilation
            .program
            .as_ref()
            .is_some_and(|program| kinds.contains(&program.shader.kind));
        // One that had a reference has lost its shader, which is a failure.
        if is_runnable
            || compilation
                .diagnostics
                .iter()
                .any(|told| told.severity == Severity::Error)
        {
            session.accept(compilation, &self.name).map(Some)
        } else {
            self.reference
                .exists()
                .then(|| session.load(path, shot, &kinds))
                .transpose()
        }
    }

    fn against_reference(
        &self,
        shot: &Shot,
        snapshots: &[Snapshot],
        update: bool,
        outcome: &mut Outcome,
    ) -> Result<Status> {
        let status = match self
            .reference
            .exists()
            .then(|| reference::read(&self.reference))
        {
            None if update => Status::Recorded,
            None => {
                outcome.messages.push(format!(
                    "there is no reference {}; `--update` records it",
                    self.reference.display()
                ));
                return Ok(Status::Failed);
            }
            Some(Err(error)) if update => {
                outcome.messages.push(error.to_string());
                Status::Updated
            }
            Some(stored) => match outcome.compare(shot, &stored?, snapshots, !update)? {
                true => return Ok(Status::Passed),
                false if update => Status::Updated,
                false => return Ok(Status::Failed),
            },
        };
        let kilobytes = reference::write(&self.reference, snapshots)?.div_ceil(1000);
        outcome.messages.push(format!(
            "wrote {}, {}",
            self.reference.display(),
            counted(kilobytes, "kB", "kB")
        ));
        if shot.test.tolerance.is_none() && Snapshot::ranges(snapshots).is_lost_in_rounding() {
            let advice = "so a change of 1% may pass; `tolerance = 0` under `[test]` sees any";
            outcome.messages.push(format!(
                "note: in {} the displacement is tiny beside the coordinates, {advice}",
                self.name
            ));
        }
        Ok(status)
    }
}

fn kept_frames(shot: &Shot) -> BTreeSet<u32> {
    let keys: BTreeSet<_> = shot
        .params
        .values()
        .chain(shot.spaces.values())
        .flat_map(Track::keyframes)
        .collect();
    let between = keys
        .into_iter()
        .filter(|&key| shot.frames.first < key && key < shot.frames.last)
        .take(KEYFRAMES);
    shot.test.frames.clone().map_or_else(
        || shot.frames.spread(3).chain(between).collect(),
        BTreeSet::from_iter,
    )
}

fn picture_size(shot: &Shot) -> Size {
    let [width, height] = shot.size();
    let reduced = width.min(PICTURE_WIDTH);
    shot.test
        .size
        .unwrap_or(Size([reduced, (height * reduced / width).max(1)]))
}

fn at_frame(shot: &Shot, frame: u32) -> String {
    if shot.frames.count() > 1 {
        format!("frame {frame}: ")
    } else {
        String::new()
    }
}

/// Checks the assertions, and gives the frames that are kept.
fn displace(stage: &Stage, outcome: &mut Outcome) -> Result<Vec<Snapshot>> {
    let (shot, kept) = (&stage.shot, kept_frames(&stage.shot));
    let mut checked: BTreeSet<_> = shot
        .test
        .points
        .iter()
        .map(|point| point.frame.unwrap_or(shot.frames.first))
        .collect();
    checked.extend(
        shot.test
            .frames
            .clone()
            .unwrap_or_else(|| (shot.frames.first..=shot.frames.last).collect()),
    );
    let (mut snapshots, mut broken) = (Vec::new(), BTreeMap::<Assertion, (String, usize)>::new());
    for number in checked {
        let frame = stage.frame(number, &|_| {})?;
        for (assertion, how) in assertions::broken(stage, &frame)? {
            broken
                .entry(assertion)
                .or_insert_with(|| (at_frame(shot, number) + &how, 0))
                .1 += 1;
        }
        if kept.contains(&number) {
            snapshots.push(Snapshot::of(number, &frame.displaced));
        }
    }
    outcome
        .messages
        .extend(broken.into_values().map(|(how, frames)| match frames - 1 {
            0 => how,
            more => format!(
                "{how}\n  and in {}",
                counted(more, "later frame", "later frames")
            ),
        }));
    if shot.test.loops {
        check_loop(stage, outcome)?;
    }
    Ok(snapshots)
}

/// The first frame must come again just after the last or, as `A..B` makes it, at the last.
fn check_loop(stage: &Stage, outcome: &mut Outcome) -> Result<()> {
    let (frames, tolerance) = (stage.shot.frames, Tolerance::of(&stage.shot.test));
    let snapshot = |number| {
        stage
            .frame(number, &|_| {})
            .map(|frame| Snapshot::of(number, &frame.displaced))
    };
    let spread = frames
        .spread(LOOP_FRAMES)
        .map(snapshot)
        .collect::<Result<Vec<_>>>()?;
    let (ranges, next) = (Snapshot::ranges(&spread), snapshot(frames.last + 1)?);
    if let [first, .., last] = &spread[..]
        && let Some(finding) = first.changes_to(&next, &ranges, tolerance).first()
        && !first.changes_to(last, &ranges, tolerance).is_empty()
    {
        let title = format!("from frame {} to frame {}", first.frame, next.frame);
        outcome.messages.push(format!(
            "the animation does not loop: {title}, {}",
            finding.message
        ));
        outcome.illustrate(title, [first, &next], finding)?;
    }
    Ok(())
}

fn draw(stage: &Stage, snapshot: &mut Snapshot, outcome: &mut Outcome) -> Result<()> {
    let frame = stage.frame(snapshot.frame, &|_| {})?;
    let Drawn {
        picture,
        non_finite,
    } = stage.picture(&frame)?;
    if non_finite + frame.displaced.health.non_finite > 0 && outcome.messages.is_empty() {
        outcome
            .messages
            .push(at_frame(&stage.shot, snapshot.frame) + "a value in the picture is not finite");
    }
    snapshot.picture = Some(Levels::from_bytes(
        [picture.width, picture.height],
        &picture.to_srgb8(),
    ));
    Ok(())
}

impl Outcome {
    /// Whether they agree.
    fn compare(
        &mut self,
        shot: &Shot,
        stored: &[Snapshot],
        fresh: &[Snapshot],
        illustrated: bool,
    ) -> Result<bool> {
        let (told, ranges, mut shown) = (self.messages.len(), Snapshot::ranges(stored), Vec::new());
        for after in fresh {
            let Some(before) = stored.iter().find(|stored| stored.frame == after.frame) else {
                self.messages
                    .push(format!("the reference has no frame {}", after.frame));
                continue;
            };
            for finding in before.changes_to(after, &ranges, Tolerance::of(&shot.test)) {
                self.messages
                    .push(at_frame(shot, after.frame) + &finding.message);
                let follows_from_position =
                    finding.quantity == Quantity::Normal && shown.contains(&Quantity::Position);
                if illustrated
                    && shown.len() < MOST_ILLUSTRATIONS
                    && !follows_from_position
                    && !shown.contains(&finding.quantity)
                {
                    let title = at_frame(shot, after.frame) + finding.quantity.name();
                    self.illustrate(title, [before, after], &finding)?;
                    shown.push(finding.quantity);
                }
            }
        }
        Ok(self.messages.len() == told)
    }
}
