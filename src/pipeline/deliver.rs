//! Goes through the frames of a run, and writes their files.

use std::io::{self, Write};
use std::time::Instant;
use std::vec;

use super::product::{KeptAsset, Product};
use super::write::outputs::OutputFiles;
use super::write::{self, Exporter, authorship};
use super::{Context, Journal, Order, Report, Run, Shaded, notes};
use crate::scene::{Delivery, Scene};
use crate::support::files::Draft;
use crate::{Error, Result};

/// Several scenes are the frames of one animation, in order.
///
/// The files of all the frames appear together, once nothing can fail. A failure leaves the files that were there.
pub fn deliver(scenes: Vec<Scene>, delivery: &Delivery, context: &Context) -> Result<Report> {
    let mut production = Production::of_files(scenes, delivery, &context.journal)?;
    while production.next(context)?.is_some() {}
    Ok(production.report)
}

/// A run that is made one frame at a time.
pub struct Production {
    delivery: Delivery,
    outputs: OutputFiles,
    order: Order,
    /// If not, all is made as it would be for the outputs, and then only given as values.
    writes_outputs: bool,
    waiting: vec::IntoIter<Scene>,
    current: Option<SceneUnderWay>,
    frames_done: usize,
    has_relief: bool,
    finished: Vec<Draft>,
    /// Of all the frames so far if files are written, and otherwise of the latest.
    pub report: Report,
}

struct SceneUnderWay {
    run: Run,
    exporter: Exporter,
    /// The frames that are still to come.
    numbers: vec::IntoIter<u32>,
}

impl Production {
    /// The files appear with the last frame.
    pub fn of_files(scenes: Vec<Scene>, delivery: &Delivery, journal: &Journal) -> Result<Self> {
        let delivery = authorship::sparing_others(delivery, Scene::frames_of(&scenes), journal);
        Self::new(scenes, delivery, true)
    }

    /// It writes at most a report, and makes pictures or else what a GLB would hold, since that holds all that a mesh can have.
    pub fn of_values(scenes: Vec<Scene>, delivery: Delivery, draws: bool) -> Result<Self> {
        let mut objects = scenes.iter().flat_map(|scene| &scene.objects);
        let output = match draws {
            true => "#.png",
            false if objects.any(|object| object.asset.bones.is_some()) => "all.glb",
            false => "#.glb",
        };
        let delivery = Delivery {
            outputs: vec![output.into()],
            ..delivery
        };
        Self::new(scenes, delivery, false)
    }

    fn new(scenes: Vec<Scene>, delivery: Delivery, writes_outputs: bool) -> Result<Self> {
        let outputs = OutputFiles::new(&scenes, &delivery, scenes.iter().any(write::writes_maps))?;
        Ok(Self {
            order: Order::for_files(&outputs),
            outputs,
            delivery,
            writes_outputs,
            waiting: scenes.into_iter(),
            current: None,
            frames_done: 0,
            has_relief: false,
            finished: Vec::new(),
            report: Report::default(),
        })
    }

    pub fn frame_count(&self) -> usize {
        self.outputs.frames.len()
    }

    fn writes_any_file(&self) -> bool {
        self.writes_outputs || self.delivery.report.is_some()
    }

    /// It cannot go on after a failure.
    pub fn next(&mut self, context: &Context) -> Result<Option<Product>> {
        while self.current.is_none() {
            let Some(scene) = self.waiting.next() else {
                return Ok(None);
            };
            self.current = self.open(scene, context)?;
        }
        let mut product = None;
        if let Some(mut scene) = self.current.take()
            && let Some(number) = scene.numbers.next()
        {
            if !self.writes_any_file() {
                self.report = Report::default();
            }
            let shaded = self.shade(&mut scene.run, number, context)?;
            product = Some(self.make(&mut scene, shaded, context)?);
            self.frames_done += 1;
            self.current = (scene.numbers.len() > 0).then_some(scene);
        }
        if self.writes_any_file() && self.frames_done == self.frame_count() {
            self.publish(context)?;
        }
        Ok(product)
    }

    /// Nothing if none of its frames is wanted.
    fn open(&self, scene: Scene, context: &Context) -> Result<Option<SceneUnderWay>> {
        let mut numbers = self.outputs.frames.clone();
        numbers.retain(|&number| scene.timeline.frames.contains(number));
        if numbers.is_empty() {
            return Ok(None);
        }
        let run = Run::new(scene, &self.order, context)?;
        if self.writes_outputs {
            self.outputs.protect_inputs(&context.journal)?;
        }
        notes::likely_mistakes(run.scene(), &context.journal);
        write::check_demands(run.scene(), &self.outputs)?;
        Ok(Some(SceneUnderWay {
            run,
            exporter: Exporter::default(),
            numbers: numbers.into_iter(),
        }))
    }

    fn shade(&mut self, run: &mut Run, number: u32, context: &Context) -> Result<Shaded> {
        let journal = &context.journal;
        let [before, count] = [self.frames_done, self.frame_count()].map(|frames| frames as f64);
        let progress = |done: f64| journal.listener.progress((before + done) / count);
        let shaded = run.shade(number, &progress, context)?;
        let frame = &shaded.frame;
        notes::pinned_faces(&run.prepared, frame, journal);
        notes::coarse_coordinates(&run.prepared, frame, journal);
        self.has_relief = self.has_relief || notes::has_relief(&run.prepared, frame);
        if self.outputs.is_last(number) && !self.has_relief {
            notes::nothing_moved(&run.prepared, frame, journal)?;
        }
        Ok(shaded)
    }

    /// The picture and the assets of a frame, with the drafts of their files.
    fn make(
        &mut self,
        SceneUnderWay { run, exporter, .. }: &mut SceneUnderWay,
        shaded: Shaded,
        context: &Context,
    ) -> Result<Product> {
        let (journal, frame) = (&context.journal, &shaded.frame);
        let is_last = self.outputs.is_last(frame.number);
        let drawn = self.order.pictures.then(|| run.picture(&shaded, context));
        let picture = drawn.transpose()?.map(|drawn| drawn.picture);
        journal
            .listener
            .frame(self.report.add(&run.prepared, frame));

        let mut drafts = Vec::new();
        let started = Instant::now();
        if let Some(picture) = picture.as_ref().filter(|_| self.writes_outputs) {
            context.begin("writing")?;
            drafts = self.outputs.write_picture(frame.number, picture)?;
        }
        for draft in drafts.iter().filter(|_| self.delivery.is_named_by_scene) {
            draft.append(authorship::MARK)?;
        }
        let assets = run.assets.make(&run.prepared, frame, context)?;
        let is_alone = !self.writes_any_file();
        for asset in &assets {
            self.report.asset.add(asset, is_last, is_alone);
        }
        if self.writes_outputs {
            context.begin("writing")?;
            drafts.extend(exporter.write(&assets, &mut self.outputs)?);
        }
        let assets = assets.into_iter().map(KeptAsset::of).collect();
        self.report.seconds.write += started.elapsed().as_secs_f64();
        self.conclude(run, drafts, is_last, journal)?;
        Ok(Product {
            prepared: run.prepared.clone(),
            frame: shaded.frame,
            assets,
            picture,
            is_diced_for_meshes: self.order.assets.meshes,
            delivery: self.delivery.clone(),
        })
    }

    /// Ends a frame: completes the report, and keeps the drafts for the end.
    fn conclude(
        &mut self,
        run: &mut Run,
        mut drafts: Vec<Draft>,
        is_last: bool,
        journal: &Journal,
    ) -> Result<()> {
        notes::maps_astray(&run.prepared, journal);
        journal.enforce(self.delivery.strict)?;
        let report = &mut self.report;
        report.add_outputs(&drafts);
        report.seconds.add(std::mem::take(&mut run.seconds));
        report.warnings = journal.warnings().len();
        report.profile = run.scene().checking.profile.then(|| journal.profile());
        if is_last {
            notes::unused_spaces(run.scene(), journal);
            let write =
                |path| Draft::write(path, |out| Ok(serde_json::to_writer_pretty(out, report)?));
            drafts.extend(self.delivery.report_file().map(write).transpose()?);
        }
        self.outputs.admit(&drafts, journal)?;
        self.finished.extend(drafts);
        Ok(())
    }

    fn publish(&mut self, context: &Context) -> Result<()> {
        let finished = std::mem::take(&mut self.finished);
        // A map that a later frame reads is an input too.
        let destinations = finished.iter().map(|draft| draft.destination().to_owned());
        context.journal.protect_inputs(destinations)?;
        context.cancel.check()?;
        if self.delivery.prints_report() {
            print(&self.report)
                .map_err(|cause| Error::new(format!("cannot write the report: {cause}")))?;
        }
        Draft::publish_together(finished)
    }
}

fn print(report: &Report) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(report)?)
}
