//! Generated input: hostile text, and trees that no sane program would report.

use std::sync::Arc;

use foveal_core::element::{Element, ElementId, Entry, Layer, ROLES, ScrollState, State};
use foveal_core::geometry::Rect;
use foveal_core::history::History;
use foveal_core::scene::Scene;
use foveal_core::tree::{Document, Tree};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::screen::VIEWPORT;

/// Text made of what means something to YAML, to a terminal or to a reader of lines.
pub fn hostile_text() -> impl Strategy<Value = String> + Clone {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "\n", "\r", "\r\n", "\t", "\0", "\x1b[2J", "\x07", "\x7f", "\u{85}", "\u{9b}", "\u{a0}", "\u{2028}",
        "\u{2029}", "\u{202e}", "\u{2066}", "\u{feff}", "\u{ffff}", " ", "  ", "\"", "'", "\\", "\\n", ":", ": ",
        " #", "- ", "? ", ",", "[", "]", "{", "}", "&a", "*a", "!t", "|", ">", "%", "@", "`", "<<", "=", "~", "---",
        "...", "null", "No", "true", "y", ".inf", "NaN", "0x1F", "1e3", "1_000", "12:30", "2027-03-01", "ok: true",
        "a", "Save", "/", "é", "ß", "İ", "日本", "😀", "…",
    ];
    let piece =
        prop_oneof![6 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..6).prop_map(|pieces| pieces.concat())
}

/// Mostly from a few names, so that searches find something and ties occur.
pub fn name() -> impl Strategy<Value = String> {
    const NAMES: &[&str] = &["", "", "Save", "Save all", "Don't Save", "Name:", "3"];
    prop_oneof![5 => select(NAMES).prop_map(String::from), 1 => hostile_text()]
}

pub fn odd_rect() -> impl Strategy<Value = Rect> {
    const ODD: &[f64] = &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 1e-300, 0.0, -5.0];
    let side = || prop_oneof![select(ODD), -100.0..1500.0];
    prop_oneof![
        5 => (0.0..900.0, 0.0..800.0, 3.0..600.0, 3.0..300.0).prop_map(|(x, y, w, h)| Rect::new(x, y, w, h)),
        1 => Just(VIEWPORT),
        2 => [side(), side(), side(), side()].prop_map(Rect::from),
    ]
}

/// Generates an element with no parent.
fn element() -> impl Strategy<Value = Element> {
    #[rustfmt::skip]
    const SUBROLES: &[&str] = &[
        "dialog", "alertdialog", "sheet", "popover", "listbox", "form", "article", "alert", "status", "tooltip",
        "heading", "radiogroup", "number", "odd\n\x1b[0m",
    ];
    const ENTRIES: &[Entry] = &[Entry::Line, Entry::Lines, Entry::Assigned, Entry::Listed];
    let rank = || prop_oneof![9 => 0..6u32, 1 => Just(u32::MAX)];
    let kind = (0..ROLES.len(), option::of(select(SUBROLES)), option::weighted(0.2, select(ENTRIES)));
    let words = (name(), name(), option::weighted(0.3, name()));
    let place = (odd_rect(), option::weighted(0.1, odd_rect()), rank(), rank());
    (kind, words, place, any::<[u32; 2]>()).prop_map(|(kind, words, place, [coins, others])| {
        let ((role, subrole, entry), (text, label, value)) = (kind, words);
        let (bounds, odd_visible, z, branch_depth) = place;
        let often = |bit: u32| coins >> bit & 1 == 1;
        let seldom = |bit: u32| often(bit) && others >> (2 * bit) & 3 == 3;
        Element {
            role: ROLES[role].0,
            subrole: subrole.unwrap_or_default().into(),
            placeholder: if seldom(0) { text.clone() } else { String::new() },
            entry: entry.unwrap_or_default(),
            visible: odd_visible.or(bounds.intersection(&VIEWPORT)),
            scroll: seldom(1).then(ScrollState::default),
            state: State {
                mixed: false,
                has_unknown_bounds: false,
                focused: seldom(2),
                disabled: seldom(3),
                readonly: seldom(4),
                selected: seldom(5).then_some(often(16)),
                expanded: seldom(6).then_some(often(17)),
                pressable: seldom(7),
                secret: seldom(8),
                incidental: seldom(9),
                label_is_guessed: seldom(13),
                required: seldom(14),
                invalid: seldom(15),
                struck: false,
                ocr: false,
            },
            layer: Layer {
                native: false,
                z,
                floating: often(18),
                pinned: often(19),
                painted: often(20),
                inert: seldom(10),
                modal: seldom(11),
                controlled: seldom(12),
            },
            text,
            label,
            value,
            bounds,
            branch_depth,
            ..Element::default()
        }
    })
}

/// Mostly well formed, or the rules would find nothing to work on; here and there a parent is
/// missing, later or the element itself, and an id is used twice.
pub fn odd_elements(most: usize) -> impl Strategy<Value = Vec<Element>> {
    let bad_parent = option::weighted(0.08, prop_oneof![0..most + 2, Just(usize::MAX)]);
    let bad_id = option::weighted(0.3, prop_oneof![9 => 0..3 * most as u64, 1 => Just(u64::MAX)]);
    vec((element(), 0..3usize, bad_parent, bad_id), 0..most).prop_map(|rows| {
        let mut open: Vec<usize> = Vec::new();
        let link =
            |(index, (element, closed, bad_parent, bad_id)): (usize, (_, usize, Option<_>, Option<_>))| {
                open.truncate(open.len().saturating_sub(closed));
                let parent = bad_parent.or(open.last().copied());
                open.push(index);
                Element { id: ElementId(bad_id.unwrap_or(index as u64)), parent, ..element }
            };
        rows.into_iter().enumerate().map(link).collect()
    })
}

pub fn observe(elements: Vec<Element>, viewport: Rect, history: &mut History) -> Scene {
    Scene::observe(Arc::new(Tree::new(Document { viewport, ..Document::default() }, elements)), history)
}
