//! Concludes from all the answers which coordinate convention a model uses.

use std::path::PathBuf;

use foveal_core::error::{Code, Error};
use foveal_model::{Coords, VisionProfile};
use serde::Serialize;

use super::fit::{Fit, TargetAnswer};

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Calibration {
    /// The model hit at least two thirds of the targets.
    pub ok: bool,
    pub action: &'static str,
    pub error: Option<Error>,
    pub model: String,
    pub coords: Option<Coords>,
    /// The model writes y before x.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub swapped: bool,
    pub targets: usize,
    pub hits: usize,
    pub unreadable: usize,
    /// Measured under the convention that fits best, over the answers that could be read.
    pub median_error_px: Option<f64>,
    pub worst_error_px: Option<f64>,
    /// The convention that a run assumes for a model of this name without `--coords`.
    pub preset: Option<Coords>,
    pub agrees: Option<bool>,
    pub flag: Option<String>,
    pub pictures: Option<PathBuf>,
    pub note: Option<String>,
}

pub fn of(model: &str, trials: &[TargetAnswer]) -> Calibration {
    let preset = VisionProfile::of(model, None).coords;
    let (best, is_sure) = best_fit(model, trials, preset);
    let unreadable = trials.iter().filter(|it| it.answer.is_none()).count();
    let measured = |pixels: f64| (unreadable < trials.len()).then(|| (pixels * 10.0).round() / 10.0);
    let figures = Calibration {
        action: "calibrate",
        model: model.into(),
        targets: trials.len(),
        hits: best.hits,
        unreadable,
        median_error_px: measured(best.median()),
        worst_error_px: measured(best.worst()),
        ..Calibration::default()
    };
    if best.hits == 0 || best.hits * 3 < trials.len() * 2 {
        return Calibration { error: Some(failure(trials, &figures)), ..figures };
    }
    let has_fractions = trials.iter().filter(|it| it.is_in_fractions()).count() * 2 > trials.len();
    let notes = [
        (
            !is_sure,
            "image and resized cannot be told apart, since its error is as large as their difference: either will do",
        ),
        (
            best.is_swapped,
            "it writes y before x, which no flag undoes: prefer --mode sight, whose keys name x and y",
        ),
        (has_fractions, "it answers in fractions of 1 when left to itself, and a run asks for 0 to 1000"),
    ];
    let notes: Vec<&str> = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    Calibration {
        ok: true,
        coords: Some(best.coords),
        swapped: best.is_swapped,
        preset: Some(preset),
        agrees: Some(best.coords == preset),
        flag: clap::ValueEnum::to_possible_value(&best.coords)
            .map(|it| format!("--coords {}", it.get_name())),
        note: (!notes.is_empty()).then(|| notes.join("; ")),
        ..figures
    }
}

/// Returns the best fit, and whether it clearly wins. If `image` and `resized` tie, the preset is kept.
fn best_fit(model: &str, trials: &[TargetAnswer], preset: Coords) -> (Fit, bool) {
    let fit = |coords, is_swapped| Fit::of(model, trials, coords, is_swapped);
    let best = [false, true]
        .into_iter()
        .flat_map(|is_swapped| [Coords::Norm, Coords::Image, Coords::Resized].map(|it| fit(it, is_swapped)))
        .min_by(|a, b| a.median().total_cmp(&b.median()))
        .unwrap_or_else(|| fit(preset, false));
    if best.coords == Coords::Norm {
        return (best, true);
    }
    let [image, resized] = [Coords::Image, Coords::Resized].map(|it| fit(it, best.is_swapped));
    match (image.clearly_beats(&resized), resized.clearly_beats(&image)) {
        (true, _) => (image, true),
        (_, true) => (resized, true),
        _ => (if preset == Coords::Resized { resized } else { image }, false),
    }
}

fn failure(trials: &[TargetAnswer], figures: &Calibration) -> Error {
    let Calibration { targets, hits, unreadable, .. } = *figures;
    let unfinished = trials.iter().filter(|it| !it.is_whole).count();
    if unfinished * 3 > targets {
        let message = format!("{unfinished} of {targets} replies were cut off or refused");
        return Error::new(Code::ModelError, message)
            .hint("thinking counts toward the cap: give a larger --max-reply-tokens");
    }
    let answers: Vec<[f64; 2]> = trials.iter().filter_map(|it| it.answer).collect();
    let why = if unreadable * 3 > targets {
        format!("{unreadable} of its {targets} answers hold no point")
    } else if answers.windows(2).all(|pair| pair[0] == pair[1]) {
        "it gives the same point for every picture".into()
    } else {
        format!("it hit {hits} of {targets} targets, by the convention that fits best")
    };
    Error::new(Code::ModelError, format!("the model cannot point: {why}"))
        .hint("use --mode sight or --mode tree, where it can name elements by id, or choose another model")
}
