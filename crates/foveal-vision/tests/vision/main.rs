//! The crate's behaviour, through its public API.

mod changed_area;
mod diff;
mod formats;
mod heat;
mod marks;
mod pictures;
mod sketch;
