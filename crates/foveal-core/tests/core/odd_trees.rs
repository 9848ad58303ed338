//! Trees come from other programs: none, however odd, may make core panic.

use foveal_core::changes::{Changes, DiffContext};
use foveal_core::element::{Element, ElementId};
use foveal_core::focus::focus;
use foveal_core::geometry::Rect;
use foveal_core::history::History;
use foveal_core::legend::Legend;
use foveal_core::listing::{self, Omitted, READ_BUDGET};
use foveal_core::matching::Quality;
use foveal_core::overlay::Placement;
use foveal_core::render::{self, Format};
use foveal_core::resolve::{Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::short_ids::ShortId;
use foveal_core::target::{Filter, Target};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ObserveResult, PictureResult, ReadResult};
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary::{name, observe, odd_elements, odd_rect};
use crate::screen::VIEWPORT;

#[derive(Debug, Clone)]
struct Query {
    name: Option<String>,
    filter: Filter,
    wanted: Wanted,
    picked: Option<Vec<ElementId>>,
}

fn query() -> impl Strategy<Value = Query> {
    let id = || (0..30u64).prop_map(ElementId);
    let short_id = || (0..30u64).prop_map(ShortId);
    let roles =
        option::weighted(0.2, vec(select(&["btn", "Text", "dialog", ""][..]).prop_map(String::from), 1..3));
    let nth = option::weighted(0.2, prop_oneof![0..4usize, Just(usize::MAX)]);
    let ids = (option::weighted(0.1, short_id()), option::weighted(0.15, short_id()));
    let filter = (ids, roles, option::weighted(0.3, name()), nth, any::<[bool; 3]>()).prop_map(
        |((id, scope_id), roles, near, nth, [exact, a, b])| Filter {
            id,
            scope_id,
            roles: roles.unwrap_or_default(),
            near,
            nth,
            exact,
            no_auto_scope: a && b,
            ..Filter::default()
        },
    );
    let wanted =
        prop_oneof![Just(Wanted::Anything), select(&[Wanted::Field, Wanted::Settable, Wanted::Chooser][..])];
    (option::weighted(0.9, name()), filter, wanted, option::weighted(0.15, vec(id(), 0..5)))
        .prop_map(|(name, filter, wanted, picked)| Query { name, filter, wanted, picked })
}

fn ask(scene: &Scene, query: &Query) {
    let (target, filter) = (Target::new("--text", &query.name, &query.filter), &query.filter);
    let search = Search { scene, target, wanted: query.wanted, picked: query.picked.as_deref() };
    let _ = (search.all(), search.foremost());
    match search.one() {
        Ok(found) => {
            let unscoped = filter.no_auto_scope || filter.scope_id.is_some() || filter.id.is_some();
            let placement = scene.layers.placement(found.index);
            let is_in_plain_view =
                placement == Placement::Behind { blocked: false } && found.quality == Quality::Exact;
            assert!(unscoped || is_in_plain_view || !placement.is_behind(), "matched behind a wall");
            assert!(query.wanted == Wanted::Chooser || query.wanted.admits(&scene.tree[found.index]));
        }
        Err(error) => drop(render::document(&Reply::from(error), Format::Text)),
    }
}

fn report(before: Option<&Scene>, scene: &Scene, rect: Rect, format: Format) {
    let focus = focus(before, scene, Some(rect), None);
    let legend = Legend::of(scene, focus.map_or(rect, |it| it.region), focus, &Masker::default());
    assert!(legend.marked.iter().all(|&at| !scene.layers.placement(at).is_behind()), "a mark behind a wall");
    scene.element_at(rect.center());

    let order = listing::in_order(scene, scene.tree.indices());
    let mut views = listing::within(scene, &order, format, &mut { READ_BUDGET });
    listing::link_children(scene, &order, &mut views);
    let context = DiffContext { format, scrolled: rect.x > 400.0, omits_ids: false, target: None };
    let omitted = Omitted::of(scene, &order[views.len()..], "read on");
    let replies = [
        Reply::with(ReadResult {
            overlay: scene.front_title(),
            omitted,
            elements: views,
            ..Default::default()
        }),
        Reply::with(PictureResult { legend: Some(legend.text), ..Default::default() }),
        Reply::with(ObserveResult {
            changes: Some(Changes::between(before, scene, context)),
            ..Default::default()
        }),
    ];
    replies.iter().for_each(|reply| drop(render::document(reply, format)));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_run_of_odd_trees_makes_core_panic(
        reads in vec((odd_elements(24), option::of(option::of(0..24u64)), any::<bool>()), 1..4),
        queries in vec(query(), 6),
        viewport in prop_oneof![4 => Just(VIEWPORT), 1 => odd_rect()],
        rect in odd_rect(),
        format in select(&[Format::Text, Format::Json][..]),
    ) {
        let (mut history, mut before) = (History::default(), None);
        for (elements, input, settled) in reads {
            if let Some(target) = input {
                history.note_input(target.map(|id| (ElementId(id), rect)));
            }
            let scene = observe(elements, viewport, &mut history);
            if settled {
                history.note_settled();
            }
            queries.iter().for_each(|query| ask(&scene, query));
            report(before.as_ref(), &scene, rect, format);
            before = Some(scene);
        }
    }

    #[test]
    fn a_tree_keeps_every_element_and_only_the_parents_that_make_sense(elements in odd_elements(24)) {
        let tree = observe(elements.clone(), VIEWPORT, &mut History::default()).tree;
        prop_assert_eq!(tree.elements().len(), elements.len());
        for index in tree.indices() {
            prop_assert!(tree[index].parent.is_none_or(|at| at < index && Some(at) == elements[index].parent));
            let holders = tree.indices().rev().filter(|&outer| tree.holds(outer, index));
            prop_assert!(tree.self_and_ancestors(index).eq(holders));
            prop_assert!(tree.children(index).eq(tree.indices().filter(|&at| tree[at].parent == Some(index))));
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn no_deep_tree_makes_core_panic(kinds in odd_elements(12), queries in vec(query(), 4), rect in odd_rect()) {
        let link = |(index, kind): (usize, &Element)| {
            Element { id: ElementId(index as u64), parent: index.checked_sub(1), ..kind.clone() }
        };
        let mut history = History::default();
        let empty = observe(Vec::new(), VIEWPORT, &mut history);
        history.note_input(None);
        let deep = observe(kinds.iter().cycle().take(600).enumerate().map(link).collect(), VIEWPORT, &mut history);
        for (before, scene) in [(&empty, &deep), (&deep, &empty)] {
            queries.iter().for_each(|query| ask(scene, query));
            report(Some(before), scene, rect, Format::Json);
        }
    }
}
