//! The one run: it calls the stages in their order for a scene, and keeps the results that its frames share.
//!
//! `rumple run` writes what it makes, `test` compares it, `view` shows it, `probe` follows one place in it, and the
//! library returns it.

use std::sync::Arc;

use super::draw::{Drawn, Lighting, draw};
use super::prepare::compile::compile;
use super::prepare::load::load_meshes;
use super::prepare::objects::{Kept, prepare};
use super::report::Seconds;
use super::shade::dice::{Dicings, PinnedViews};
use super::shade::displace::{Aftermath, displace, keep_walls};
use super::shade::survey::{Survey, survey};
use super::write::{AssetMaker, writes_maps};
use super::{Context, Frame, Order, Prepared};
use crate::scene::{Scene, Unmet};
use crate::{Error, Result};

/// The displacement that a camera's dicing allows for, as a multiple of what has been seen.
const BOUND_MARGIN: f32 = 1.5;

pub struct Run {
    pub prepared: Arc<Prepared>,
    /// Those of the meshes and the maps or, if there are none, of the pictures.
    main: Dicings,
    /// Those of the pictures, if they are others. A picture does not depend on what is written beside it.
    of_pictures: Option<Dicings>,
    /// Made if pictures are wanted.
    pub for_pictures: Option<(Survey, Lighting)>,
    /// Makes the meshes and the maps that are written of each [`Shaded::frame`].
    pub assets: AssetMaker,
    /// What to dice for in place of the run's own cameras.
    pub pins: PinnedViews,
    pub seconds: Seconds,
}

/// One frame, at each dicing that it has.
pub struct Shaded {
    /// For the meshes and the maps or, if there are none, for the picture.
    pub frame: Frame,
    /// For the picture, if that has a dicing of its own.
    pub for_picture: Option<Frame>,
}

impl Shaded {
    /// What the picture shows.
    pub fn drawn(&self) -> &Frame {
        self.for_picture.as_ref().unwrap_or(&self.frame)
    }
}

impl Run {
    pub fn new(scene: Scene, order: &Order, context: &Context) -> Result<Self> {
        Self::keeping(scene, order, &mut Kept::default(), context)
    }

    /// Reads only what is not `kept` from an earlier run of the same shapes, and keeps that too.
    pub fn keeping(
        mut scene: Scene,
        order: &Order,
        kept: &mut Kept,
        context: &Context,
    ) -> Result<Self> {
        scene.validate()?;
        let mut seconds = Seconds::default();
        let has_surfaces = order.needs_surfaces(&scene);
        let needs_whole_shape = order.needs_whole_shape || writes_maps(&scene);
        let Unmet {
            by_meshes,
            by_pictures,
        } = std::mem::take(&mut scene.unmet);
        let by_pictures = by_pictures.filter(|_| has_surfaces);
        if let Some(error) = by_pictures.or(by_meshes.filter(|_| needs_whole_shape)) {
            return Err(error);
        }
        let shaders = Seconds::time(&mut seconds.compile, || {
            compile(&scene, has_surfaces, context)
        })?;
        context.begin("reading")?;
        let load = || load_meshes(&mut scene, has_surfaces, context);
        let meshes = kept.meshes.clone();
        let meshes = meshes.map_or_else(|| Seconds::time(&mut seconds.load, load), Ok)?;
        kept.meshes = Some(meshes.clone());
        let prepared = prepare(scene, shaders, meshes, needs_whole_shape, kept, context)?;
        context.begin("dicing")?;
        let (main, of_pictures) =
            Seconds::time(&mut seconds.dice, || dicings(&prepared, order, context))?;
        let mut for_pictures = None;
        if order.pictures {
            let fixed = &of_pictures.as_ref().unwrap_or(&main).fixed;
            let survey = Seconds::time(&mut seconds.dice, || survey(&prepared, fixed, context))?;
            seconds.count_as_load(|all| &mut all.dice, prepared.maps.take_seconds());
            let lighting = Seconds::time(&mut seconds.compile, || {
                Lighting::new(&prepared, &survey, context)
            })?;
            for_pictures = Some((survey, lighting));
        }
        Ok(Self {
            assets: AssetMaker::new(&prepared.scene, order.assets.clone(), context),
            pins: PinnedViews::default(),
            prepared: Arc::new(prepared),
            main,
            of_pictures,
            for_pictures,
            seconds,
        })
    }

    pub fn scene(&self) -> &Scene {
        &self.prepared.scene
    }

    /// `progress` is told the part of the frame that is done.
    pub fn shade(
        &mut self,
        number: u32,
        progress: &(dyn Fn(f64) + Sync),
        context: &Context,
    ) -> Result<Shaded> {
        let mut shading = FrameShading {
            prepared: &self.prepared,
            survey: self.for_pictures.as_ref().map(|(survey, _)| survey),
            pins: &self.pins,
            seconds: &mut self.seconds,
            number,
            context,
        };
        let share = if self.of_pictures.is_some() { 0.5 } else { 1.0 };
        let (frame, aftermath) = shading.at(&mut self.main, &|done| progress(share * done))?;
        aftermath.tell(&context.journal);
        let mut for_picture = None;
        if let Some(dicings) = &mut self.of_pictures {
            let (frame, aftermath) = shading.at(dicings, &|done| progress(0.5 + 0.5 * done))?;
            aftermath.tell_warnings(&context.journal);
            for_picture = Some(frame);
        }
        Ok(Shaded { frame, for_picture })
    }

    pub fn picture(&mut self, shaded: &Shaded, context: &Context) -> Result<Drawn> {
        let Some((survey, lighting)) = &self.for_pictures else {
            return Err(Error::new("this scene was not prepared for pictures"));
        };
        context.begin("drawing")?;
        let drawn = Seconds::time(&mut self.seconds.render, || {
            draw(&self.prepared, survey, lighting, shaded.drawn(), context)
        });
        let reading = self.prepared.maps.take_seconds();
        self.seconds.count_as_load(|all| &mut all.render, reading);
        drawn
    }
}

/// The main ones, and those of the pictures if they are others.
fn dicings(
    prepared: &Prepared,
    order: &Order,
    context: &Context,
) -> Result<(Dicings, Option<Dicings>)> {
    let Some(vertices) = order.mesh_vertices(&prepared.scene) else {
        return Ok((Dicings::for_pictures(prepared, context)?, None));
    };
    let main = Dicings::for_meshes(prepared, vertices, context)?;
    let has_others = order.pictures && !Dicings::suit_both(prepared);
    let of_pictures = has_others.then(|| Dicings::for_pictures(prepared, context));
    Ok((main, of_pictures.transpose()?))
}

/// One frame of a run, while it is displaced.
struct FrameShading<'a> {
    prepared: &'a Prepared,
    survey: Option<&'a Survey>,
    pins: &'a PinnedViews,
    seconds: &'a mut Seconds,
    number: u32,
    context: &'a Context<'a>,
}

impl FrameShading<'_> {
    fn at(
        &mut self,
        dicings: &mut Dicings,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(Frame, Aftermath)> {
        let Self {
            prepared,
            number,
            context,
            ..
        } = *self;
        let cameras = self
            .survey
            .map_or(&prepared.cameras_at_rest, |survey| &survey.cameras);
        let camera = cameras.at(&prepared.scene, number)?;
        let reach = |object| self.survey.map_or(0.0, |survey| survey.reaches[object]);
        let objects = 0..prepared.objects.len();
        let mut bounds: Vec<f32> = objects.map(|object| BOUND_MARGIN * reach(object)).collect();
        let mut may_retry = self.pins.is_empty();
        loop {
            let diced = Seconds::time(&mut self.seconds.dice, || {
                dicings.of_frame(prepared, number, camera, &bounds, self.pins, context)
            })?;
            let (mut frame, aftermath) = displace(prepared, &diced, number, progress, context)?;
            for (object, view) in frame.objects.iter_mut().zip(dicings.views()) {
                object.view = view;
            }
            self.seconds.shade += aftermath.shade_seconds;
            self.seconds
                .count_as_load(|all| &mut all.shade, prepared.maps.take_seconds());
            self.seconds.weld += aftermath.weld_seconds;
            if !(std::mem::take(&mut may_retry) && widen_bounds(&mut bounds, &frame)) {
                let keep = || keep_walls(prepared, &mut frame, context);
                Seconds::time(&mut self.seconds.weld, keep)?;
                return Ok((frame, aftermath));
            }
        }
    }
}

/// If the survey missed the peaks, coarse parts from outside the view may have moved into it. Says whether it did.
fn widen_bounds(bounds: &mut [f32], frame: &Frame) -> bool {
    let mut is_wider = false;
    for (bound, object) in bounds.iter_mut().zip(&frame.objects) {
        let health = &object.displaced.health;
        let moved = health.max_displacement.max(-health.min_displacement);
        if object.view.is_some() && moved > BOUND_MARGIN * *bound {
            *bound = BOUND_MARGIN * moved;
            is_wider = true;
        }
    }
    is_wider
}
