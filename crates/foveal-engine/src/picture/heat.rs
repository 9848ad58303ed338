//! The clicks and drags that were really carried out, kept for the next picture with heat.

use std::collections::{HashSet, VecDeque};

use foveal_core::element::ElementId;
use foveal_core::focus::BACKDROP_SHARE;
use foveal_core::frame::Frame;
use foveal_core::geometry::{Point, Rect};
use foveal_core::scene::Scene;
use foveal_vision::{Picture, PointerAction, draw_heat, draw_markers};

use crate::execution::Execution;

/// Sessions that never ask for heat must not grow.
const MOST_STEPS: usize = 200;
const MOST_TOUCHED: usize = 20_000;

struct Step {
    /// In surface points.
    action: PointerAction,
    /// The boxes that scroll what was under it, and where they stood: heat stays on the content.
    scrollers: Vec<(ElementId, Point)>,
}

#[derive(Default)]
pub struct HeatTrail {
    /// The document and its URL: a navigation drops the heat.
    page: (u64, String),
    steps: VecDeque<Step>,
    /// What the actions revealed or changed.
    touched: HashSet<ElementId>,
}

fn page_of(scene: &Scene) -> (u64, String) {
    (scene.tree.document.serial, scene.tree.document.url.trim_end_matches('#').to_owned())
}

/// Remembers a click or a drag. `under` is the element at its start, in the scene from before the input.
pub fn add_heat(exec: &Execution<'_>, action: PointerAction, scene: &Scene, under: Option<usize>) {
    if !exec.options.is_out_of_band {
        exec.memory().trail.add(action, scene, under);
    }
}

impl HeatTrail {
    fn add(&mut self, action: PointerAction, scene: &Scene, under: Option<usize>) {
        if self.page != page_of(scene) {
            *self = Self { page: page_of(scene), ..Self::default() };
        }
        if self.steps.len() == MOST_STEPS {
            self.steps.pop_front();
        }
        let tree = &scene.tree;
        let start = under.or(tree.indices().next());
        let is_pinned = start.is_some_and(|at| tree[at].layer.pinned);
        let around = start.into_iter().flat_map(|at| tree.self_and_ancestors(at)).map(|at| &tree[at]);
        let scrollers = around
            .filter(|it| it.layer.pinned || !is_pinned)
            .filter_map(|it| Some((it.id, it.scroll?.offset)));
        self.steps.push_back(Step { action, scrollers: scrollers.collect() });
    }

    /// Remembers the elements that an action revealed or changed, so that the heat does not hide them.
    pub fn keep_clear_of(&mut self, touched: &[ElementId]) {
        if self.touched.len() > MOST_TOUCHED {
            self.touched.clear();
        }
        self.touched.extend(touched);
    }

    pub fn draw(&self, picture: &mut Picture, frame: &Frame, scene: &Scene) {
        if self.page != page_of(scene) {
            return;
        }
        let (tree, viewport) = (&scene.tree, scene.tree.document.viewport);
        let in_picture = |step: &Step| {
            let scrolled =
                step.scrollers.iter().filter_map(|&(id, was)| Some((was, tree.get(id)?.scroll?.offset)));
            let (dx, dy) =
                scrolled.fold((0.0, 0.0), |(dx, dy), (was, is)| (dx + was.x - is.x, dy + was.y - is.y));
            step.action.map(|at| frame.project(Rect::new(at.x + dx, at.y + dy, 0.0, 0.0)).center())
        };
        let actions: Vec<PointerAction> = self.steps.iter().map(in_picture).collect();
        let touched = self.touched.iter().filter_map(|&id| tree.get(id));
        let touched = touched.filter(|it| it.is_content() || it.layer.painted);
        let seen = touched.filter_map(|it| it.visible).filter(|it| it.share_of(&viewport) < BACKDROP_SHARE);
        draw_heat(picture, &actions, &seen.map(|it| frame.project(it)).collect::<Vec<_>>());
        draw_markers(picture, &actions);
    }
}
