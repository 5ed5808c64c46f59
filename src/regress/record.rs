//! Runs the scenes of a test, checks its assertions, and keeps what is to be compared.

use std::collections::{BTreeMap, BTreeSet};

use super::assertions::{self, Assertion};
use super::pictures::Levels;
use super::recording::{Glimpse, Recording};
use super::snapshot::Snapshot;
use super::{Outcome, Tolerance, finished, frames};
use crate::pipeline::{Context, Drawn, Frame, Sequence, Wanted, finish};
use crate::scene::{Frames, Scene, Size};
use crate::shot::Shot;
use crate::words::counted;
use crate::{Error, Result};

/// With no dicing in its shot, a test has about this many vertices. References depend on it.
const VERTICES: u64 = 5_000;
const PICTURE_WIDTH: u32 = 320;
/// How many frames of a loop show how far its values range.
const LOOP_FRAMES: u32 = 6;

/// Surface shaders are compiled even if nothing is drawn, so that one that is broken fails its test.
const MESHES: Wanted = Wanted {
    vertices: Some(VERTICES),
    pictures: false,
    surfaces: true,
};

pub struct Recorder<'a> {
    pub shot: &'a Shot,
    /// Whether the one shader is a surface, which has only a picture to compare.
    pub is_surface: bool,
    pub context: &'a Context<'a>,
    /// It gets a message for each broken assertion.
    pub outcome: &'a mut Outcome,
}

/// The first to the last frame of all the scenes.
pub fn span(scenes: &[Scene]) -> Frames {
    let ranges = scenes.iter().map(|scene| scene.timeline.frames);
    ranges
        .reduce(|a, b| Frames {
            first: a.first,
            last: b.last,
        })
        .unwrap_or_default()
}

/// What starts a message about one frame of one object, as far as there is more than one.
pub fn heading(all: Frames, frame: u32, object: Option<&str>) -> String {
    let frame = (all.count() > 1).then(|| format!("frame {frame}: "));
    let object = object.map(|name| format!("the object `{name}`: "));
    frame.into_iter().chain(object).collect()
}

impl Recorder<'_> {
    /// Keeps the frames that the format requires, and those that the `stored` reference holds.
    pub fn record(
        &mut self,
        scenes: Vec<Scene>,
        format: u32,
        stored: Option<&Recording>,
    ) -> Result<Recording> {
        let settings = &self.shot.keys.test;
        let all = span(&scenes);
        let misplaced = (self.is_surface && settings.asserts_geometry())
            .then_some("a surface shader has no geometry to assert on");
        if let Some(fault) = settings.fault(all).or(misplaced) {
            return Err(Error::new(fault));
        }
        let mut kept = frames::required(&scenes, all, settings, format);
        kept.extend(stored.iter().flat_map(|stored| stored.frames()));
        let mut run: BTreeSet<_> = settings
            .frames
            .clone()
            .unwrap_or_else(|| (all.first..=all.last).collect())
            .into_iter()
            .collect();
        run.extend(
            settings
                .points
                .iter()
                .map(|point| point.frame.unwrap_or(all.first)),
        );
        run.extend(
            stored
                .iter()
                .flat_map(|stored| &stored.glimpses)
                .map(|glimpse| glimpse.frame),
        );
        run.extend(&kept);

        let mut recording = Recording {
            format,
            ..Recording::default()
        };
        for mut scene in scenes {
            if let Some(rate) = settings.dice {
                for object in &mut scene.objects {
                    object.tessellation.dice = Some(rate);
                    object.tessellation.edge = None;
                }
            }
            let own = scene.timeline.frames;
            let kept: Vec<_> = kept.range(own.first..=own.last).copied().collect();
            if self.is_surface {
                recording
                    .snapshots
                    .extend(kept.iter().map(|&frame| Snapshot {
                        frame,
                        ..Snapshot::default()
                    }));
            } else {
                let numbers = run.range(own.first..=own.last).copied();
                self.displace(scene.clone(), all, numbers, &kept, &mut recording)?;
            }
            if (self.is_surface || settings.picture) && !kept.is_empty() {
                self.draw(scene, all, &kept, &mut recording)?;
            }
        }
        Ok(recording)
    }

    fn displace(
        &mut self,
        scene: Scene,
        all: Frames,
        numbers: impl Iterator<Item = u32>,
        kept: &[u32],
        recording: &mut Recording,
    ) -> Result<()> {
        let settings = &self.shot.keys.test;
        let mut sequence = Sequence::new(scene, MESHES, self.context)?;
        // For each, how it first broke and in how many frames.
        let mut broken = BTreeMap::<(usize, Assertion), (String, usize)>::new();
        for number in numbers {
            let frame = sequence.frame(number, &|_| {}, self.context)?;
            let prepared = &sequence.prepared;
            let has_points = settings
                .points
                .iter()
                .any(|point| point.frame.unwrap_or(all.first) == number);
            let is_asserted = has_points
                || settings
                    .frames
                    .as_ref()
                    .is_none_or(|frames| frames.contains(&number));
            let is_kept = kept.contains(&number);
            let finished = match (is_kept && settings.asset != Some(false))
                || (is_asserted && settings.no_intersections)
            {
                true => finish(prepared, &frame, settings.no_intersections, self.context)?,
                false => Vec::new(),
            };
            if is_asserted {
                for (object, assertion, how) in
                    assertions::broken(self.shot, prepared, &frame, &finished, self.context)?
                {
                    let name = prepared.objects[object].name();
                    self.outcome.objects.extend(name.map(String::from));
                    let heading = heading(all, number, name);
                    broken
                        .entry((object, assertion))
                        .or_insert((heading + &how, 0))
                        .1 += 1;
                }
            }
            if all.count() > 1 {
                let objects = prepared.objects.iter().zip(&frame.objects);
                recording.glimpses.extend(objects.map(|(object, made)| {
                    Glimpse::of(number, object.name(), &made.displaced.mesh)
                }));
            }
            if is_kept {
                let whole = snapshots(&sequence, &frame);
                let finished = whole
                    .iter()
                    .zip(finished)
                    .filter(|_| settings.asset != Some(false));
                let further: Vec<_> = finished
                    .flat_map(|(whole, finished)| finished::snapshots(whole, finished))
                    .collect();
                recording.snapshots.extend(whole.into_iter().chain(further));
            }
        }
        self.outcome
            .messages
            .extend(broken.into_values().map(|(how, frames)| match frames - 1 {
                0 => how,
                more => format!(
                    "{how}\n  and in {}",
                    counted(more, "later frame", "later frames")
                ),
            }));
        if settings.loops {
            self.check_loop(&mut sequence)
        } else {
            Ok(())
        }
    }

    /// The first frame must come again just after the last or, as `A..B` makes it, at the last.
    fn check_loop(&mut self, sequence: &mut Sequence) -> Result<()> {
        let frames = sequence.scene().timeline.frames;
        let tolerance = Tolerance::of(&self.shot.keys.test);
        let mut taken = Vec::new();
        for number in frames.spread(LOOP_FRAMES).chain([frames.last + 1]) {
            let frame = sequence.frame(number, &|_| {}, self.context)?;
            taken.push(snapshots(sequence, &frame));
        }
        for object in 0..sequence.prepared.objects.len() {
            let of_object: Vec<_> = taken.iter().map(|frame| &frame[object]).collect();
            let [first, .., last, next] = of_object[..] else {
                continue;
            };
            let ranges = Snapshot::ranges(of_object[..of_object.len() - 1].iter().copied());
            if let Some(finding) = first.changes_to(next, &ranges, tolerance).first()
                && !first.changes_to(last, &ranges, tolerance).is_empty()
            {
                let title = format!("from frame {} to frame {}", first.frame, next.frame);
                let which = heading(Frames::default(), 1, first.object.as_deref());
                self.outcome.messages.push(format!(
                    "{which}the animation does not loop: {title}, {}",
                    finding.message
                ));
                self.outcome.illustrate(title, [first, next], finding)?;
            }
        }
        Ok(())
    }

    /// Gives the first snapshot of each kept frame its picture.
    fn draw(
        &mut self,
        mut scene: Scene,
        all: Frames,
        kept: &[u32],
        recording: &mut Recording,
    ) -> Result<()> {
        let [width, height] = scene.picture.size();
        let reduced = width.min(PICTURE_WIDTH);
        let size = self
            .shot
            .keys
            .test
            .size
            .unwrap_or(Size([reduced, (height * reduced / width).max(1)]));
        scene.picture.size = Some(size);
        let mut sequence = Sequence::new(scene, Wanted::PICTURES, self.context)?;
        for &number in kept {
            let frame = sequence.frame(number, &|_| {}, self.context)?;
            let Drawn {
                picture,
                non_finite,
                ..
            } = sequence.picture(&frame, self.context)?;
            let is_finite = non_finite == 0
                && frame
                    .objects
                    .iter()
                    .all(|object| object.displaced.health.non_finite == 0);
            if !is_finite && self.outcome.messages.is_empty() {
                self.outcome
                    .messages
                    .push(heading(all, number, None) + "a value in the picture is not finite");
            }
            if let Some(first) = recording
                .snapshots
                .iter_mut()
                .find(|snapshot| snapshot.frame == number)
            {
                first.picture = Some(Levels::from_bytes(
                    [picture.width, picture.height],
                    &picture.to_srgb8(),
                ));
            }
        }
        Ok(())
    }
}

fn snapshots(sequence: &Sequence, frame: &Frame) -> Vec<Snapshot> {
    let objects = sequence.prepared.objects.iter().zip(&frame.objects);
    objects
        .map(|(object, made)| Snapshot::of(frame.number, object.name(), &made.displaced))
        .collect()
}
