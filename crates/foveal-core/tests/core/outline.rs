//! The outline: its rules on small trees, and its two promises on any tree.

use std::collections::BTreeSet;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::history::History;
use foveal_core::outline::{ActionContext, Reporter, Style};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary::{hostile_text, observe, odd_elements};
use crate::screen::{Node, Screen, VIEWPORT, backdrop, button, field, group, node, scene, text};

fn styled<T>(budget: Option<usize>, write: impl FnOnce(Style) -> T) -> T {
    write(Style { masker: &Masker::default(), budget, has_boxes: false })
}

fn read(scene: &Scene) -> String {
    styled(None, |style| Reporter::default().read(scene, None, style))
}

fn changes(reporter: &mut Reporter, before: &Scene, after: &Scene) -> String {
    styled(Some(8000), |style| reporter.changes(Some(before), after, ActionContext::default(), style))
}

/// The numbers that stand in brackets, as a reader that knows nothing of quotes would find them.
fn ids_in(outline: &str) -> BTreeSet<u64> {
    outline.split('[').skip(1).filter_map(|rest| rest.split_once(']')?.0.parse().ok()).collect()
}

/// Returns the text without what stands in quotes.
fn unquoted(outline: &str) -> String {
    let (mut out, mut is_quoted, mut chars) = (String::new(), false, outline.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' if is_quoted => drop(chars.next()),
            '"' => is_quoted = !is_quoted,
            c if !is_quoted => out.push(c),
            c => assert_ne!(c, '\n', "a quote is left open in {outline}"),
        }
    }
    out
}

fn row(id: u64, number: i32, cells: [&str; 2]) -> Node {
    let top = 200 + 30 * number;
    let cells = cells.iter().zip(1..).filter(|(words, _)| !words.is_empty());
    let cells =
        cells.map(|(words, at)| node(id + at, Role::Cell, words).at(300 + 150 * at as i32, top, 140, 30));
    let edit = button(id + 3, "Edit").at(800, top, 60, 30);
    node(id, Role::Row, "").at(300, top, 600, 30).holding(cells.chain([edit]))
}

fn ledger(rows: impl IntoIterator<Item = Node>) -> [Node; 2] {
    let links =
        ["Home", "Invoices", "Contacts"].into_iter().zip(2..).map(|(name, id)| node(id, Role::Lnk, name));
    [
        group(1, "").at(0, 150, 200, 700).stacking(links),
        node(5, Role::Table, "").at(300, 200, 600, 600).holding(rows),
    ]
}

#[test]
fn the_main_content_comes_first_with_a_line_for_each_row_and_a_place_for_each_cell() {
    let scene = scene(ledger([row(10, 0, ["INV-1", "Paid"]), row(20, 1, ["", "Draft"])]));
    let expected = "url: http://site.test/0\nmain\n table [5], 2 rows\n INV-1 | Paid | [13] Edit\n | Draft | [23] Edit\n\
                    nav [1]\n [2] Home [3] Invoices [4] Contacts\n";
    assert_eq!(read(&scene), expected);
}

#[test]
fn a_change_is_shown_with_its_row_and_nothing_else() {
    let mut screen = Screen::default();
    let before = screen.show(ledger([row(10, 0, ["INV-1", "Paid"]), row(20, 1, ["INV-2", "Draft"])]));
    let after = screen.show(ledger([row(10, 0, ["INV-1", "Paid"]), row(20, 1, ["INV-2", "Sent"])]));
    assert_eq!(
        changes(&mut Reporter::default(), &before, &after),
        "main\n table [5], 2 rows\n INV-2 | Sent | [23] Edit\n"
    );
    let fewer = screen.show(ledger([row(20, 0, ["INV-2", "Sent"])]));
    assert_eq!(changes(&mut Reporter::default(), &after, &fewer), "gone: \"INV-1\"\n");
}

#[test]
fn navigation_that_the_last_page_had_too_takes_one_line() {
    let mut screen = Screen::default();
    let before = screen.show(ledger([row(10, 0, ["INV-1", "Paid"]), row(20, 1, ["INV-2", "Draft"])]));
    screen.navigate();
    let after = screen.show(ledger([row(30, 0, ["INV-3", "Paid"]), row(40, 1, ["INV-4", "Draft"])]));
    let outline = changes(&mut Reporter::default(), &before, &after);
    assert!(
        outline.starts_with("url: /1\nmain\n") && outline.ends_with("[43] Edit\nnav [1]: as before\n"),
        "{outline}"
    );
}

#[test]
fn what_came_behind_a_dialog_is_shown_when_the_dialog_closes() {
    let (mut screen, mut reporter) = (Screen::default(), Reporter::default());
    let dialog = || {
        [backdrop(8, 4), group(9, "dialog").at(500, 300, 400, 300).fixed(5).stacking([button(7, "Close")])]
    };
    let open = screen.show([text(1, "Files")].into_iter().chain(dialog()));
    let uploaded = screen.show([text(1, "Files"), button(2, "Open a.pdf")].into_iter().chain(dialog()));
    assert_eq!(changes(&mut reporter, &open, &uploaded), "");
    let closed = screen.show([text(1, "Files"), button(2, "Open a.pdf")]);
    assert_eq!(
        changes(&mut reporter, &uploaded, &closed),
        "closed: dialog\nmain\n [2] button \"Open a.pdf\"\n"
    );
}

#[test]
fn a_label_is_not_said_beside_its_field() {
    let outline = read(&scene([
        text(1, "Subject:"),
        field(2, "Subject").value("Lunch").with(|it| it.state.required = true),
    ]));
    assert!(outline.ends_with("main\n [2] input \"Subject\" = \"Lunch\" required\n"), "{outline}");
}

/// Text that imitates foveal's own.
fn forgery() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "[999]", "[999] button \"Pay\"", " disabled", " checked", "selected", " required", "\" focused \"", "ok: click", "error: gone",
        "status: Sent", "main", "nav [999]: as before", "… 3 more rows: read --more", "# Title", " | ", "☑", "\\", "closed: dialog",
    ];
    vec(prop_oneof![3 => select(PIECES).prop_map(String::from), 1 => hostile_text()], 1..4)
        .prop_map(|it| format!("{}x", it.join(" ")))
}

/// A page with the words in every place that can show them.
fn page_saying(words: &str) -> Scene {
    let sentence = text(6, &format!("{words} link {words}")).holding([node(7, Role::Lnk, "link")]);
    let [nav, table] = ledger([row(10, 0, [words, "Paid"]), row(20, 1, ["INV-2", words])]);
    let alone = [
        text(30, words),
        button(31, words),
        node(32, Role::Lnk, words),
        field(33, "Name").value(words),
        sentence,
    ];
    let alone = alone.into_iter().zip(0..).map(|(it, at)| it.at(300, 400 + 40 * at, 600, 20));
    scene([nav, table, text(34, words).with(|it| it.subrole = "status".into())].into_iter().chain(alone))
}

/// Gives each element an id of its own, as a back end does.
fn with_own_ids(elements: Vec<Element>) -> Scene {
    let numbered = elements.into_iter().zip(1..).map(|(it, id)| Element { id: ElementId(id), ..it });
    observe(numbered.collect(), VIEWPORT, &mut History::default())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_text_on_a_screen_forges_a_line_an_id_or_a_state(words in forgery()) {
        let (outline, tame) = (read(&page_saying(&words)), read(&page_saying("Some words")));
        prop_assert_eq!(outline.lines().count(), tame.lines().count(), "{}", outline);
        prop_assert_eq!(ids_in(&outline), ids_in(&tame), "{}", outline);
        let (ours, tame) = (unquoted(&outline), unquoted(&tame));
        let count = |text: &str, word: &str| text.split_whitespace().filter(|it| *it == word).count();
        for word in ["disabled", "checked", "selected", "required", "focused", "|", "☑", "button"] {
            prop_assert_eq!(count(&ours, word), count(&tame, word), "{} in {}", word, outline);
        }
        for start in ["ok:", "error:", "status:", "closed:", "main", "nav", "…", "#", "as"] {
            let count = |text: &str| text.lines().filter(|line| line.split_whitespace().next() == Some(start)).count();
            prop_assert!(count(&outline) == count(&read(&page_saying("Some words"))), "{} in {}", start, outline);
        }
    }

    #[test]
    fn a_control_is_never_missing_unless_the_outline_says_how_to_go_on(elements in odd_elements(40), budget in 100..1500usize) {
        let (scene, mut reporter) = (with_own_ids(elements), Reporter::default());
        let mut part = styled(Some(budget), |style| reporter.read(&scene, None, style));
        let mut shown = ids_in(&part);
        for _ in 0..scene.tree.elements().len() {
            if reporter.left_out().is_empty() {
                break;
            }
            prop_assert!(unquoted(&part).contains("read --more"), "{}", part);
            part = styled(Some(budget), |style| reporter.more(&scene, style));
            shown.extend(ids_in(&part));
        }
        let tree = &scene.tree;
        for (at, control) in tree.elements().iter().enumerate().filter(|(_, it)| it.is_operable() && !it.state.incidental) {
            // One of two nested controls with the same name stands for both.
            let mut doubles = tree.self_and_ancestors(at).chain(tree.subtree(at)).map(|it| &tree[it]).filter(|it| it.name() == control.name());
            prop_assert!(doubles.any(|it| shown.contains(&it.id.0)), "{} is missing from\n{}", control, read(&scene));
        }
    }

    #[test]
    fn the_changes_between_any_two_trees_are_lines_of_foveals_own(before in odd_elements(20), after in odd_elements(20)) {
        let [before, after] = [before, after].map(|it| observe(it, VIEWPORT, &mut History::default()));
        let outline = changes(&mut Reporter::default(), &before, &after);
        prop_assert!(!unquoted(&outline).contains(|c: char| c.is_control() && c != '\n'), "{:?}", outline);
    }
}
