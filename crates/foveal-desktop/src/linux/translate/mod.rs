//! Translates a walk's nodes into an outline, with each toolkit's quirks undone.

mod arrangement;
mod cells;
mod describe;
mod names;
mod placement;
mod windows;

use std::collections::{HashMap, HashSet};

use foveal_core::element::{Element, Role};
use foveal_core::geometry::Rect;
use foveal_core::sheet::CellAddress;

pub use placement::fills;

use super::atspi::link::Object;
use super::atspi::sheet::panes_of;
use super::atspi::tab_bar::Arrows;
use super::atspi::unchanged::Place;
use super::atspi::vocabulary::{Kind, State, Toolkit};
use super::atspi::walk::Node;
use crate::outline::{self, MAX_NODES, Outline, Stacking};
use crate::screen::NativeWindow;
use crate::values::first_name;
use arrangement::{ROW_STRIDE, name_check_cells, place_in_table};
use describe::Ancestry;
use placement::Placement;

const MAX_SUBWINDOW_LEVEL: u32 = 24;
const GROUP_TITLE: Rect = Rect::new(2.0, 2.0, 40.0, 16.0);

#[derive(Default)]
pub struct Translation {
    pub outline: Outline,
    /// The index of the walk's node behind each key of the outline.
    pub indices: HashMap<String, usize>,
    /// The address behind each key that stands for a sheet's cell.
    pub cells: HashMap<String, CellAddress>,
    /// Where each of the walk's nodes is drawn.
    pub places: HashMap<usize, Place>,
    /// The native windows that no node accounts for.
    pub unclaimed: Vec<NativeWindow>,
}

/// The state that a node inherits from its ancestors.
#[derive(Clone, Copy)]
struct Context {
    placement: Placement,
    ancestry: Ancestry,
    in_control: bool,
    /// The innermost control is only a shell around a button.
    in_shell: bool,
    /// For a window's own children, its bounds.
    window: Option<Rect>,
    /// For a cell that Qt makes anew at every change, its table's node and its place in that.
    cell: Option<(usize, usize)>,
    /// The nearest box with a name or a tooltip that holds nothing but this node.
    holder: Option<usize>,
}

impl Context {
    /// A window or a popup takes nothing over from what lies around it.
    fn new(placement: Placement) -> Self {
        let (ancestry, in_control, in_shell, window, cell, holder) = Default::default();
        Self { placement, ancestry, in_control, in_shell, window, cell, holder }
    }
}

#[derive(Default)]
struct Translator<'a> {
    nodes: &'a [Node],
    toolkit: Toolkit,
    /// Whether the display server lists popup windows. A Wayland compositor does not.
    lists_popups: bool,
    done: HashSet<&'a Object>,
    subwindows: u32,
    result: Translation,
}

pub fn translate(
    nodes: &[Node],
    roots: &[usize],
    toolkit: Toolkit,
    natives: Option<&[NativeWindow]>,
) -> Translation {
    let lists_popups = natives.is_some_and(|all| all.iter().all(|it| it.knows_its_place));
    let outline = Outline {
        is_active: roots.iter().any(|&root| nodes[root].states.has(State::Active)),
        is_cut_short: nodes.len() >= MAX_NODES,
        // Chromium's may be a mere bubble, and GTK 4's is a tooltip. Both leave the pointer free.
        has_modal_popups: lists_popups && !matches!(toolkit, Toolkit::Chromium | Toolkit::Gtk4),
        ..Outline::default()
    };
    let result =
        Translation { outline, unclaimed: natives.unwrap_or_default().into(), ..Translation::default() };
    let mut translator = Translator { nodes, toolkit, lists_popups, result, ..Translator::default() };
    translator.add_windows(roots, natives);
    translator.result
}

/// Returns a node that only groups others. Composing drops it, and keeps the grouping.
fn wrapper(children: Vec<outline::Node>) -> outline::Node {
    let element = Element { role: Role::Group, ..Element::default() };
    outline::Node {
        key: format!("around {}", children[0].key),
        element,
        children,
        ..outline::Node::default()
    }
}

/// A table lists its cells with no rows between, so this makes one.
fn row_of(cells: Vec<outline::Node>) -> outline::Node {
    let mut row = wrapper(cells);
    let elements = || row.children.iter().map(|it| &it.element);
    let (bounds, incidental) =
        (Rect::around(elements().map(|it| it.bounds)), elements().all(|it| it.state.incidental));
    (row.element.role, row.element.bounds, row.element.state.incidental) =
        (Role::Row, bounds.unwrap_or_default(), incidental);
    (row.clip, row.is_scrolled_away) = (row.children[0].clip, row.children[0].is_scrolled_away);
    row
}

/// Strips an element of all that would make composing keep it.
fn blank(element: &mut Element) {
    let mut group = Element { role: Role::Group, bounds: element.bounds, ..Element::default() };
    group.state.focused = element.state.focused;
    *element = group;
}

impl Translator<'_> {
    /// An element keeps its id while both its object and its `identity` stay the same.
    fn outline_node(
        &mut self,
        index: usize,
        identity: &str,
        mut element: Element,
        context: Context,
    ) -> outline::Node {
        let node = &self.nodes[index];
        let Object { owner, path } = &self.nodes[context.cell.map_or(index, |(table, _)| table)].object;
        let key = format!("{owner}{path} {identity}");
        self.result.indices.insert(key.clone(), index);
        element.state.has_unknown_bounds = !context.placement.is_sure;
        let has_unread_rows = node.partial_rows().is_some() || node.is_recycling;
        outline::Node { key, element, has_unread_rows, ..outline::Node::default() }
    }

    fn identity(&self, element: &Element, kind: Kind, context: Context) -> String {
        match (context.cell, self.toolkit) {
            (Some((_, place)), _) => format!("{kind:?} {place} {}", element.text),
            // GTK 4 reuses a row's widget for the list's next item.
            (_, Toolkit::Gtk4) if element.role == Role::Row => element.text.clone(),
            // Qt gives a new object the path of one that is gone.
            (_, Toolkit::Qt) => format!("{kind:?} {:?}", context.placement.host),
            _ => String::new(),
        }
    }

    fn children(&mut self, index: usize, context: Context) -> Vec<outline::Node> {
        let (nodes, node) = (self.nodes, &self.nodes[index]);
        let ancestry = Ancestry {
            parent: node.facts.kind,
            parent_has_a_scroll_bar: node.children.iter().any(|&at| nodes[at].facts.kind == Kind::ScrollBar),
            parent_has_focus: node.states.has(State::Focused),
            ..context.ancestry
        };
        let (context, placed) = (Context { ancestry, ..context }, |it: Rect| context.placement.apply(it));
        let (rows_area, tabs_area) = (
            self.rows_area(node).map(placed),
            Arrows::of(node, nodes, self.toolkit).map(|it| placed(it.room)),
        );
        if node.sheet.is_some() {
            return self.sheet_rows(index, context);
        }
        let top_of =
            |at: usize| (nodes[at].facts.kind == Kind::Cell).then(|| nodes[at].extents.map(|it| it.y));
        let row_at = |at: usize| place_in_table(nodes, node, at) / ROW_STRIDE;
        let is_same_row = |&a: &usize, &b: &usize| match (top_of(a), top_of(b)) {
            // Cells out of view have no place.
            (Some(None), Some(None)) if node.rows.is_some() => row_at(a) == row_at(b),
            (one, other) => one.is_some() && one == other,
        };
        let mut children = Vec::new();
        for row in self.in_reading_order(node, ancestry).chunk_by(is_same_row) {
            let mut cells = Vec::new();
            for &at in row {
                let Some(mut child) = self.child(index, at, context) else { continue };
                child.clip = match nodes[at].facts.kind {
                    Kind::Header => None,
                    Kind::Tab => tabs_area,
                    _ => rows_area,
                };
                // A long table is read by the rows in view, and a sliver of one under its header is none.
                let Element { role, bounds, .. } = child.element;
                let shown = child.clip.and_then(|clip| clip.intersection(&bounds));
                let is_a_sliver =
                    child.clip.is_some() && shown.is_none_or(|it| it.height < bounds.height / 4.0);
                if is_a_sliver && matches!(role, Role::Cell | Role::Row) && node.partial_rows().is_some() {
                    blank(&mut child.element);
                }
                cells.push(child);
            }
            let is_a_row =
                node.facts.kind == Kind::Table && cells.iter().any(|it| it.element.role != Role::Group);
            children.extend(match cells.len() {
                0 | 1 => cells,
                _ if is_a_row => vec![row_of(cells)],
                _ => vec![wrapper(cells)],
            });
        }
        if node.rows.is_some() {
            name_check_cells(&mut children, &mut String::new());
        }
        children
    }

    fn child(&mut self, parent: usize, index: usize, mut context: Context) -> Option<outline::Node> {
        let (outer, node, ancestry) = (&self.nodes[parent], &self.nodes[index], context.ancestry);
        context.placement = arrangement::corrected(outer, node, context.placement);
        // A tool button or a field may have its name only on the boxes that hold nothing else.
        let is_named = !outer.facts.name.is_empty() || !outer.facts.description.is_empty();
        let is_a_holder = outer.children.len() == 1
            && matches!(outer.facts.kind, Kind::Panel | Kind::Filler | Kind::ToolBar);
        context.holder = if is_named { Some(parent) } else { context.holder }.filter(|_| is_a_holder);
        let is_remade = outer.rows.is_some() && self.toolkit == Toolkit::Qt;
        context.cell = is_remade.then(|| (parent, place_in_table(self.nodes, outer, index)));
        let is_popup = match node.facts.kind {
            Kind::Menu | Kind::List | Kind::ListBox if ancestry.parent == Kind::ComboBox => true,
            Kind::Menu if !ancestry.in_web && !self.opens_its_children(node, ancestry) => true,
            _ => self.is_popover(node),
        };
        if is_popup { self.popup(index, false, context) } else { self.widget(index, context) }
    }

    fn widget(&mut self, index: usize, mut context: Context) -> Option<outline::Node> {
        let node = &self.nodes[index];
        let (kind, is_qt) = (node.facts.kind, self.toolkit == Toolkit::Qt);
        if kind == Kind::ScrollBar || !self.done.insert(&node.object) {
            return None;
        }
        let mut element = self.element(node, context.ancestry);
        element.bounds = node.extents.map(|it| context.placement.apply(it)).unwrap_or_default();
        self.result.places.insert(index, (context.placement.host, element.bounds));
        // A sheet with frozen rows or columns comes in parts, and the largest stands for all.
        let table = if kind == Kind::Spreadsheet { node.children.first().copied() } else { Some(index) };
        if let Some(table) = table.filter(|&at| self.nodes[at].sheet.is_some()) {
            let panes = panes_of(self.nodes, table);
            panes.last().filter(|&&largest| largest == table)?;
            let around = Rect::around(panes.iter().filter_map(|&at| self.nodes[at].extents));
            element.bounds = context.placement.apply(around?);
        }
        if let Some(holder) =
            context.holder.filter(|_| element.role.is_control() && element.name().is_empty())
        {
            element.label =
                first_name(&[&self.name(&self.nodes[holder]), &self.description(&self.nodes[holder])]);
        }
        if node.is_drawn_combo && element.label.is_empty() {
            element.label = self.description(node);
        }
        // Qt moves a dock's other tabs beyond the window's corner instead of hiding them.
        let is_parked =
            |window: Rect| element.bounds.right() < window.x && element.bounds.bottom() < window.y;
        if context.window.take().is_some_and(is_parked) && is_qt {
            return None;
        }
        // The tick of a Qt group box is in its title.
        let is_group_box = element.role == Role::Chk && is_qt && !node.children.is_empty();
        if is_group_box {
            let title = GROUP_TITLE.scaled(context.placement.scale);
            element.bounds = title.moved(element.bounds.x, element.bounds.y);
        }
        element.scroll = self.scroll_state(index, context.placement);
        match element.role {
            _ if kind == Kind::Frame && is_qt => {
                (element.role, element.text) = (Role::Window, std::mem::take(&mut element.label));
            }
            Role::Group if element.scroll.is_some() => element.role = Role::Scroll,
            Role::Btn | Role::Toggle if context.in_shell => blank(&mut element),
            Role::Input if context.in_shell && self.toolkit == Toolkit::Gtk3 => element.label.clear(),
            _ => {}
        }
        // A GTK 3 tab holds its page, and a group box its fields. Those are no part of the control.
        let holds_others = is_group_box || (element.role == Role::Tab && self.toolkit != Toolkit::Gtk4);
        if element.is_operable() && !element.bounds.is_empty() && !holds_others {
            (context.in_control, context.in_shell) = (true, self.wraps_a_button(node));
        }
        let stacking = self.stacking(node, &element, context.ancestry);
        let mut own = self.outline_node(index, &self.identity(&element, kind, context), element, context);
        // With no scroll bar, nothing tells whether a terminal has more lines.
        own.has_unread_rows |= kind == Kind::Terminal && !context.ancestry.parent_has_a_scroll_bar;
        (own.stacking, own.is_scrolled_away) = (stacking, node.is_scrolled_away);
        context.ancestry.in_web |= kind == Kind::WebDocument;
        context.ancestry.in_choices |= kind == Kind::ComboBox;
        let children = match self.opens_its_children(node, context.ancestry) {
            true => Vec::from_iter(self.popup(index, true, context)),
            false => self.children(index, context),
        };
        Some(match holds_others {
            true => wrapper([own].into_iter().chain(children).collect()),
            false => outline::Node { children, ..own },
        })
    }

    fn stacking(&mut self, node: &Node, element: &Element, ancestry: Ancestry) -> Stacking {
        let (kind, has) = (node.facts.kind, |state| node.states.has(state));
        let floating = Stacking::Floating { modal: has(State::Modal) };
        // Qt has no role for a box that scrolls, and cuts every widget off at its parent's edge.
        let clips =
            kind.scrolls() || node.rows.is_some() || node.sheet.is_some() || self.toolkit == Toolkit::Qt;
        match (element.role, element.subrole.as_str()) {
            // Of the windows inside a window, only the active one is known to be on top.
            (Role::Window, _) if has(State::Focused) || has(State::Active) => {
                Stacking::Subwindow { level: MAX_SUBWINDOW_LEVEL }
            }
            (Role::Window, _) => {
                self.subwindows += 1;
                Stacking::Subwindow { level: self.subwindows.min(MAX_SUBWINDOW_LEVEL - 1) }
            }
            (_, "dialog" | "alertdialog" | "popover") => floating,
            (_, "listbox") | (Role::Menu, "") if ancestry.in_web => floating,
            _ if clips && node.extents.is_some() => Stacking::Clipping,
            _ => Stacking::Inline,
        }
    }
}
