//! One run, described as data, and the pipeline that carries it out.
//!
//! `description` is the [`Shot`], which `file` reads and flags build; `settings`, `track`, `transform` and `checks`
//! are its parts. `stage` prepares what every frame shares: `shaders`, the `mesh`, `maps`, the `cameras` and `lights`.
//! `frame` displaces and `picture` draws, through `batches`. `run` does it all, into `outputs` and a `report`.

mod batches;
mod cameras;
mod checks;
mod description;
mod false_color;
mod file;
mod frame;
mod info;
mod lights;
mod maps;
mod mesh;
mod outputs;
mod picture;
mod report;
mod run;
mod session;
mod settings;
mod shaders;
mod stage;
mod track;
mod transform;

pub use checks::{PointCheck, TestSettings};
pub use description::{LightSettings, Parameters, Shot};
pub use false_color::heat;
pub use frame::Frame;
pub use info::{ShaderInfo, built_in_shaders, built_in_source};
pub use picture::Drawn;
pub use report::{DicingReport, FrameReport, Report};
pub use run::run;
pub use session::{Listener, Session, Silent};
pub use settings::{Background, Frames, MeshSource, Named, Show, Size};
pub use shaders::{compile_file, compile_text};
pub use stage::{Stage, Supplied, Wanted};
pub use track::{Literal, Track};
