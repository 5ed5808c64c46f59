//! The shot that is being viewed, and its file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::changes::{Changes, KeyState};
use super::flags::{Flag, Invocation, give_flags};
use super::keys::ShotKey;
use super::rib_values::RibValues;
use crate::scene::rib;
use crate::scene::shot::Shot;
use crate::support::{files, limits};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone)]
pub enum ShotOrigin {
    /// A shader, whose shot has not been saved yet.
    Shader(PathBuf),
    File(PathBuf),
    /// The shot is laid over the scene, as flags are, and has no file.
    Rib(PathBuf),
}

#[derive(Clone)]
pub struct OpenShot {
    pub origin: ShotOrigin,
    pub changes: Changes,
    pub rib: RibValues,
    /// The camera that the shot's own mesh had, while another is tried.
    pub camera_of_own_mesh: Vec<KeyState>,
    /// The camera was placed only so that it holds still while `time` moves.
    pub is_camera_held: bool,
    /// The one that shows, of an animation.
    pub frame: Option<u32>,
    /// Rises with each action.
    pub version: u64,
    /// Rises when the meshes may be others.
    pub shapes: u64,
    /// They wait here until the file can be read.
    flags: Vec<Flag>,
    /// Those of the file, as it was last seen.
    bytes: Vec<u8>,
}

impl OpenShot {
    pub fn new(Invocation { subject, flags }: Invocation) -> Self {
        let mut changes = Changes::default();
        let origin = if rib::is_scene(&subject) {
            ShotOrigin::Rib(subject)
        } else if files::extension(&subject) == "toml" {
            ShotOrigin::File(subject)
        } else {
            let name = subject.to_string_lossy();
            changes.give(ShotKey::top("shader"), Some(name.as_ref().into()));
            // The shader leads the file, whatever the order of the keys.
            let start = changes.shot().unwrap_or_default();
            changes.saved(start);
            ShotOrigin::Shader(subject)
        };
        Self {
            origin,
            changes,
            rib: RibValues::default(),
            camera_of_own_mesh: Vec::new(),
            is_camera_held: false,
            frame: None,
            version: 0,
            shapes: 0,
            flags,
            bytes: Vec::new(),
        }
    }

    /// What `rumple run` is given.
    pub fn subject(&self) -> &Path {
        let (ShotOrigin::Shader(path) | ShotOrigin::File(path) | ShotOrigin::Rib(path)) =
            &self.origin;
        path
    }

    pub fn is_rib(&self) -> bool {
        matches!(self.origin, ShotOrigin::Rib(_))
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        match &self.origin {
            ShotOrigin::File(path) => path.parent().unwrap_or(Path::new("")),
            _ => Path::new(""),
        }
    }

    /// Takes in what has been written to the file. One that is missing is as it was last seen, and a save brings it back.
    pub fn refresh(&mut self) -> Result<()> {
        if let ShotOrigin::File(path) = &self.origin
            && path.exists()
        {
            let bytes = files::read(path, limits::SOURCE_BYTES)?;
            if bytes != self.bytes {
                // A file that is broken, or half written, must not be taken for an edit of every key.
                let text = Shot::text_of(&bytes);
                Shot::from_text(path, text.clone())?.scene()?;
                let file = parsed(path, &text)?;
                let camera = &mut self.camera_of_own_mesh;
                camera.retain(|state| self.changes.carried(&state.key, &file).is_some());
                self.changes.follow(file);
                self.bytes = bytes;
                self.shapes += 1;
            }
        }
        let (flags, folder) = (std::mem::take(&mut self.flags), self.folder().to_owned());
        give_flags(&mut self.changes, &flags, &folder);
        Ok(())
    }

    /// The file with the changes made, as `rumple run` would read it.
    pub fn shot(&self) -> Result<Shot> {
        let text = self.changes.text()?;
        if let ShotOrigin::File(path) = &self.origin {
            return Shot::from_text(path, text);
        }
        // With no file, it stands for flags.
        let shot = Shot::from_text(Path::new("the flags"), text)?;
        Ok(Shot {
            document: None,
            ..shot
        })
    }

    pub fn is_saved(&self) -> bool {
        matches!(self.origin, ShotOrigin::File(_)) && self.changes.unsaved().next().is_none()
    }

    /// If it fails, the file and the changes are as they were.
    pub fn save(&mut self) -> Result<PathBuf> {
        self.refresh()?;
        let path = match &self.origin {
            ShotOrigin::File(path) => path.clone(),
            ShotOrigin::Shader(shader) => unused_name(shader),
            ShotOrigin::Rib(_) => return Err(Error::new("a RIB scene is never rewritten")),
        };
        let text = self.changes.text()?;
        let file = parsed(&path, &text)?;
        let bytes = encoded_like(&self.bytes, &text);
        files::write(&path, &bytes)?;
        self.changes.saved(file);
        self.bytes = bytes;
        self.origin = ShotOrigin::File(path.clone());
        self.version += 1;
        Ok(path)
    }
}

fn parsed(path: &Path, text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause| Error::in_file(path, cause))
}

/// In the working folder: `NAME.toml`, or else `NAME-2.toml`, and so on.
fn unused_name(shader: &Path) -> PathBuf {
    let stem = shader.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = (2_u64..).map(|number| format!("{stem}-{number}.toml"));
    let mut names = [format!("{stem}.toml")]
        .into_iter()
        .chain(numbered)
        .map(PathBuf::from);
    let unused = names.find(|path| path.symlink_metadata().is_err());
    unused.unwrap_or_default()
}

/// A line that was there `before` keeps its bytes, whatever its encoding, and a new one ends as the others do.
fn encoded_like(before: &[u8], text: &str) -> Vec<u8> {
    let body = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before);
    let lines = body.split_inclusive(|&byte| byte == b'\n');
    let old: HashMap<_, _> = lines.map(|line| (Shot::text_of(line), line)).collect();
    let has_returns = old.values().any(|line| line.ends_with(b"\r\n"));
    let mut bytes = before[..before.len() - body.len()].to_vec();
    for line in text.split_inclusive('\n') {
        match old.get(line) {
            Some(own) => bytes.extend(*own),
            None if has_returns => bytes.extend(line.replace('\n', "\r\n").bytes()),
            None => bytes.extend(line.bytes()),
        }
    }
    bytes
}
