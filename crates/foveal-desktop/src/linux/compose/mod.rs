//! From a walk's nodes and the native windows to elements: windows, popups, bounds and layers.

mod arrangement;
mod describe;
mod names;
mod placement;
mod windows;

use std::collections::{HashSet, VecDeque};

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;

pub use placement::fills;

use super::atspi::link::Object;
use super::atspi::tab_bar::Arrows;
use super::atspi::vocabulary::{Kind, State, Toolkit};
use super::atspi::walk::{MAX_NODES, Node};
use crate::accessibility::{Hosted, Reading};
use crate::layers;
use crate::screen::{NativeWindow, WindowKind};
use crate::values::ONLY_ROWS_IN_VIEW;
use arrangement::place_in_table;
use describe::{Ancestry, Describer};
use placement::Placement;

const MAX_INNER_WINDOWS: u32 = 24;
const GROUP_TITLE: Rect = Rect::new(2.0, 2.0, 40.0, 16.0);

/// Which node an element stands for. One node may be two elements, or another one when it is reused.
pub struct Source {
    pub node: usize,
    /// This node and `identity_key` together determine the element's id.
    pub anchor: usize,
    pub identity_key: String,
}

pub struct Composed {
    /// The elements have no ids yet.
    pub reading: Reading,
    pub sources: Vec<Source>,
    /// Popup windows that no node accounts for.
    pub empty_popups: Vec<NativeWindow>,
}

impl Composed {
    /// The windows that none of its elements is drawn in.
    pub fn unclaimed(&self, windows: &[NativeWindow]) -> Vec<NativeWindow> {
        let is_claimed =
            |window: &NativeWindow| self.reading.elements.iter().any(|it| it.host == Some(window.handle));
        windows.iter().filter(|it| !is_claimed(it)).cloned().collect()
    }

    /// Adds the windows of another walk, whose nodes will be listed from `first_node` on.
    pub fn append(&mut self, Self { reading: other, sources, .. }: Self, first_node: usize) {
        let (reading, first) = (&mut self.reading, self.sources.len());
        for (mut hosted, source) in other.elements.into_iter().zip(sources) {
            hosted.element.parent = hosted.element.parent.map(|parent| first + parent);
            reading.elements.push(hosted);
            self.sources.push(Source {
                node: first_node + source.node,
                anchor: first_node + source.anchor,
                ..source
            });
        }
        reading.secrets.extend(other.secrets);
        reading.is_in_flux |= other.is_in_flux;
        reading.is_active |= other.is_active;
        reading.caveat = reading.caveat.take().or(other.caveat);
    }
}

/// The state that a node inherits from its ancestors.
#[derive(Clone, Copy)]
struct Context {
    parent: usize,
    placement: Placement,
    clip: Option<Rect>,
    depth: u32,
    z: u32,
    ancestry: Ancestry,
    /// Text and icons in a control are that control's own.
    in_control: bool,
    in_popup: bool,
    in_rows: bool,
    /// For a cell that Qt makes anew at every change: its table's node, and its place in that.
    cell: Option<(usize, usize)>,
}

impl Context {
    /// Inside a window or a popup, which takes nothing over from what lies around it.
    fn inside(parent: usize, placement: Placement, clip: Option<Rect>) -> Self {
        let (depth, z, ancestry, in_control, in_popup, in_rows, cell) = Default::default();
        Self { parent, placement, clip, depth, z, ancestry, in_control, in_popup, in_rows, cell }
    }
}

/// A popup, which is added after all else in its window.
struct Popup {
    node: usize,
    /// Its node is the item that opened it, and the popup is the box around that item's children.
    is_its_children: bool,
    opener: Option<usize>,
    context: Context,
}

struct Composer<'a> {
    describer: Describer<'a>,
    nodes: &'a [Node],
    toolkit: Toolkit,
    /// The popup windows that no element has claimed yet. `None` if the display server does not tell them.
    free_popups: Option<Vec<&'a NativeWindow>>,
    popups: VecDeque<Popup>,
    done: HashSet<&'a Object>,
    /// The smallest depth visited since the last element was added.
    branch: u32,
    last_in_view: Option<Rect>,
    inner_windows: u32,
    composed: Composed,
}

pub fn reading(
    nodes: &[Node],
    roots: &[usize],
    toolkit: Toolkit,
    natives: Option<&[NativeWindow]>,
) -> Composed {
    let is_popup = |it: &&NativeWindow| it.kind == WindowKind::Popup;
    let told_in_full = natives.filter(|all| all.iter().all(|it| it.knows_its_place));
    let mut composer = Composer {
        describer: Describer { nodes, toolkit },
        nodes,
        toolkit,
        free_popups: told_in_full.map(|all| all.iter().filter(is_popup).collect()),
        popups: VecDeque::new(),
        done: HashSet::new(),
        branch: 0,
        last_in_view: None,
        inner_windows: 0,
        composed: Composed { reading: Reading::default(), sources: Vec::new(), empty_popups: Vec::new() },
    };
    composer.add_windows(roots, natives);
    let Composer { mut composed, free_popups, .. } = composer;
    composed.empty_popups = free_popups.into_iter().flatten().cloned().collect();
    composed.reading.is_active = roots.iter().any(|&root| nodes[root].states.has(State::Active));
    // Chromium's may be a mere bubble, and GTK 4's is a tooltip. Both leave the pointer free.
    let takes_all_input = !matches!(toolkit, Toolkit::Chromium | Toolkit::Gtk4);
    composed.reading.blind_popups =
        composed.empty_popups.iter().map(|it| (it.handle, takes_all_input)).collect();
    if nodes.iter().any(|it| it.rows.as_ref().is_some_and(|rows| rows.count < rows.total) || it.is_recycling)
    {
        composed.reading.caveat = Some(ONLY_ROWS_IN_VIEW.into());
    }
    if nodes.len() >= MAX_NODES {
        composed.reading.caveat =
            Some(format!("only the first {MAX_NODES} objects of the application were read"));
    }
    composed
}

impl Composer<'_> {
    fn elements(&mut self) -> &mut Vec<Hosted> {
        &mut self.composed.reading.elements
    }

    fn push(&mut self, mut element: Element, source: Source, placement: Placement, depth: u32) -> usize {
        element.branch_depth = std::mem::replace(&mut self.branch, depth + 1).min(depth);
        self.composed.sources.push(source);
        self.elements().push(Hosted { element, host: placement.host, is_placed: placement.is_sure });
        self.elements().len() - 1
    }

    fn add_children(&mut self, index: usize, context: Context, opener: Option<usize>) {
        let node = &self.nodes[index];
        let ancestry = Ancestry {
            parent: node.facts.kind,
            parent_has_focus: node.states.has(State::Focused),
            ..context.ancestry
        };
        let below_headers = self.below_headers(node, context);
        let beside_arrows =
            Arrows::of(node, self.nodes, self.toolkit).map(|it| context.placement.apply(it.room));
        let (first, mut last_top) = (self.elements().len(), None);
        for child in self.in_reading_order(node, context) {
            let (kind, top) = (self.nodes[child].facts.kind, self.nodes[child].extents.map(|it| it.y));
            // A table lists its cells with no rows between, yet cells of one row belong together.
            let is_same_row = kind == Kind::Cell && std::mem::replace(&mut last_top, top) == top;
            self.branch = self.branch.min(context.depth + 1 + u32::from(is_same_row));
            let placement = self.corrected(node, child, context.placement);
            let cell = node
                .rows
                .as_ref()
                .filter(|_| self.toolkit == Toolkit::Qt)
                .map(|_| (index, place_in_table(self.nodes, node, child)));
            let context = Context { placement, cell, ..context };
            let clip = match (kind, beside_arrows) {
                (Kind::Header, _) => context.clip,
                (Kind::Tab, Some(room)) => context.clip.and_then(|clip| clip.intersection(&room)),
                _ => below_headers,
            };
            let context = Context {
                depth: context.depth + 2,
                ancestry,
                clip,
                in_rows: node.rows.as_ref().is_some_and(|it| it.count < it.total),
                ..context
            };
            let is_list =
                ancestry.parent == Kind::ComboBox && matches!(kind, Kind::Menu | Kind::List | Kind::ListBox);
            let is_menu = kind == Kind::Menu
                && !ancestry.in_web
                && !self.describer.opens_its_children(&self.nodes[child], ancestry);
            if is_list || is_menu || self.describer.is_popover(&self.nodes[child]) {
                self.popups.push_back(Popup { node: child, is_its_children: false, opener, context });
            } else {
                self.add(child, context, opener);
            }
        }
        if node.rows.is_some() {
            self.name_ticks(first);
        }
    }

    /// `control` is the innermost control around the node.
    fn add(&mut self, index: usize, mut context: Context, mut control: Option<usize>) {
        let node = &self.nodes[index];
        let kind = node.facts.kind;
        if kind == Kind::ScrollBar || !self.done.insert(&node.object) {
            return;
        }
        let mut element = self.describer.element(node, context.ancestry);
        element.bounds = node.extents.map(|it| context.placement.apply(it)).unwrap_or_default();
        if node.is_scrolled_away {
            element.bounds = self.just_outside(context);
        }
        let is_dialog = matches!(element.subrole.as_str(), "dialog" | "alertdialog" | "popover");
        let is_web_popup = context.ancestry.in_web
            && (element.subrole == "listbox" || (element.role == Role::Menu && element.subrole.is_empty()));
        if is_dialog || is_web_popup {
            context.z += 1;
            element.layer = layers::floating(node.states.has(State::Modal));
        }
        // Of the windows inside a window, only the active one is known to be on top.
        if kind == Kind::Frame && self.toolkit == Toolkit::Qt {
            self.inner_windows += 1;
            let is_active = node.states.has(State::Focused) || node.states.has(State::Active);
            context.z +=
                if is_active { MAX_INNER_WINDOWS } else { self.inner_windows.min(MAX_INNER_WINDOWS - 1) };
            element.layer = layers::window(true, false);
            (element.role, element.text) = (Role::Window, std::mem::take(&mut element.label));
        }
        // The tick of a Qt group box is in its title.
        let is_group_box =
            element.role == Role::Chk && self.toolkit == Toolkit::Qt && !node.children.is_empty();
        if is_group_box {
            let title = GROUP_TITLE.scaled(context.placement.scale());
            element.bounds = title.moved(element.bounds.x, element.bounds.y);
        }
        element.layer.z = context.z;
        element.visible = context.clip.and_then(|clip| clip.intersection(&element.bounds));
        if element.visible.is_some() && context.clip != Some(element.bounds) && element.is_content() {
            self.last_in_view = element.visible;
        }
        // Qt moves a dock's other tabs beyond the window's corner instead of hiding them.
        let is_parked = |clip: Rect| element.bounds.right() < clip.x && element.bounds.bottom() < clip.y;
        if self.toolkit == Toolkit::Qt && context.depth <= 2 && context.clip.is_some_and(is_parked) {
            return;
        }
        element.scroll = self.scroll_state(index, context.placement);
        if element.scroll.is_some() && element.role == Role::Group {
            element.role = Role::Scroll;
        }
        // Qt has no role for a box that scrolls, and cuts every widget off at its parent's edge.
        let clips =
            kind.scrolls() || node.rows.is_some() || (self.toolkit == Toolkit::Qt && kind != Kind::Tab);
        if clips && node.extents.is_some() && !is_group_box {
            context.clip = element.visible;
        }
        context.ancestry.in_web |= kind == Kind::WebDocument;
        context.ancestry.in_choices |= kind == Kind::ComboBox;
        if element.state.secret {
            self.composed
                .reading
                .secrets
                .extend(node.text.clone().filter(|it| it.chars().any(char::is_alphanumeric)));
        }
        if self.is_worth_keeping(&element, context, control) {
            let role = element.role;
            let identity_key = self.identity_key(&element, kind, context);
            let (absorbs, is_operable) = (role.is_control() || role == Role::Txt, element.is_operable());
            let element = Element { parent: Some(context.parent), ..element };
            let kept = self.push(
                element,
                Source { node: index, anchor: context.cell.map_or(index, |it| it.0), identity_key },
                context.placement,
                context.depth,
            );
            control = is_operable.then_some(kept).or(control);
            // A GTK 3 tab holds its page.
            if !is_group_box && (role != Role::Tab || self.toolkit == Toolkit::Gtk4) {
                (context.parent, context.in_control) =
                    (kept, absorbs && !self.elements()[kept].element.name().is_empty() || role.is_control());
            }
        } else if let Some(control) = control.filter(|_| element.state.focused) {
            self.elements()[control].element.state.focused = true;
        }
        if self.describer.opens_its_children(node, context.ancestry) {
            self.popups.push_back(Popup { node: index, is_its_children: true, opener: control, context });
        } else {
            self.add_children(index, context, control);
        }
    }

    /// Returns what must match, besides the object, for an element to keep its id.
    fn identity_key(&self, element: &Element, kind: Kind, context: Context) -> String {
        if let Some((_, place)) = context.cell {
            return format!("{kind:?} {place} {}", element.text);
        }
        match self.toolkit {
            // GTK 4 reuses a row's widget for the list's next item.
            Toolkit::Gtk4 if element.role == Role::Row => element.text.clone(),
            // Qt gives a new object the path of one that is gone.
            Toolkit::Qt => format!("{kind:?} {:?}", context.placement.host),
            _ => String::new(),
        }
    }

    fn is_worth_keeping(&self, element: &Element, context: Context, control: Option<usize>) -> bool {
        let around = control.map(|at| &self.nodes[self.composed.sources[at].node]);
        let is_shell_filling =
            around.is_some_and(|it| self.describer.wraps_a_button(it)) && context.in_control;
        let is_nameless = element.name().is_empty();
        match element.role {
            _ if element.bounds.is_empty() && element.role != Role::Web => false,
            // A table is read by the rows in view, and a sliver of one under its header is none.
            Role::Cell | Role::Row
                if context.in_rows
                    && element.visible.is_none_or(|it| it.height < element.bounds.height / 4.0) =>
            {
                false
            }
            Role::Btn | Role::Toggle => !is_shell_filling,
            Role::Txt | Role::Img | Role::Group | Role::Cell if context.in_control => false,
            Role::Txt => !is_nameless || element.state.focused,
            Role::Img => !is_nameless || element.is_operable() || !element.subrole.is_empty(),
            Role::Cell => !is_nameless || element.is_operable(),
            Role::Group => !is_nameless || !element.subrole.is_empty(),
            Role::Scroll => element.scroll.is_some(),
            _ => true,
        }
    }
}
