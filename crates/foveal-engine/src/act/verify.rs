//! Reading a field back after an entry, and saying what it holds.

use foveal_core::element::{Element, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use tracing::debug;

use super::Act;
use super::passwords::note_held;
use super::readback::{Readback, compare, is_masking};

pub async fn read_back(act: &mut Act<'_>, field: &Element, entered: &str) -> Result<()> {
    act.settle().await?;
    let held = match act.exec.surface.value(field.id).await {
        Ok(held) if compare(entered, &held) != Readback::Different => held,
        Ok(held) if held.is_empty() && is_drawn_by_an_editor(act, field, entered).await? => {
            return act.unverified(
                "this editor took the text at its caret, and keeps what it had: see the changes",
            );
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

/// Whether the field only catches keys for an editor, which draws the entered text over it.
async fn is_drawn_by_an_editor(act: &mut Act<'_>, field: &Element, entered: &str) -> Result<bool> {
    if field.entry != Entry::None || !act.has_dom() {
        return Ok(false);
    }
    let scene = act.scene().await?;
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let inside = scene.tree.elements().iter().filter(|it| it.bounds.intersection(&field.bounds).is_some());
    let shown: String = inside.map(|it| bare(&it.text)).collect();
    Ok(entered.trim().lines().last().is_some_and(|line| shown.contains(&bare(line))))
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
    let Some(start) = scene.tree.index_of(first.id).filter(|&at| !scene.tree[at].state.focused) else {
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

fn check_value(act: &mut Act<'_>, field: &Element, entered: &str, held: &str) -> Result<()> {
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
    let readback = compare(entered, held);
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
        false => format!("{field} holds {}, not {}", excerpt(held), excerpt(entered)),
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
