//! Visits what an application shows, with all calls under way at once, and skips what is hidden.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use foveal_core::geometry::Rect;
use foveal_core::lock;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::drop_downs::mark_drop_downs;
use super::facts::{Facts, MANY_CHILDREN, Relations};
use super::link::{Link, Object};
use super::mapped::{is_mapped, is_stack};
use super::rows::{self, RowsInView};
use super::sheet::{NamedCell, Sheet, SheetReader};
use super::unchanged::Unchanged;
use super::visibility::{Inherited, Visibility, says_hidden, visibility};
use super::vocabulary::{ACCESSIBLE, COMPONENT, Kind, SELECTION, State, States, TABLE, TEXT, Toolkit, VALUE};
use crate::outline::{MAX_DEPTH, MAX_NODES};
use crate::values::RangeValue;

const LONGEST_TEXT: i32 = 20_000;
const MANY_ROWS: usize = 100;
const LARGEST_TOOL_BUTTON: f64 = 64.0;
const MAX_VISITS_AT_ONCE: usize = 128;

#[derive(Debug, Clone)]
pub struct Node {
    pub object: Object,
    pub facts: Facts,
    pub states: States,
    /// In the toolkit's units. `None` for what only groups others.
    pub extents: Option<Rect>,
    pub text: Option<String>,
    pub number: Option<RangeValue>,
    /// The name of what labels it.
    pub label: String,
    pub placeholder: String,
    /// The option that a combo box in a web page holds.
    pub chosen: String,
    pub rows: Option<RowsInView>,
    /// It, or something around it, is switched off.
    pub is_disabled: bool,
    /// It is out of view, and the toolkit does not tell where.
    pub is_scrolled_away: bool,
    is_stack: bool,
    /// A GTK 4 list, which keeps some hundred rows ready around those in view.
    pub is_recycling: bool,
    /// A cell that draws a tick box.
    pub is_check_cell: bool,
    /// A combo box that the application has made of other widgets.
    pub is_drawn_combo: bool,
    pub sheet: Option<Arc<Sheet>>,
    /// Of a terminal.
    pub line_height: Option<f64>,
    pub children: Vec<usize>,
}

impl Node {
    /// Returns which rows were read, if some were not.
    pub fn partial_rows(&self) -> Option<&RowsInView> {
        self.rows.as_ref().filter(|it| it.count < it.total)
    }
}

pub struct CachedFacts {
    pub facts: Facts,
    pub is_current: bool,
    pub is_hidden: bool,
    /// States that came with the facts. Only the next walk may use them.
    pub states: Option<States>,
}

pub struct Walk<'a> {
    pub link: &'a Link,
    pub known: &'a Mutex<HashMap<Object, CachedFacts>>,
    /// With no popup on the screen, no menu can be open.
    pub may_have_popups: bool,
    pub unchanged: &'a Unchanged<'a>,
    pub named_cells: &'a [NamedCell],
}

fn is_a_sheet(facts: &Facts, inherited: Inherited) -> bool {
    facts.kind == Kind::Table && inherited.kind == Kind::Spreadsheet
}

impl Walk<'_> {
    /// The nodes, and the indices of those for `tops` that are shown.
    pub async fn run(&self, tops: Vec<Object>) -> (Vec<Node>, Vec<usize>) {
        let mut waiting: Vec<(Object, Inherited)> =
            tops.into_iter().rev().map(|top| (top, Inherited::default())).collect();
        let mut visits = FuturesUnordered::new();
        let (mut nodes, mut roots, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        let mut visited: HashMap<Object, u8> = HashMap::new();
        while nodes.len() < MAX_NODES {
            while visits.len() < MAX_VISITS_AT_ONCE
                && let Some((object, inherited)) = waiting.pop()
            {
                // GTK 3 lists an open combo list in two places. More would be a cycle.
                let count = visited.entry(object.clone()).or_default();
                if *count >= 2 || inherited.depth >= MAX_DEPTH {
                    continue;
                }
                *count += 1;
                match inherited.slot.and_then(|slot| Some((slot, self.unchanged.copy(&object, &mut nodes)?)))
                {
                    Some(((parent, place), index)) => slots.push((parent, place, index)),
                    None => visits.push(async move { (inherited, self.visit(object, inherited).await) }),
                }
            }
            let Some((inherited, found)) = visits.next().await else { break };
            let Some((node, children)) = found else { continue };
            let index = nodes.len();
            match inherited.slot {
                Some((parent, place)) => slots.push((parent, place, index)),
                None => roots.push(index),
            }
            let for_children = self.for_children(&node, inherited);
            let placed = children.into_iter().enumerate().rev();
            waiting.extend(
                placed
                    .map(|(place, child)| (child, Inherited { slot: Some((index, place)), ..for_children })),
            );
            nodes.push(node);
        }
        slots.sort_unstable();
        for (parent, _, child) in slots {
            nodes[parent].children.push(child);
        }
        mark_drop_downs(&mut nodes, &lock(self.known));
        (nodes, roots)
    }

    fn for_children(&self, node: &Node, inherited: Inherited) -> Inherited {
        let kind = node.facts.kind;
        let is_beyond = node
            .extents
            .map_or(inherited.overflows, |it| inherited.view.is_some_and(|view| !view.encloses(&it)));
        let is_folded = match kind {
            Kind::Tab => !node.states.has(State::Selected),
            Kind::Menu | Kind::ComboBox | Kind::ScrollPane => true,
            _ => node.states.has(State::Expandable) && !node.states.has(State::Expanded),
        };
        Inherited {
            overflows: kind == Kind::Viewport
                || node.rows.as_ref().map_or(is_beyond && !is_folded, |it| it.count == it.total),
            is_recycling: node.is_recycling,
            slot: None,
            depth: inherited.depth + 1,
            kind,
            is_stack: node.is_stack || node.extents.is_none(),
            is_disabled: node.is_disabled && self.link.toolkit == Toolkit::Gtk4,
            in_web: inherited.in_web || kind == Kind::WebDocument,
            view: node.extents.filter(|_| kind.scrolls()).or(inherited.view),
        }
    }

    async fn facts(&self, object: &Object) -> Option<(Facts, Option<States>)> {
        let earlier = match lock(self.known).get_mut(object) {
            Some(known) if known.is_current => return Some((known.facts.clone(), known.states.take())),
            // Qt gives a new object the path of one that is gone.
            known => known.filter(|_| self.link.toolkit != Toolkit::Qt).map(|it| it.facts.clone()),
        };
        Some((Facts::fetch(self.link, object, earlier.as_ref()).await?, None))
    }

    async fn visit(&self, object: Object, inherited: Inherited) -> Option<(Node, Vec<Object>)> {
        let link = self.link;
        if let Some(view) = inherited.view.filter(|_| inherited.is_recycling) {
            link.extents(&object).await?.intersection(&view)?;
        }
        if self.is_still_hidden(&object, inherited).await {
            return None;
        }
        let (mut facts, states) = self.facts(&object).await?;
        if states.is_some_and(|it| says_hidden(&facts, it)) || facts.kind == Kind::Separator {
            self.remember(&object, &facts, inherited, true);
            return None;
        }
        let (states, extents) = tokio::join!(
            async { if states.is_some() { states } else { link.states(&object).await } },
            async { if facts.interfaces.has(COMPONENT) { link.extents(&object).await } else { None } },
        );
        let states = states?;
        let is_disabled =
            inherited.is_disabled || !(states.has(State::Sensitive) || states.has(State::Enabled));
        let visibility = visibility(link.toolkit, &facts, states, extents, inherited);
        let is_shown = visibility != Visibility::Hidden
            && (is_disabled || self.is_mapped(&object, &facts, extents, inherited).await);
        if !is_shown {
            self.remember(&object, &facts, inherited, true);
            return None;
        }
        let (relations, (children, rows), text, number, placeholder, chosen) = tokio::join!(
            self.relations(&object, &facts, inherited),
            self.children(&object, &facts, states, extents, inherited),
            self.text(&object, &facts, inherited),
            self.number(&object, &facts),
            self.placeholder(&object, &facts),
            self.chosen(&object, &facts, inherited),
        );
        if rows.is_none() && !children.is_empty() {
            facts.children = Some(children.clone());
        }
        let is_stack = link.toolkit == Toolkit::Gtk4
            && facts.kind == Kind::Panel
            && is_stack(link, &object, &children).await;
        facts.relations = relations;
        let (sheet, line_height, is_check_cell, tooltip) = tokio::join!(
            self.sheet(&object, &facts, extents, inherited),
            self.line_height(&object, &facts),
            self.is_check_cell(&object, &facts),
            self.tooltip(&object, &facts, states, extents),
        );
        facts.description = tooltip.unwrap_or(facts.description);
        self.remember(&object, &facts, inherited, false);
        let label = match facts.relations.as_ref().and_then(|it| it.label.as_ref()) {
            Some(label) => self.name_of(label).await,
            None => String::new(),
        };
        let node = Node {
            is_recycling: link.toolkit == Toolkit::Gtk4
                && facts.kind == Kind::List
                && facts.child_count > MANY_ROWS,
            object,
            facts,
            states,
            extents,
            text,
            number,
            label,
            placeholder,
            chosen: chosen.unwrap_or_default(),
            rows,
            is_disabled,
            is_scrolled_away: visibility == Visibility::ScrolledAway,
            is_stack,
            is_check_cell,
            is_drawn_combo: false,
            sheet,
            line_height,
            children: Vec::new(),
        };
        Some((node, children))
    }

    /// Most objects of a large application stay hidden, and their names need not be asked for again.
    async fn is_still_hidden(&self, object: &Object, inherited: Inherited) -> bool {
        let link = self.link;
        let facts = lock(self.known).get(object).filter(|it| it.is_hidden).map(|it| it.facts.clone());
        let Some(facts) = facts.filter(|_| link.toolkit == Toolkit::Gtk3) else { return false };
        if facts.kind == Kind::Separator {
            return true;
        }
        let Some(states) = link.states(object).await.filter(|&it| !says_hidden(&facts, it)) else {
            return true;
        };
        let extents = if facts.interfaces.has(COMPONENT) { link.extents(object).await } else { None };
        visibility(link.toolkit, &facts, states, extents, inherited) == Visibility::Hidden
    }

    async fn sheet(
        &self,
        object: &Object,
        facts: &Facts,
        view: Option<Rect>,
        inherited: Inherited,
    ) -> Option<Arc<Sheet>> {
        let view = view.filter(|_| is_a_sheet(facts, inherited))?;
        let reader = SheetReader { link: self.link, table: object };
        reader.read(view, self.unchanged.sheet(object), self.named_cells).await.map(Arc::new)
    }

    async fn line_height(&self, object: &Object, facts: &Facts) -> Option<f64> {
        (facts.kind == Kind::Terminal).then_some(())?;
        Some(self.link.character_extents(object, 0).await?.height)
    }

    /// A file's icon is drawn in such a cell too, and only a tick box can be toggled.
    async fn is_check_cell(&self, object: &Object, facts: &Facts) -> bool {
        facts.is_a_drawn_cell(self.link.toolkit)
            && self.link.action_names(object).await.iter().any(|it| it == "toggle")
    }

    /// A tool button's tooltip may be on the box around it.
    async fn tooltip(
        &self,
        object: &Object,
        facts: &Facts,
        states: States,
        extents: Option<Rect>,
    ) -> Option<String> {
        // GTK 2 has no state for it.
        let may_hold_a_tool = facts.kind == Kind::Panel
            && facts.child_count == 1
            && extents.is_some_and(|it| it.width.max(it.height) <= LARGEST_TOOL_BUTTON);
        ((states.has(State::HasTooltip) || may_hold_a_tool) && facts.description.is_empty()).then_some(())?;
        self.link.property(object, ACCESSIBLE, "Description").await
    }

    /// Unlike `facts`, it leaves the states for the object's own visit.
    async fn name_of(&self, label: &Object) -> String {
        let known = lock(self.known).get(label).filter(|it| it.is_current).map(|it| it.facts.name.clone());
        match known {
            Some(name) => name,
            None => self.link.name(label).await.unwrap_or_default(),
        }
    }

    fn remember(&self, object: &Object, facts: &Facts, inherited: Inherited, is_hidden: bool) {
        // GTK 3 tells nothing of a child that is packed into a box, or of a cell or a tab that is renamed.
        let is_plain = facts.child_count == 0
            && (facts.kind.is_field() || matches!(facts.kind, Kind::Label | Kind::Image));
        let raises_events = match self.link.toolkit {
            Toolkit::Gtk3 => is_plain,
            Toolkit::Chromium => inherited.in_web && facts.kind != Kind::ComboBox,
            _ => false,
        };
        let is_current = raises_events && object.owner == self.link.root.owner;
        lock(self.known).insert(
            object.clone(),
            CachedFacts { facts: facts.clone(), is_current, is_hidden, states: None },
        );
    }

    async fn is_mapped(
        &self,
        object: &Object,
        facts: &Facts,
        extents: Option<Rect>,
        inherited: Inherited,
    ) -> bool {
        let is_in_view =
            extents.is_some_and(|it| inherited.view.is_none_or(|view| view.intersection(&it).is_some()));
        let is_suspect = inherited.depth > 0
            && (inherited.is_stack
                || (facts.kind == Kind::ListItem && is_in_view)
                || (inherited.kind == Kind::Filler && facts.child_count > 0));
        !(is_suspect && self.link.toolkit == Toolkit::Gtk4)
            || is_mapped(self.link, object, 0).await != Some(false)
    }

    async fn relations(&self, object: &Object, facts: &Facts, inherited: Inherited) -> Option<Relations> {
        let takes_a_label = facts.kind.is_field()
            || matches!(facts.kind, Kind::ComboBox | Kind::Slider | Kind::Table | Kind::Meter)
            || (facts.name.is_empty() && matches!(facts.kind, Kind::Toggle | Kind::CheckBox | Kind::Button));
        let may_be_a_popover =
            self.link.toolkit == Toolkit::Gtk3 && inherited.depth == 1 && facts.kind == Kind::Panel;
        // Chromium takes this call on its window as the sign that someone reads its pages.
        let wakes_chromium = self.link.toolkit == Toolkit::Chromium && inherited.depth == 0;
        match &facts.relations {
            None if inherited.in_web && facts.kind == Kind::Panel => Some(Relations {
                label: None,
                is_popup: self.link.attributes(object).await.contains_key("ispopup"),
            }),
            None if takes_a_label || may_be_a_popover || wakes_chromium => {
                Some(Relations::fetch(self.link, object).await)
            }
            known => known.clone(),
        }
    }

    async fn children(
        &self,
        object: &Object,
        facts: &Facts,
        states: States,
        extents: Option<Rect>,
        inherited: Inherited,
    ) -> (Vec<Object>, Option<RowsInView>) {
        let (link, kind) = (self.link, facts.kind);
        let holds_only_a_popup = match link.toolkit {
            Toolkit::Gtk3 => kind == Kind::Menu && matches!(inherited.kind, Kind::MenuBar | Kind::Menu),
            Toolkit::Qt => kind == Kind::MenuItem,
            _ => false,
        };
        let is_closed = holds_only_a_popup && !self.may_be_open(object, states).await;
        if facts.child_count == 0 || is_closed || is_a_sheet(facts, inherited) {
            return (Vec::new(), None);
        }
        let is_managed = facts.interfaces.has(TABLE) && states.has(State::ManagesDescendants);
        let is_a_menu = matches!(kind, Kind::Menu | Kind::MenuBar);
        let is_long = facts.child_count > MANY_CHILDREN && !is_a_menu && !inherited.in_web;
        if let Some(extents) = extents.filter(|_| is_managed || (is_long && kind != Kind::WebDocument)) {
            let view = inherited.view.map_or(Some(extents), |view| view.intersection(&extents));
            let (children, rows) = rows::in_view(link, object, facts, view).await;
            return (children, Some(rows));
        }
        match &facts.children {
            Some(children) => (children.clone(), None),
            None => (link.children(object).await, None),
        }
    }

    /// GTK 2 gives the items of a closed menu the place where they were last shown, and only the menu around an
    /// item tells that it is the selected one.
    async fn may_be_open(&self, item: &Object, states: States) -> bool {
        let link = self.link;
        let selected =
            async { link.related(&link.parent(item).await?, SELECTION, "GetSelectedChild", &0).await };
        self.may_have_popups
            && (link.toolkit != Toolkit::Gtk3
                || states.has(State::Selected)
                || selected.await.as_ref() == Some(item))
    }

    async fn text(&self, object: &Object, facts: &Facts, inherited: Inherited) -> Option<String> {
        // Chromium has an object for each run of text. Firefox and LibreOffice leave it in the paragraph.
        let is_prose = matches!(facts.kind, Kind::Paragraph | Kind::Heading | Kind::ListItem | Kind::Cell)
            && facts.name.is_empty()
            && (self.link.toolkit != Toolkit::Chromium || facts.child_count == 0)
            && (inherited.in_web || matches!(facts.kind, Kind::Paragraph | Kind::Heading));
        // LibreOffice's status bar has its words only as text.
        let is_status =
            facts.kind == Kind::Label && facts.name.is_empty() && inherited.kind == Kind::StatusBar;
        let has_text = is_status
            || facts.kind.is_field()
            || matches!(facts.kind, Kind::Terminal | Kind::ComboBox)
            || is_prose;
        if has_text && facts.interfaces.has(TEXT) { self.link.text(object, LONGEST_TEXT).await } else { None }
    }

    async fn number(&self, object: &Object, facts: &Facts) -> Option<RangeValue> {
        if facts.interfaces.has(VALUE) { self.link.range_value(object).await } else { None }
    }

    async fn chosen(&self, object: &Object, facts: &Facts, inherited: Inherited) -> Option<String> {
        (facts.kind == Kind::ComboBox && inherited.in_web).then_some(())?;
        let list = self.link.related(object, ACCESSIBLE, "GetChildAtIndex", &0).await?;
        self.link.name(&self.link.related(&list, SELECTION, "GetSelectedChild", &0).await?).await
    }

    async fn placeholder(&self, object: &Object, facts: &Facts) -> String {
        if !facts.kind.is_field() {
            return String::new();
        }
        let mut attributes = self.link.attributes(object).await;
        attributes.remove("placeholder-text").or_else(|| attributes.remove("placeholder")).unwrap_or_default()
    }
}
