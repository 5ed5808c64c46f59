//! One shader, with what its runs on any number of meshes share.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use super::channel::{ShadedValues, ShadingGoal};
use super::{BatchShader, grids, rings};
use crate::evaluator::batch::{Cancel, Pass};
use crate::geometry::Diced;
use crate::support::bulk::Bulk;
use crate::support::error::{Error, Result};
use crate::support::limits;
use crate::support::lock::locked;

/// Is told how many more vertices are finished.
pub type Progress<'a> = &'a (dyn Fn(usize) + Sync);

pub struct Task<'a, S: BatchShader> {
    pub shader: &'a S,
    pub goal: ShadingGoal,
    pub progress: Progress<'a>,
    pub cancel: &'a Cancel,
    /// For each vertex, whether its results matter. Empty if all do.
    pub wanted: &'a [bool],
    pub workers: Workers<S>,
    /// Made for the first dense mesh.
    passes: OnceLock<Option<Vec<PassTask<S>>>>,
}

pub struct PassTask<S: BatchShader> {
    pub pass: Pass,
    pub shader: S,
    pub workers: Workers<S>,
}

impl<'a, S: BatchShader> Task<'a, S> {
    pub fn new(
        shader: &'a S,
        goal: ShadingGoal,
        progress: Progress<'a>,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        if shader.needs().border > limits::DERIVATIVE_DEPTH {
            return Err(Error::new(format!(
                "derivatives are nested past the limit of {}",
                limits::DERIVATIVE_DEPTH
            )));
        }
        Ok(Self {
            shader,
            goal,
            progress,
            cancel,
            wanted: &[],
            workers: Workers::new(),
            passes: OnceLock::new(),
        })
    }

    /// The method depends only on the mesh and the shader.
    pub fn shade(&self, diced: &Diced) -> Result<ShadedValues<S::Log>> {
        let mesh = &diced.layout.mesh;
        self.check_attributes(diced)?;
        if mesh.is_points()
            && let Some(shader) = self.shader.for_loose_points(mesh.reach())
        {
            let task = Task::new(&shader, self.goal, self.progress, self.cancel)?;
            return grids::shade(&task, diced);
        }
        match self.passes_for(diced) {
            Some(passes) => rings::shade(self, passes, diced),
            None => grids::shade(self, diced),
        }
    }

    pub fn check_attributes(&self, diced: &Diced) -> Result<()> {
        let count = diced.layout.mesh.attributes().len();
        let needed = &self.shader.needs().attributes;
        if needed.iter().any(|&index| index >= count) {
            return Err(Error::new(
                "the mesh lacks an attribute that the shader reads",
            ));
        }
        Ok(())
    }

    /// Nothing if the mesh is to be shaded on grids.
    pub fn passes_for(&self, diced: &Diced) -> Option<&[PassTask<S>]> {
        let border = self.shader.needs().border;
        let with_workers = |(pass, shader)| PassTask {
            pass,
            shader,
            workers: Workers::new(),
        };
        let cut = || {
            let passes = self.shader.passes()?;
            Some(passes.into_iter().map(with_workers).collect())
        };
        // Counting the ghosts is slow, so the mesh is first judged as if it needed none.
        if !rings::is_dense(diced, border, 0) {
            return None;
        }
        let passes = self.passes.get_or_init(cut).as_deref()?;
        let ghosts = rings::ghost_count(diced, border);
        rings::is_dense(diced, border, ghosts).then_some(passes)
    }

    pub fn wants_any(&self, vertices: Range<usize>) -> bool {
        let marks = self.wanted.get(vertices);
        marks.is_none_or(|marks| marks.contains(&true))
    }

    /// Whether the shader has anything to give on held faces.
    pub fn shades_held_faces(&self) -> bool {
        !self.shader.outputs().extras.is_empty()
    }
}

/// The workers that no thread is using. Each holds megabytes of registers, so they are used again.
pub struct Workers<S: BatchShader>(Mutex<Vec<S::Worker>>);

impl<S: BatchShader> Workers<S> {
    fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn lend<T>(&self, shader: &S, work: impl FnOnce(&mut S::Worker) -> T) -> T {
        let spare = locked(&self.0).pop();
        let mut worker = spare.unwrap_or_else(|| shader.worker());
        let result = work(&mut worker);
        locked(&self.0).push(worker);
        result
    }
}

/// Cuts arrays, each given with its width, into runs of `length` vertices. Each run has its part of every array.
pub fn in_runs<'a>(
    arrays: impl Iterator<Item = (&'a mut Bulk<f32>, usize)>,
    count: usize,
    length: usize,
) -> Vec<(usize, Vec<&'a mut [f32]>)> {
    let starts = (0..count).step_by(length);
    let mut runs: Vec<_> = starts.map(|start| (start, Vec::new())).collect();
    for (values, width) in arrays {
        for (run, part) in runs.iter_mut().zip(values.chunks_mut(length * width)) {
            run.1.push(part);
        }
    }
    runs
}
