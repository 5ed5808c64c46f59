use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::displaced::FrameRecord;
use super::inputs::InputStamps;
use super::shader::plain;
use super::{Displaced, Monitor, Picture};
use crate::pipeline::{ExportCache, Journal, Product, Production, RunRequest, Silent};
use crate::{Error, Result};

/// The frames of a [`Job`](super::Job), each made when it is asked for. It ends at the first failure.
pub struct Animation {
    request: Arc<RunRequest>,
    monitor: Monitor,
    /// A RIB whose frames name their own files has one for each.
    productions: VecDeque<Production>,
    /// The monitor hears it only while a frame is made.
    journal: Journal<'static>,
    inputs: InputStamps,
    exports: Arc<ExportCache>,
}

impl Animation {
    /// Unless it has outputs, it `draws` pictures or else makes meshes.
    pub(super) fn new(request: RunRequest, monitor: Monitor, draws: bool) -> Result<Self> {
        let journal = monitor.context().journal;
        let mut productions = VecDeque::new();
        // The outputs of a shot file or a RIB do not count: a program that loads one has not asked for files.
        let asked = &request.flags.delivery;
        if !asked.outputs.is_empty() {
            for (scenes, delivery) in request.runs(&journal)? {
                productions.push_back(Production::of_files(scenes, &delivery, &journal)?);
            }
        } else {
            let (scenes, mut delivery) = request.read(&journal)?;
            delivery.report = asked.report.clone();
            productions.push_back(Production::of_values(scenes, delivery, draws)?);
        }
        Ok(Self {
            journal: journal.heard_by(&Silent),
            request: Arc::new(request),
            monitor,
            productions,
            inputs: InputStamps::default(),
            exports: Arc::default(),
        })
    }

    /// The first frame, which stands for the whole job. If that writes files, all its frames are made.
    pub(super) fn into_whole(mut self) -> Result<Displaced> {
        let count: usize = self.productions.iter().map(Production::frame_count).sum();
        let first = self.step()?;
        let first = first.ok_or_else(|| Error::new("there is no frame to make"))?;
        while writes_files(&self.request) && self.step()?.is_some() {}
        Ok(self.displaced(first, count > 1))
    }

    fn step(&mut self) -> Result<Option<Product>> {
        let journal = std::mem::replace(&mut self.journal, Journal::new(&Silent));
        let context = self.monitor.resume(journal);
        let mut outcome = Ok(None);
        while let Some(production) = self.productions.front_mut() {
            outcome = production.next(&context);
            // The last one stays, for its report.
            if !matches!(outcome, Ok(None)) || self.productions.len() == 1 {
                break;
            }
            self.productions.pop_front();
        }
        self.inputs.add(context.journal.inputs());
        self.journal = context.journal.heard_by(&Silent);
        // That also removes the drafts of the frames before.
        outcome.inspect_err(|_| self.productions.clear())
    }

    fn displaced(&self, mut product: Product, stands_for_all: bool) -> Displaced {
        let picture = product.picture.take().map(Picture::new);
        let report = self.productions.front().map(|one| one.report.clone());
        Displaced::new(FrameRecord {
            picture: picture.map_or_else(OnceLock::new, OnceLock::from),
            product,
            report: report.unwrap_or_default(),
            warnings: plain(&self.journal.warnings()),
            request: self.request.clone(),
            inputs: self.inputs.clone(),
            exports: self.exports.clone(),
            stands_for_all,
        })
    }
}

impl Iterator for Animation {
    type Item = Result<Displaced>;

    fn next(&mut self) -> Option<Self::Item> {
        let product = self.step().transpose()?;
        Some(product.map(|product| self.displaced(product, false)))
    }
}

fn writes_files(request: &RunRequest) -> bool {
    let delivery = &request.flags.delivery;
    !delivery.outputs.is_empty() || delivery.report.is_some()
}
