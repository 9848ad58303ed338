//! Enters text where only the pixels tell what has arrived.

use foveal_core::element::Element;
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::matching::normalized;
use foveal_core::misreading::corrected;
use foveal_core::scene::Scene;
use foveal_core::surface::Gesture;
use foveal_core::text::excerpt;

use super::Act;
use super::passwords::note_entry;
use super::pointer::{Reached, press_on};
use super::text_input::{Method, give_text};

/// A field may hold more than it shows.
const MOST_ROUNDS_OF_DELETING: usize = 6;
/// No font is narrower than this share of a field's height for each letter.
const WIDEST_LETTER: f64 = 0.36;

pub async fn enter_in_drawn_field(
    act: &mut Act<'_>,
    reached: &Reached,
    text: &str,
    append: bool,
) -> Result<()> {
    let (field, surface) = (reached.element(), act.exec.surface);
    let earlier = field.value.clone().unwrap_or_default();
    let wanted = if append { format!("{earlier}{text}") } else { text.to_owned() };
    note_entry(act, field, &wanted).await;
    press_on(act, reached, &Gesture::CLICK).await?;
    let mut shown = surface.value(field.id).await?;
    if !shown.is_empty() {
        act.press(Key::End).await?;
    }
    // No shortcut selects all in every toolkit, and a canvas may know nothing but Backspace.
    for round in (0..MOST_ROUNDS_OF_DELETING).filter(|_| !append) {
        if shown.is_empty() {
            break;
        } else if round == 0 {
            act.press(Chord { modifiers: vec![Modifier::Shift], key: Key::Home }).await?;
        }
        for _ in 0..=shown.chars().count() {
            act.press(Key::Backspace).await?;
        }
        act.settle().await?;
        let now = surface.value(field.id).await?;
        // What stays is the placeholder.
        shown = if now == shown { String::new() } else { now };
    }
    give_text(act, field, text, if text.contains('\n') { Method::PASTE } else { Method::Keys }).await?;
    let scene = act.settled_scene().await?;
    let Some(now) = scene.tree.get(field.id) else {
        return act.unverified("the field went away before it could be read back");
    };
    if now.state.secret {
        note_entry(act, now, &wanted).await;
        return act.unverified("the field does not reveal its password, so it was not read back");
    }
    let held = now.value.as_ref().unwrap_or(&now.placeholder);
    check_drawn(act, now, &wanted, if wanted.is_empty() && now.value.is_none() { "" } else { held })
}

/// Spaces are too narrow, and some capitals too like their small letters, to be read for certain.
fn is_same(entered: &str, held: &str) -> bool {
    let (entered, bare) = (normalized(entered), |text: &str| normalized(text).replace(' ', ""));
    bare(held) == bare(&entered) || corrected(held, &entered).is_some_and(|it| bare(&it) == bare(&entered))
}

fn check_drawn(act: &mut Act<'_>, field: &Element, entered: &str, held: &str) -> Result<()> {
    if is_same(entered, held) {
        act.show_value(field, entered);
        if held != entered {
            act.reply.add_note(format!("the field was read back from the screen as {}", excerpt(held)));
        }
        return Ok(());
    }
    act.show_value(field, held);
    let by_shape = |text: &str| {
        let letters = normalized(text).replace(|it: char| !it.is_alphanumeric(), "");
        letters.replace(['1', 'i'], "l").replace('0', "o")
    };
    let is_too_long =
        entered.chars().count() as f64 * field.bounds.height * WIDEST_LETTER > field.bounds.width;
    let is_unsure =
        !field.doubtful_words.is_empty() || by_shape(entered) == by_shape(held) || !entered.is_ascii();
    if !held.is_empty() && (is_too_long || is_unsure) {
        return act.unverified(format!(
            "the screen shows {}, which may not be all or exactly what the field holds",
            excerpt(held)
        ));
    }
    Err(Error::new(Code::ValueMismatch, format!("{field} shows {}, not {}", excerpt(held), excerpt(entered)))
        .hint("it was rejected or changed, or this is no field: `look` shows it"))
}

/// Takes back `verified: false` if the screen now shows the typed text once more than it did.
pub async fn check_on_the_screen(act: &mut Act<'_>, before: &Scene, text: &str) -> Result<()> {
    let bare = |text: &str| normalized(text).replace(' ', "");
    let count = |scene: &Scene| {
        let read = scene.tree.elements().iter().filter(|it| it.state.ocr);
        String::from_iter(read.map(|it| bare(it.value.as_ref().unwrap_or(&it.text))))
            .matches(&bare(text))
            .count()
    };
    if before.tree.elements().iter().any(|it| it.state.ocr)
        && count(&*act.settled_scene().await?) > count(before)
    {
        act.result.verified = None;
    }
    Ok(())
}
