//! Tells a line that is a call from one that only mentions a call.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;

use super::arguments::Arguments;
use super::verbs::{self, Verb};

/// A model that was trained on Chinese may write the full-width one.
pub const COLONS: [char; 2] = [':', '：'];

/// What other tools call their actions. A model that writes one of these means to act.
const FOREIGN: [&str; 16] = [
    "tap",
    "double_tap",
    "long_tap",
    "touch",
    "move",
    "move_to",
    "moveto",
    "input_text",
    "enter_text",
    "send_keys",
    "keydown",
    "keyup",
    "open_app",
    "press_home",
    "goto",
    "navigate",
];

/// Parses a line as a call. Returns `None` for prose.
pub fn call(line: &str) -> Result<Option<(Verb, Arguments)>> {
    let bare = undecorated(line);
    let Some((name, is_spaced, inside)) = opening(bare) else { return Ok(None) };
    let (verb, parsed) = (Verb::named(&name), Arguments::parse(inside));
    let rest = parsed.as_ref().map_or_else(|_| after_parenthesis(inside), |it| it.1);
    if !is_decoration(rest) {
        let next = opening(rest.trim_start_matches([' ', ';', ',', '`']));
        return match verb.and(next).is_some_and(|(name, _, inside)| {
            Verb::named(&name).is_some() && (inside.trim_end_matches([' ', ';', '.', '`']).ends_with(')'))
        }) {
            true => Err(Error::bad_input(
                format!("{} has more than one call", excerpt(bare)),
                "write each call on a line of its own",
            )),
            false => Ok(None),
        };
    }
    match (verb, parsed) {
        (Some(verb), Ok((arguments, _))) => Ok(Some((verb, arguments))),
        // "Done (for now)" is a remark.
        _ if is_spaced => Ok(None),
        (Some(verb), Err(fault)) => Err(verb.refusal(&excerpt(bare), &fault)),
        (None, parsed) if is_foreign(&name) || parsed.is_ok() && is_near(&name) => Err(verbs::unknown(&name)),
        (None, _) => Ok(None),
    }
}

/// Returns the line without list markers, numbers, emphasis, backticks and an `Action:` label.
pub fn undecorated(line: &str) -> &str {
    let is_marker = |c: char| c.is_whitespace() || c.is_ascii_digit() || "-+*•–`_.()".contains(c);
    let line = line.trim_start_matches(is_marker);
    let is_label = |word: &str| {
        let word = word.trim_end_matches(is_marker);
        ["action", "actions", "next action", "call"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    match line.split_once(COLONS) {
        Some((label, rest)) if is_label(label) => rest.trim_start_matches(is_marker),
        _ => line,
    }
}

/// Splits the start of a call into its name, whether a space follows that, and the text after the parenthesis.
pub fn opening(text: &str) -> Option<(String, bool, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).filter(|end| *end > 0)?;
    let inside = text[end..].trim_start().strip_prefix('(')?;
    Some((text[..end].to_lowercase(), !text[end..].starts_with('('), inside))
}

/// Returns the text after arguments that could not be read. It is empty if they never end.
pub fn after_parenthesis(inside: &str) -> &str {
    let (mut depth, mut is_quoted) = (1, false);
    for (at, c) in inside.char_indices() {
        match c {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted && depth == 1 => return &inside[at + 1..],
            ')' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    ""
}

pub fn is_decoration(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "`*_;.,".contains(c));
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("//")
}

fn is_foreign(name: &str) -> bool {
    let is_variant = |stem| name.starts_with(stem) || name.ends_with("_click");
    FOREIGN.contains(&name)
        || ["pyautogui.", "click_", "scroll_", "press_", "drag_"].into_iter().any(is_variant)
}

fn is_near(name: &str) -> bool {
    let typos = if name.len() > 6 { 2 } else { 1 };
    name.len() < 20 && verbs::OURS.iter().any(|ours| strsim::damerau_levenshtein(name, ours) <= typos)
}
