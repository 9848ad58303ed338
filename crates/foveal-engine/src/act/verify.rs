//! Reading a field back after an entry, and saying what it holds.

use foveal_core::element::{Element, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use tracing::debug;

use super::Act;
use super::passwords::note_held;
use super::readback::{Readback, compare, is_masking, is_same};

const WIDEST_CODE_BOX: f64 = 120.0;

pub async fn read_back(act: &mut Act<'_>, field: &Element, entered: &str) -> Result<()> {
    act.settle().await?;
    let held = match act.exec.surface.value(field.id).await {
        Ok(held) if compare(entered, &held) != Readback::Different => held,
        Ok(held) if held.is_empty() && field.entry == Entry::None && act.has_dom() => {
            return act.unverified("the field only takes keys, and keeps none: see the changes");
        }
        Ok(held) => spread_over_boxes(act, field, entered).await?.unwrap_or(held),
        Err(Error { code: Code::Stale, .. }) => return read_back_successor(act, field, entered).await,
        // The page answered the input with a native dialog, which the reply shows.
        Err(Error { code: Code::Covered, .. }) => {
            act.result.verified = Some(false);
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    check_value(act, field, entered, &held)
}

/// Reads the field that has replaced this one. There is none if the last character made the page navigate.
async fn read_back_successor(act: &mut Act<'_>, field: &Element, entered: &str) -> Result<()> {
    let scene = act.scene().await?;
    let same_page =
        act.before.as_ref().is_some_and(|it| it.tree.document.serial == scene.tree.document.serial);
    let Some(successor) = scene.tree.successors_of(field).next().filter(|_| same_page) else {
        return act.unverified("the field went away before it could be read back");
    };
    let held = act.exec.surface.value(successor.id).await?;
    check_value(act, successor, entered, &held)
}

/// One-time-code boxes take a character or a few each, and pass the focus on.
async fn spread_over_boxes(act: &mut Act<'_>, first: &Element, entered: &str) -> Result<Option<String>> {
    let scene = act.scene().await?;
    let is_a_full_box = |&at: &usize| !scene.tree[at].state.focused && first.bounds.width <= WIDEST_CODE_BOX;
    let Some(start) = scene.tree.index_of(first.id).filter(is_a_full_box) else {
        return Ok(None);
    };
    let on_its_line = |it: &&Element| (it.bounds.y - first.bounds.y).abs() < first.bounds.height / 2.0;
    let mut joined = String::new();
    for field in scene.tree.elements()[start..].iter().filter(|it| it.is_typable()).take_while(on_its_line) {
        joined += &act.exec.surface.value(field.id).await?;
        if compare(entered, &joined) != Readback::Different {
            return Ok(Some(joined));
        }
    }
    Ok(None)
}

pub fn check_value(act: &mut Act<'_>, field: &Element, entered: &str, held: &str) -> Result<()> {
    // A misspelt variable would go unnoticed in a password field.
    if entered.starts_with("${") && entered.ends_with('}') {
        act.reply.add_note("the text was entered as written, since no variable has that name");
    }
    let is_concealed = held != entered && (held.is_empty() || is_masking(entered, held));
    if field.state.secret && !act.has_dom() && is_concealed {
        return act.unverified("the field does not reveal its password, so it was not read back");
    }
    if held != entered {
        note_held(act, field, entered, held);
    }
    // Only a field of one line has a mask.
    let is_a_document = matches!(field.entry, Entry::Lines | Entry::Editor);
    let readback =
        if is_a_document && !is_same(entered, held) { Readback::Different } else { compare(entered, held) };
    debug!("reading {field} back gave {readback:?}");
    act.show_value(field, held);
    // A reformatted password is a wrong password.
    if readback == Readback::Same || (readback == Readback::Reformatted && !field.state.secret) {
        if field.state.secret {
            act.reply.add_note("the field holds the password, which replies do not show");
        }
        act.result.reformatted =
            act.result.reformatted.or((readback == Readback::Reformatted).then_some(true));
        return Ok(());
    }
    let message = match field.state.secret {
        true => format!("{field} does not hold the password that was entered"),
        false => format!("{field} {}", difference(entered, held)),
    };
    let hint = match entered.starts_with(held) && !held.is_empty() {
        true => format!(
            "the field cut the text after {} character(s): it limits the length, or refuses what comes next",
            held.chars().count()
        ),
        false => "it was rejected or changed: enter what the field accepts".to_owned(),
    };
    Err(Error::new(Code::ValueMismatch, message).hint(hint))
}

/// Says how the held text differs. Of a text with many lines, that is the first line that does.
fn difference(entered: &str, held: &str) -> String {
    let (ours, theirs) = (Vec::from_iter(entered.split('\n')), Vec::from_iter(held.split('\n')));
    match (0..ours.len())
        .find(|&at| theirs.get(at).is_none_or(|it| !is_same(ours[at], it.trim_end_matches('\r'))))
    {
        Some(at) if at > 0 && at < theirs.len() => {
            format!("holds {} on line {}, not {}", excerpt(theirs[at]), at + 1, excerpt(ours[at]))
        }
        Some(at) if at > 0 => format!("holds only {} of the {} lines", theirs.len(), ours.len()),
        None if ours.len() > 1 => {
            format!("holds {} line(s) more than were entered", theirs.len() - ours.len())
        }
        _ => format!("holds {}, not {}", excerpt(held), excerpt(entered)),
    }
}
