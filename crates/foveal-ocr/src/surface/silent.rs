//! Finds the parts of a tree that show something and describe nothing, and what lies over them.

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;
use foveal_core::tree::Tree;

const NARROWEST: f64 = 24.0;
const LOWEST: f64 = 10.0;
/// A nameless element that takes up more of a canvas than this only catches the pointer for it.
const LARGEST_NAMELESS_COVER: f64 = 0.25;

pub fn is_a_canvas(element: &Element) -> bool {
    element.role == Role::Img && element.subrole == "canvas"
}

/// Returns the canvases and videos in view, and with `has_images` all other pictures too.
pub fn silent_parts(tree: &Tree, has_images: bool) -> Vec<usize> {
    let is_silent = |&at: &usize| {
        let element = &tree[at];
        element.role == Role::Img
            && (has_images || is_a_canvas(element) || element.subrole == "video")
            && element.visible.is_some_and(|it| it.width >= NARROWEST && it.height >= LOWEST)
            && !element.state.has_unknown_bounds
            && tree.subtree(at).len() == 1
    };
    let all = Vec::from_iter(tree.indices().filter(is_silent));
    // Of canvases that are layers of one drawing, the one that takes the pointer stands for all.
    let rank = |at: usize| (!tree[at].layer.inert, tree[at].layer.z, at);
    let yields_to = |at: usize, other: usize| {
        let (own, theirs) = (tree[at].bounds, tree[other].bounds);
        is_a_canvas(&tree[other])
            && !is_native(tree, at)
            && theirs.padded(1.0).encloses(&own)
            && own.padded(1.0).encloses(&theirs)
            && rank(other) > rank(at)
    };
    all.iter().copied().filter(|&at| !all.iter().any(|&other| yields_to(at, other))).collect()
}

/// Whether it is all that a native window or popup shows.
pub fn is_native(tree: &Tree, part: usize) -> bool {
    tree[part].parent.is_some_and(|at| tree[at].layer.native && tree.subtree(at).len() == 2)
}

/// Whether the surface would show next to nothing without it.
pub fn is_the_main_content(tree: &Tree, part: usize) -> bool {
    let is_large = tree[part].visible.is_some_and(|it| it.share_of(&tree.document.viewport) >= 0.5);
    let is_alone = || !tree.elements().iter().any(|it| it.is_content() && !is_a_canvas(it));
    is_a_canvas(&tree[part]) && (is_native(tree, part) || (is_large && is_alone()))
}

/// Returns the places in a part that something else is painted over, or that another element describes.
pub fn covers_of(tree: &Tree, part: usize) -> Vec<Rect> {
    let (own, bounds) = (&tree[part], tree[part].visible.unwrap_or_default());
    let cover = |at: usize| {
        let other = &tree[at];
        let shared = other.visible?.intersection(&bounds).filter(|_| !tree.holds(at, part))?;
        let is_above = (other.layer.z, at) > (own.layer.z, part);
        let is_opaque = other.layer.painted || other.layer.native;
        let is_told = !other.name().is_empty() || shared.share_of(&bounds) < LARGEST_NAMELESS_COVER;
        (is_above && (is_opaque || (other.is_content() && is_told && !is_a_canvas(other)))).then_some(shared)
    };
    tree.indices().filter_map(cover).collect()
}
