//! Reads elements from pixels, where a surface has no tree. Wrap a surface in `OcrSurface`, and its canvases and
//! treeless windows get children.
//!
//! A screen's text is upright and on flat ground, so `layout` finds it with no neural network. `text` has the model
//! recognise only lines that it has not seen, `items` says what they and the shapes around them are, and `tracking`
//! keeps their ids from frame to frame.
//!
//! Internal to foveal: this crate offers no stable API.

mod items;
mod layout;
mod model;
mod page;
mod reader;
mod surface;
mod text;
mod tracking;
mod worker;

pub use model::{MODEL_FOLDER, ModelFiles};
pub use page::read_page;
pub use surface::OcrSurface;
pub use worker::Ocr;
