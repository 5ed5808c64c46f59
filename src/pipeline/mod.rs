//! Carries a scene out. Each stage is a function from values to a value, and stops when its [`Context`] is cancelled.
//!
//! ```text
//! compile ─┐                                ┌─ asset ─ meshes, tables, maps
//! load ─ select ─ prepare ─ dice ─ displace ┤
//!                                           └─ draw ─ pictures
//! ```
//!
//! `run` is the whole, from top to bottom, into `outputs` and a `report`. A `sequence` keeps what its frames share.
//! `survey` finds where things go, for the `camera` and its dicing. `instances` gives shaders their `parameters`, their
//! `maps`, `materials` and the mesh's attributes through `bindings`, and `batches` joins them to the geometry. `crowds`
//! lets many objects share one executable. A stage speaks to the user only through the `journal`, which knows
//! a repeat by its `wording`.
//! `probe` follows the shaders at one place. `info` describes a shader, and `mesh_info` a mesh.
//! `condition` judges faces for `select`, and `shader_file` compiles one shader for `compile`.

mod asset;
mod batches;
mod bindings;
mod camera;
mod compile;
mod condition;
mod crowds;
mod dice;
mod displace;
mod draw;
mod info;
mod instances;
mod journal;
mod load;
mod maps;
mod materials;
mod mesh_info;
mod outputs;
mod parameters;
mod prepare;
mod probe;
mod report;
mod run;
mod select;
mod sequence;
mod shader_file;
mod survey;
mod wording;

pub use asset::{AssetReport, BakedMap, Finished, baked_files, finish};
pub use compile::{Compiler, Shader, compile};
pub use displace::{Frame, FrameObject, plans, rest_positions};
pub use draw::{Drawn, heat};
pub use info::{ParameterInfo, ShaderInfo, built_in_shaders, built_in_source};
pub use journal::{Context, Journal, Listener, Silent};
pub use mesh_info::MeshInfo;
pub use outputs::numbered;
#[cfg(feature = "view")]
pub use parameters::{check_values, string_parameters};
pub use prepare::{Kept, Prepared};
pub use probe::{Probed, Spot, probe};
pub use report::{DicingReport, FrameReport, Report};
pub use run::{check_delivery, run};
pub use sequence::{Sequence, Wanted};
pub use shader_file::{accept, compile_file, compile_text};
