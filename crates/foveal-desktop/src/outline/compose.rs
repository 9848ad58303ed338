//! Turns an outline and the native windows into elements: what is kept, what is in view, and the layers.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use foveal_core::element::{Element, Layer, Role};
use foveal_core::geometry::Rect;

use super::{MAX_DEPTH, MAX_NODES, Node, Outline, Stacking};
use crate::accessibility::{HostedElement, Reading};
use crate::screen::{Handle, NativeWindow, WindowKind};

/// How far a popup lies above what opened it. It leaves room for the dialogs of a web page below.
const POPUP_Z: u32 = 32;
/// A drawing that takes up this much of its window may well show what a command looks for.
const LARGE_SHARE: f64 = 0.15;
/// Stands for a password that is not empty.
const MASK: &str = "********";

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

#[derive(Default)]
struct Composer<'a> {
    natives: &'a [NativeWindow],
    reading: Reading,
    seen: HashSet<&'a str>,
    /// They are added after all else in their window.
    popups: VecDeque<(&'a Node, Context)>,
    windows: VecDeque<&'a Node>,
    /// The smallest depth visited since the last element was added.
    branch: u32,
    last_in_view: Option<Rect>,
    /// What the elements leave out.
    gaps: BTreeSet<&'static str>,
}

/// The elements of the result have no ids yet.
pub fn compose(outline: &Outline, natives: &[NativeWindow]) -> Reading {
    let mut composer = Composer { natives, ..Composer::default() };
    let is_window = |it: &Node| matches!(it.stacking, Stacking::Window { .. });
    for group in outline.roots.chunk_by(|_, next| !is_window(next)) {
        composer.add_window(&group[0], &group[1..]);
        while let Some(window) = composer.windows.pop_front() {
            composer.add_window(window, &[]);
        }
    }
    let mut warnings = outline.warnings.clone();
    if outline.is_cut_short {
        warnings
            .push(format!("the application is read only up to {MAX_NODES} objects, and {MAX_DEPTH} deep"));
    }
    warnings.extend(composer.gaps.iter().map(|&it| it.to_owned()));
    let is_treeless = |popup: &&NativeWindow| {
        popup.kind == WindowKind::Popup
            && (popup.modal || outline.has_modal_popups)
            && composer.reading.elements.iter().all(|it| it.host != Some(popup.handle))
    };
    let treeless_popups = natives.iter().filter(is_treeless).map(|it| it.handle).collect();
    let Outline { is_active, is_in_flux, .. } = *outline;
    Reading { treeless_popups, is_in_flux, is_active, warnings, ..composer.reading }
}

fn native_layer(floating: bool, modal: bool) -> Layer {
    Layer { floating, painted: true, modal, native: true, ..Layer::default() }
}

/// Completes a window's element with what the display server says of it.
pub fn window_element(
    mut element: Element,
    native: Option<&NativeWindow>,
    floating: bool,
    modal: bool,
) -> Element {
    let modal = modal || native.is_some_and(|it| it.modal);
    let floating = floating || modal || native.is_some_and(|it| it.kind == WindowKind::Dialog);
    element.bounds = native.map_or(element.bounds, |it| it.bounds);
    element.visible = Some(element.bounds).filter(|_| native.is_none_or(|it| !it.hidden));
    element.layer = native_layer(floating, modal);
    if floating && element.role == Role::Window && element.subrole.is_empty() {
        element.subrole = "dialog".into();
    }
    element
}

impl<'a> Composer<'a> {
    fn element(&mut self, index: usize) -> &mut Element {
        &mut self.reading.elements[index].element
    }

    fn push(&mut self, node: &Node, mut element: Element, context: Context) -> usize {
        element.branch_depth = std::mem::replace(&mut self.branch, context.depth + 1).min(context.depth);
        element.parent = context.parent;
        self.reading.elements.push(HostedElement { element, host: context.host, key: node.key.clone() });
        self.reading.elements.len() - 1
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
        let element = window_element(node.element.clone(), native, floating, modal);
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
        let (host, z) = (host.or(around.host), around.z + POPUP_Z);
        element.visible = Some(element.bounds);
        element.layer = Layer { z, controlled: true, ..native_layer(true, modal) };
        if let Some(opener) = around.control {
            self.element(opener).state.expanded = Some(true);
        }
        let context =
            Context { control: None, host, clip: element.visible, depth: 1, z, in_popup: true, ..around };
        let parent = Some(self.push(node, element, context));
        self.add_children(node, Context { parent, ..context });
    }

    /// Says what a person could see or scroll to in the node that its elements lack.
    fn gap_in(&self, node: &Node, context: Context) -> Option<&'static str> {
        let around = std::iter::successors(context.parent, |&at| self.reading.elements[at].element.parent);
        let mut around = around.map(|at| &self.reading.elements[at].element);
        let scrolls = around.clone().any(|it| it.scroll.is_some_and(|it| it.range.y > 0.0));
        let is_large =
            around.any(|it| it.layer.native && node.element.bounds.area() >= it.bounds.area() * LARGE_SHARE);
        Some(match node.element.subrole.as_str() {
            "terminal" if node.has_unread_rows && !scrolls => {
                "only the lines in view are read: `scroll` shows others"
            }
            "document" | "terminal" if scrolls => "only the text in view is read: `markdown` gives all of it",
            _ if node.has_unread_rows => {
                "of a long table or list only the rows in view are read: `scroll` shows others"
            }
            "spreadsheet" => {
                "only the cells in view are read: `table` gives all, and an address such as B6 names any"
            }
            "slide" => "only the current slide or page is read",
            "canvas" if is_large && context.clip.is_some() => {
                "a part of the window has no elements: `look` shows it"
            }
            _ => return None,
        })
    }

    /// Gives each line of a terminal an element, so that a reply can tell the new lines from the old.
    fn add_lines(&mut self, terminal: usize, context: Context) {
        let HostedElement { element, host, key } = &mut self.reading.elements[terminal];
        let (text, bounds, host, key) =
            (element.value.take().unwrap_or_default(), element.bounds, *host, key.clone());
        let (height, mut counts) = (bounds.height / text.lines().count().max(1) as f64, HashMap::new());
        for (row, line) in text.lines().map(str::trim_end).enumerate().filter(|(_, line)| !line.is_empty()) {
            let bounds = Rect { y: bounds.y + height * row as f64, height, ..bounds };
            let mut element = Element { role: Role::Txt, text: line.into(), bounds, ..Element::default() };
            (element.parent, element.branch_depth) = (Some(terminal), context.depth + 1);
            (element.visible, element.layer.z) =
                (context.clip.and_then(|it| it.intersection(&bounds)), context.z);
            let key =
                format!("{key} line {} {line}", counts.entry(line).and_modify(|it| *it += 1).or_insert(1));
            self.reading.elements.push(HostedElement { element, host, key });
        }
    }

    fn add_children(&mut self, node: &'a Node, context: Context) {
        self.gaps.extend(self.gap_in(node, context));
        let depth = context.depth + 1;
        for child in node.children.iter().filter(|_| depth as usize <= MAX_DEPTH) {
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
                element.layer = Layer { native: false, ..native_layer(true, modal) };
            }
            Stacking::Subwindow { level } => {
                (context.z, context.control) = (context.z + level, None);
                element.layer = native_layer(true, false);
            }
            Stacking::Inline | Stacking::Clipping => {}
        }
        element.layer.z = context.z;
        context.clip = self.place(node, &mut element, context.clip);
        if let Some(value) = element.value.as_mut().filter(|it| element.state.secret && !it.is_empty()) {
            let secret = std::mem::replace(value, MASK.into());
            self.reading.secrets.extend(Some(secret).filter(|it| it.chars().any(char::is_alphanumeric)));
        }
        let control = context.control.filter(|&at| is_control_content(&element, self.element(at)));
        let is_a_run = context.parent.is_some_and(|at| is_text_run(&element, self.element(at)));
        if control.is_none() && !is_a_run && is_worth_keeping(&element) {
            let is_operable = element.is_operable();
            context.parent = Some(self.push(node, element, context));
            context.control = context.parent.filter(|_| is_operable).or(context.control);
            if let Some(terminal) = context.parent.filter(|_| node.element.subrole == "terminal") {
                self.add_lines(terminal, context);
            }
        } else if let Some(around) = context.control.map(|at| self.element(at)) {
            around.state.focused |= element.state.focused;
            if control.is_some() && around.name().is_empty() && !around.takes_value() {
                (around.text, around.label) = (element.text, element.label);
            }
        }
        self.add_children(node, context);
    }

    /// Works out what part of the element is in view, and returns the clip for its children.
    fn place(&mut self, node: &Node, element: &mut Element, clip: Option<Rect>) -> Option<Rect> {
        let clip = clip.and_then(|outer| node.clip.map_or(Some(outer), |own| own.intersection(&outer)));
        if node.is_scrolled_away {
            // It gets a line just above the view, or just below once something has been in that view.
            let view = clip.unwrap_or_default();
            let is_below = self.last_in_view.is_some_and(|it| view.encloses(&it));
            let y = if is_below { view.bottom() } else { view.y - 1.0 };
            element.bounds = Rect::new(view.x, y, view.width.max(1.0), 1.0);
        }
        element.visible = clip.and_then(|clip| clip.intersection(&element.bounds));
        if element.visible.is_some() && clip != Some(element.bounds) && element.is_content() {
            self.last_in_view = element.visible;
        }
        let clips = matches!(node.stacking, Stacking::Clipping | Stacking::Subwindow { .. });
        if clips { element.visible } else { clip }
    }
}

/// Whether it is just a control's text or icon. A tab's page and a row's cells are not.
fn is_control_content(element: &Element, control: &Element) -> bool {
    let repeats = control.name().is_empty() || control.name() == element.name();
    let is_content = match element.role {
        Role::Txt | Role::Img | Role::Group => control.role.is_control() || repeats,
        Role::Cell => control.role.is_control(),
        _ => false,
    };
    let has_a_use = element.is_operable() || element.state.expanded.is_some();
    // A text that is cut short may reach beyond its control, so touching is enough.
    is_content && !has_a_use && control.bounds.gap_to(&element.bounds) == 0.0
}

/// Whether it only repeats a part of the heading or the paragraph that it lies in.
fn is_text_run(element: &Element, parent: &Element) -> bool {
    let is_plain = element.role == Role::Txt && !element.is_operable() && !element.state.focused;
    is_plain && parent.role == Role::Txt && parent.text.contains(&element.text)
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
