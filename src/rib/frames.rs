//! Chooses which of a scene's worlds are its frames, and names their files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::state::Display;
use super::text::Place;
use super::warnings::Warnings;
use crate::scene::{Frames, Scene};
use crate::{Error, Result};

/// What renderers call the picture of a scene that has no `Display`.
const UNNAMED: &str = "ri.tif";

/// What one world block draws: a picture for the author, or a map for a later block.
pub struct Pass {
    pub scene: Scene,
    pub displays: Vec<Display>,
    pub makes_a_map: bool,
    /// Of its `WorldBegin`.
    pub place: Place,
}

pub struct Frame {
    pub scene: Scene,
    /// The pictures that the scene asks for, inside its folder. There is at least one.
    pub outputs: Vec<PathBuf>,
}

pub fn choose(mut passes: Vec<Pass>, path: &Path, warnings: &mut Warnings) -> Result<Vec<Frame>> {
    let Some(first) = passes.first() else {
        let cause = "there is no `WorldBegin`, so there is nothing to draw; \
            if this is an archive, run the scene that reads it";
        return Err(Error::in_file(path, cause));
    };
    if passes.iter().all(|pass| pass.scene.objects.is_empty()) {
        let message = "this world has nothing that can be drawn";
        if warnings.of_mistakes {
            return Err(first.place.error(message));
        }
        warnings.once(&first.place, message);
    }
    let all_make_maps = passes.iter().all(|pass| pass.makes_a_map);
    passes.retain(|pass| {
        if pass.makes_a_map && all_make_maps {
            warnings.once(&pass.place, "this depth pass is drawn in colour");
        } else if pass.makes_a_map {
            let message = "passes that make shadow and environment maps are skipped";
            warnings.once(&pass.place, message);
        }
        all_make_maps || !pass.makes_a_map
    });

    let folder = path.parent().unwrap_or(Path::new(""));
    let mut taken = BTreeSet::new();
    let mut frames = Vec::new();
    for (number, mut pass) in (1..).zip(passes) {
        let mut outputs = Vec::new();
        for mut output in pass.files(folder, warnings) {
            // A frame must not overwrite an earlier one.
            while !taken.insert(output.clone()) {
                let extension = output.extension().unwrap_or_default().to_string_lossy();
                output = output.with_extension(format!("{number:04}.{extension}"));
            }
            if !Display::is_inside(&output, folder) {
                let message = format!("{} leads out of the scene's folder", output.display());
                return Err(pass.place.error(message));
            }
            outputs.push(output);
        }
        pass.scene.timeline.frames = Frames::only(number);
        let scene = pass.scene;
        frames.push(Frame { scene, outputs });
    }
    Ok(frames)
}

impl Pass {
    /// The files of colours. With none, a window or a file of another kind lends its name.
    fn files(&self, folder: &Path, warnings: &mut Warnings) -> BTreeSet<PathBuf> {
        let is_picture = |display: &&Display| display.is_color() && !display.is_window();
        let mut chosen: Vec<_> = self.displays.iter().filter(is_picture).collect();
        if chosen.is_empty() {
            chosen.extend(self.displays.first());
        }
        let others = self.displays.iter().filter(|display| !display.is_color());
        for display in others.filter(|_| !self.makes_a_map) {
            warnings.once(&display.place, "only colour and alpha are written");
        }
        if chosen.is_empty() {
            return [folder.join(UNNAMED)].into();
        }
        let paths = chosen.iter().map(|display| display.path(folder, warnings));
        paths.collect()
    }
}
