//! Which elements get a mark in a picture, and the text that explains the marks.

use std::fmt::Write;

use crate::element::{Element, Role};
use crate::focus::Focus;
use crate::geometry::Rect;
use crate::listing::{ElementView, READ_BUDGET, spend};
use crate::outline::wording;
use crate::overlay::{Overlay, Placement};
use crate::render::Format;
use crate::scene::Scene;
use crate::secrets::Masker;

const MOST_COVERED: f64 = 0.5;
/// Two boxes that share this much of the larger are the same place.
const SAME_PLACE: f64 = 0.7;
const LONGEST_NAME: usize = 70;
/// The bytes that are kept for the headings and the closing count.
const HEADINGS_BUDGET: usize = 400;
/// Elements outside the picture matter less, and add to the size of every `look`.
const OTHERS_BUDGET: usize = 300;

pub struct Legend {
    pub text: String,
    /// The elements to mark. All of them are in the text.
    pub marked: Vec<usize>,
}

impl Legend {
    /// `shown` is the part of the surface in the picture, which may reach beyond the viewport.
    pub fn of(scene: &Scene, shown: Rect, focus: Option<Focus>, masker: &Masker) -> Self {
        let mut all = markable(scene);
        all.sort_by_key(|&at| scene.list_rank(at));
        let (mut marked, mut others): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&at| {
            !scene.layers.is_behind(at)
                && !scene.tree[at].state.has_unknown_bounds
                && part_in(scene, at, shown).is_some_and(|it| !is_hidden(scene, at, it))
        });

        let mut text = match focus {
            Some(Focus { region, subject }) => {
                let [x, y, w, h] = region.rounded();
                format!("FOCUSED VIEW: Zoomed into {subject} area (x:{x} y:{y} w:{w} h:{h})\n")
            }
            None => "FULL VIEW\n".to_owned(),
        };
        text.push_str("Elements in view (annotated):\n");
        list(scene, masker, &mut marked, true, READ_BUDGET - HEADINGS_BUDGET - OTHERS_BUDGET, &mut text);
        if !others.is_empty() {
            text.push_str("\nOther elements (not shown in screenshot):\n");
            list(scene, masker, &mut others, false, OTHERS_BUDGET, &mut text);
        }
        Self { text, marked }
    }
}

/// Returns the part of an element that is inside `shown`, if it is large enough to point at.
pub fn part_in(scene: &Scene, index: usize, shown: Rect) -> Option<Rect> {
    let (element, viewport) = (&scene.tree[index], scene.tree.document.viewport);
    let in_a_scroller = || {
        let mut above = scene.tree.self_and_ancestors(index).skip(1).map(|at| &scene.tree[at]);
        above.any(|it| {
            it.parent.is_some() && it.scroll.is_some() && it.bounds.intersection(&element.bounds).is_none()
        })
    };
    let whole = if viewport.encloses(&shown) || in_a_scroller() { element.visible? } else { element.bounds };
    let part = whole.intersection(&shown)?;
    (part.height >= whole.height.min(16.0) * 0.6 && part.width >= whole.width.min(16.0) * 0.6).then_some(part)
}

fn markable(scene: &Scene) -> Vec<usize> {
    let tree = &scene.tree;
    // The items of a popup may show no sign of being clickable.
    let is_bare = |overlay: &Overlay| {
        !overlay.kind.is_dialog()
            && !tree.elements()[tree.subtree(overlay.span)].iter().any(Element::is_operable)
    };
    let bare: Vec<bool> = scene.layers.overlays.iter().map(is_bare).collect();
    let is_bare_item = |at: usize| matches!(scene.layers.placement(at), Placement::In(order) if bare[order]);
    let is_markable = |&at: &usize| {
        tree[at].is_operable() || (tree[at].is_content() && is_bare_item(at) && scene.is_listed(at))
    };
    tree.indices().filter(|at| is_markable(at) && !is_needless(scene, *at)).collect()
}

/// Whether a mark on a clickable cell or wrapper would add nothing: the cell is empty, or another mark stands for it.
fn is_needless(scene: &Scene, index: usize) -> bool {
    let (tree, element) = (&scene.tree, &scene.tree[index]);
    let is_same_place = |other: &Element| {
        let shared = other.bounds.intersection(&element.bounds).map_or(0.0, |it| it.area());
        shared >= element.bounds.area().max(other.bounds.area()) * SAME_PLACE
    };
    let mut above = tree.self_and_ancestors(index).skip(1).map(|at| &tree[at]).filter(|it| it.is_operable());
    if element.role.is_control() && element.subrole != "generic" {
        return above.any(|it| {
            it.role.is_control()
                && it.subrole != "generic"
                && it.name() == element.name()
                && is_same_place(it)
        });
    }
    let is_empty_cell = element.role == Role::Cell && element.name().is_empty() && !element.state.focused;
    let holds_its_control = tree
        .children(index)
        .any(|at| tree[at].role.is_control() && tree[at].subrole != "generic" && is_same_place(&tree[at]));
    is_empty_cell
        || holds_its_control
        || above.any(|it| is_same_place(it) || (element.role == Role::Cell && it.state.pressable))
}

/// Whether an overlay that is not its own is painted over most of it.
fn is_hidden(scene: &Scene, index: usize, part: Rect) -> bool {
    overlays_above(scene, index).any(|it| it.share_of(&part) > MOST_COVERED)
}

fn overlays_above(scene: &Scene, index: usize) -> impl Iterator<Item = Rect> {
    let depth = scene.layers.placement(index).depth();
    let is_above = move |it: &&Overlay| scene.layers.placement(it.root).depth() < depth;
    scene.layers.reachable().filter(is_above).map(|it| it.extent)
}

/// Finds the overlays and windows that can hide a scene's elements.
pub struct Occluders<'a> {
    scene: &'a Scene,
    windows: Vec<usize>,
}

impl<'a> Occluders<'a> {
    pub fn in_scene(scene: &'a Scene) -> Self {
        let windows = scene.tree.indices().filter(|&at| scene.tree[at].role == Role::Window).collect();
        Self { scene, windows }
    }

    /// The overlays and windows that lie in front of an element.
    pub fn of(&self, index: usize) -> impl Iterator<Item = Rect> {
        let tree = &self.scene.tree;
        let own = tree.self_and_ancestors(index).find(|&at| tree[at].role == Role::Window);
        let is_in_front = move |&&at: &&usize| {
            own.is_some_and(|own| tree[at].layer.z > tree[own].layer.z) && !tree.holds(at, index)
        };
        let windows = self.windows.iter().filter(is_in_front).filter_map(|&at| tree[at].visible);
        overlays_above(self.scene, index).chain(windows)
    }
}

/// Writes the lines that fit, and drops the other elements from `indices`. Elements in the picture need no position.
fn list(
    scene: &Scene,
    masker: &Masker,
    indices: &mut Vec<usize>,
    is_marked: bool,
    mut budget: usize,
    text: &mut String,
) {
    let line = |&index: &usize| {
        let mut view = ElementView::of(scene, index, Format::Text, LONGEST_NAME);
        masker.mask_view(&mut view);
        let position = (!is_marked)
            .then(|| format!(" @{}", position_word(&scene.tree[index], scene.tree.document.viewport)));
        format!(
            " {}{}{}\n",
            wording::identity(&view),
            wording::facts(&view, false),
            position.unwrap_or_default()
        )
    };
    let fitting: Vec<String> =
        indices.iter().map(line).take_while(|line| spend(&mut budget, line.len())).collect();
    text.extend(fitting.iter().map(String::as_str));
    match indices.len() - fitting.len() {
        0 if fitting.is_empty() => text.push_str(" (none)\n"),
        0 => {}
        more => drop(writeln!(text, " … and {more} more: `find` and `read` list them")),
    }
    indices.truncate(fitting.len());
}

fn position_word(element: &Element, viewport: Rect) -> &'static str {
    const NINTHS: [[&str; 3]; 3] = [
        ["top-left", "top", "top-right"],
        ["left", "center", "right"],
        ["bottom-left", "bottom", "bottom-right"],
    ];
    let Some(visible) = element.visible else {
        return match element.bounds.center().y {
            y if y >= viewport.bottom() => "below",
            y if y < viewport.y => "above",
            _ => "out-of-view",
        };
    };
    let third = |at: f64, from: f64, length: f64| (((at - from) / length * 3.0) as usize).min(2);
    let center = visible.center();
    NINTHS[third(center.y, viewport.y, viewport.height)][third(center.x, viewport.x, viewport.width)]
}
