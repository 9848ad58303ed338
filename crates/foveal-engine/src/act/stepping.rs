//! Sliders and spin buttons that take no text, and are moved by their keys.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::matching::Needle;
use foveal_core::surface::Caret;
use foveal_core::text::excerpt;

use super::Act;

pub fn is_stepped(field: &Element) -> bool {
    field.entry == Entry::None && (field.role == Role::Slider || field.subrole == "number")
}

pub async fn step_to(act: &mut Act<'_>, field: &Element, value: &str) -> Result<()> {
    match value.trim().parse::<f64>().ok().filter(|it| it.is_finite()) {
        Some(number) => step_to_number(act, field, number).await,
        None => step_to_text(act, field, value).await,
    }
}

/// Takes large steps, then small ones.
async fn step_to_number(act: &mut Act<'_>, field: &Element, wanted: f64) -> Result<()> {
    act.focus(field, Caret::Unchanged).await?;
    let mut at = position_of(act, field).await?;
    for (up, down) in
        [(Key::PageUp, Key::PageDown), (Key::ArrowUp, Key::ArrowDown), (Key::ArrowRight, Key::ArrowLeft)]
    {
        let rising = wanted > at;
        while at != wanted && (wanted > at) == rising && !act.exec.progress.is_over() {
            let moved = step(act, field, if rising { up } else { down }, at).await?;
            let is_stuck = moved == at || (moved > at) != rising;
            at = moved;
            if is_stuck {
                break;
            }
        }
    }
    act.show_value(field, &at.to_string());
    if at == wanted {
        return Ok(());
    }
    Err(Error::new(Code::ValueMismatch, format!("{field} stopped at {at}, not {wanted}"))
        .hint("give a number within its range, on one of its steps"))
}

/// Goes through the values that have names, such as months: upward to the end or once round, and then downward.
async fn step_to_text(act: &mut Act<'_>, field: &Element, value: &str) -> Result<()> {
    let refusal = || Error::bad_input(format!("{field} cannot hold {}", excerpt(value)), "give a number");
    let needle = Needle::new(value, true).filter(|_| !field.text.is_empty()).ok_or_else(refusal)?;
    act.focus(field, Caret::Unchanged).await?;
    let start = position_of(act, field).await?;
    let mut at = start;
    for key in [Key::ArrowUp, Key::ArrowDown] {
        while !act.exec.progress.is_over() {
            let shown = act.scene().await?.tree.get(field.id).map(|it| it.text.clone()).unwrap_or_default();
            if needle.quality(&shown).is_some() {
                act.show_value(field, &shown);
                return Ok(());
            }
            let last = at;
            at = step(act, field, key, last).await?;
            let has_gone_round = if key == Key::ArrowUp { at == start } else { at > last };
            if at == last || has_gone_round {
                break;
            }
        }
    }
    step_to_number(act, field, start).await?;
    Err(Error::new(Code::ValueMismatch, format!("{field} has no value {}", excerpt(value)))
        .hint("give one that it shows, or a number"))
}

/// Presses a key, and returns the position after it.
async fn step(act: &mut Act<'_>, field: &Element, key: Key, from: f64) -> Result<f64> {
    act.press(key).await?;
    if position_of(act, field).await? == from {
        act.pause().await?;
    }
    position_of(act, field).await
}

async fn position_of(act: &Act<'_>, field: &Element) -> Result<f64> {
    act.exec.surface.value(field.id).await?.parse().map_err(|_| {
        Error::new(Code::Unsupported, format!("{field} does not report its value as a number"))
            .hint("move it with `press`")
    })
}
