//! Carries a scene out.
//!
//! ```text
//!                  ┌─ write ─ meshes, tables, maps
//! prepare ─ shade ─┤
//!                  └─ draw ─ pictures
//! ```
//!
//! A `request` gives scenes, an `order` says what is asked of one, and `run` calls the four stages to make it. `deliver`
//! goes through the frames, writes their files and the `report`, and gives each frame as a `product`.
//! `probe` follows a run's shaders at one place. A stage speaks to the user only through the
//! `journal`, and stops when its [`Context`] is cancelled. `export` writes its displacement as source code.
//! `info` describes a shader, and `mesh_info` a mesh.

mod deliver;
mod draw;
mod export;
mod info;
mod journal;
mod mesh_info;
mod notes;
mod order;
mod prepare;
mod probe;
mod product;
mod report;
mod request;
mod run;
mod shade;
mod write;

pub use deliver::{Production, deliver};
pub use draw::heat;
pub use export::{ExportRequest, export};
pub use info::{ParameterInfo, ShaderInfo, built_in_shaders, built_in_source};
pub use journal::{Context, Journal, Listener, Silent};
pub use mesh_info::MeshInfo;
pub use order::{Order, check_delivery};
#[cfg(feature = "view")]
pub use prepare::compile::ObjectShaders;
pub use prepare::compile::{Compiler, Shader, compile};
pub use prepare::objects::{Kept, Prepared};
pub use prepare::shader_file::{accept, compile_file, compile_text};
#[cfg(feature = "view")]
pub use probe::parameter_values;
pub use probe::{Probed, Spot, probe};
pub use product::{ExportCache, Product};
pub use report::{DicingReport, FrameReport, Report};
pub use request::{Commission, RunRequest, StandIns, check_frames_of_rib};
pub use run::{Run, Shaded};
pub use shade::displace::{Frame, FrameObject, plans, rest_positions};
pub use write::outputs::numbered;
pub use write::{Asset, AssetMaker, AssetMap, AssetReport, baked_files, writes_maps};
