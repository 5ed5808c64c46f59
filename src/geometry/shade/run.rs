//! Runs a shader over every batch, on all threads.

use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::prelude::*;

use super::fill::Filler;
use super::jobs::{Job, batches, jobs};
use super::weld::{Channel, Harvest, Means, Routes, Votes};
use super::{BATCH_LANES, BatchShader, points};
use crate::batch::Cancel;
use crate::error::{Error, Result};
use crate::geometry::Diced;
use crate::limits;
use crate::lock::locked;
use crate::simd::Registers;

/// Jobs for each thread between two rounds of welding. Their votes wait in memory until then, and a thread idles at
/// the end of each wave, so waves are longer where few vertices are shared.
const JOBS_IN_A_WAVE: RangeInclusive<usize> = 4..=128;

pub struct Shaded<Log> {
    /// For each channel, its values at each vertex.
    pub values: Vec<Vec<f32>>,
    pub logs: Vec<Log>,
    /// The part of the wall time that went on filling fields and running the shader.
    pub seconds: f64,
}

struct Finished<Log> {
    votes: Votes,
    logs: Vec<Log>,
    shading_seconds: f64,
    seconds: f64,
}

pub fn shade<S: BatchShader>(
    diced: &Diced,
    shader: &S,
    channels: &[Channel],
    progress: &(dyn Fn(usize) + Sync),
    cancel: &Cancel,
) -> Result<Shaded<S::Log>> {
    if shader.needs().border > limits::DERIVATIVE_DEPTH {
        return Err(Error::new(format!(
            "derivatives are nested past the limit of {}",
            limits::DERIVATIVE_DEPTH
        )));
    }
    let mut values: Vec<_> = channels
        .iter()
        .map(|channel| vec![0.0; diced.vertex_count() * channel.operands.len()])
        .collect();
    let halves = values.iter_mut().zip(channels);
    let (shared, mut inner): (_, Vec<_>) = halves
        .map(|(values, channel)| {
            values.split_at_mut(diced.layout.shared_count() * channel.operands.len())
        })
        .unzip();
    let mut means = Means::new(diced, channels, shared);
    let idle = Mutex::new(Vec::new());
    let (mut logs, mut seconds) = (Vec::new(), 0.0);

    let vertices_for_each_shared = diced.vertex_count() / diced.layout.shared_count().max(1);
    // 4, 12, 20 and so on: short for a scan, whose votes cost memory, but soon long enough to keep threads busy.
    let each = (JOBS_IN_A_WAVE.start() * (2 * vertices_for_each_shared).saturating_sub(1))
        .min(*JOBS_IN_A_WAVE.end());
    for wave in jobs(&diced.layout, shader.needs().border)
        .chunks(each.max(1) * rayon::current_num_threads())
    {
        let started = Instant::now();
        let work: Vec<_> = wave
            .iter()
            .map(|job| (job, Harvest::new(channels, &mut inner, &job.inner)))
            .collect();
        // After a failure, only the jobs before it matter.
        let first_failure = AtomicUsize::new(usize::MAX);
        let finished = work.into_par_iter().with_max_len(1).enumerate().filter_map(
            |(index, (job, harvest))| {
                if index > first_failure.load(Ordering::Relaxed) {
                    return None;
                }
                let spare = locked(&idle).pop();
                let mut worker = spare.unwrap_or_else(|| shader.worker());
                let finished = run_job(diced, shader, &mut worker, job, channels, harvest, cancel);
                locked(&idle).push(worker);
                match finished {
                    Ok(_) => progress(job.inner.len()),
                    Err(_) => _ = first_failure.fetch_min(index, Ordering::Relaxed),
                }
                Some(finished)
            },
        );
        let finished: Vec<_> = finished.collect();
        let (wall, mut shading, mut busy) =
            (started.elapsed().as_secs_f64(), 0.0, f64::MIN_POSITIVE);
        for job in finished {
            let job = job?;
            progress(means.add(&job.votes));
            logs.extend(job.logs);
            (shading, busy) = (shading + job.shading_seconds, busy + job.seconds);
        }
        seconds += wall * shading / busy;
    }
    means.finish();
    Ok(Shaded {
        values,
        logs,
        seconds,
    })
}

fn run_job<S: BatchShader>(
    diced: &Diced,
    shader: &S,
    worker: &mut S::Worker,
    job: &Job,
    channels: &[Channel],
    mut harvest: Harvest,
    cancel: &Cancel,
) -> Result<Finished<S::Log>> {
    let (started, needs) = (Instant::now(), shader.needs());
    let (mut routes, mut logs, mut shading_seconds) = (Routes::default(), Vec::new(), 0.0);
    let mut run_batch = |fill: &mut dyn FnMut(&mut Registers, &mut Routes)| -> Result<()> {
        cancel.check()?;
        let started = Instant::now();
        routes.clear();
        fill(shader.registers(worker), &mut routes);
        routes.mark_real(shader.registers(worker));
        logs.push(shader.run(worker)?);
        shading_seconds += started.elapsed().as_secs_f64();
        harvest.gather(channels, shader.registers(worker), &routes);
        Ok(())
    };

    if diced.layout.mesh.is_points() {
        let each = BATCH_LANES / (2 * needs.border + 1).pow(2);
        for first in job.inner.clone().step_by(each) {
            let points = first..job.inner.end.min(first + each);
            run_batch(&mut |registers, routes| {
                points::fill(&diced.layout.mesh, needs, points.clone(), registers, routes)
            })?;
        }
    }
    let mut filler = Filler::new(&diced.layout.mesh, needs, shader.outputs().scratch);
    for tiles in batches(&job.tiles(&diced.layout, needs.border)) {
        run_batch(&mut |registers, routes| {
            let mut lane = 0;
            for tile in tiles {
                registers.set_window(lane..lane + tile.lanes());
                filler.fill(registers, tile);
                tile.route(lane, routes);
                lane += tile.lanes();
            }
            registers.set_window(0..lane);
            registers.set_row_length(tiles[0].width());
        })?;
    }
    Ok(Finished {
        votes: harvest.into_votes(),
        logs,
        shading_seconds,
        seconds: started.elapsed().as_secs_f64(),
    })
}
