//! Internal to foveal: this crate offers no stable API.
pub mod geometry;
