//! Formatting of elements' values, shared by all systems.

use std::ops::Range;

/// Stands for an embedded object in a text.
pub const EMBEDDED: char = '\u{fffc}';

pub fn shown_number(number: f64) -> String {
    ((number * 1e6).round() / 1e6).to_string()
}

/// The value of a table or a list of which only these rows, counted from 0, were read.
pub fn shown_rows(rows: Range<usize>, total: usize) -> String {
    format!("rows {} to {} of {total}", rows.start + 1, rows.end)
}

/// Returns the first of the names that is not empty.
pub fn first_name(names: &[&str]) -> String {
    names.iter().find(|it| !it.is_empty()).copied().unwrap_or_default().to_owned()
}
