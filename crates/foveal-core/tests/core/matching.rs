//! Which element a name means.

use foveal_core::element::Role;
use foveal_core::error::Code;
use foveal_core::matching::{Needle, Quality, places_of};
use foveal_core::resolve::{Search, Wanted};
use foveal_core::target::Filter;
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary::hostile_text;
use crate::screen::{button, field, group, node, pick, pick_with, scene, search, text};

const CONTROLS: &[Role] = &[Role::Btn, Role::Lnk, Role::Chk, Role::Tab, Role::Menuitem, Role::Option];

fn quality(name: &str, shown: &str) -> Option<Quality> {
    Needle::new(name, false)?.quality(shown)
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![hostile_text(), vec(any::<char>(), 0..8).prop_map(String::from_iter), "[a-zßıςσéäжǆﬁŉ ]{1,8}"]
}

/// It never holds a "z", which the tests use to build longer names.
fn word() -> impl Strategy<Value = String> {
    "[a-yéßжλ]{4,6}"
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn letter_case_never_matters(name in any_text(), before in any_text(), after in any_text()) {
        let shown = format!("{before} {name} {after}");
        for recased in [name.to_uppercase(), name.to_lowercase()] {
            prop_assert_eq!(quality(&recased, &name), quality(&name, &name));
            prop_assert_eq!(quality(&name, &recased), quality(&name, &name));
            prop_assert_eq!(quality(&recased, &shown), quality(&name, &shown));
        }
    }

    #[test]
    fn spacing_never_matters(words in vec(word(), 1..4), gap in "[ \t\n\u{a0}\u{3000}]{1,3}") {
        let (plain, spaced) = (words.join(" "), format!("{gap}{}{gap}", words.join(&gap)));
        for (name, shown) in [(&plain, &spaced), (&spaced, &plain)] {
            prop_assert_eq!(quality(name, shown), Some(Quality::Exact));
            prop_assert_eq!(quality(name, &format!("z {shown} z")), Some(Quality::Word));
        }
        prop_assert_eq!(quality(&words.concat(), &spaced), Some(Quality::Exact));
    }

    #[test]
    fn any_text_matches_itself_and_is_found_inside_a_longer_one(name in any_text(), other in any_text()) {
        let Some(needle) = Needle::new(&name, false) else { return Ok(()) };
        prop_assert_eq!(needle.quality(&name), Some(Quality::Exact));
        prop_assert!((0.0..=1.0).contains(&needle.similarity(&other)));
        let longer = format!("{other} {name} {other}");
        prop_assert!(needle.quality(&longer) >= Some(Quality::Word));
    }

    #[test]
    fn exact_beats_whole_word_beats_substring_whatever_the_roles(
        name in word(),
        roles in vec(prop_oneof![select(CONTROLS), Just(Role::Txt)], 3),
        order in Just(vec![1, 2, 3]).prop_shuffle(),
    ) {
        let names = [name.clone(), format!("{name} z"), format!("{name}z")];
        for (best, match_kind) in [(1, None), (2, Some("word")), (3, Some("substring"))] {
            let rivals = order.iter().filter(|&&id| id >= best);
            let scene = scene(rivals.map(|&id| node(id as u64, roles[id - 1], &names[id - 1])));
            let found = search(&scene, &name, &Filter::default()).one().unwrap();
            prop_assert_eq!((scene.tree[found.index].id.0, found.quality.match_kind()), (best as u64, match_kind));
        }
    }

    #[test]
    fn a_control_beats_static_text(name in word(), rest in "( z|z)?", role in select(CONTROLS), turn in 0..2usize) {
        let shown = format!("{name}{rest}");
        let mut nodes = [text(1, &shown), node(2, role, &shown)];
        nodes.rotate_left(turn);
        prop_assert_eq!(pick(&scene(nodes), &name), Ok(2));
    }

    #[test]
    fn a_button_matches_in_part_only_from_its_start(name in word(), joint in " ?") {
        prop_assert_eq!(pick(&scene([button(1, &format!("{name}{joint}z"))]), &name), Ok(1));
        let later = format!("z{joint}{name}");
        prop_assert_eq!(pick(&scene([button(1, &later)]), &name).unwrap_err().code, Code::NotFound);
        prop_assert_eq!(pick(&scene([node(1, Role::Lnk, &later)]), &name), Ok(1));
    }
}

#[test]
fn a_name_in_capitals_matches_where_capitals_are_spelled_differently() {
    for (name, shown) in
        [("Schließen", "SCHLIESSEN"), ("Çıkış", "ÇIKIŞ"), ("iptal", "İPTAL"), ("οδός", "ΟΔΌΣ")]
    {
        assert_eq!(quality(name, shown), Some(Quality::Exact), "{name}");
    }
}

#[test]
fn a_whole_word_is_found_where_it_overlaps_a_substring() {
    assert_eq!(quality("1 1", "11 1 1"), Some(Quality::Word));
}

#[test]
fn save_never_presses_dont_save_through_the_text_inside_it() {
    for inside in [vec![text(2, "Don't Save")], vec![text(2, "Don't"), text(3, "Save")]] {
        let scene = scene([button(1, "Don't Save").holding(inside)]);
        assert_eq!(pick(&scene, "Save").map_err(|error| error.code), Err(Code::NotFound));
        assert_eq!(pick(&scene, "don’t save"), Ok(1));
    }
}

#[test]
fn an_icon_before_a_buttons_name_is_not_its_start() {
    assert_eq!(pick(&scene([button(1, "💾 Save draft")]), "Save"), Ok(1));
}

#[test]
fn a_name_comes_before_a_placeholder_and_that_before_a_value() {
    let all = [
        field(1, "To").value("Ann"),
        field(2, "Cc").with(|it| it.placeholder = "Ann".into()),
        field(3, "Ann"),
    ];
    for count in 1..=3 {
        assert_eq!(pick(&scene(all[..count].to_vec()), "Ann"), Ok(count as u64));
    }
}

#[test]
fn a_calculators_button_beats_its_display() {
    for display in [text(1, "3"), field(1, "Result").value("3")] {
        assert_eq!(pick(&scene([display, button(2, "3")]), "3"), Ok(2));
    }
}

#[test]
fn a_password_is_never_matched_by_its_value() {
    let scene = scene([field(1, "Password").value("hunter2").with(|it| it.state.secret = true)]);
    assert_eq!(pick(&scene, "hunter2").unwrap_err().code, Code::NotFound);
}

#[test]
fn in_a_native_window_a_field_is_labelled_by_the_text_on_its_left() {
    let labels = |native: bool| {
        let window =
            node(1, Role::Window, "").at(0, 0, 400, 300).with(|it| it.layer.native = native).holding([
                text(2, "Name").at(20, 100, 80, 20),
                text(3, "City").at(20, 160, 80, 20),
                field(4, "").at(120, 100, 200, 20),
                field(5, "").at(120, 160, 200, 20),
            ]);
        let scene = scene([window]);
        [4, 5].map(|at| scene.tree[at].label.clone())
    };
    assert_eq!(labels(true), ["Name", "City"]);
    assert_eq!(labels(false), ["", ""]);
}

#[test]
fn a_label_stands_for_its_control() {
    for label in ["Email", ""] {
        let scene = scene([text(1, "Email").at(20, 100, 60, 20), field(2, label).at(100, 100, 200, 20)]);
        assert_eq!(pick(&scene, "Email"), Ok(2));
    }
}

#[test]
fn of_nested_matches_the_control_counts_and_else_the_innermost() {
    let cell = |inner| node(1, Role::Cell, "Open").holding([inner]);
    assert_eq!(pick(&scene([cell(button(2, "Open").holding([text(3, "Open")]))]), "Open"), Ok(2));
    assert_eq!(pick(&scene([cell(group(2, "").holding([text(3, "Open")]))]), "Open"), Ok(3));
}

#[test]
fn typing_considers_only_what_takes_a_value() {
    let (scene, filter) = (scene([button(1, "Search"), field(2, "Search the site")]), Filter::default());
    let found = Search { wanted: Wanted::Field, ..search(&scene, "Search", &filter) }.one().unwrap();
    assert_eq!(scene.tree[found.index].id.0, 2);
}

#[test]
fn exact_and_roles_narrow_the_search() {
    let scene = scene([button(1, "Save all"), node(2, Role::Lnk, "Save all")]);
    let exact = Filter { exact: true, ..Filter::default() };
    assert_eq!(pick_with(&scene, "Save", exact).unwrap_err().code, Code::NotFound);
    assert_eq!(pick_with(&scene, "Save", Filter { roles: vec!["lnk".into()], ..Filter::default() }), Ok(2));
}

#[test]
fn a_name_is_not_found_in_its_opposite_or_in_another_amount() {
    let others = [
        ("Follow", "Unfollow"),
        ("active", "Inactive"),
        ("Send me offers", "Do not send me offers"),
        ("paid", "Status: Not paid"),
        ("allow", "Don’t allow"),
        ("完成", "未完成"),
        ("Total: 1", "Total: 1,250.00"),
        ("250.00", "Total: 1,250.00"),
        ("20", "20,000"),
        ("20", "20.05"),
        ("50", "Balance: -50"),
        ("$5", "−$5"),
    ];
    for (name, shown) in others {
        assert_eq!(quality(name, shown), None, "{name} in {shown}");
    }
    let same = [
        ("ubject", "Subject"),
        ("follow", "Unfollow, or follow"),
        ("$20", "Total: $20.00"),
        ("3", "Step 3. Pay"),
        ("17", "Order A-17-B"),
        ("20", "10-20"),
        ("حفظ", "حِفْظ"),
    ];
    for (name, shown) in same {
        assert!(quality(name, shown).is_some(), "{name} in {shown}");
    }
}

#[test]
fn a_figure_in_a_pattern_is_no_other_word() {
    let fits = |name| foveal_core::matching::is_like("order # placed", name);
    assert!(fits("Order 48213 placed") && fits("Order A7F3 placed") && !fits("Order not placed"));
}

#[test]
fn a_short_name_does_not_act_on_a_word_that_holds_it_by_chance() {
    for (name, shown) in [("No", "Note"), ("ok", "Notebook"), ("all", "Install")] {
        assert_eq!(pick(&scene([node(1, Role::Lnk, shown)]), name).unwrap_err().code, Code::NotFound);
    }
    assert_eq!(pick(&scene([node(1, Role::Lnk, "Deleted")]), "Del"), Ok(1));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn words_are_placed_where_they_stand(words in word(), before in any_text(), after in any_text()) {
        let (text, start) = (format!("{before} {words} {after}"), before.len() + 1);
        let places = places_of(&words.to_uppercase(), &text);
        prop_assert!(places.iter().any(|((is_whole, _), range)| *is_whole && *range == (start..start + words.len())));
        prop_assert!(places_of(&after, &before).into_iter().all(|(_, range)| before.get(range).is_some()));
    }
}
