//! One read of an application: its objects as an outline.

use std::collections::{HashMap, HashSet};

use foveal_core::element::{Element, Entry, Role, ScrollState};
use foveal_core::geometry::{Point, Rect};
use foveal_core::text::squeezed;

use super::describe::{Setting, element};
use super::facts::Facts;
use super::habits::Habits;
use super::object::{Fault, Object, Value, tolerate};
use super::panes::{Pane, Part, Place, popup_place, sketch};
use crate::outline::{DEEPEST, MOST_NODES, Node, Outline, Standing};
use crate::screen::{NativeWindow, WindowKind};

/// A table with more rows is read by those in view. Each object takes a message or two.
const MOST_ROWS: usize = 100;
/// They repeat what other objects hold, or are nothing to act on.
const UNREAD: [&str; 6] = ["AXColumn", "AXScrollBar", "AXSplitter", "AXGrowArea", "AXRuler", "AXListMarker"];
const LEAVES: [&str; 6] =
    ["AXStaticText", "AXImage", "AXTextArea", "AXSlider", "AXIncrementor", "AXCheckBox"];

/// Gives each object a key that lasts.
pub struct Register<O> {
    /// By role too, since an application may use an object's name again.
    keys: HashMap<(O, String), String>,
    issued: u64,
    /// What the last read met.
    pub met: HashMap<String, Met<O>>,
}

pub struct Met<O> {
    pub object: O,
    pub role: Role,
    pub is_operable: bool,
    pub in_web: bool,
}

impl<O> Default for Register<O> {
    fn default() -> Self {
        Self { keys: HashMap::new(), issued: 0, met: HashMap::new() }
    }
}

struct Walk<'a, O> {
    register: &'a mut Register<O>,
    /// The windows are read by themselves, wherever else the tree has them.
    seen: HashSet<O>,
    focus: Option<O>,
    /// The popups on the screen that no object has been found for yet.
    popups: Vec<Place>,
    is_in_flux: bool,
    is_cut_short: bool,
    has_long_tables: bool,
}

pub fn outline<O: Object>(
    application: &O,
    natives: &[NativeWindow],
    habits: Habits,
    register: &mut Register<O>,
) -> Result<Outline, Fault> {
    let shown = || natives.iter().filter(|it| !it.hidden);
    let place = |it: &NativeWindow| (it.handle, it.bounds);
    let (sketch, objects) = sketch(application, &shown().map(place).collect::<Vec<_>>())?;
    let [bar, focus] = application.read(["AXMenuBar", "AXFocusedUIElement"])?;
    let level = |pane: &Pane| natives.iter().position(|it| Some(it.handle) == pane.handle);
    let mut panes: Vec<(&Pane, O)> = sketch.panes.iter().zip(objects).collect();
    panes.retain(|(pane, _)| match pane.part {
        Part::Badge => false,
        Part::Bare | Part::Floating => level(pane).is_some(),
        _ => true,
    });
    panes.sort_by_key(|(pane, _)| level(pane).unwrap_or(usize::MAX));
    let (popups, windows): (Vec<_>, Vec<_>) = panes.into_iter().partition(|(pane, _)| pane.part.is_popup());
    if register.keys.len() > 2 * MOST_NODES {
        register.keys.retain(|_, key| register.met.contains_key(key));
    }
    register.met.clear();
    let mut walk = Walk {
        register,
        seen: windows.iter().map(|(_, object)| object.clone()).collect(),
        focus: focus.object(),
        popups: shown().filter(|it| it.kind == WindowKind::Popup).map(place).collect(),
        is_in_flux: false,
        is_cut_short: false,
        has_long_tables: false,
    };
    let setting = Setting { in_terminal: habits.is_terminal, ..Setting::default() };
    let bar = walk.node(bar.object().as_ref(), setting, 0)?;
    // The front window goes first, in case there is too much.
    let mut roots: Vec<(&Pane, Node)> = Vec::new();
    for (pane, object) in windows.iter().rev() {
        walk.seen.remove(object);
        let Some(mut node) = walk.node(Some(object), setting, 0)? else { continue };
        let native = level(pane).map(|at| &natives[at]);
        walk.is_in_flux |= native.is_none_or(|it| !it.bounds.padded(2.0).encloses(&pane.frame));
        let is_shown = native.is_none_or(|it| !it.hidden);
        let floating = is_shown && matches!(pane.part, Part::Dialog | Part::Floating | Part::Sheet);
        node.standing = Standing::Window { host: native.map(|it| it.handle), floating, modal: pane.is_modal };
        roots.insert(0, (pane, node));
    }
    for (pane, object) in &popups {
        let owner = level(pane).and_then(|at| natives[at].owner);
        let Some(node) = walk.node(Some(object), setting, 0)? else { continue };
        match roots.iter().position(|(it, _)| it.handle == owner).or(roots.len().checked_sub(1)) {
            Some(at) => roots[at].1.children.push(node),
            None => roots.push((pane, node)),
        }
    }
    let bearer = roots.iter().enumerate().max_by_key(|(_, (it, _))| (it.part == Part::Standard, it.is_key));
    let after_bearer = bearer.map(|(at, _)| at + 1);
    let mut roots: Vec<Node> = roots.into_iter().map(|(_, node)| node).collect();
    if let Some((at, bar)) = after_bearer.zip(bar) {
        roots.insert(at, if sketch.is_frontmost { bar } else { put_away(bar) });
    }
    let caveat = match (walk.is_cut_short, walk.has_long_tables) {
        (true, _) => Some(format!("only {MOST_NODES} objects of the application were read, {DEEPEST} deep")),
        (_, true) => Some("a long table is read by its rows in view".into()),
        _ => None,
    };
    Ok(Outline { roots, is_active: sketch.is_frontmost, is_in_flux: walk.is_in_flux, caveat })
}

/// The screen shows another application's menu bar. This one's items can be named, and are out of view.
fn put_away(mut bar: Node) -> Node {
    bar.element.bounds = Rect::new(0.0, -1.0, 1.0, 1.0);
    for item in bar.children.iter_mut().filter(|it| it.element.bounds.is_empty()) {
        item.element.bounds = Rect::new(0.0, 0.0, 1.0, 1.0);
    }
    bar
}

impl<O: Object> Walk<'_, O> {
    fn node(&mut self, object: Option<&O>, setting: Setting, depth: usize) -> Result<Option<Node>, Fault> {
        let Some(object) = object.filter(|it| !self.seen.contains(it)) else { return Ok(None) };
        if depth >= DEEPEST || self.seen.len() >= MOST_NODES {
            self.is_cut_short = true;
            return Ok(None);
        }
        self.seen.insert(object.clone());
        let Some(facts) = tolerate(Facts::of(object))? else {
            self.is_in_flux = true;
            return Ok(None);
        };
        if UNREAD.contains(&facts.role.as_str()) {
            return Ok(None);
        }
        let mut element = element(&facts, &caption(&facts)?, setting);
        let Some(standing) = self.standing(&facts, &element, setting) else {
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
        let key = self.enter(object, &facts, &element, setting);
        let inside = Setting {
            parent: &facts.role,
            page: if element.role == Role::Web { Some(element.bounds) } else { setting.page },
            in_row: setting.in_row || matches!(facts.role.as_str(), "AXRow" | "AXList"),
            in_choices: setting.in_choices || element.subrole == "listbox",
            ..setting
        };
        let inside = match standing {
            Standing::Inline | Standing::Clipping => inside,
            Standing::Floating { .. } => Setting { in_row: false, ..inside },
            _ => Setting { parent: inside.parent, ..Setting::default() },
        };
        let mut children = Vec::new();
        for child in self.children(object, &facts, &mut element, setting)? {
            children.extend(self.node(Some(&child), inside, depth + 1)?);
        }
        match (element.role, standing) {
            (Role::Menu, Standing::Popup { .. }) => tidy_items(&mut children),
            (Role::Scroll, _) => element.scroll = scroll_state(element.bounds, &children),
            _ => {}
        }
        Ok(Some(Node { key, element, standing, children }))
    }

    fn enter(&mut self, object: &O, facts: &Facts<O>, element: &Element, setting: Setting) -> String {
        let Register { keys, issued, met } = &mut *self.register;
        let key = keys.entry((object.clone(), facts.role.clone())).or_insert_with(|| {
            *issued += 1;
            issued.to_string()
        });
        let (role, is_operable, in_web) = (element.role, element.is_operable(), setting.page.is_some());
        met.insert(key.clone(), Met { object: object.clone(), role, is_operable, in_web });
        key.clone()
    }

    /// `None` for a menu that is closed.
    fn standing(&mut self, facts: &Facts<O>, element: &Element, setting: Setting) -> Option<Standing> {
        let is_a_menu = facts.role == "AXMenu";
        // A `<select>` lists its options in a menu that is never drawn: the system shows one of its own.
        if is_a_menu && setting.page.is_some() {
            return (setting.parent != "AXPopUpButton").then_some(Standing::Floating { modal: false });
        }
        if is_a_menu || facts.role == "AXPopover" {
            let host = popup_place(facts.frame, &self.popups);
            self.popups.retain(|(handle, _)| Some(*handle) != host);
            return (host.is_some() || !is_a_menu).then_some(Standing::Popup { host, modal: is_a_menu });
        }
        Some(match (element.role, element.subrole.as_str()) {
            (Role::Window, "sheet") => Standing::Window { host: None, floating: true, modal: true },
            (_, "dialog" | "alertdialog") => Standing::Floating { modal: facts.is_modal },
            (_, "listbox") if setting.parent == "AXComboBox" => Standing::Floating { modal: false },
            (Role::Scroll | Role::Web, _) => Standing::Clipping,
            _ => Standing::Inline,
        })
    }

    fn children(
        &mut self,
        object: &O,
        facts: &Facts<O>,
        element: &mut Element,
        setting: Setting,
    ) -> Result<Vec<O>, Fault> {
        let list = |name| Ok(tolerate(object.get(name))?.map(Value::objects).unwrap_or_default());
        let (all, in_view) = match facts.role.as_str() {
            role if LEAVES.contains(&role) || element.state.secret => return Ok(Vec::new()),
            _ if setting.page.is_some() => return list("AXChildren"),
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
        let rows = if total > MOST_ROWS { list(in_view)? } else { Vec::new() };
        let Some(first) = rows.first() else { return list("AXChildren") };
        element.value = Some(match tolerate(first.get("AXIndex"))?.and_then(|it| it.number()) {
            Some(index) => format!("rows {} to {} of {total}", index + 1.0, index + rows.len() as f64),
            None => format!("{} of {total} rows", rows.len()),
        });
        self.has_long_tables = true;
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
    Ok(squeezed(&match value {
        Value::Text(text) if !text.is_empty() && subrole.text() != "AXSecureTextField" => text,
        _ => title.text(),
    }))
}

/// Separators go. An item that shows only while Option is held lies on the one before it, so it has no place.
fn tidy_items(items: &mut Vec<Node>) {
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
