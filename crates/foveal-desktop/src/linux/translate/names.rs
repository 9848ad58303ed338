//! Works out a node's visible name from the names and the text that toolkits give.

use foveal_core::text::one_line;

use super::Translator;
use crate::linux::atspi::vocabulary::{Kind, Toolkit};
use crate::linux::atspi::walk::Node;

impl Translator<'_> {
    /// Qt gives a widget's tooltip as its description, with any markup.
    pub(super) fn description(&self, node: &Node) -> String {
        match self.toolkit {
            Toolkit::Qt => one_line(&without_markup(&node.facts.description)),
            _ => one_line(&node.facts.description),
        }
    }

    pub(super) fn name(&self, node: &Node) -> String {
        let name = one_line(&node.facts.name);
        match self.toolkit {
            Toolkit::Gtk4 if node.facts.kind == Kind::Label && !name.starts_with("Gtk") => name,
            Toolkit::Gtk4 if is_class_name(&name) => String::new(),
            Toolkit::Gtk4 => deduplicated(&name),
            Toolkit::Gtk3 if node.facts.kind == Kind::Cell && node.facts.child_count > 1 => {
                deduplicated(&name)
            }
            _ => name,
        }
    }

    /// The text that is drawn in it, apart from any controls and popups of its own.
    fn drawn_text(&self, node: &Node, words: &mut Vec<String>) {
        for child in node.children.iter().map(|&at| &self.nodes[at]) {
            match child.facts.kind {
                Kind::Label | Kind::Cell if !child.facts.name.is_empty() => words.push(self.name(child)),
                Kind::Panel | Kind::Filler | Kind::Paragraph if !self.is_popover(child) => {
                    self.drawn_text(child, words)
                }
                Kind::Button | Kind::Toggle if self.wraps_a_button(node) => self.drawn_text(child, words),
                _ => {}
            }
        }
    }

    /// Chromium splits a sentence at each change of style, and at each link.
    pub(super) fn joined_runs(&self, node: &Node) -> Option<String> {
        let runs = node.children.iter().map(|&at| &self.nodes[at].facts);
        let is_prose =
            runs.clone().all(|it| matches!(it.kind, Kind::Label | Kind::Link) && !it.name.is_empty())
                && runs.clone().any(|it| it.kind == Kind::Label);
        (is_prose && node.children.len() > 1)
            .then(|| one_line(&runs.map(|it| it.name.as_str()).collect::<String>()))
    }

    pub(super) fn caption(&self, node: &Node) -> String {
        let mut words = Vec::new();
        self.drawn_text(node, &mut words);
        words.dedup();
        one_line(&words.join(" "))
    }

    /// For a button with no name: that of its icon, or of the button that it wraps.
    pub(super) fn inner_name(&self, node: &Node) -> String {
        let inner = node.children.iter().map(|&at| &self.nodes[at]).filter(|it| !self.is_popover(it));
        let names = inner.flat_map(|it| [self.name(it), self.description(it), self.inner_name(it)]);
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
    }
}

/// GTK 4 names what has no name after its class.
fn is_class_name(name: &str) -> bool {
    let capitals = name.chars().filter(char::is_ascii_uppercase).count();
    let is_library = ["Gtk", "Adw", "Hdy"].iter().any(|prefix| name.starts_with(prefix));
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && name.ends_with(|c: char| !c.is_ascii_uppercase())
        && capitals >= if is_library { 2 } else { 3 }
}

/// "Save Save" and "_Save" are both "Save".
pub fn deduplicated(name: &str) -> String {
    let plain = |text: &str| text.replacen('_', "", 1);
    let halves = name.match_indices(' ').map(|(at, _)| (&name[..at], &name[at + 1..]));
    let twice = halves.into_iter().find(|(first, second)| plain(first) == plain(second));
    match twice {
        Some((first, second)) => if first.len() < second.len() { first } else { second }.into(),
        None if name.starts_with('_') || name.contains(" _") => plain(name),
        None => name.into(),
    }
}

/// Text with no closing tag or line break is plain, as "Previous <Ctrl+P>" is.
fn without_markup(text: &str) -> String {
    const INLINE: [&str; 7] = ["a", "b", "i", "u", "em", "strong", "span"];
    const ENTITIES: [(&str, &str); 5] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", " "), ("&amp;", "&")];
    if !text.contains("</") && !text.contains("<br") {
        return text.into();
    }
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (tag, words) = piece.split_once('>').unwrap_or(("", piece));
        let name = tag.trim_matches('/').split(' ').next().unwrap_or_default();
        plain += if INLINE.contains(&name) { "" } else { " " };
        plain += if tag.starts_with("style") { "" } else { words };
    }
    ENTITIES.iter().fold(plain, |text, (entity, sign)| text.replace(entity, sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qt_tooltip_is_read_without_its_markup() {
        for (given, read) in [
            ("<p style='white-space:pre'>Count words<br/>(slow)</p>", "Count words (slow)"),
            (
                "<html><head><style>p { margin: 0 }</style></head><b>C</b>ut &amp;lt; copy</html>",
                "Cut &lt; copy",
            ),
            ("Previous <Ctrl+P>", "Previous <Ctrl+P>"),
        ] {
            assert_eq!(one_line(&without_markup(given)), read);
        }
    }

    #[test]
    fn gtk4_names_are_what_a_person_reads() {
        for (given, read) in [
            ("Save Save", "Save"),
            ("_Save Save", "Save"),
            ("Save As Save As", "Save As"),
            ("Page _1", "Page 1"),
            ("my_file", "my_file"),
            ("Save As", "Save As"),
        ] {
            assert_eq!(deduplicated(given), read);
        }
        assert!(["GtkImage", "AdwBin", "NautilusFilesView"].into_iter().all(is_class_name));
        assert!(!["Save", "OK", "PDF", "GitHub", "Gtk demo"].into_iter().any(is_class_name));
    }
}
