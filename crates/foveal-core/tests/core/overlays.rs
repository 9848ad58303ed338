//! The frontmost dialog: what is an overlay, what is a wall, and what a search then sees.

use foveal_core::element::Role;
use foveal_core::error::Code;
use foveal_core::scene::Scene;
use foveal_core::short_ids::ShortId;
use foveal_core::target::Filter;

use crate::screen::{
    Node, Screen, backdrop, button, field, group, ids, node, pick, pick_with, scene, search, text,
};

const OPENER: u64 = 1;
const PAGE_SAVE: u64 = 2;

/// A page with text all over it, so that any box covers something, and then `extras`.
fn page(extras: impl IntoIterator<Item = Node>) -> Vec<Node> {
    let own = [
        button(OPENER, "Open").at(500, 270, 100, 20),
        button(PAGE_SAVE, "Save").at(20, 200, 100, 20),
        button(3, "Archive").at(20, 240, 100, 20),
        text(4, "Lorem ipsum").at(0, 0, 1440, 900),
    ];
    own.into_iter().chain(extras).collect()
}

/// A box in the middle, just under the opener, whose "Save" is `id + 1`.
fn card(id: u64, subrole: &str) -> Node {
    group(id, subrole).at(500, 300, 400, 300).stacking([button(id + 1, "Save")])
}

/// The same, with the focus in a field.
fn focused_card(id: u64, subrole: &str) -> Node {
    card(id, subrole).holding([field(id + 2, "Subject").at(510, 400, 200, 20).focused()])
}

fn menu(id: u64, item: &str) -> Node {
    node(id, Role::Menu, "").at(500, 300, 200, 100).stacking([node(id + 1, Role::Menuitem, item)])
}

fn after_a_click(extras: impl IntoIterator<Item = Node>) -> Scene {
    let mut screen = Screen::default();
    screen.show(page([]));
    screen.click(OPENER);
    screen.show(page(extras))
}

/// The extras appear by themselves.
fn later(extras: impl IntoIterator<Item = Node>) -> Scene {
    let mut screen = Screen::default();
    screen.show(page([]));
    screen.show(page(extras))
}

#[track_caller]
fn assert_wall(scene: &Scene, its_save: u64) {
    assert_eq!(pick(scene, "Save"), Ok(its_save));
    assert_eq!(pick(scene, "Archive").map_err(|error| error.code), Err(Code::NotFound));
}

#[track_caller]
fn assert_popup(scene: &Scene, its_save: u64) {
    assert_eq!((pick(scene, "Save"), pick(scene, "Archive")), (Ok(its_save), Ok(3)));
}

#[track_caller]
fn assert_no_overlay(scene: &Scene) {
    assert_eq!((scene.front_title(), pick(scene, "Archive")), (None, Ok(3)));
}

#[test]
fn a_dialog_sheet_alert_or_popover_that_holds_the_focus_is_a_wall() {
    for role in ["dialog", "alertdialog", "sheet", "popover"] {
        let scene = scene(page([focused_card(10, role).fixed(5)]));
        assert_wall(&scene, 11);
        let found = search(&scene, "Save", &Filter::default()).one().unwrap();
        assert_eq!(found.auto_scoped, Some(format!("{role} (id=10)")));
    }
}

#[test]
fn a_miss_at_a_wall_offers_the_matches_behind_it() {
    let error = pick(&scene(page([focused_card(10, "dialog").fixed(5)])), "Archive").unwrap_err();
    assert_eq!(
        error.message,
        "no element found matching text \"Archive\" in dialog scope — try --no-auto-scope to search entire window"
    );
    assert_eq!(ids(&error.candidates), [3]);
}

#[test]
fn a_poor_match_in_a_wall_beats_an_exact_one_behind_it() {
    let dialog =
        group(10, "dialog").at(500, 300, 400, 300).fixed(5).stacking([button(11, "Saved").focused()]);
    assert_wall(&scene(page([dialog])), 11);
}

#[test]
fn an_exact_name_in_plain_view_beats_a_part_in_a_popover() {
    let popover =
        group(10, "popover").at(500, 300, 400, 300).fixed(5).stacking([button(11, "Save as").focused()]);
    assert_eq!(pick(&scene(page([popover])), "Save"), Ok(PAGE_SAVE));
}

#[test]
fn no_auto_scope_and_scope_id_reach_behind_a_wall() {
    let scene = scene(page([focused_card(10, "dialog").fixed(5)]));
    let unscoped = Filter { no_auto_scope: true, ..Filter::default() };
    for filter in [unscoped, Filter { scope_id: Some(ShortId(0)), ..Filter::default() }] {
        assert_eq!(search(&scene, "Subject", &filter).one().unwrap().auto_scoped, None);
        assert_eq!(pick_with(&scene, "Archive", filter.clone()), Ok(3));
        assert_eq!(pick_with(&scene, "Save", filter).unwrap_err().code, Code::Ambiguous);
    }
}

#[test]
fn find_sees_behind_a_wall_and_lists_the_front_layer_first() {
    let (scene, filter) = (scene(page([focused_card(10, "dialog").fixed(5)])), Filter::default());
    let all = search(&scene, "Save", &filter).all().unwrap();
    assert_eq!(all.iter().map(|it| scene.tree[it.index].id.0).collect::<Vec<_>>(), [11, PAGE_SAVE]);
    assert_eq!(search(&scene, "Archive", &filter).foremost().unwrap().len(), 1);
}

#[test]
fn whatever_lies_on_a_backdrop_is_a_wall_at_any_place_and_size() {
    for [x, y, width, height] in
        [[500, 300, 400, 300], [1140, 0, 300, 900], [0, 820, 1440, 80], [10, 10, 130, 40]]
    {
        let panel = group(10, "").at(x, y, width, height).fixed(6).stacking([button(11, "Save")]);
        assert_wall(&scene(page([backdrop(9, 5), panel.clone()])), 11);
        assert_wall(&after_a_click([backdrop(9, 5).holding([panel])]), 11);
    }
}

#[test]
fn a_menu_that_blocks_the_page_is_a_wall() {
    assert_wall(&after_a_click([backdrop(9, 5), menu(10, "Save").floating(6)]), 11);
}

#[test]
fn a_modal_window_is_a_wall_without_the_focus() {
    assert_wall(&scene(page([card(10, "dialog").fixed(5).with(|it| it.layer.modal = true)])), 11);
}

#[test]
fn a_box_over_a_page_that_takes_no_pointer_is_a_wall() {
    let inert = page([]).into_iter().map(|node| node.with(|it| it.layer.inert = true));
    assert_wall(&scene(inert.chain([card(10, "").fixed(5)])), 11);
}

#[test]
fn a_backdrop_that_lets_the_pointer_through_blocks_nothing() {
    assert_no_overlay(&scene(page([backdrop(9, 5).with(|it| it.layer.inert = true), card(10, "").fixed(6)])));
}

#[test]
fn an_app_shell_that_fills_the_viewport_is_not_an_overlay() {
    assert_no_overlay(&scene([backdrop(9, 1).holding(page([]))]));
}

#[test]
fn a_focused_box_shown_later_than_what_it_covers_is_an_overlay() {
    assert_wall(&later([focused_card(10, "").fixed(5)]), 11);
}

#[test]
fn a_centred_card_that_came_with_the_page_is_not_an_overlay() {
    assert_no_overlay(&scene(page([focused_card(10, "").fixed(5)])));
}

#[test]
fn a_box_that_answers_a_click_is_a_popup_whatever_its_role() {
    assert_popup(&after_a_click([card(10, "").floating(5)]), 11);
}

#[test]
fn a_box_that_appears_unasked_is_not_a_popup() {
    assert_no_overlay(&later([card(10, "").floating(5)]));
}

#[test]
fn a_box_that_the_focused_element_controls_is_a_popup() {
    let list = card(10, "").floating(5).with(|it| it.layer.controlled = true);
    assert_popup(&scene(page([field(5, "Search").focused(), list])), 11);
}

#[test]
fn a_menu_wins_a_tie_but_is_no_wall_even_with_the_focus() {
    assert_popup(&scene(page([menu(10, "Save").floating(5).focused()])), 11);
}

#[test]
fn a_better_match_below_beats_a_popup() {
    let scene = after_a_click([menu(10, "Save as").floating(5)]);
    let found = search(&scene, "Save", &Filter::default()).one().unwrap();
    assert_eq!((scene.tree[found.index].id.0, found.auto_scoped), (PAGE_SAVE, None));
}

#[test]
fn a_popup_from_a_dialog_lies_above_it_wherever_its_portal_is() {
    for has_backdrop in [false, true] {
        let mut screen = Screen::default();
        let cover = || has_backdrop.then(|| backdrop(9, 4));
        screen.show(page(cover().into_iter().chain([focused_card(10, "dialog").fixed(5)])));
        screen.click(12);
        let (portal, dialog) = (menu(20, "Save").floating(6).focused(), card(10, "dialog").fixed(5));
        let dialog = dialog.holding([field(12, "Subject").at(510, 400, 200, 20)]);
        let scene = screen.show([portal].into_iter().chain(page(cover().into_iter().chain([dialog]))));
        assert_wall(&scene, 21);
        assert_eq!(pick(&scene, "Subject"), Ok(12));
    }
}

#[test]
fn a_tie_with_a_dialog_that_lost_the_focus_to_a_click_is_ambiguous() {
    let mut screen = Screen::default();
    screen.show(page([field(5, "Search")]));
    screen.click(OPENER);
    screen.show(page([field(5, "Search"), focused_card(10, "dialog").fixed(5)]));
    screen.click(5);
    let scene = screen.show(page([field(5, "Search").focused(), card(10, "dialog").fixed(5)]));
    assert_eq!(pick(&scene, "Save").map_err(|error| error.code), Err(Code::Ambiguous));
    assert_eq!(pick(&scene, "Archive"), Ok(3));
}

#[test]
fn a_tie_with_a_dialog_that_lost_the_focus_to_a_key_is_ambiguous() {
    let mut screen = Screen::default();
    screen.show(page([field(5, "Search")]));
    screen.click(OPENER);
    screen.show(page([field(5, "Search"), focused_card(10, "dialog").fixed(5)]));
    screen.press_a_key();
    let scene = screen.show(page([field(5, "Search").focused(), card(10, "dialog").fixed(5)]));
    assert_eq!(pick(&scene, "Save").map_err(|error| error.code), Err(Code::Ambiguous));
}

#[test]
fn a_dialog_just_opened_wins_a_tie_while_the_focus_is_still_on_its_opener() {
    let mut screen = Screen::default();
    screen.show(page([button(5, "Share")]));
    screen.click(5);
    assert_popup(&screen.show(page([button(5, "Share").focused(), card(10, "dialog").fixed(5)])), 11);
}

#[test]
fn of_stacked_dialogs_the_top_one_wins_whatever_the_source_order() {
    let mut stack =
        [backdrop(9, 5), card(10, "dialog").fixed(6), backdrop(19, 7), card(20, "dialog").fixed(8)];
    for _ in 0..2 {
        assert_wall(&scene(page(stack.clone())), 21);
        stack.reverse();
    }
}

#[test]
fn nothing_in_a_dialog_under_another_matches() {
    let lower = card(10, "dialog").fixed(6).holding([button(12, "Rename").at(510, 400, 100, 20)]);
    let scene = scene(page([backdrop(9, 5), lower, focused_card(20, "alertdialog").fixed(7)]));
    assert_wall(&scene, 21);
    assert_eq!(ids(&pick(&scene, "Rename").unwrap_err().candidates), [12]);
}

#[test]
fn a_dialog_in_a_frame_scopes_only_that_frame() {
    let inside = [
        button(31, "Export").at(420, 220, 100, 20),
        text(32, "Covered").at(400, 300, 600, 300),
        focused_card(10, "dialog").fixed(5),
    ];
    let scene = scene(page([node(30, Role::Web, "").at(400, 200, 600, 500).holding(inside)]));
    assert_eq!(pick(&scene, "Export").unwrap_err().code, Code::NotFound);
    assert_eq!((pick(&scene, "Subject"), pick(&scene, "Archive")), (Ok(12), Ok(3)));
}

#[test]
fn a_fixed_header_or_sidebar_is_not_an_overlay_even_with_the_focus() {
    for [width, height] in [[1440, 70], [240, 900]] {
        let fixture = group(10, "").at(0, 0, width, height).fixed(5);
        assert_no_overlay(&scene(page(
            [fixture.stacking([field(11, "Search").focused(), button(12, "Go")])],
        )));
    }
}

#[test]
fn a_sidebar_with_the_role_of_a_menu_is_not_an_overlay() {
    let sidebar = node(10, Role::Menu, "").at(0, 0, 240, 900).fixed(5);
    assert_no_overlay(&scene(page([sidebar.stacking([node(11, Role::Menuitem, "Home")])])));
}

#[test]
fn a_cookie_bar_is_not_an_overlay_even_as_a_focused_dialog() {
    for role in ["", "dialog"] {
        let bar = group(10, role).at(0, 800, 1440, 100).fixed(5).stacking([button(11, "Accept").focused()]);
        assert_no_overlay(&later([bar]));
    }
}

#[test]
fn a_toast_that_answers_a_click_is_not_an_overlay() {
    for role in ["", "status", "alertdialog"] {
        let toast = group(10, role).at(1100, 800, 300, 70).fixed(5);
        assert_no_overlay(&after_a_click([toast.stacking([text(11, "Sent"), button(12, "Undo")])]));
    }
}

#[test]
fn a_tooltip_is_not_an_overlay() {
    let tooltip = group(10, "tooltip").at(500, 295, 120, 40).floating(5).stacking([text(11, "Opens it")]);
    assert_no_overlay(&after_a_click([tooltip]));
}

#[test]
fn a_parked_drawer_is_not_an_overlay() {
    let drawer = group(10, "dialog").at(1440, 0, 400, 900).fixed(5).stacking([button(11, "Close").focused()]);
    assert_no_overlay(&scene(page([drawer])));
}

#[test]
fn a_dialog_or_menu_in_the_flow_is_not_an_overlay() {
    assert_no_overlay(&scene(page([focused_card(10, "dialog"), menu(20, "Home")])));
}
