use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::displaced::FrameRecord;
use super::inputs::InputStamps;
use super::shader::plain;
use super::{Displaced, Monitor, Picture};
use crate::Result;
use crate::pipeline::{Context, ExportCache, Journal, Production, RunRequest, Silent};

/// The frames of a [`Job`](super::Job), each made when it is asked for. It ends at the first failure.
pub struct Animation {
    request: Arc<RunRequest>,
    monitor: Monitor,
    /// A RIB whose frames name their own files has one for each.
    productions: VecDeque<Production>,
    /// It is here between frames.
    journal: Option<Journal<'static>>,
    inputs: InputStamps,
    exports: Arc<ExportCache>,
}

impl Animation {
    pub(super) fn new(request: RunRequest, monitor: Monitor) -> Result<Self> {
        let journal = monitor.context().journal;
        let mut productions = VecDeque::new();
        if writes_files(&request) {
            for (scenes, delivery) in request.runs(&journal)? {
                productions.push_back(Production::of_files(scenes, &delivery, &journal)?);
            }
        } else {
            let (scenes, delivery) = request.read(&journal)?;
            productions.push_back(Production::of_values(scenes, delivery)?);
        }
        Ok(Self {
            journal: Some(journal.heard_by(&Silent)),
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
        let mut first = first.ok_or_else(|| crate::Error::new("there is no frame to make"))?;
        while writes_files(&self.request)
            && let Some(later) = self.step()?
        {
            (first.report, first.warnings) = (later.report, later.warnings);
            first.inputs = later.inputs;
        }
        first.stands_for_all = count > 1;
        Ok(Displaced::new(first))
    }

    fn step(&mut self) -> Result<Option<FrameRecord>> {
        let Some(journal) = self.journal.take() else {
            return Ok(None);
        };
        let monitor = self.monitor.clone();
        let context = monitor.resume(journal);
        let record = self.record(&context);
        // That removes the drafts of the frames before.
        let record = record.inspect_err(|_| self.productions.clear())?;
        self.journal = Some(context.journal.heard_by(&Silent));
        Ok(record)
    }

    fn record(&mut self, context: &Context) -> Result<Option<FrameRecord>> {
        while let Some(production) = self.productions.front_mut() {
            let Some(mut product) = production.next(context)? else {
                self.productions.pop_front();
                continue;
            };
            self.inputs.add(context.journal.inputs());
            let picture = product.picture.take().map(Picture::new);
            return Ok(Some(FrameRecord {
                picture: picture.map_or_else(OnceLock::new, OnceLock::from),
                product,
                report: production.report.clone(),
                warnings: plain(&context.journal.warnings()),
                request: self.request.clone(),
                inputs: self.inputs.clone(),
                exports: self.exports.clone(),
                stands_for_all: false,
            }));
        }
        Ok(None)
    }
}

impl Iterator for Animation {
    type Item = Result<Displaced>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.step().transpose()?;
        Some(record.map(Displaced::new))
    }
}

/// The outputs of a shot file or a RIB do not count: a program that loads one has not asked for files.
fn writes_files(request: &RunRequest) -> bool {
    let delivery = &request.flags.delivery;
    !delivery.outputs.is_empty() || delivery.report.is_some()
}
