//! The words for one element, and the rules that keep text from a screen apart from foveal's own.
//!
//! Text goes without quotes only if nothing in it could be read as an id, a role, a state or a label of foveal's.

use std::borrow::Cow;
use std::fmt::Write;

use crate::element::{ROLES, Role};
use crate::listing::ElementView;
use crate::text::{is_unsafe, quoted};

const STATES: [&str; 14] = [
    "checked",
    "unchecked",
    "mixed",
    "selected",
    "expanded",
    "collapsed",
    "focused",
    "disabled",
    "readonly",
    "required",
    "invalid",
    "struck",
    "behind",
    "placeholder",
];
/// The subroles that tell a reader more than the role does.
const TELLING_SUBROLES: [&str; 19] = [
    "password",
    "date",
    "time",
    "datetime-local",
    "month",
    "week",
    "color",
    "file",
    "combobox",
    "canvas",
    "video",
    "audio",
    "progress",
    "terminal",
    "dialog",
    "alertdialog",
    "sheet",
    "popover",
    "popup",
];
/// The words that begin a line of foveal's own, apart from roles and subroles.
const LINE_WORDS: [&str; 13] = [
    "ok", "error", "main", "nav", "header", "footer", "aside", "alert", "status", "listbox", "frame",
    "before", "as",
];
const SIGNS: [char; 9] = ['[', ']', '|', '"', '=', '☐', '☑', '▣', '\\'];

/// Puts a backslash before the brackets of anything that looks like an id, as Markdown would.
pub fn escape_ids(text: &str) -> Cow<'_, str> {
    let id_at = |(at, _): (usize, &str)| {
        let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0 && text[at + 1 + digits..].starts_with(']')).then_some([at, at + 1 + digits])
    };
    let (mut out, mut from) = (String::new(), 0);
    for at in text.match_indices('[').filter_map(id_at).flatten() {
        out.extend([&text[from..at], "\\"]);
        from = at;
    }
    if out.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(out + &text[from..]) }
}

pub fn in_quotes(text: &str) -> String {
    escape_ids(&quoted(text)).into_owned()
}

/// Returns the text as it is where that is safe, and otherwise in quotes.
pub fn screen_text(text: &str) -> Cow<'_, str> {
    let first = text.split(' ').next().unwrap_or_default();
    let first_word = first.trim_end_matches([':', ',']);
    let is_role = |word: &str| {
        word.starts_with(char::is_lowercase) && ROLES.iter().any(|it| it.2.eq_ignore_ascii_case(word))
    };
    let is_ours = LINE_WORDS.contains(&first_word)
        || TELLING_SUBROLES.contains(&first_word)
        || is_role(first_word)
        || (first.contains(':') && first.starts_with(char::is_lowercase) && !first.contains("://"))
        || (first.ends_with('.') && first.starts_with(|c: char| c.is_ascii_digit()))
        || matches!(first, "#" | "-" | "")
        || first.starts_with(['…', '@']);
    let has_a_state = text.split(|c: char| !c.is_alphanumeric()).any(|word| STATES.contains(&word))
        || text.contains("box:");
    let has_a_sign =
        text.contains(|c: char| SIGNS.contains(&c) || is_unsafe(c) || (c.is_whitespace() && c != ' '));
    if is_ours || has_a_state || has_a_sign { Cow::Owned(in_quotes(text)) } else { Cow::Borrowed(text) }
}

/// Returns the word for what an element is.
pub fn kind(view: &ElementView) -> String {
    match TELLING_SUBROLES.contains(&view.sr.as_str()) {
        true => view.sr.clone(),
        false if view.r == Role::Web => "frame".into(),
        false => view.r.word().to_lowercase(),
    }
}

/// Returns the name that a person would call it by, as `Element::name` does.
pub fn name(view: &ElementView) -> &str {
    let prefers_label = takes_value(view) || !view.t.chars().any(char::is_alphanumeric);
    let order = if prefers_label { [&view.d, &view.t] } else { [&view.t, &view.d] };
    order.into_iter().find(|it| !it.is_empty()).map_or("", String::as_str)
}

fn takes_value(view: &ElementView) -> bool {
    matches!(view.r, Role::Input | Role::Select | Role::Slider)
        || (view.sr == "combobox" && !view.d.is_empty())
}

/// Returns the id, the kind and the name: `[12] button "Save"`.
pub fn identity(view: &ElementView) -> String {
    match name(view) {
        "" => format!("[{}] {}", view.i, kind(view)),
        name => format!("[{}] {} {}", view.i, kind(view), in_quotes(name)),
    }
}

/// Returns all that there is to say of an element.
pub fn element(view: &ElementView, has_box: bool) -> String {
    identity(view)
        + &facts(view, has_box || (name(view).is_empty() && view.v.as_ref().is_none_or(String::is_empty)))
}

/// Returns the value, the states and perhaps the box, each after a space.
pub fn facts(view: &ElementView, has_box: bool) -> String {
    let (mut out, is_checkable) = (String::new(), view.r.is_checkable());
    match view.v.as_deref().filter(|value| !value.is_empty()) {
        Some(value) if takes_value(view) || value != name(view) => out.extend([" = ", &in_quotes(value)]),
        None if takes_value(view) && !view.p.is_empty() => out.extend([" placeholder ", &in_quotes(&view.p)]),
        _ => {}
    }
    if !view.formula.is_empty() {
        out.extend([" formula ", &in_quotes(&view.formula)]);
    }
    let states = [
        (view.s == Some(true), if is_checkable { "checked" } else { "selected" }),
        (view.s == Some(false) && is_checkable, "unchecked"),
        (view.mixed.is_some(), "mixed"),
        (view.x == Some(true), "expanded"),
        // A closed list or menu is the usual thing, but a closed branch hides what a reader may be looking for.
        (view.x == Some(false) && matches!(view.r, Role::Option | Role::Row | Role::Cell), "collapsed"),
        (view.f == Some(true) && takes_value(view), "focused"),
        (view.e == Some(false), "disabled"),
        (view.readonly.is_some(), "readonly"),
        (view.required.is_some(), "required"),
        (view.invalid.is_some(), "invalid"),
        (view.struck.is_some(), "struck"),
        (view.behind.is_some(), "behind"),
    ];
    states.iter().filter(|(applies, _)| *applies).for_each(|(_, word)| out.extend([" ", word]));
    if has_box {
        let [x, y, width, height] = view.b;
        let _ = write!(out, " box:{x},{y},{width},{height}");
    }
    out
}
