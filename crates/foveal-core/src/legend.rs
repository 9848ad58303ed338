//! Which elements get a mark in a picture, and the text that explains the marks.

use std::fmt::Write;

use crate::element::{Element, Role};
use crate::focus::Focus;
use crate::geometry::Rect;
use crate::listing::{READ_BUDGET, spend};
use crate::overlay::{Overlay, Placement};
use crate::scene::Scene;
use crate::secrets::Masker;
use crate::text::{quoted, shortened};

const MOST_COVERED: f64 = 0.5;
const LONGEST_NAME: usize = 70;
/// The bytes that are kept for the headings and the closing count.
const HEADINGS_BUDGET: usize = 400;
/// Elements outside the picture matter less, and add to the size of every `look`.
const OTHERS_BUDGET: usize = 2500;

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
        let mut budget = READ_BUDGET - HEADINGS_BUDGET;
        text.push_str("Elements in view (annotated):\n");
        list(scene, masker, &mut marked, &mut budget, &mut text);
        if !others.is_empty() {
            text.push_str("\nOther elements (not shown in screenshot):\n");
            list(scene, masker, &mut others, &mut budget.min(OTHERS_BUDGET), &mut text);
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
    tree.indices().filter(is_markable).collect()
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

/// Writes the lines that fit, and drops the other elements from `indices`.
fn list(scene: &Scene, masker: &Masker, indices: &mut Vec<usize>, budget: &mut usize, text: &mut String) {
    let lines = indices.iter().map(|&at| line(scene, masker, at));
    let fitting: Vec<String> = lines.take_while(|line| spend(budget, line.len())).collect();
    text.extend(fitting.iter().map(String::as_str));
    match indices.len() - fitting.len() {
        0 if fitting.is_empty() => text.push_str("  (none)\n"),
        0 => {}
        more => drop(writeln!(text, "  … and {more} more: `find` and `read` list them")),
    }
    indices.truncate(fitting.len());
}

fn line(scene: &Scene, masker: &Masker, index: usize) -> String {
    let (element, state) = (&scene.tree[index], scene.tree[index].state);
    let mut line = format!("  [{}] {}", element.id, element.role.word());
    let brief = |text: &str| quoted(&shortened(text, LONGEST_NAME));
    if !element.name().is_empty() {
        let _ = write!(line, " {}", brief(&masker.masked(element.name())));
    }
    if let Some(value) = element.value.as_deref().filter(|it| !it.is_empty() && *it != element.name()) {
        let mut value = value.to_owned();
        masker.mask_value(element.id, element.name(), &mut value);
        let _ = write!(line, " value={}", brief(&value));
    }
    let checkable = element.role.is_checkable();
    let states = [
        (state.selected == Some(true), if checkable { "checked" } else { "selected" }),
        (state.selected == Some(false) && checkable, "unchecked"),
        (state.expanded == Some(true), "expanded"),
        (state.focused, "focused"),
        (state.disabled, "disabled"),
        (state.readonly, "readonly"),
        (scene.layers.is_behind(index), "behind"),
    ];
    for (_, word) in states.iter().filter(|(applies, _)| *applies) {
        let _ = write!(line, " {word}");
    }
    let _ = writeln!(line, " @{}", position_word(element, scene.tree.document.viewport));
    line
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
