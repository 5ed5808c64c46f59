//! The stage that runs the displacements of one frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use glam::Vec3;

use super::batches::OnGrids;
use super::crowds::{Cast, Specializer, grouped_by};
use super::instances::Posed;
use crate::Result;
use crate::asset::walls::kept_parts;
use crate::evaluator::{Executable, Log};
use crate::geometry::{Diced, Displaced, View};
use crate::pipeline::prepare::objects::REMEMBERED_KINDS;
use crate::pipeline::{Context, Journal, Prepared, Silent};
use crate::support::memory::expect_room;
use crate::support::parallel;

const BYTES_A_VERTEX_FOR_WALLS: u64 = 300;

pub struct Frame {
    pub number: u32,
    /// In the scene's order.
    pub objects: Vec<FrameObject>,
}

pub struct FrameObject {
    pub displaced: Displaced,
    pub diced: Arc<Diced>,
    /// What the camera asked of the dicing, if it was left to that.
    pub view: Option<View>,
}

/// What a frame's shaders had to say, and how long they took. A trial run drops it.
pub struct Aftermath {
    logs: Vec<(Arc<Executable>, Vec<Log>)>,
    pub shade_seconds: f64,
    pub weld_seconds: f64,
}

impl Aftermath {
    fn new(
        logs: Vec<(Arc<Executable>, Vec<Log>)>,
        displaced: &[Displaced],
        specializing: f64,
        started: Instant,
    ) -> Self {
        // Objects run side by side, so their times add up to more than has passed.
        let shading: f64 = displaced.iter().map(|object| object.shade_seconds).sum();
        let welding: f64 = displaced.iter().map(|object| object.weld_seconds).sum();
        let running = started.elapsed().as_secs_f64() - specializing;
        let weld_seconds = running * welding / (shading + welding).max(f64::MIN_POSITIVE);
        Self {
            logs,
            shade_seconds: specializing + running - weld_seconds,
            weld_seconds,
        }
    }

    pub fn tell(self, journal: &Journal) {
        for (executable, logs) in self.logs {
            journal.tell_logs(&executable, &logs);
        }
    }

    /// For a frame that is shaded a second time, and has printed already.
    pub fn tell_warnings(self, journal: &Journal) {
        let unprinted = Journal::new(&Silent);
        self.tell(&unprinted);
        for warning in unprinted.warnings() {
            journal.tell(warning);
        }
    }
}

/// `diced` has an entry for each object. `progress` is told the part of the frame that is done.
pub fn displace(
    prepared: &Prepared,
    diced: &[Arc<Diced>],
    number: u32,
    progress: &(dyn Fn(f64) + Sync),
    context: &Context,
) -> Result<(Frame, Aftermath)> {
    let started = Instant::now();
    let executables = specialize(prepared, number, context)?;
    let specializing = started.elapsed().as_secs_f64();

    let total: usize = diced.iter().map(|diced| diced.vertex_count()).sum();
    let done = AtomicUsize::new(0);
    let advance = |more: usize| {
        let done = (done.fetch_add(more, Ordering::Relaxed) + more) as f64 / total as f64;
        context.journal.listener.stage("shading", Some(done));
        progress(done);
    };
    let shader = |index: usize| {
        let posed = prepared.posed(index, number);
        on_grids(posed, &executables[index]).map_err(|error| error.about(posed.object.name()))
    };
    let shaders = parallel::try_map(0..diced.len(), shader)?;
    let groups = groups(&shaders);
    let run = |group: &Vec<usize>| {
        let meshes: Vec<_> = group.iter().map(|&index| &*diced[index]).collect();
        Diced::displace_together(&meshes, &shaders[group[0]], &advance, &context.cancel)
            .map_err(|(failed, error)| error.about(prepared.objects[group[failed]].name()))
    };
    let mut numbered = Vec::with_capacity(diced.len());
    let mut logs = Vec::new();
    for (group, (displaced, of_group)) in groups.iter().zip(parallel::try_map(&groups, run)?) {
        numbered.extend(group.iter().copied().zip(displaced));
        logs.push((executables[group[0]].clone(), of_group));
    }
    numbered.sort_by_key(|&(index, _)| index);
    let displaced: Vec<Displaced> = numbered.into_iter().map(|(_, one)| one).collect();

    let aftermath = Aftermath::new(logs, &displaced, specializing, started);
    let objects = displaced
        .into_iter()
        .zip(diced)
        .map(|(displaced, diced)| FrameObject {
            displaced,
            diced: diced.clone(),
            view: None,
        });
    Ok((
        Frame {
            number,
            objects: objects.collect(),
        },
        aftermath,
    ))
}

/// The steps that each object's displacements become in a frame, as text.
pub fn plans(prepared: &Prepared, number: u32, context: &Context) -> Result<Vec<String>> {
    let executables = specialize(prepared, number, context)?;
    Ok(executables.iter().map(|one| one.plan_as_text()).collect())
}

/// A displacement, as the geometry runs it.
pub fn on_grids<'a>(posed: Posed, executable: &'a Executable) -> Result<OnGrids<'a>> {
    OnGrids::posed(posed, executable, Executable::SETTLED)
}

/// The objects that can share batches, in the order of the first of each group.
fn groups(shaders: &[OnGrids]) -> Vec<Vec<usize>> {
    let mut groups = Vec::<Vec<usize>>::new();
    for (index, shader) in shaders.iter().enumerate() {
        let mut recent = groups.iter_mut().rev().take(REMEMBERED_KINDS);
        match recent.find(|group| shaders[group[0]].is_like(shader)) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

/// The executable of each object.
fn specialize(prepared: &Prepared, number: u32, context: &Context) -> Result<Vec<Arc<Executable>>> {
    let cast = |object: usize| {
        let posed = prepared.posed(object, number);
        Ok(Cast {
            stack: posed.stack(&context.journal)?,
            look: None,
            conditions: posed.conditions()?,
        })
    };
    let specialize = |cast: &Cast| {
        context.cancel.check()?;
        let executable = Executable::displacements(&cast.stack, &cast.conditions)?;
        Ok(executable.profiled(prepared.scene.checking.profile))
    };
    let specializer = Specializer {
        prepared,
        cast: &cast,
        specialize: &specialize,
    };
    let all: Vec<_> = (0..prepared.objects.len()).collect();
    let families = grouped_by(&all, |object| prepared.objects[object].family);
    let mut executables = vec![None; all.len()];
    for shared in specializer.share(&families)? {
        let executable = Arc::new(shared.executable);
        for object in shared.objects {
            executables[object] = Some(executable.clone());
        }
    }
    Ok(executables.into_iter().flatten().collect())
}

/// Where each vertex of an object is in a frame, before it is displaced.
pub fn rest_positions(
    prepared: &Prepared,
    frame: &Frame,
    object: usize,
    context: &Context,
) -> Result<Vec<Vec3>> {
    let posed = prepared.posed(object, frame.number);
    let executable = Executable::displacements(&[], &posed.conditions()?)?;
    let diced = &frame.objects[object].diced;
    let (at_rest, _) =
        diced.displace_until(&on_grids(posed, &executable)?, &|_| {}, &context.cancel)?;
    Ok(at_rest.mesh.positions.into_vec())
}

/// Eases the displacement of each object that has a `wall`.
pub fn keep_walls(prepared: &Prepared, frame: &mut Frame, context: &Context) -> Result<()> {
    for index in 0..frame.objects.len() {
        let Some(thickness) = prepared.objects[index].settings.asset.wall else {
            continue;
        };
        let FrameObject { diced, .. } = &frame.objects[index];
        let bytes = BYTES_A_VERTEX_FOR_WALLS * diced.vertex_count() as u64;
        expect_room(bytes, || "keeping the walls".into(), "dice more coarsely")?;
        context.begin("keeping the walls")?;
        let rest = rest_positions(prepared, frame, index, context)?;
        let FrameObject {
            displaced, diced, ..
        } = &mut frame.objects[index];
        let mesh = &displaced.mesh;
        let parts = kept_parts(
            &mesh.topology,
            &rest,
            &mesh.positions,
            thickness,
            &context.cancel,
        )?;
        displaced.ease(diced, &rest, &parts);
    }
    Ok(())
}
