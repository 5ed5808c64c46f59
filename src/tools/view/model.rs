//! From the open shot to a scene. What is read for it is kept until a file changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::actions::PageAction;
use super::flags::{Invocation, as_numbers};
use super::keys::{ShotKey, number_in};
use super::open_shot::OpenShot;
use super::slots::{Slot, slotted_shaders};
use super::sources::{SourceFile, followed_variable, source_files};
use super::watching::{WatchedFiles, folders_of_headers};
use crate::evaluator::batch::Cancel;
use crate::language::Diagnostic;
use crate::pipeline::{
    Context, Journal, Kept, Listener, Shader, ShaderInfo, Silent, check_frames_of_rib,
};
use crate::scene::shot::Shot;
use crate::scene::{Frames, Literal, Need, Parameter, Scene, rib};
use crate::support::lock::locked;
use crate::{Error, Result};

pub struct Model {
    /// Never held for long, so that an action need not wait for a picture.
    open: Mutex<OpenShot>,
    /// One request works at a time, on all the cores.
    loaded: Mutex<LoadedShot>,
    /// Stops the slow work that an action has made useless.
    slow_work: Mutex<Cancel>,
    watched: Mutex<WatchedFiles>,
}

/// What was read since the files last changed.
#[derive(Default)]
struct LoadedShot {
    version: u64,
    /// The frames of a RIB, and what reading them warned of.
    rib: Option<(Vec<Scene>, Vec<Diagnostic>)>,
    kept: Kept,
    /// The shapes, and the first frame of the scene, that `kept` is for.
    kept_for: (u64, u32),
    /// Every file that was read.
    inputs: BTreeSet<PathBuf>,
    /// The shaders have compiled since the files changed, and the changes have been made to suit them.
    is_settled: bool,
    /// As they were when the shaders last compiled.
    sources: Vec<SourceFile>,
}

/// One frame of the open shot.
pub struct ShownFrame {
    pub scene: Scene,
    pub number: u32,
    /// All that there are. Each frame of a RIB is a scene of its own.
    pub frames: Frames,
    /// The `time` of a still before the page moved it.
    pub start: f64,
}

/// What one request works with.
pub struct Work<'a> {
    pub open: OpenShot,
    pub frame: ShownFrame,
    pub sources: &'a [SourceFile],
    pub context: &'a Context<'a>,
    pub kept: &'a mut Kept,
}

impl Model {
    pub fn new(invocation: Invocation) -> Self {
        Self {
            open: Mutex::new(OpenShot::new(invocation)),
            loaded: Mutex::default(),
            slow_work: Mutex::default(),
            watched: Mutex::default(),
        }
    }

    /// Looks at the files, and gives a number that rises whenever the picture may be another.
    pub fn version(&self) -> u64 {
        let of_files = locked(&self.watched).look();
        of_files + locked(&self.open).version
    }

    pub fn subject(&self) -> PathBuf {
        locked(&self.open).subject().to_owned()
    }

    /// Every file that has been read since one changed.
    pub fn inputs(&self) -> BTreeSet<PathBuf> {
        locked(&self.loaded).inputs.clone()
    }

    /// The page does this before each draft, so slow work makes way even if there are no actions.
    pub fn act(&self, actions: Vec<PageAction>) -> Result<()> {
        std::mem::take(&mut *locked(&self.slow_work)).cancel();
        let mut open = locked(&self.open);
        // While the file is broken the picture says so, and the actions are for the file as it last was.
        let _ = open.refresh();
        actions.into_iter().try_for_each(|action| open.act(action))
    }

    /// Goes back to what the shot showed if it is the page that chose what to show, and says whether it was.
    pub fn stop_painting(&self) -> bool {
        let mut open = locked(&self.open);
        let key = ShotKey::top("show");
        let is_the_pages =
            open.changes.original(&key).is_some() && open.changes.value(&key).is_some();
        is_the_pages && open.act(PageAction::Show(None)).is_ok()
    }

    pub fn save(&self) -> Result<PathBuf> {
        locked(&self.open).save()
    }

    /// Like [`Self::work`], but the next action stops it, and it then gives nothing.
    pub fn slow_work<T>(
        &self,
        listener: &dyn Listener,
        task: impl FnOnce(Work) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut context = Context::new(listener);
        context.cancel = locked(&self.slow_work).clone();
        match self.work(&context, task) {
            _ if context.cancel.is_cancelled() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Runs `task` on the frame that shows, and from then on watches every file that it read.
    pub fn work<T>(&self, context: &Context, task: impl FnOnce(Work) -> Result<T>) -> Result<T> {
        let mut loaded = locked(&self.loaded);
        context.cancel.check()?;
        let started = SystemTime::now();
        let version = locked(&self.watched).version;
        if loaded.version != version {
            *loaded = LoadedShot {
                version,
                sources: std::mem::take(&mut loaded.sources),
                ..LoadedShot::default()
            };
        }
        context.journal.add_inputs([self.subject()]);
        let outcome = self.attempt(&mut loaded, context, task);

        loaded.inputs.extend(context.journal.inputs());
        let maps = loaded.kept.map_files();
        loaded.inputs.extend(maps);
        let has_failed = outcome.is_err() && !context.cancel.is_cancelled();
        locked(&self.watched).follow(&loaded.inputs, has_failed, started);
        outcome
    }

    fn attempt<T>(
        &self,
        loaded: &mut LoadedShot,
        context: &Context,
        task: impl FnOnce(Work) -> Result<T>,
    ) -> Result<T> {
        if !loaded.is_settled {
            self.settle(loaded, context)?;
        }
        let open = self.as_it_is_now()?;
        let frame = loaded.frame_of(&open, &context.journal)?;
        let kept_for = (open.shapes, frame.scene.timeline.frames.first);
        if loaded.kept_for != kept_for {
            loaded.kept = Kept::default();
            loaded.kept_for = kept_for;
        }
        task(Work {
            open,
            frame,
            sources: &loaded.sources,
            context,
            kept: &mut loaded.kept,
        })
    }

    fn as_it_is_now(&self) -> Result<OpenShot> {
        let mut open = locked(&self.open);
        open.refresh()?;
        Ok(open.clone())
    }

    /// Makes the changes suit the shaders, which may have been edited since.
    fn settle(&self, loaded: &mut LoadedShot, context: &Context) -> Result<()> {
        locked(&self.open).changes.take_up_again();
        let mut frame = loaded.frame_of(&self.as_it_is_now()?, &context.journal)?;
        // A RIB has just been read again, and the page's values may now belong to other shaders of it.
        if let Some(first) = loaded.rib.as_ref().and_then(|(scenes, _)| scenes.first()) {
            locked(&self.open).rib.follow(first);
            frame = loaded.frame_of(&self.as_it_is_now()?, &context.journal)?;
        }
        let mut scene = frame.scene;
        loaded
            .inputs
            .extend(folders_of_headers(&scene.options.include));
        pass_over_unfit_values(&mut scene);
        let quietly = Context::new(&Silent);
        let shaders = slotted_shaders(&scene, &quietly);
        context.journal.add_inputs(quietly.journal.inputs());
        let shaders = shaders?;
        let sources = source_files(&shaders, &scene.folder);

        let mut open = locked(&self.open);
        set_aside_unfit_values(&mut open, &shaders)?;
        write_numbers_as_numbers(&mut open, &shaders);
        let show = open.changes.value(&ShotKey::top("show"));
        let show = show.as_ref().and_then(|show| show.as_str());
        if let Some(moved) =
            show.and_then(|show| followed_variable(show, &loaded.sources, &sources))
        {
            open.changes.give(ShotKey::top("show"), Some(moved.into()));
            open.version += 1;
        }
        (loaded.sources, loaded.is_settled) = (sources, true);
        Ok(())
    }
}

impl LoadedShot {
    fn frame_of(&mut self, open: &OpenShot, journal: &Journal) -> Result<ShownFrame> {
        let shot = open.shot()?;
        let asked = open.frame.or(shot.delivery.part.map(|part| part.first));
        let mut frame = match open.is_rib() {
            true => self.frame_of_rib(open.subject(), &shot, asked, journal)?,
            false => ShownFrame::of(shot.scene()?, asked, 0.0),
        };
        for ((slot, name), value) in &open.rib.values {
            let mut value = Parameter::from(Literal::from(value));
            value.need = Need::Optional;
            if let Some(shader) = slot.shader_in(&mut frame.scene) {
                shader.set(name, value);
            }
        }
        let time = ShotKey::top("time");
        let original = open.changes.original(&time).cloned();
        let original = original.unwrap_or_else(|| open.changes.value(&time));
        frame.start = original.as_ref().and_then(number_in).unwrap_or(frame.start);
        Ok(frame)
    }

    fn frame_of_rib(
        &mut self,
        path: &Path,
        flags: &Shot,
        asked: Option<u32>,
        journal: &Journal,
    ) -> Result<ShownFrame> {
        let (scenes, warnings) = match &mut self.rib {
            Some(read) => read,
            unread => {
                let size = flags.picture.size.map(|size| size.0);
                let reading = rib::read(path, &flags.preprocessor.options(), size);
                journal.add_inputs(reading.files);
                self.inputs
                    .extend(folders_of_headers(&flags.preprocessor.include));
                let scenes = reading.frames?.into_iter().map(|frame| frame.scene);
                unread.insert((scenes.collect(), reading.warnings))
            }
        };
        warnings
            .iter()
            .for_each(|warning| journal.tell(warning.clone()));
        // A frame that is skipped shows the one before it.
        let has_begun = |scene: &&Scene| Some(scene.timeline.frames.first) <= asked;
        let own = scenes.iter().rfind(has_begun).or(scenes.first());
        let mut scene = own.ok_or_else(|| Error::new("there is no scene"))?.clone();
        check_frames_of_rib(path, scenes.len(), flags)?;
        let start = scene.timeline.start;
        flags.apply(&mut scene)?;
        let mut frame = ShownFrame::of(scene, asked, start);
        if scenes.len() > 1 {
            frame.frames = Scene::frames_of(scenes);
        }
        Ok(frame)
    }
}

impl ShownFrame {
    fn of(scene: Scene, asked: Option<u32>, start: f64) -> Self {
        let frames = scene.timeline.frames;
        Self {
            scene,
            number: asked.unwrap_or(0).clamp(frames.first, frames.last),
            frames,
            start,
        }
    }
}

/// So that a compiled shader has just the values that it can take.
fn pass_over_unfit_values(scene: &mut Scene) {
    let slots: Vec<_> = Slot::all_in(scene).iter().map(|slot| slot.0).collect();
    for slot in slots {
        let shader = slot.shader_in(scene).into_iter();
        for value in shader.flat_map(|shader| shader.params.values_mut()) {
            value.need = Need::Optional;
        }
    }
}

/// A shader may have lost a parameter since its slider was moved, or given it another type.
fn set_aside_unfit_values(open: &mut OpenShot, shaders: &[(Slot, Shader)]) -> Result<()> {
    let shot = open.changes.shot()?;
    for (slot, shader) in shaders {
        let table = slot.table_in(&shot);
        let is_unfit =
            |key: &ShotKey| Some(key.parent()) == table && !shader.params.contains_key(key.name());
        open.changes.set_aside(is_unfit);
    }
    Ok(())
}

/// A flag gives text, and only the shaders can say whether `007` is a number.
fn write_numbers_as_numbers(open: &mut OpenShot, shaders: &[(Slot, Shader)]) {
    let parameters = shaders
        .iter()
        .flat_map(|(_, shader)| ShaderInfo::of(&shader.program).parameters);
    let texts =
        parameters.filter(|one| one.ty.starts_with("string") || one.ty.starts_with("shader"));
    let texts: BTreeSet<_> = texts.map(|one| one.name).collect();
    open.changes.respell(|key, value| {
        let is_numeric = key.is_parameter() && !texts.contains(key.name());
        if let Some(numbers) = value.as_str().filter(|_| is_numeric).and_then(as_numbers) {
            *value = numbers;
        }
    });
}
