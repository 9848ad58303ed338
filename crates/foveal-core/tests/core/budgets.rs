//! What a model reads stays within 8 KB, and says what it left out.

use foveal_core::changes::{Changes, DiffContext};
use foveal_core::element::{Element, ElementId};
use foveal_core::focus::Focus;
use foveal_core::history::History;
use foveal_core::legend::Legend;
use foveal_core::listing::{self, Omitted, READ_BUDGET};
use foveal_core::render::{self, Format};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_test_support::seeded;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::arbitrary::{hostile_text, observe, odd_elements, odd_rect};
use crate::screen::{VIEWPORT, button, group, ids, scene};

const EIGHT_KB: usize = 8192;

/// Many copies of an odd tree, with long ids and with texts that grow when they are escaped.
fn large_tree() -> impl Strategy<Value = Vec<Element>> {
    let first_id = select(&[0, u64::MAX - 1000][..]);
    (odd_elements(16), hostile_text(), select(&[0, 2, 200][..]), first_id).prop_map(
        |(few, filler, times, first_id)| {
            let copy = |(index, element): (usize, &Element)| Element {
                id: ElementId(first_id + index as u64),
                parent: element.parent.map(|at| at.saturating_add(index - index % few.len())),
                text: element.text.clone() + &filler.repeat(times),
                value: element.value.as_ref().map(|_| filler.repeat(times)),
                ..element.clone()
            };
            few.iter().cycle().take(600).enumerate().map(copy).collect()
        },
    )
}

fn first_scene(elements: Vec<Element>) -> Scene {
    observe(elements, VIEWPORT, &mut History::default())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_legend_stays_within_8_kb_and_explains_every_mark(elements in large_tree(), region in option::of(odd_rect())) {
        let scene = first_scene(elements);
        let focus = region.map(|region| Focus { region, subject: "dropdown" });
        let legend = Legend::of(&scene, region.unwrap_or(VIEWPORT), focus, &Masker::default());
        prop_assert!(legend.text.len() <= EIGHT_KB, "{} bytes", legend.text.len());
        for at in legend.marked {
            let entry = format!("\n [{}] ", scene.tree[at].short_id());
            prop_assert!(legend.text.contains(&entry));
        }
    }

    #[test]
    fn a_listing_stays_within_8_kb_and_counts_what_it_left_out(elements in large_tree()) {
        let scene = first_scene(elements);
        let order = listing::in_order(&scene, scene.tree.indices());
        for format in [Format::Text, Format::Json] {
            let mut views = listing::within(&scene, &order, format, &mut { READ_BUDGET });
            if format == Format::Json {
                listing::link_children(&scene, &order, &mut views);
            }
            let omitted = Omitted::of(&scene, &order[views.len()..], "pass --all");
            prop_assert_eq!(views.len() + omitted.as_ref().map_or(0, |it| it.count), order.len());
            let bytes = render::document(&json!({"elements": views, "omitted": omitted}), format).len();
            prop_assert!(bytes <= EIGHT_KB, "{bytes} bytes of {format:?}");
        }
    }

    #[test]
    fn changes_stay_within_8_kb(before in large_tree(), after in large_tree()) {
        let (before, after) = (first_scene(before), first_scene(after));
        for format in [Format::Text, Format::Json] {
            let changes = Changes::between(Some(&before), &after, DiffContext { format, scrolled: true, omits_ids: false, target: None });
            let bytes = render::document(&json!({"changes": changes}), format).len();
            prop_assert!(bytes <= EIGHT_KB, "{bytes} bytes of {format:?}");
        }
    }
}

#[test]
fn a_listing_starts_with_the_front_layer_and_then_the_viewport() {
    let below_the_fold = (100..1100).map(|id| button(id, "More").at(20, 2000, 100, 20));
    let dialog = group(2, "dialog").at(500, 300, 400, 300).fixed(5).stacking([button(3, "OK")]);
    let scene = scene(below_the_fold.chain([button(1, "Top"), dialog]));
    let order = listing::in_order(&scene, scene.tree.indices());
    let views = listing::within(&scene, &order, Format::Text, &mut { READ_BUDGET });
    assert_eq!(ids(&views)[..4], [2, 3, 1, 100]);
    assert!(views.len() < order.len());
}

#[test]
fn a_legend_that_is_cut_says_how_many_are_missing() {
    let legend =
        Legend::of(&scene((1..=1000).map(|id| button(id, "More"))), VIEWPORT, None, &Masker::default());
    assert!(legend.text.contains(&format!("and {} more", 1000 - legend.marked.len())), "{}", legend.text);
}
