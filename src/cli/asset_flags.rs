//! The flags that say what becomes of the displaced meshes.

use clap::Args;

use crate::scene::AssetSettings;

#[derive(Args)]
pub struct AssetFlags {}

impl AssetFlags {
    pub fn settings(&self) -> AssetSettings {
        AssetSettings::default()
    }
}
