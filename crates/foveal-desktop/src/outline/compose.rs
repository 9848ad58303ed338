//! From an outline and the native windows to elements: what is kept, what is in view, and the layers.

use std::collections::{HashSet, VecDeque};

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;

use super::{DEEPEST, Node, Outline, Stacking};
use crate::accessibility::{Hosted, Reading};
use crate::layers;
use crate::screen::{Handle, NativeWindow, WindowKind};
use crate::values::MASK;

/// The state that a node inherits from its ancestors.
#[derive(Clone, Copy, Default)]
struct Context {
    parent: Option<usize>,
    /// The innermost control around it.
    control: Option<usize>,
    host: Option<Handle>,
    clip: Option<Rect>,
    depth: u32,
    z: u32,
    in_popup: bool,
}

struct Composer<'a> {
    natives: &'a [NativeWindow],
    elements: Vec<Hosted>,
    keys: Vec<String>,
    secrets: Vec<String>,
    seen: HashSet<&'a str>,
    /// They are added after all else in their window.
    popups: VecDeque<(&'a Node, Context)>,
    windows: VecDeque<&'a Node>,
    /// The smallest depth visited since the last element was added.
    branch: u32,
}

/// Returns the elements, which have no ids yet, and the key of each one's node.
pub fn compose(outline: &Outline, natives: &[NativeWindow]) -> (Reading, Vec<String>) {
    let (elements, keys, secrets, seen, popups, windows, branch) = Default::default();
    let mut composer = Composer { natives, elements, keys, secrets, seen, popups, windows, branch };
    let is_window = |it: &Node| matches!(it.stacking, Stacking::Window { .. });
    for group in outline.roots.chunk_by(|_, next| !is_window(next)) {
        composer.add_window(&group[0], &group[1..]);
        while let Some(window) = composer.windows.pop_front() {
            composer.add_window(window, &[]);
        }
    }
    let Composer { elements, keys, secrets, .. } = composer;
    let has_no_tree = |popup: &&NativeWindow| {
        popup.kind == WindowKind::Popup && elements.iter().all(|it| it.host != Some(popup.handle))
    };
    let blind_popups = natives.iter().filter(has_no_tree).map(|it| (it.handle, it.modal)).collect();
    let Outline { is_active, is_in_flux, .. } = *outline;
    (Reading { elements, blind_popups, secrets, is_in_flux, is_active, caveat: outline.caveat.clone() }, keys)
}

impl<'a> Composer<'a> {
    fn push(&mut self, node: &Node, mut element: Element, context: Context) -> usize {
        element.branch_depth = std::mem::replace(&mut self.branch, context.depth + 1).min(context.depth);
        element.parent = context.parent;
        self.keys.push(node.key.clone());
        self.elements.push(Hosted {
            is_placed: !element.state.has_unknown_bounds,
            element,
            host: context.host,
        });
        self.elements.len() - 1
    }

    /// A root that is not a window, such as a menu with no owner, is treated as one.
    fn add_window(&mut self, node: &'a Node, extra_roots: &'a [Node]) {
        if !self.seen.insert(&node.key) {
            return;
        }
        let (host, floating, modal) = match node.stacking {
            Stacking::Window { host, floating, modal } => (host, floating, modal),
            Stacking::Popup { host, modal } => (host, true, modal),
            _ => (None, false, false),
        };
        let native = self.natives.iter().find(|it| Some(it.handle) == host);
        let modal = modal || native.is_some_and(|it| it.modal);
        let floating = floating || modal || native.is_some_and(|it| it.kind == WindowKind::Dialog);
        let mut element = node.element.clone();
        element.bounds = native.map_or(element.bounds, |it| it.bounds);
        element.visible = Some(element.bounds).filter(|_| native.is_none_or(|it| !it.hidden));
        element.layer = layers::window(floating, modal);
        if floating && element.role == Role::Window && element.subrole.is_empty() {
            element.subrole = "dialog".into();
        }
        let mut context = Context { host, clip: element.visible, ..Context::default() };
        let window = self.push(node, element, context);
        context.parent = Some(window);
        self.add_children(node, context);
        // A menu bar may lie far from its window.
        for extra in extra_roots {
            self.add(extra, Context { clip: Some(extra.element.bounds), depth: 1, ..context });
        }
        while let Some((popup, context)) = self.popups.pop_front() {
            self.add_popup(popup, Context { parent: Some(window), ..context });
        }
    }

    fn add_popup(&mut self, node: &'a Node, around: Context) {
        let Stacking::Popup { host, modal } = node.stacking else { return };
        let mut element = node.element.clone();
        if element.bounds.is_empty() || !self.seen.insert(&node.key) {
            return;
        }
        // A submenu leaves the menu that it opens from usable.
        let modal = modal && !(around.in_popup && element.role == Role::Menu);
        element.visible = Some(element.bounds);
        element.layer = layers::popup(around.z, modal);
        let z = element.layer.z;
        if let Some(opener) = around.control {
            self.elements[opener].element.state.expanded = Some(true);
        }
        let host = host.or(around.host);
        let context =
            Context { control: None, host, clip: element.visible, depth: 1, z, in_popup: true, ..around };
        let parent = Some(self.push(node, element, context));
        self.add_children(node, Context { parent, ..context });
    }

    fn add_children(&mut self, node: &'a Node, context: Context) {
        let depth = context.depth + 1;
        for child in node.children.iter().filter(|_| depth as usize <= DEEPEST) {
            self.branch = self.branch.min(depth);
            self.add(child, Context { depth, ..context });
        }
    }

    fn add(&mut self, node: &'a Node, mut context: Context) {
        let mut element = node.element.clone();
        match node.stacking {
            Stacking::Window { .. } => return self.windows.push_back(node),
            Stacking::Popup { .. } => return self.popups.push_back((node, context)),
            _ if !self.seen.insert(&node.key) => return,
            Stacking::Floating { modal } => {
                (context.z, context.control) = (context.z + 1, None);
                element.layer = layers::floating(modal);
            }
            Stacking::Inline | Stacking::Clipping => {}
        }
        element.layer.z = context.z;
        element.visible = context.clip.and_then(|clip| clip.intersection(&element.bounds));
        if node.stacking == Stacking::Clipping {
            context.clip = element.visible;
        }
        if let Some(value) = element.value.as_mut().filter(|it| element.state.secret && !it.is_empty()) {
            let secret = std::mem::replace(value, MASK.into());
            self.secrets.extend(Some(secret).filter(|it| it.chars().any(char::is_alphanumeric)));
        }
        match context.control.map(|at| &mut self.elements[at].element) {
            Some(control) if !element.is_operable() && is_control_content(&element, control) => {
                control.state.focused |= element.state.focused;
                if control.name().is_empty() && !control.takes_value() {
                    (control.text, control.label) = (element.text, element.label);
                }
            }
            _ if is_worth_keeping(&element) => {
                let is_operable = element.is_operable();
                context.parent = Some(self.push(node, element, context));
                context.control = context.parent.filter(|_| is_operable).or(context.control);
            }
            _ => {}
        }
        self.add_children(node, context);
    }
}

/// Whether it is just a control's text or icon. A tab's page and a row's cells are not.
fn is_control_content(element: &Element, control: &Element) -> bool {
    let is_inside = control.bounds.padded(1.0).encloses(&element.bounds);
    let repeats = control.name().is_empty() || control.name() == element.name();
    matches!(element.role, Role::Txt | Role::Img | Role::Group)
        && is_inside
        && (control.role.is_control() || repeats)
}

fn is_worth_keeping(element: &Element) -> bool {
    let is_named = !element.name().is_empty();
    match element.role {
        _ if element.bounds.is_empty() => element.role == Role::Web,
        _ if element.is_operable() || element.layer.floating || element.scroll.is_some() => true,
        Role::Txt => is_named || element.state.focused,
        Role::Img | Role::Group => is_named || !element.subrole.is_empty(),
        Role::Cell | Role::Scroll => is_named,
        _ => true,
    }
}
