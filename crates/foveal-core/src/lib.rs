//! The rules about user interfaces that hold for a browser and a desktop alike. This crate does no I/O.
//!
//! A back end implements `surface::Surface`, and reports a `tree::Tree` of `element::Element`s. From that tree,
//! `overlay` finds the dialogs and menus, `resolve` finds the element that a `target::Target` means, `changes`
//! compares two trees, and `outline`, `listing`, `legend` and `render` turn the result into a reply.
//! `secrets` masks passwords in that text, and `recording` describes an action so that it can be replayed.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod cards;
pub mod changes;
pub mod domains;
pub mod element;
pub mod error;
pub mod focus;
pub mod frame;
pub mod geometry;
pub mod history;
pub mod image_format;
pub mod invisible;
pub mod keys;
pub mod keysyms;
pub mod labels;
pub mod legend;
pub mod listing;
pub mod matching;
pub mod misreading;
pub mod outline;
pub mod overlay;
pub mod recording;
pub mod render;
pub mod reply_text;
pub mod resolve;
pub mod scene;
pub mod secrets;
pub mod sheet;
pub mod short_ids;
pub mod surface;
pub mod tables;
pub mod target;
pub mod text;
pub mod text_file;
pub mod tree;
pub mod url_pattern;

mod element_view;
mod sync;

pub use sync::lock;
