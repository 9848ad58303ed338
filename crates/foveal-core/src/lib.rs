//! What foveal knows about interfaces, whatever shows them: elements, overlays, matching, changes,
//! commands and replies. Pure: no I/O and no runtime.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod catalogue;
pub mod changes;
pub mod command;
pub mod domains;
pub mod element;
pub mod error;
pub mod focus;
pub mod frame;
pub mod geometry;
pub mod history;
pub mod invisible;
pub mod keys;
pub mod legend;
pub mod listing;
pub mod matching;
pub mod overlay;
pub mod permit;
pub mod render;
pub mod reply;
pub mod resolve;
pub mod retrace;
pub mod scene;
pub mod secrets;
pub mod sequel;
pub mod steps;
pub mod surface;
pub mod text;
pub mod text_file;
pub mod tree;

mod labels;
mod sync;

pub use sync::lock;
