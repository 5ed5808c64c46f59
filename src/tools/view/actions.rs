//! What can be done in the page, and the keys that each action changes.

use serde::{Deserialize, Serialize};

use super::changes::{KEYS_OF_ONE_MESH, KeyState};
use super::flags::CAMERA_KEYS;
use super::keys::{ShotKey, value_of_numbers, widened};
use super::open_shot::OpenShot;
use super::slots::{ControlValue, Slot};
use crate::geometry::Primitive;
use crate::scene::Shape;
use crate::{Error, Result};

/// With nothing, each goes back to what it was before the page changed it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageAction {
    Value {
        slot: Slot,
        name: String,
        value: Option<ControlValue>,
    },
    Camera(Option<CameraPose>),
    /// Places it until the `time` goes back.
    Hold(CameraPose),
    /// The name of a primitive.
    Mesh(Option<String>),
    /// The empty text is the shading.
    Show(Option<String>),
    /// Of a still, in seconds.
    Time(Option<f64>),
    /// Of an animation. The shot does not change.
    Frame(u32),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CameraPose {
    pub eye: [f32; 3],
    pub target: [f32; 3],
    pub up: [f32; 3],
    /// With the zoom in it.
    pub fov: f32,
    pub orthographic: Option<OrthographicView>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct OrthographicView {
    /// From the bottom of the picture to its top, in the world.
    pub height: f32,
    pub zoom: f32,
}

impl OpenShot {
    pub fn act(&mut self, action: PageAction) -> Result<()> {
        self.version += 1;
        match action {
            PageAction::Value { slot, name, value } => self.set_value(slot, name, value)?,
            PageAction::Camera(Some(pose)) => self.place_camera(pose),
            PageAction::Camera(None) => self.reset_camera(),
            PageAction::Hold(pose) => {
                self.place_camera(pose);
                self.is_camera_held = true;
            }
            PageAction::Mesh(name) => self.change_mesh(name)?,
            PageAction::Show(None) => self.changes.reset(&ShotKey::top("show")),
            PageAction::Show(Some(what)) => {
                let what = (!what.is_empty()).then(|| what.into());
                self.changes.set(ShotKey::top("show"), what);
            }
            PageAction::Time(Some(time)) => self.set_numbers(ShotKey::top("time"), &[time as f32]),
            PageAction::Time(None) => {
                self.changes.reset(&ShotKey::top("time"));
                if self.is_camera_held {
                    self.reset_camera();
                }
            }
            PageAction::Frame(number) => self.frame = Some(number),
        }
        Ok(())
    }

    fn set_value(&mut self, slot: Slot, name: String, value: Option<ControlValue>) -> Result<()> {
        let key = slot
            .table_in(&self.changes.shot()?)
            .map(|table| table.key(&name));
        match (key, value) {
            (Some(key), Some(value)) => self.changes.set(key, Some((&value).into())),
            (Some(key), None) => self.changes.reset(&key),
            (None, _) if !self.is_rib() => return Err(Error::new("the shot has no such shader")),
            (None, Some(value)) => _ = self.rib.values.insert((slot, name), value),
            (None, None) => _ = self.rib.values.remove(&(slot, name)),
        }
        Ok(())
    }

    fn set_numbers(&mut self, key: ShotKey, numbers: &[f32]) {
        let numbers: Vec<_> = numbers.iter().copied().map(widened).collect();
        self.changes.set(key, Some(value_of_numbers(&numbers)));
    }

    /// A shot's own `up`, `fov` and `zoom` still hold. A RIB has no keys for those, so they are written too.
    fn place_camera(&mut self, pose: CameraPose) {
        self.is_camera_held = false;
        self.set_numbers(ShotKey::camera("eye"), &pose.eye);
        self.set_numbers(ShotKey::camera("target"), &pose.target);
        self.changes.set(ShotKey::camera("orbit"), None);
        if !self.is_rib() {
            return;
        }
        self.set_numbers(ShotKey::camera("up"), &pose.up);
        let (own, number, other) = match pose.orthographic {
            Some(view) => ("zoom", view.zoom, "fov"),
            None => ("fov", pose.fov, "zoom"),
        };
        self.set_numbers(ShotKey::camera(own), &[number]);
        self.changes.set(ShotKey::camera(other), None);
    }

    fn reset_camera(&mut self) {
        self.is_camera_held = false;
        for name in CAMERA_KEYS {
            self.changes.reset(&ShotKey::camera(name));
        }
    }

    /// The camera was placed for another mesh. Gives it as it was.
    fn frame_anew(&mut self) -> Vec<KeyState> {
        let keys = CAMERA_KEYS.map(ShotKey::camera);
        let before = Vec::from(keys.map(|key| self.changes.state(key)));
        self.reset_camera();
        for name in ["eye", "target", "zoom"] {
            self.changes.give(ShotKey::camera(name), None);
        }
        before
    }

    /// That of the first object.
    pub fn mesh_key(&self) -> ShotKey {
        let mut keys = ShotKey::top("mesh").everywhere_in(self.changes.file());
        keys.swap_remove(1.min(keys.len() - 1))
    }

    fn change_mesh(&mut self, name: Option<String>) -> Result<()> {
        let key = self.mesh_key();
        let has_own_mesh = self.changes.original(&key).is_none();
        let mesh = name.map(|name| self.primitive(&name, &key)).transpose()?;
        let of_old_mesh =
            KEYS_OF_ONE_MESH.map(|name| ShotKey::top(name).everywhere_in(self.changes.file()));
        let values = of_old_mesh.into_iter().flatten().map(|key| (key, None));
        for (key, value) in values.chain([(key, mesh.as_ref().map(Into::into))]) {
            match mesh {
                Some(_) => self.changes.set(key, value),
                None => self.changes.reset(&key),
            }
        }
        match (has_own_mesh, mesh) {
            (true, Some(_)) => self.camera_of_own_mesh = self.frame_anew(),
            (false, Some(_)) => _ = self.frame_anew(),
            (false, None) => {
                let camera = self.camera_of_own_mesh.drain(..);
                camera.for_each(|key| self.changes.put_back(key));
            }
            (true, None) => {}
        }
        self.shapes += 1;
        Ok(())
    }

    /// At the size of the primitive that it replaces, for which the lengths in the shot were chosen.
    ///
    /// The page cannot name a file: that would let it read one that the run did not.
    fn primitive(&self, name: &str, key: &ShotKey) -> Result<String> {
        if self.is_rib() || !Primitive::ALL.iter().any(|one| one.name() == name) {
            return Err(Error::new(format!("there is no primitive `{name}`")));
        }
        let old = self
            .changes
            .value(key)
            .or(self.changes.value(&ShotKey::top("mesh")));
        let old = old
            .as_ref()
            .and_then(|old| old.as_str())
            .unwrap_or_default();
        Ok(match (old.parse(), old.split_once(':')) {
            (Ok(Shape::Primitive(..)), Some((_, size))) => format!("{name}:{size}"),
            _ => name.into(),
        })
    }
}
