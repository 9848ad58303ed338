//! Code editors. Each keeps its own document and shows only a part, so that is selected with keys, and read by a copy.

use foveal_core::element::Element;
use foveal_core::error::Result;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::Caret;

use super::Act;
use super::passwords::note_entry;
use super::text_input::{Method, give_text};
use super::verify::check_value;

/// What an editor has told of its text.
enum Content {
    Whole(String),
    /// It does not answer a copy, so these are only the lines in view.
    InView(String),
}

/// Replaces the editor's document with the text, or adds the text at its end.
pub async fn enter_in_editor(act: &mut Act<'_>, editor: &Element, text: &str, append: bool) -> Result<()> {
    act.focus(editor, Caret::Unchanged).await?;
    let shown_before = act.exec.surface.value(editor.id).await?;
    let mut wanted = text.to_owned();
    if append {
        let (Content::Whole(earlier) | Content::InView(earlier)) = read_document(act, editor).await?;
        wanted.insert_str(0, &earlier);
    } else {
        select_all(act).await?;
    }
    note_entry(act, editor, &wanted).await;
    if wanted.is_empty() {
        act.press(Key::Backspace).await?;
    }
    give_text(act, editor, text, Method::PASTE).await?;
    act.settle().await?;
    // Keys that were meant for the editor must not reach whatever the text has opened.
    if !act.scene().await?.tree.get(editor.id).is_some_and(|it| it.state.focused) {
        return act.unverified("the editor lost the focus before it could be read back");
    }
    match read_document(act, editor).await? {
        Content::InView(shown) if may_be_a_part(&shown, &wanted, &shown_before) => {
            act.unverified("the editor tells only the lines in view, so the rest was not read back")
        }
        Content::Whole(held) | Content::InView(held) => check_value(act, editor, &wanted, &held),
    }
}

async fn select_all(act: &mut Act<'_>) -> Result<()> {
    act.press(Chord { modifiers: vec![Modifier::PRIMARY], key: Key::Char('a') }).await
}

/// Leaves the caret at the document's end.
async fn read_document(act: &mut Act<'_>, editor: &Element) -> Result<Content> {
    let surface = act.exec.surface;
    select_all(act).await?;
    let copied = act.exec.text_selection()?.selected_text(editor.id).await?;
    act.press(Key::ArrowRight).await?;
    let shown = surface.value(editor.id).await?;
    Ok(match copied {
        // With nothing to select, an editor copies the caret's line with its end.
        Some(copied) if copied.trim_matches(['\r', '\n']).is_empty() && copied.len() <= 2 => {
            Content::Whole(shown)
        }
        Some(copied) => Content::Whole(copied),
        None => Content::InView(shown),
    })
}

/// Whether the lines in view differ from the text only as scrolling, wrapping and drawn white space could explain.
fn may_be_a_part(shown: &str, wanted: &str, shown_before: &str) -> bool {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let has_all_lines = shown.lines().count() == wanted.lines().count() && !wanted.contains('\t');
    let is_unchanged = shown == shown_before && !shown.is_empty();
    shown != wanted && !has_all_lines && !is_unchanged && bare(wanted).contains(&bare(shown))
}
