//! Formatting of elements' values, shared by all systems.

/// Stands for a password that is not empty.
pub const MASK: &str = "********";
/// Stands for an embedded object in a text.
pub const EMBEDDED: char = '\u{fffc}';
pub const ONLY_ROWS_IN_VIEW: &str =
    "of a long table or list only the rows in view are read: `scroll` shows others";

pub fn shown_number(number: f64) -> String {
    ((number * 1e6).round() / 1e6).to_string()
}
