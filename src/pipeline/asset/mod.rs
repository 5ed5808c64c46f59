//! The stage that turns the displaced objects of a frame into meshes, tables and maps.

use serde::Serialize;

use super::outputs::OutputFiles;
use super::{Context, Frame, Sequence, Wanted};
use crate::Result;
use crate::files::Draft;
use crate::formats::Model;
use crate::lang::Severity;
use crate::scene::Scene;

/// What this stage adds to a run's report.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AssetReport {}

impl AssetReport {
    /// Lines for the summary of a run.
    pub fn summary(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Whether the scene writes files of its own, and so needs no other output.
pub(super) fn writes_maps(_scene: &Scene) -> bool {
    false
}

/// What the outputs need of the earlier stages.
pub(super) fn wanted(_scene: &Scene, outputs: &OutputFiles) -> Wanted {
    let has_meshes = !outputs.mesh_paths().is_empty();
    Wanted {
        vertices: Wanted::MESHES.vertices.filter(|_| has_meshes),
        pictures: outputs.has_pictures(),
        surfaces: false,
    }
}

/// Keeps what is the same in every frame that is written.
pub(super) struct Exporter {}

impl Exporter {
    pub fn new(
        _sequence: &mut Sequence,
        _outputs: &OutputFiles,
        _context: &Context,
    ) -> Result<Self> {
        Ok(Self {})
    }

    /// The files that this frame completes.
    pub fn write(
        &mut self,
        sequence: &Sequence,
        frame: &Frame,
        outputs: &mut OutputFiles,
        _report: &mut AssetReport,
        context: &Context,
    ) -> Result<Vec<Draft>> {
        let objects = sequence.prepared.objects.iter().zip(&frame.objects);
        let models = objects.map(|(object, made)| Model {
            name: object.name(),
            source: object.mesh.source.as_deref(),
            placement: object.mesh.placement.as_mat4(),
            touched: object.mesh.chosen.as_deref(),
            ..Model::new(&made.displaced.mesh)
        });
        let written = outputs.write_models(frame.number, &models.collect::<Vec<_>>())?;
        for note in written.notes {
            context.journal.say(Severity::Note, note);
        }
        Ok(written.drafts)
    }
}
