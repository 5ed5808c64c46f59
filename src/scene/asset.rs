//! What becomes of the displaced meshes before they are written. Each field is a key of a shot.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct AssetSettings {}

impl AssetSettings {
    /// Lays the settings that `given` has over these.
    pub fn apply(&mut self, _given: &Self) {}

    /// Passes each path through `anchored`, which makes it relative to the shot.
    pub fn anchor_paths(&mut self, _anchored: impl Fn(&std::path::Path) -> std::path::PathBuf) {}
}
