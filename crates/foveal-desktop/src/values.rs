//! Elements' names and values, as all systems work them out.

use std::ops::Range;

/// Stands for an embedded object in a text.
pub const EMBEDDED: char = '\u{fffc}';

/// With no step of its own, a short range moves by this share of its length.
const DEFAULT_STEP: f64 = 0.01;

/// The number that a slider, a spin box or a scroll bar holds, with its limits.
#[derive(Debug, Clone, Copy)]
pub struct RangeValue {
    pub current: f64,
    pub min: f64,
    pub max: f64,
}

impl RangeValue {
    /// Returns the number after a move by that much, within the limits.
    pub fn moved(self, by: f64) -> f64 {
        (self.current + by).min(self.max).max(self.min)
    }

    /// Returns the number one step up or down. `own` is the element's step, or 0 if it has none.
    pub fn stepped(self, own: f64, direction: f64) -> f64 {
        let length = self.max - self.min;
        let usual = if length > 2.0 { 1.0 } else { length * DEFAULT_STEP };
        self.moved(direction * if own > 0.0 { own } else { usual })
    }

    /// Returns the number in the text, if it is within the limits.
    pub fn parse(self, text: &str) -> Option<f64> {
        text.trim().parse().ok().filter(|it| (self.min..=self.max).contains(it))
    }
}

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
