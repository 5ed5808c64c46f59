//! Cuts a control mesh into patches of micropolygons that share the vertices on their rims.
//!
//! `ruler` says how finely a `request` wants a line cut, through a `lens` if it is for a camera. Faces that one rate
//! does not suit are halved into `piece`s. `plan` gives each edge one rate, whichever side it is seen from, and so each
//! piece an `outline` and a `shape`. `layout` numbers the vertices, `stitch` makes the triangles, and `diced` holds the
//! result within a budget.

mod diced;
mod layout;
mod lens;
mod outline;
mod piece;
mod plan;
mod request;
mod ruler;
mod shape;
mod stitch;

pub use diced::Diced;
pub(super) use layout::{Layout, Patch};
pub use request::{Budget, Dicing, View};
pub(super) use shape::{Grid, Strip};
