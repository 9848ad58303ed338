//! Which part of the viewport a `look` shows, and its legend.

use foveal_core::element::Role;
use foveal_core::focus::{focus, region};
use foveal_core::geometry::Rect;
use foveal_core::legend::Legend;
use foveal_core::secrets::Masker;
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;

use crate::screen::{Node, Screen, VIEWPORT, backdrop, button, field, group, node, scene, text};

/// Three items that fill 400,300 to 500,380.
fn items(first_id: u64) -> Vec<Node> {
    let item =
        |(name, row): (&str, i32)| button(first_id + row as u64, name).at(400, 300 + row * 30, 100, 20);
    ["Red", "Green", "Blue"].into_iter().zip(0..).map(item).collect()
}

const AROUND_ITEMS: Rect = Rect::new(350.0, 250.0, 200.0, 180.0);

fn look(before: Vec<Node>, after: Vec<Node>, clicked: Option<Rect>) -> Option<Rect> {
    let mut screen = Screen::default();
    focus(Some(&screen.show(before)), &screen.show(after), clicked, None).map(|it| it.region)
}

/// Left, top, right and bottom; always partly in view, and sometimes over an edge.
fn edges() -> impl Strategy<Value = [i32; 4]> {
    (-20..1440, -20..900, 21..200, 21..120).prop_map(|(x, y, width, height)| [x, y, x + width, y + height])
}

fn rect([left, top, right, bottom]: [i32; 4]) -> Rect {
    Rect::from([left, top, right - left, bottom - top].map(f64::from))
}

/// Computes the expected region independently, in whole numbers.
fn padded_if_under_half(boxes: &[[i32; 4]]) -> Option<Rect> {
    let side = |at: usize| boxes.iter().map(move |edges| edges[at]);
    let (left, top) = ((side(0).min()? - 50).max(0), (side(1).min()? - 50).max(0));
    let (right, bottom) = ((side(2).max()? + 50).min(1440), (side(3).max()? + 50).min(900));
    ((right - left) * (bottom - top) * 2 < 1440 * 900).then(|| rect([left, top, right, bottom]))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_region_is_the_padded_box_of_what_is_new_and_clicked(new in vec(edges(), 0..6), clicked in option::of(edges())) {
        let with_clicked: Vec<_> = new.iter().copied().chain(clicked).collect();
        let expected = padded_if_under_half(&with_clicked).or(padded_if_under_half(&new)).filter(|_| new.len() >= 3);
        let nodes = new.iter().zip(1..).map(|(&edges, id)| button(id, "New").with(|it| it.bounds = rect(edges)));
        prop_assert_eq!(look(Vec::new(), nodes.collect(), clicked.map(rect)), expected);
    }

    #[test]
    fn a_fractional_region_keeps_its_padding_and_stays_in_the_viewport(
        sides in [0.0..1400.0, 0.0..880.0, 1.0..500.0, 1.0..400.0f64],
    ) {
        let region = region(&[sides.into()], None, VIEWPORT).unwrap();
        let wanted = Rect::from(sides).padded(50.0).intersection(&VIEWPORT).unwrap();
        prop_assert_eq!(region.intersection(&VIEWPORT), Some(region));
        prop_assert!(region.padded(-0.5).encloses(&wanted) && wanted.padded(0.5).encloses(&region));
    }
}

#[test]
fn a_region_of_exactly_half_is_the_whole_viewport() {
    let left_part = |width| region(&[Rect::new(0.0, 0.0, width, 900.0)], None, VIEWPORT);
    assert_eq!(left_part(669.0), Some(Rect::new(0.0, 0.0, 719.0, 900.0)));
    assert_eq!(left_part(670.0), None);
}

#[test]
fn the_clicked_element_is_left_out_if_it_alone_takes_the_region_to_half() {
    let with_click_at = |x, y| look(Vec::new(), items(1), Some(Rect::new(x, y, 40.0, 20.0)));
    assert_eq!(with_click_at(400.0, 200.0), Some(Rect::new(350.0, 150.0, 200.0, 280.0)));
    assert_eq!(with_click_at(1390.0, 870.0), Some(AROUND_ITEMS));
}

#[test]
fn the_first_look_at_a_document_is_whole() {
    let mut screen = Screen::default();
    let before = screen.show([]);
    screen.navigate();
    let after = screen.show(items(1));
    assert_eq!((focus(None, &after, None, None), focus(Some(&before), &after, None, None)), (None, None));
}

#[test]
fn scrolling_into_view_is_not_new() {
    let below = items(1).into_iter().map(|node| node.with(|it| it.bounds.y += 2000.0));
    assert_eq!(look(below.collect(), items(1), None), None);
}

#[test]
fn re_rendering_in_place_is_not_new() {
    assert_eq!(look(items(1), items(11), None), None);
}

#[test]
fn a_clock_that_re_renders_does_not_stretch_the_region() {
    let clock = |id, time| vec![text(id, time).at(1300, 10, 100, 20)];
    assert_eq!(look(clock(8, "9:59"), [clock(9, "10:00"), items(1)].concat(), None), Some(AROUND_ITEMS));
}

#[test]
fn a_backdrop_is_not_new() {
    assert_eq!(look(Vec::new(), vec![backdrop(9, 5).holding(items(1))], None), Some(AROUND_ITEMS));
    assert_eq!(look(Vec::new(), vec![backdrop(9, 5).holding(items(1).into_iter().take(2))], None), None);
}

#[test]
fn what_appears_out_of_view_does_not_stretch_the_region() {
    let far_below = vec![text(9, "Footer").at(20, 3000, 100, 20)];
    assert_eq!(look(Vec::new(), [items(1), far_below].concat(), None), Some(AROUND_ITEMS));
}

#[test]
fn the_same_menu_opened_on_another_row_is_new() {
    let menu = |id, y| {
        let menu = node(id, Role::Menu, "").at(400, y, 200, 100).floating(5).stacking(items(id + 1));
        vec![text(1, "Rows").at(0, 0, 1440, 800), menu]
    };
    assert_eq!(look(menu(10, 100), menu(20, 500), None), Some(Rect::new(350.0, 450.0, 300.0, 200.0)));
}

#[test]
fn a_focused_legend_lists_the_picture_first_and_then_the_rest() {
    let mut screen = Screen::default();
    let page = [node(1, Role::Lnk, "Home"), button(33, "Theme").at(600, 330, 100, 20)];
    let before = screen.show(page.clone());
    screen.click(33);
    let options = [(105, "Purple"), (106, "Teal")].map(|(id, name)| node(id, Role::Option, name));
    let list = node(104, Role::List, "").with(|it| it.subrole = "listbox".into());
    let after =
        screen.show(page.into_iter().chain([list.at(600, 350, 200, 80).floating(5).stacking(options)]));
    let focus = focus(Some(&before), &after, Some(after.tree[2].bounds), None).unwrap();
    let expected = r#"FOCUSED VIEW: Zoomed into dropdown area (x:550 y:280 w:300 h:200)
Elements in view (annotated):
 [105] option "Purple"
 [106] option "Teal"
 [33] button "Theme"

Other elements (not shown in screenshot):
 [1] link "Home" @top-left
"#;
    assert_eq!(Legend::of(&after, focus.region, Some(focus), &Masker::default()).text, expected);
}

#[test]
fn a_full_legend_gives_values_and_states_and_marks_nothing_behind_a_wall() {
    let tick_box = node(12, Role::Chk, "Urgent").with(|it| it.state.selected = Some(true));
    let inside = [field(11, "To").value("Ann").focused(), tick_box];
    let dialog = group(10, "dialog").at(500, 300, 400, 300).fixed(5).stacking(inside);
    let scene = scene([button(1, "Archive"), text(2, "Covered").at(0, 300, 1440, 300), dialog]);
    let legend = Legend::of(&scene, VIEWPORT, None, &Masker::default());
    assert_eq!(legend.marked.iter().map(|&at| scene.tree[at].id.0).collect::<Vec<_>>(), [11, 12]);
    assert_eq!(legend.text.lines().next(), Some("FULL VIEW"));
    for part in [r#"[11] input "To" = "Ann" focused"#, r#"[12] checkbox "Urgent" checked"#, "[1] button"] {
        assert!(legend.text.contains(part), "{}", legend.text);
    }
}
