//! foveal's image diff, for baselines and for the visual diff applet.

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_vision::{DiffOptions, Picture, diff};
use serde_json::{Value, json};

const MOST_REGIONS: usize = 50;
const MOST_PADDED_PIXELS: u64 = 100_000_000;

pub struct Difference {
    /// The same fields as in the reply of `foveal diff`.
    pub fields: Value,
    /// A PNG, if they differ and are of one size.
    pub highlighted: Option<Vec<u8>>,
}

pub fn decode(bytes: &[u8], which: &str) -> Result<Picture> {
    Picture::decode(bytes).map_err(|error| {
        Error::bad_input(format!("the {which} picture: {error}"), "give a whole PNG, JPEG, GIF or WebP file")
    })
}

pub fn compare(before: &[u8], after: &[u8]) -> Result<Difference> {
    difference(decode(before, "earlier")?, decode(after, "later")?, None)
}

/// Pictures of different sizes are aligned at the top left, and padded with white.
pub fn compare_padded(before: &[u8], after: &[u8], threshold: Option<f64>) -> Result<Difference> {
    let (a, b) = (decode(before, "earlier")?, decode(after, "later")?);
    let (width, height) = (a.width().max(b.width()), a.height().max(b.height()));
    if u64::from(width) * u64::from(height) > MOST_PADDED_PIXELS {
        return Err(Error::new(Code::TooLarge, "the pictures' shapes are too unlike to compare")
            .hint("crop one of them first"));
    }
    let padded = |picture: Picture| {
        let pixels = (0..height)
            .flat_map(|y| (0..width).map(move |x| (x, y)))
            .map(|(x, y)| picture.pixel(x, y).unwrap_or([255; 3]));
        let larger = (picture.size() != Size { width, height })
            .then(|| Picture::from_pixels(width, height, pixels))
            .flatten();
        larger.unwrap_or(picture)
    };
    difference(padded(a), padded(b), threshold)
}

fn difference(a: Picture, b: Picture, threshold: Option<f64>) -> Result<Difference> {
    let default = DiffOptions::default();
    let options =
        DiffOptions { threshold: threshold.unwrap_or(default.threshold).clamp(0.0, 1.0), ..default };
    let Some(found) = diff(&a, &b, &options) else {
        let sizes = [a, b].map(|it| format!("{}x{}", it.width(), it.height()));
        return Ok(Difference { fields: json!({"same": false, "sizes": sizes}), highlighted: None });
    };
    let share = found.changed as f64 / found.compared.max(1) as f64;
    let fields = json!({
        "same": found.changed == 0,
        "changed_pixels": found.changed,
        "changed_share": format!("{share:.3e}").parse::<f64>().ok(),
        "region_count": found.regions.len(),
        "regions": found.regions.iter().take(MOST_REGIONS).map(|it| it.rounded()).collect::<Vec<_>>(),
    });
    let highlighted = (found.changed > 0).then(|| found.highlighted(&b).to_png()).transpose();
    Ok(Difference {
        fields,
        highlighted: highlighted.map_err(|error| Error::io("draw the difference", error))?,
    })
}
