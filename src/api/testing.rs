use std::path::Path;

use super::Displaced;
use crate::Result;
use crate::geometry::Health;
use crate::pipeline::RunRequest;
use crate::scene::rib;
use crate::support::files::extension;
use crate::tools::regress::{
    Coverage, Outcome, Ranges, Tolerance, Update, compare_meshes, test_request, write_html,
};

/// How a result compares with its stored reference.
pub struct TestOutcome(Outcome);

impl TestOutcome {
    /// Whether it agrees with the reference, or that has been recorded, and every assertion holds.
    pub fn passed(&self) -> bool {
        !self.0.status.is_failure()
    }

    /// What `rumple test` would say of it.
    pub fn explanation(&self) -> String {
        self.0.plain_messages()
    }

    /// Writes the page that shows before, after and a heat map.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        let outcomes = std::slice::from_ref(&self.0);
        write_html(path.as_ref(), outcomes, &Coverage::default())
    }
}

impl Displaced {
    /// Compares it with a reference file as `rumple test` does, under the job's `test` table. With `update`, a reference
    /// that is missing or differs is recorded.
    ///
    /// A shot file or a RIB scene shares its reference with `rumple test`.
    pub fn test(&self, reference: impl AsRef<Path>, update: bool) -> Result<TestOutcome> {
        let reference = reference.as_ref();
        if extension(reference) != "ref" {
            // An update would take any other file for a damaged reference, and replace it.
            let cause = "the name of a reference ends in .ref";
            return Err(crate::Error::in_file(reference, cause));
        }
        self.record.inputs.expect_unchanged()?;
        let mut request = RunRequest::clone(&self.record.request);
        let is_file = extension(&request.path) == "toml" || rib::is_scene(&request.path);
        let flags = &mut request.flags;
        if !is_file && flags.delivery.outputs.is_empty() {
            // The outputs decide the dicing of a test, which must be that of this result.
            match self.record.product.is_diced_for_meshes {
                true => flags.delivery.outputs.push("#.glb".into()),
                false => flags.test.picture = true,
            }
        }
        let frames = self.record.product.prepared.scene.timeline.frames;
        if !self.record.stands_for_all && (frames.count() > 1 || rib::is_scene(&request.path)) {
            flags.test.frames = Some(vec![self.frame()]);
        }
        let update = match update {
            true => Update::Differing,
            false => Update::Nothing,
        };
        let monitor = self.monitor();
        test_request(&request, reference, update, &monitor.context()).map(TestOutcome)
    }

    /// Describes each way in which its arrays differ from those of `reference`, with the default tolerances of
    /// `rumple test`.
    pub fn differences_from(&self, reference: &Self) -> Vec<String> {
        let (own, other) = (self.health(), reference.health());
        let displacement = [other.min_displacement, other.max_displacement];
        let before = reference.finest().mesh;
        let findings = compare_meshes(
            before,
            self.finest().mesh,
            &Ranges::over([(before, Some(displacement))]),
            Tolerance::default(),
        );
        let lost =
            (own.non_finite + other.non_finite > 0).then(|| "`P` or `N` is not finite".into());
        lost.into_iter()
            .chain(findings.into_iter().map(|finding| finding.message))
            .collect()
    }

    fn health(&self) -> Health {
        self.record.product.frame.objects[0].displaced.health
    }
}
