//! One read of an application: its objects as an outline.

use std::collections::{HashMap, HashSet};

use foveal_core::element::{Element, Entry, Role, ScrollState};
use foveal_core::geometry::{Point, Rect};
use foveal_core::text::one_line;

use super::describe::{Ancestry, element};
use super::facts::Facts;
use super::object::{Fault, Object, Value, tolerate};
use super::panes::{Pane, PaneKind, WindowPlace, app_panes, popup_place};
use super::quirks::Quirks;
use crate::outline::{MAX_DEPTH, MAX_NODES, Node, Outline, Stacking};
use crate::screen::{NativeWindow, WindowKind};
use crate::values::shown_rows;

/// A table with more rows is read by those in view. Each object takes a message or two.
const MAX_ROWS: usize = 100;
/// Roles that are skipped, since they repeat other objects or are nothing to act on.
const SKIPPED_ROLES: [&str; 6] =
    ["AXColumn", "AXScrollBar", "AXSplitter", "AXGrowArea", "AXRuler", "AXListMarker"];
const LEAVES: [&str; 6] =
    ["AXStaticText", "AXImage", "AXTextArea", "AXSlider", "AXIncrementor", "AXCheckBox"];

/// Gives each object a key that lasts.
pub struct KeyRegistry<O> {
    /// By role too, since an application may use an object's name again.
    keys: HashMap<(O, String), String>,
    issued: u64,
    /// The objects that the last read visited, by key.
    pub visited: HashMap<String, Visited<O>>,
}

pub struct Visited<O> {
    pub object: O,
    pub role: Role,
    pub is_operable: bool,
    pub in_web: bool,
}

impl<O> Default for KeyRegistry<O> {
    fn default() -> Self {
        Self { keys: HashMap::new(), issued: 0, visited: HashMap::new() }
    }
}

struct Walk<'a, O> {
    registry: &'a mut KeyRegistry<O>,
    /// The windows are read by themselves, wherever else the tree has them.
    seen: HashSet<O>,
    focus: Option<O>,
    /// The popups on the screen that no object has been found for yet.
    popups: Vec<WindowPlace>,
    is_in_flux: bool,
    is_cut_short: bool,
}

pub fn outline<O: Object>(
    application: &O,
    natives: &[NativeWindow],
    quirks: Quirks,
    registry: &mut KeyRegistry<O>,
) -> Result<Outline, Fault> {
    let shown = || natives.iter().filter(|it| !it.hidden);
    let place = |it: &NativeWindow| (it.handle, it.bounds);
    let (app_panes, objects) = app_panes(application, &shown().map(place).collect::<Vec<_>>())?;
    let [bar, focus] = application.read(["AXMenuBar", "AXFocusedUIElement"])?;
    let level = |pane: &Pane| natives.iter().position(|it| Some(it.handle) == pane.handle);
    let mut panes: Vec<(&Pane, O)> = app_panes.panes.iter().zip(objects).collect();
    panes.retain(|(pane, _)| match pane.kind {
        PaneKind::Badge => false,
        PaneKind::Bare | PaneKind::Floating => level(pane).is_some(),
        _ => true,
    });
    panes.sort_by_key(|(pane, _)| level(pane).unwrap_or(usize::MAX));
    let (popups, windows): (Vec<_>, Vec<_>) = panes.into_iter().partition(|(pane, _)| pane.kind.is_popup());
    if registry.keys.len() > 2 * MAX_NODES {
        registry.keys.retain(|_, key| registry.visited.contains_key(key));
    }
    registry.visited.clear();
    let mut walk = Walk {
        registry,
        seen: windows.iter().map(|(_, object)| object.clone()).collect(),
        focus: focus.object(),
        popups: shown().filter(|it| it.kind == WindowKind::Popup).map(place).collect(),
        is_in_flux: false,
        is_cut_short: false,
    };
    let ancestry = Ancestry { in_terminal: quirks.is_terminal, ..Ancestry::default() };
    let bar = walk.node(bar.object().as_ref(), ancestry, 0)?;
    // The front window goes first, in case there is too much.
    let mut roots: Vec<(&Pane, Node)> = Vec::new();
    for (pane, object) in windows.iter().rev() {
        walk.seen.remove(object);
        let Some(mut node) = walk.node(Some(object), ancestry, 0)? else { continue };
        let native = level(pane).map(|at| &natives[at]);
        walk.is_in_flux |= native.is_none_or(|it| !it.bounds.padded(2.0).encloses(&pane.frame));
        let is_shown = native.is_none_or(|it| !it.hidden);
        let floating =
            is_shown && matches!(pane.kind, PaneKind::Dialog | PaneKind::Floating | PaneKind::Sheet);
        node.stacking = Stacking::Window { host: native.map(|it| it.handle), floating, modal: pane.is_modal };
        roots.insert(0, (pane, node));
    }
    for (pane, object) in &popups {
        let owner = level(pane).and_then(|at| natives[at].owner);
        let Some(node) = walk.node(Some(object), ancestry, 0)? else { continue };
        match roots.iter().position(|(it, _)| it.handle == owner).or(roots.len().checked_sub(1)) {
            Some(at) => roots[at].1.children.push(node),
            None => roots.push((pane, node)),
        }
    }
    let bar_owner =
        roots.iter().enumerate().max_by_key(|(_, (it, _))| (it.kind == PaneKind::Standard, it.is_key));
    let after_owner = bar_owner.map(|(at, _)| at + 1);
    let mut roots: Vec<Node> = roots.into_iter().map(|(_, node)| node).collect();
    if let Some((at, bar)) = after_owner.zip(bar) {
        roots.insert(at, if app_panes.is_frontmost { bar } else { out_of_view(bar) });
    }
    let Walk { is_in_flux, is_cut_short, .. } = walk;
    Ok(Outline { roots, is_active: app_panes.is_frontmost, is_in_flux, is_cut_short, ..Outline::default() })
}

/// Marks a menu bar as out of view, since the screen shows another application's. Its items can still be named.
fn out_of_view(mut bar: Node) -> Node {
    bar.element.bounds = Rect::new(0.0, -1.0, 1.0, 1.0);
    for item in bar.children.iter_mut().filter(|it| it.element.bounds.is_empty()) {
        item.element.bounds = Rect::new(0.0, 0.0, 1.0, 1.0);
    }
    bar
}

impl<O: Object> Walk<'_, O> {
    fn node(&mut self, object: Option<&O>, ancestry: Ancestry, depth: usize) -> Result<Option<Node>, Fault> {
        let Some(object) = object.filter(|it| !self.seen.contains(it)) else { return Ok(None) };
        if depth >= MAX_DEPTH || self.seen.len() >= MAX_NODES {
            self.is_cut_short = true;
            return Ok(None);
        }
        self.seen.insert(object.clone());
        let Some(facts) = tolerate(Facts::of(object))? else {
            self.is_in_flux = true;
            return Ok(None);
        };
        if SKIPPED_ROLES.contains(&facts.role.as_str()) {
            return Ok(None);
        }
        let mut element = element(&facts, &caption(&facts)?, ancestry);
        let Some(stacking) = self.stacking(&facts, &element, ancestry) else {
            // A menu that is closed here may be found open by its window.
            self.seen.remove(object);
            return Ok(None);
        };
        // Each row of a table says that it has the focus, but a field is to be believed.
        element.state.focused =
            self.focus.as_ref() == Some(object) || (facts.is_focused && element.is_typable());
        // Editors take keys although they take no value, so only a plain field is asked.
        if facts.role == "AXTextField" && element.entry == Entry::Line && !element.state.secret {
            element.state.readonly =
                !facts.is_disabled && tolerate(object.is_settable("AXValue"))? == Some(false);
        }
        let key = self.enter(object, &facts, &element, ancestry);
        let inside = Ancestry {
            parent: &facts.role,
            page: if element.role == Role::Web { Some(element.bounds) } else { ancestry.page },
            in_row: ancestry.in_row || matches!(facts.role.as_str(), "AXRow" | "AXList"),
            in_choices: ancestry.in_choices || element.subrole == "listbox",
            ..ancestry
        };
        let inside = match stacking {
            Stacking::Inline | Stacking::Clipping => inside,
            Stacking::Floating { .. } => Ancestry { in_row: false, ..inside },
            _ => Ancestry { parent: inside.parent, ..Ancestry::default() },
        };
        let mut node = Node { key, element, stacking, ..Node::default() };
        for child in self.children(object, &facts, &mut node, ancestry)? {
            node.children.extend(self.node(Some(&child), inside, depth + 1)?);
        }
        match (node.element.role, stacking) {
            (Role::Menu, Stacking::Popup { .. }) => clean_menu_items(&mut node.children),
            (Role::Scroll, _) => node.element.scroll = scroll_state(node.element.bounds, &node.children),
            _ => {}
        }
        Ok(Some(node))
    }

    fn enter(&mut self, object: &O, facts: &Facts<O>, element: &Element, ancestry: Ancestry) -> String {
        let KeyRegistry { keys, issued, visited } = &mut *self.registry;
        let key = keys.entry((object.clone(), facts.role.clone())).or_insert_with(|| {
            *issued += 1;
            issued.to_string()
        });
        let (role, is_operable, in_web) = (element.role, element.is_operable(), ancestry.page.is_some());
        visited.insert(key.clone(), Visited { object: object.clone(), role, is_operable, in_web });
        key.clone()
    }

    /// `None` for a menu that is closed.
    fn stacking(&mut self, facts: &Facts<O>, element: &Element, ancestry: Ancestry) -> Option<Stacking> {
        let is_a_menu = facts.role == "AXMenu";
        // A `<select>` lists its options in a menu that is never drawn: the system shows one of its own.
        if is_a_menu && ancestry.page.is_some() {
            return (ancestry.parent != "AXPopUpButton").then_some(Stacking::Floating { modal: false });
        }
        if is_a_menu || facts.role == "AXPopover" {
            let host = popup_place(facts.frame, &self.popups);
            self.popups.retain(|(handle, _)| Some(*handle) != host);
            return (host.is_some() || !is_a_menu).then_some(Stacking::Popup { host, modal: is_a_menu });
        }
        Some(match (element.role, element.subrole.as_str()) {
            (Role::Window, "sheet") => Stacking::Window { host: None, floating: true, modal: true },
            (_, "dialog" | "alertdialog") => Stacking::Floating { modal: facts.is_modal },
            (_, "listbox") if ancestry.parent == "AXComboBox" => Stacking::Floating { modal: false },
            (Role::Scroll | Role::Web, _) => Stacking::Clipping,
            _ => Stacking::Inline,
        })
    }

    fn children(
        &self,
        object: &O,
        facts: &Facts<O>,
        Node { element, has_unread_rows, .. }: &mut Node,
        ancestry: Ancestry,
    ) -> Result<Vec<O>, Fault> {
        let list = |name| Ok(tolerate(object.get(name))?.map(Value::objects).unwrap_or_default());
        let (all, in_view) = match facts.role.as_str() {
            role if LEAVES.contains(&role) || element.state.secret => return Ok(Vec::new()),
            _ if ancestry.page.is_some() => return list("AXChildren"),
            "AXMenuBarItem" if self.popups.is_empty() => return Ok(Vec::new()),
            "AXMenuItem" => {
                let submenu: Vec<O> = list("AXChildren")?;
                element.state.expanded = (!submenu.is_empty()).then_some(false);
                return Ok(submenu);
            }
            "AXTable" | "AXOutline" => ("AXRows", "AXVisibleRows"),
            "AXList" | "AXGrid" => ("AXChildren", "AXVisibleChildren"),
            _ => return list("AXChildren"),
        };
        let total = tolerate(object.count(all))?.unwrap_or_default();
        let rows = if total > MAX_ROWS { list(in_view)? } else { Vec::new() };
        let Some(first) = rows.first() else { return list("AXChildren") };
        element.value = Some(match tolerate(first.get("AXIndex"))?.and_then(|it| it.number()) {
            Some(index) => shown_rows(index as usize..index as usize + rows.len(), total),
            None => format!("{} of {total} rows", rows.len()),
        });
        *has_unread_rows = true;
        Ok([list("AXHeader")?, rows].concat())
    }
}

fn caption<O: Object>(facts: &Facts<O>) -> Result<String, Fault> {
    let Some(caption) = facts.caption.as_ref().filter(|_| facts.description.is_empty()) else {
        return Ok(String::new());
    };
    let Some([subrole, value, title]) = tolerate(caption.read(["AXSubrole", "AXValue", "AXTitle"]))? else {
        return Ok(String::new());
    };
    Ok(one_line(&match value {
        Value::Text(text) if !text.is_empty() && subrole.text() != "AXSecureTextField" => text,
        _ => title.text(),
    }))
}

/// Drops separators. An item shown only while Option is held overlaps the one before, so its bounds are unknown.
fn clean_menu_items(items: &mut Vec<Node>) {
    items.retain(|it| !(it.element.name().is_empty() && it.element.state.disabled && it.children.is_empty()));
    let mut before = Rect::default();
    for Node { element, .. } in items {
        if !before.is_empty() && (element.bounds.is_empty() || element.bounds == before) {
            (element.bounds, element.state.has_unknown_bounds) = (before, true);
        }
        before = element.bounds;
    }
}

fn scroll_state(view: Rect, children: &[Node]) -> Option<ScrollState> {
    let content = Rect::around(children.iter().map(|it| it.element.bounds).filter(|it| !it.is_empty()))?;
    let all = content.union(&view);
    let range = Point { x: (all.width - view.width).floor(), y: (all.height - view.height).floor() };
    let offset = Point { x: (view.x - all.x).floor(), y: (view.y - all.y).floor() };
    (range.x > 0.0 || range.y > 0.0).then_some(ScrollState { offset, range })
}
