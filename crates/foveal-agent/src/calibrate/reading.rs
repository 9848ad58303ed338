//! Finds the point in an answer of any form. It is only measured, so this is far more lenient than `reply`.

use crate::reply::point;

/// Numbers with only brackets, commas and spaces between them, and the word before the first.
#[derive(Default)]
struct Group {
    label: String,
    numbers: Vec<f64>,
}

/// Reads named coordinates, or else the last pair or box. A percentage becomes a fraction.
pub fn read_point(text: &str) -> Option<[f64; 2]> {
    let groups = groups(&text.to_lowercase());
    let named = |labels: [&str; 7]| {
        let values: Vec<f64> = labels
            .iter()
            .filter_map(|label| groups.iter().rfind(|it| it.label == *label && it.numbers.len() == 1))
            .map(|it| it.numbers[0])
            .collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    let x = named(["x", "x1", "x2", "xmin", "xmax", "x_min", "x_max"]);
    let y = named(["y", "y1", "y2", "ymin", "ymax", "y_min", "y_max"]);
    x.zip(y)
        .map(<[f64; 2]>::from)
        .or_else(|| groups.iter().rev().find_map(|group| point::of_numbers(&group.label, &group.numbers)))
}

fn groups(text: &str) -> Vec<Group> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_.-%".contains(c);
    let (mut groups, mut open) = (Vec::new(), Group::default());
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let bare = word.trim_end_matches('.').trim_end_matches("px");
        let (digits, unit) = bare.strip_suffix('%').map_or((bare, 1.0), |it| (it, 100.0));
        match digits.parse::<f64>().ok().filter(|it| it.abs() < 1e9) {
            Some(number) => open.numbers.push(number / unit),
            None if ["", "is", "-"].contains(&bare) => {}
            None => {
                groups.push(std::mem::replace(&mut open, Group { label: bare.into(), numbers: Vec::new() }))
            }
        }
        if !open.numbers.is_empty() && (word.ends_with('.') || piece.ends_with([':', '}'])) {
            groups.push(std::mem::take(&mut open));
        }
    }
    groups.push(open);
    groups
}
