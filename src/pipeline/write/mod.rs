//! The stage that turns the displaced objects of a frame into meshes, tables and maps.
//!
//! `demands` refuses settings that the outputs cannot meet.
//! The `maker` then makes each object's asset as values, by a `plan` that its frames share: its `levels` of detail, its
//! texture `sets` and their `maps`, its `skin` and its `walls`. The `exporter` encodes those as `outputs`, the `report`
//! tells of them, and `shown` reads a map as a renderer would. `map_channels` and `map_files` say what a map holds, and where.
//! `at_xz` comes before displacement: it chooses the points to displace.

mod at_xz;
pub mod authorship;
mod demands;
mod exporter;
mod levels;
mod maker;
mod map_channels;
mod map_files;
mod maps;
pub mod outputs;
mod plan;
mod report;
mod sets;
mod shown;
mod skin;
mod walls;

pub(super) use at_xz::dice_at_xz;
pub(super) use demands::check_demands;
pub use demands::writes_maps;
pub(super) use exporter::Exporter;
pub use maker::{Asset, AssetMaker, AssetPurpose};
pub(super) use map_channels::map_size;
pub use map_files::baked_files;
pub use maps::AssetMap;
pub use report::AssetReport;
