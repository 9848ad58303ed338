//! What a reply says that an action changed.

use foveal_core::changes::{Changes, DiffContext};
use foveal_core::element::{Element, Role};
use foveal_core::history::History;
use foveal_test_support::seeded;
use proptest::prelude::*;

use crate::arbitrary::{observe, odd_elements};
use crate::screen::{Node, Screen, VIEWPORT, button, field, group, ids, node, text};

fn between(before: impl IntoIterator<Item = Node>, after: impl IntoIterator<Item = Node>) -> Changes {
    let mut screen = Screen::default();
    Changes::between(Some(&screen.show(before)), &screen.show(after), DiffContext::default())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_tree_read_twice_has_no_changes(mut elements in odd_elements(24)) {
        elements.iter_mut().zip(0..).for_each(|(element, id)| element.id.0 = id);
        let mut history = History::default();
        let before = observe(elements.clone(), VIEWPORT, &mut history);
        let changes = Changes::between(Some(&before), &observe(elements, VIEWPORT, &mut history), DiffContext::default());
        prop_assert_eq!(changes, Changes::default());
    }
}

#[test]
fn added_removed_and_changed_elements_are_told_apart() {
    let changes = between(
        [button(1, "Keep"), text(2, "Draft"), field(3, "To")],
        [button(1, "Keep"), field(3, "To").value("Ann"), text(4, "Sent")],
    );
    assert_eq!([&changes.added, &changes.removed, &changes.changed].map(|it| ids(it)), [[4], [2], [3]]);
    assert_eq!(changes.changed[0].v.as_deref(), Some("Ann"));
    assert_eq!(changes.url, None);
}

#[test]
fn a_new_state_is_a_change() {
    let flips: [fn(&mut Element); 4] = [
        |it| it.state.selected = Some(true),
        |it| it.state.expanded = Some(true),
        |it| it.state.disabled = true,
        |it| it.label = "Other".into(),
    ];
    for flip in flips {
        let tick_box = node(1, Role::Chk, "Agree");
        assert_eq!(ids(&between([tick_box.clone()], [tick_box.with(flip)]).changed), [1]);
    }
}

#[test]
fn a_re_render_or_a_shift_is_no_change() {
    assert!(between([button(1, "Save")], [button(21, "Save")]).is_empty());
    assert!(between([button(1, "Save")], [button(1, "Save").at(300, 300, 100, 20)]).is_empty());
}

#[test]
fn one_more_of_a_kind_is_added() {
    assert_eq!(ids(&between([text(1, "Egg")], [text(1, "Egg"), text(2, "Egg")]).added), [2]);
}

#[test]
fn sorting_a_list_is_a_change() {
    assert!(!between([text(1, "B"), text(2, "A")], [text(2, "A"), text(1, "B")]).is_empty());
}

#[test]
fn the_focus_moving_is_a_change() {
    let changes =
        between([field(1, "To").focused(), field(2, "Cc")], [field(1, "To"), field(2, "Cc").focused()]);
    assert_eq!(changes.focused.map(|view| view.i.0), Some(2));
}

#[test]
fn a_dialog_is_reported_first_when_it_opens_and_named_when_it_closes() {
    let dialog = || group(10, "dialog").at(500, 300, 400, 300).fixed(5).stacking([button(11, "OK")]);
    let opened = between([], [text(1, "Note"), dialog()]);
    assert_eq!((opened.overlay.as_deref(), ids(&opened.added)), (Some("dialog (id=10)"), vec![10, 11, 1]));
    let closed = between([dialog()], []);
    assert_eq!((closed.overlay.as_deref(), ids(&closed.removed)), (Some("none"), vec![10, 11]));
}

#[test]
fn a_navigation_gives_the_url_and_the_new_page() {
    let mut screen = Screen::default();
    let before = screen.show([button(1, "Home")]);
    screen.navigate();
    let changes = Changes::between(Some(&before), &screen.show([button(2, "Home")]), DiffContext::default());
    assert_eq!(changes.url.as_deref(), Some("http://site.test/1"));
    assert_eq!((ids(&changes.added), ids(&changes.removed)), (vec![2], vec![]));
}

#[test]
fn a_scroll_reports_what_it_brought_into_view() {
    let mut screen = Screen::default();
    let before = screen.show([text(1, "End").at(20, 1200, 100, 20)]);
    let after = screen.show([text(1, "End").at(20, 400, 100, 20)]);
    let changes =
        Changes::between(Some(&before), &after, DiffContext { scrolled: true, ..DiffContext::default() });
    assert_eq!((ids(&changes.revealed), ids(&changes.added)), (vec![1], vec![]));
}

#[test]
fn what_the_budget_leaves_out_is_counted() {
    let changes = between((1..=500).map(|id| text(id, "Old")), (501..=1000).map(|id| text(id, "New")));
    assert!(!changes.added.is_empty() && !changes.removed.is_empty());
    assert_eq!(changes.omitted, Some(1000 - changes.added.len() - changes.removed.len()));
}
