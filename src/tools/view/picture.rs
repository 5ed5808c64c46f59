//! The runs that the page looks at: the picture, a probe of it, and the costs of its lines.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, Vec3};
use serde::Serialize;

use super::actions::{CameraPose, OrthographicView};
use super::describe::{KeyedValue, keyed_values};
use super::model::Work;
use crate::evaluator::Profile;
use crate::formats::encode_png;
use crate::language::{Diagnostic, Severity};
use crate::pipeline::{self, Context, Kept, Listener, Order, Probed, Run, Shaded, Silent, Spot};
use crate::render::{Camera, Projection};
use crate::scene::{Scene, Size};
use crate::support::lock::locked;
use crate::{Error, Result};

/// A larger shot is shown smaller.
const MOST_PIXELS: u32 = 2560 * 1440;
/// A first picture has about so many triangles, if the scene's own dicing gives more.
const DRAFT_TRIANGLES: u64 = 40_000;
/// Along the side of one of its micropolygons.
const DRAFT_PIXELS: f32 = 2.0;
const SHOWN_PRINTED_LINES: usize = 40;
/// Lines are timed in so many pictures, of so many pixels.
const TIMED_PICTURES: usize = 5;
const TIMED_PIXELS: u32 = 480 * 270;

#[derive(Serialize)]
pub struct ShownPicture {
    /// In base 64.
    png: String,
    /// Of the picture that `rumple run` makes.
    size: [u32; 2],
    camera: CameraPose,
    /// Otherwise the camera frames the mesh.
    is_placed: bool,
    frame: u32,
    time: f32,
    keyed: Vec<KeyedValue>,
    vertices: usize,
    folded: u64,
    milliseconds: f64,
    warnings: Vec<Diagnostic>,
    printed: Vec<String>,
}

#[derive(Serialize)]
pub struct ProbeReply {
    probed: Probed,
    /// `Probed` leaves them out of its own JSON.
    files: BTreeMap<String, String>,
    notes: Vec<String>,
}

/// Keeps what a run says.
#[derive(Default)]
pub struct Heard {
    printed: Mutex<Vec<String>>,
    pub said: Mutex<Vec<Diagnostic>>,
}

impl Listener for Heard {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        locked(&self.said).push(diagnostic.clone());
    }

    fn printed(&self, text: &str) {
        let mut lines = locked(&self.printed);
        if lines.len() < SHOWN_PRINTED_LINES {
            lines.push(text.into());
        }
    }
}

/// A draft has about so many pixels, and is coarse and quick. `heard` is the listener of the work's context.
pub fn picture(mut work: Work, draft: Option<u32>, heard: &Heard) -> Result<ShownPicture> {
    let started = Instant::now();
    let context = work.context;
    let size = size_of_picture(&work.frame.scene);
    if draft.is_some() {
        coarsen(&mut work.frame.scene, work.kept);
    }
    let pixels = draft.map_or(MOST_PIXELS, |pixels| pixels.min(MOST_PIXELS));
    let (mut run, shaded) = displace(&mut work, pixels, context)?;
    let drawn = run.picture(&shaded, context)?;
    context.cancel.check()?;
    let (scene, frame) = (run.scene(), shaded.drawn());
    let displaced = || frame.objects.iter().map(|object| &object.displaced);
    Ok(ShownPicture {
        png: BASE64_STANDARD.encode(encode_png(&drawn.picture)?),
        size,
        camera: pose(&run, frame.number)?,
        is_placed: scene.picture.camera.is_placed(),
        frame: frame.number,
        time: scene.timeline.time_of(frame.number),
        keyed: keyed_values(scene, frame.number),
        vertices: displaced().map(|object| object.mesh.positions.len()).sum(),
        folded: displaced().map(|object| object.health.folded).sum(),
        milliseconds: started.elapsed().as_secs_f64() * 1e3,
        warnings: context.journal.warnings(),
        printed: std::mem::take(&mut locked(&heard.printed)),
    })
}

/// `place` is in parts of the picture's width and height.
pub fn probe(mut work: Work, place: [f32; 2]) -> Result<ProbeReply> {
    let context = work.context;
    let (run, shaded) = displace(&mut work, MOST_PIXELS, context)?;
    let size = Vec2::from(size_of_picture(run.scene()).map(|side| side as f32));
    let pixel = (Vec2::from(place) * size).floor().min(size - 1.0);
    // What the run has said is under the picture already.
    let heard = Heard::default();
    let mut own = Context::new(&heard);
    own.cancel = context.cancel.clone();
    let mut probed = pipeline::probe(&run, &shaded, Spot::Pixel(pixel), &own)?;
    let said = locked(&heard.said);
    let notes = said
        .iter()
        .filter(|one| one.severity == Severity::Note && one.file.is_empty());
    let mut notes: Vec<_> = notes.map(|note| note.message.clone()).collect();
    if probed.is_cut_short {
        let count = probed.events.len();
        notes.push(format!(
            "the probe is cut short: only the first {count} events are shown"
        ));
    }
    Ok(ProbeReply {
        files: std::mem::take(&mut probed.files),
        probed,
        notes,
    })
}

/// The least time that each line takes in several pictures. Other work on the machine can only add to a time.
pub fn costs(mut work: Work) -> Result<Profile> {
    work.frame.scene.checking.profile = true;
    let mut least: Option<Profile> = None;
    for _ in 0..TIMED_PICTURES {
        let mut context = Context::new(&Silent);
        context.cancel = work.context.cancel.clone();
        let (mut run, shaded) = displace(&mut work, TIMED_PIXELS, &context)?;
        run.picture(&shaded, &context)?;
        let latest = context.journal.profile();
        for known in &mut least.get_or_insert_with(|| latest.clone()).0 {
            let same = latest
                .0
                .iter()
                .filter(|one| one.line == known.line && one.file == known.file);
            known.seconds = same.map(|one| one.seconds).fold(known.seconds, f64::min);
        }
    }
    Ok(least.unwrap_or_default())
}

/// For a picture of the shot's shape, and of its size unless that has more than `most_pixels`.
fn displace(work: &mut Work, most_pixels: u32, context: &Context) -> Result<(Run, Shaded)> {
    let mut scene = work.frame.scene.clone();
    let size = scene.picture.size().map(f64::from);
    let scale = (f64::from(most_pixels) / (size[0] * size[1]))
        .sqrt()
        .min(1.0);
    scene.picture.size = Some(Size(
        size.map(|side| (side * scale).round().max(1.0) as u32),
    ));
    // A picture does not depend on the maps that are baked beside it.
    for object in &mut scene.objects {
        object.asset.bake = None;
    }
    let mut run = Run::keeping(scene, &Order::pictures(), work.kept, context)?;
    let shaded = run.shade(work.frame.number, &|_| {}, context)?;
    Ok((run, shaded))
}

/// Only the crop window, if there is one.
fn size_of_picture(scene: &Scene) -> [u32; 2] {
    let size = scene.picture.size();
    let lens = scene.picture.camera.lens_in_use();
    lens.map_or(size, |lens| lens.resized(size).cropped().size)
}

fn coarsen(scene: &mut Scene, kept: &mut Kept) {
    scene.picture.samples = Some(1);
    for (index, object) in scene.objects.iter_mut().enumerate() {
        let tessellation = &mut object.tessellation;
        tessellation.micropolygon =
            Some(tessellation.micropolygon.unwrap_or(0.0).max(DRAFT_PIXELS));
        let has_own_dicing = tessellation.dice.is_some()
            || tessellation.edge.is_some()
            || tessellation.max_triangles.is_some();
        // A budget cannot be less than the mesh has before it is diced, which is known only once it has been read.
        if let Some(fewest) = kept.fewest_triangles(index).filter(|_| has_own_dicing) {
            let budget = DRAFT_TRIANGLES.max(fewest);
            tessellation.max_triangles = Some(
                tessellation
                    .max_triangles
                    .map_or(budget, |own| own.min(budget)),
            );
        }
    }
}

/// Of the whole picture, since a camera that has been moved has no crop window.
fn pose(run: &Run, frame: u32) -> Result<CameraPose> {
    let survey = run.for_pictures.as_ref().map(|(survey, _)| survey);
    let survey = survey.ok_or_else(|| Error::new("there is no camera"))?;
    let scene = run.scene();
    let drawn = survey.cameras.at(scene, frame)?;
    let seen = survey.cameras.viewpoint(&drawn);
    let camera = Camera {
        screen_window: seen.screen_window,
        size: seen.size,
        ..drawn
    };
    let [.., bottom, top] = camera.window();
    let zoom = scene.picture.camera.zoom.as_ref();
    let zoom = zoom.and_then(|zoom| zoom.exactly(scene.timeline.moment(frame)).ok());
    let view = OrthographicView {
        height: (top - bottom).abs() / camera.world_to_camera().row(1).truncate().length(),
        zoom: zoom.map_or(1.0, |[zoom]| zoom),
    };
    Ok(CameraPose {
        eye: camera.eye.into(),
        target: pivot(&camera, run).into(),
        up: camera.up.into(),
        fov: camera.vertical_fov_degrees(),
        orthographic: (camera.projection == Projection::Orthographic).then_some(view),
    })
}

/// What the page orbits. A RIB's camera has only a direction, so this is the place on its axis nearest to the scene.
fn pivot(camera: &Camera, run: &Run) -> Vec3 {
    let [low, high] = run.prepared.bounds();
    let ahead = (camera.target - camera.eye).normalize_or_zero();
    let distance = (low.midpoint(high) - camera.eye).dot(ahead);
    match run.scene().picture.camera.lens_in_use() {
        Some(_) if distance > 0.0 => camera.eye + ahead * distance,
        _ => camera.target,
    }
}
