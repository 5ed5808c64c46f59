//! The viewer: a page in the browser that shows a shot as its files and its sliders change.
//!
//! There is one shot, which every tab shows: the file as it is on disk, with `changes` laid over it. Those come from
//! the `flags` that the viewer began with and from the page's `actions`. `keys` names places in the TOML, `rewrite`
//! alters them, `relocating` finds them again after an edit, and `open_shot` reads and saves the file. What no key can
//! say of a RIB scene is in `rib_values`.
//!
//! The `model` turns that shot into a scene, and keeps what it reads until `watching` sees a file change. The `picture`,
//! a `download` and the `command` are all runs of it. `describe` lists its controls, with the shader in each of its
//! `slots`, and `sources` their text.
//!
//! The page is in `page/`. `server` guards the port, `http` reads from it, and `routes` says what each request means.

mod actions;
mod changes;
mod command;
mod describe;
mod download;
mod flags;
mod http;
mod keys;
mod model;
mod open_shot;
mod picture;
mod relocating;
mod rewrite;
mod rib_values;
mod routes;
mod server;
mod slots;
mod sources;
mod watching;

pub use flags::{Flag, Invocation};
pub use server::Server;
