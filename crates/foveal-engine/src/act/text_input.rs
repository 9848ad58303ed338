//! The ways in which text goes into whatever has the focus: key by key, or all at once.

use std::sync::atomic::Ordering;

use foveal_core::element::{Element, ElementId, Entry};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::surface::{Insertion, Typing};
use tokio::time::timeout;

use super::Act;

/// A page gets longer text all at once.
pub const MOST_KEYSTROKES: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Keys,
    SlowKeys,
    AtOnce(Insertion),
}

impl Method {
    pub const PASTE: Self = Self::AtOnce(Insertion::Paste);

    /// A line break is never a key, since that key could run or send something.
    pub fn for_text(act: &Act<'_>, field: &Element, text: &str, must_paste: bool) -> Self {
        let is_long = act.has_dom() && text.chars().count() > MOST_KEYSTROKES;
        // Nothing tells how a window with no tree takes a paste, and a button or a list takes none.
        let takes_only_keys = !act.has_dom() && !field.is_typable() && field.subrole != "terminal";
        match field.entry {
            _ if takes_only_keys && !must_paste => Self::Keys,
            _ if must_paste || text.contains('\n') => Self::PASTE,
            Entry::Editor => Self::PASTE,
            Entry::Lines if act.has_dom() && looks_like_markup(text) => Self::PASTE,
            Entry::None if is_long => Self::PASTE,
            _ if is_long => Self::AtOnce(Insertion::Commit),
            _ => Self::Keys,
        }
    }
}

/// Whether a rich-text editor could turn the text, as it is typed, into a list, a heading or emphasis.
fn looks_like_markup(text: &str) -> bool {
    let starts_with_a_marker = text.split_once(' ').is_some_and(|(first, _)| {
        first.ends_with(|c: char| c.is_ascii_punctuation()) && !first.contains(char::is_alphabetic)
    });
    starts_with_a_marker || text.contains(['*', '`', '~'])
}

/// Gives the text to a field that has the focus.
pub async fn give_text(act: &mut Act<'_>, field: &Element, text: &str, method: Method) -> Result<()> {
    // A field is read back, which shows where its keys went. Nothing else is.
    let only_to = (!field.is_typable() && field.state.focused && !field.state.ocr).then_some(field.id);
    let Method::AtOnce(how) = method else {
        return send_keys(
            act,
            Typing { text, only_to, is_slow: method == Method::SlowKeys, typed: 0.into() },
        )
        .await;
    };
    let acted = act.exec.progress.acted();
    if text.is_empty() || act.dispatch_input(act.exec.surface.insert_text(field.id, text, how)).await? {
        return Ok(());
    }
    if !text.contains('\n') {
        return type_keys(act, text, only_to).await;
    }
    act.exec.progress.set_acted(acted);
    Err(Error::new(Code::Unsupported, format!("{field} takes no paste, and the text has a line break"))
        .hint("type each line by itself, with --key Enter if that is what it needs"))
}

pub async fn type_keys(act: &mut Act<'_>, text: &str, only_to: Option<ElementId>) -> Result<()> {
    send_keys(act, Typing { text, only_to, is_slow: false, typed: 0.into() }).await
}

/// If the typing is cut short, the error says how far it got.
async fn send_keys(act: &mut Act<'_>, typing: Typing<'_>) -> Result<()> {
    let (text, progress) = (typing.text, act.exec.progress);
    let outcome = timeout(progress.left(), act.dispatch_input(act.exec.surface.type_text(&typing))).await;
    let Err(mut error) = outcome.unwrap_or_else(|_| Err(progress.timed_out())) else { return Ok(()) };
    let typed = typing.typed.load(Ordering::Relaxed);
    if typed > 0 {
        error.message += &format!(", after {typed} of {} characters", text.chars().count());
        progress.set_acted(Acted::Yes);
    }
    Err(error)
}
