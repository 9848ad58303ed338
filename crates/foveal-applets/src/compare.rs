//! foveal's image diff, for baselines and for the visual diff applet.

use foveal_core::error::{Error, Result};
use foveal_vision::{DiffOptions, Picture, diff};
use serde_json::{Value, json};

const MOST_REGIONS: usize = 50;

pub struct Difference {
    /// The same fields as in the reply of `foveal diff`.
    pub fields: Value,
    /// A PNG, if they differ and are of one size.
    pub highlighted: Option<Vec<u8>>,
}

pub fn compare(before: &[u8], after: &[u8], threshold: Option<f64>) -> Result<Difference> {
    let decode = |bytes, which: &str| {
        Picture::decode(bytes).map_err(|error| {
            Error::bad_input(
                format!("the {which} picture: {error}"),
                "give a whole PNG, JPEG, GIF or WebP file",
            )
        })
    };
    let (a, b) = (decode(before, "earlier")?, decode(after, "later")?);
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
