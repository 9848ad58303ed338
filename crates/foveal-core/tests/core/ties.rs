//! Equal matches: when one wins, and when the command is refused.

use foveal_core::element::Role;
use foveal_core::error::Code;
use foveal_core::short_ids::ShortId;
use foveal_core::target::Filter;

use crate::screen::{Node, button, field, group, ids, node, pick, pick_with, scene, search, text};

/// Its field is `id + 1`, and its button `id + 2`.
fn form(id: u64, label: &str, has_focus: bool) -> Node {
    let field = field(id + 1, label).with(|it| it.state.focused = has_focus);
    group(id, "form").holding([field, button(id + 2, "Submit")])
}

fn row(id: u64, name: &str) -> Node {
    node(id, Role::Row, "")
        .at(0, id as i32 * 8, 600, 70)
        .stacking([text(id + 1, name), button(id + 2, "Delete")])
}

#[test]
fn a_tie_is_ambiguous_and_lists_the_candidates() {
    let error = pick(&scene([button(1, "Edit"), text(2, "Edit"), button(3, "Edit")]), "Edit").unwrap_err();
    assert_eq!((error.code, ids(&error.candidates)), (Code::Ambiguous, vec![1, 3]));
}

#[test]
fn being_in_view_or_focused_breaks_no_tie() {
    let scene = scene([button(1, "Edit").focused(), button(2, "Edit").at(20, 3000, 100, 20)]);
    assert_eq!(pick(&scene, "Edit").unwrap_err().code, Code::Ambiguous);
}

#[test]
fn the_only_match_in_the_focused_form_wins_and_says_so() {
    let scene = scene([form(10, "Search", false), form(20, "Email", true)]);
    let found = search(&scene, "Submit", &Filter::default()).one().unwrap();
    assert_eq!((scene.tree[found.index].id.0, found.chosen_by.is_some()), (22, true));
}

#[test]
fn the_focused_form_does_not_beat_a_better_match() {
    let form = group(10, "form").holding([field(11, "Email").focused(), button(12, "Send later")]);
    assert_eq!(pick(&scene([form, button(1, "Send")]), "Send"), Ok(1));
}

#[test]
fn two_matches_in_the_focused_form_stay_ambiguous() {
    let scene = scene([form(10, "Search", false), form(20, "Email", true).holding([button(23, "Submit")])]);
    assert_eq!(pick(&scene, "Submit").unwrap_err().code, Code::Ambiguous);
}

#[test]
fn the_focus_breaks_no_tie_among_repeated_cards() {
    let twins = vec![form(10, "Quantity", true), form(20, "Quantity", false)];
    let alike = vec![form(10, "Apples", true), form(20, "Pears", false), form(30, "Plums", false)];
    for cards in [twins, alike] {
        assert_eq!(pick(&scene(cards), "Submit").unwrap_err().code, Code::Ambiguous);
    }
}

#[test]
fn the_focus_breaks_no_tie_among_rows() {
    let rows = [(1, form(10, "Apples", true)), (2, form(20, "Pears", false))];
    let scene = scene(rows.map(|(id, form)| node(id, Role::Row, "").holding([form])));
    assert_eq!(pick(&scene, "Submit").unwrap_err().code, Code::Ambiguous);
}

#[test]
fn near_picks_the_match_in_the_same_row() {
    let scene = scene([row(10, "Invoice 1"), row(20, "Invoice 17"), row(30, "Refund"), row(40, "Refund")]);
    let near = |text: &str| {
        let filter = Filter { near: Some(text.into()), ..Filter::default() };
        pick_with(&scene, "Delete", filter).map_err(|error| error.code)
    };
    assert_eq!((near("Invoice 1"), near("Invoice 17")), (Ok(12), Ok(22)));
    assert_eq!((near("Refund"), near("Nobody")), (Err(Code::Ambiguous), Err(Code::NotFound)));
}

#[test]
fn nth_counts_equal_matches_from_one() {
    let scene = scene([row(10, "A"), row(20, "B")]);
    let nth =
        |n| pick_with(&scene, "Delete", Filter { nth: Some(n), ..Filter::default() }).map_err(|it| it.code);
    assert_eq!([1, 2, 3].map(nth), [Ok(12), Ok(22), Err(Code::NotFound)]);
}

#[test]
fn a_scope_limits_the_search_and_a_gone_one_is_stale() {
    let scene = scene([row(10, "A"), row(20, "B")]);
    let within =
        |id| pick_with(&scene, "Delete", Filter { scope_id: Some(ShortId(id)), ..Filter::default() });
    assert_eq!(within(20), Ok(22));
    assert_eq!(within(99).unwrap_err().code, Code::Stale);
}
