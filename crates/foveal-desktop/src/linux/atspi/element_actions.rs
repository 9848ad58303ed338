//! Operating an element through its accessibility interfaces. `None` means that it is gone.

use std::time::Duration;

use foveal_core::geometry::Point;
use foveal_core::surface::{Caret, Choice, ElementAction};
use futures_util::future::join_all;
use zbus::Variant;

use super::link::{Link, Object, PROPERTIES};
use super::vocabulary::{
    ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, Kind, SELECTION, State, TABLE, TEXT, Toolkit, VALUE,
};
use super::walk::Node;
use crate::accessibility::Operation;
use crate::values::shown_number;

/// The names that toolkits give to the press action, the best first.
const PRESS_ACTIONS: [&str; 11] = [
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "select",
    "showmenu",
    "open",
    "activate",
    "dodefault",
];
const EXPAND_ACTIONS: [&str; 1] = ["expand or contract"];
const MENU_ACTIONS: [&str; 3] = ["showcontextmenu", "menu.popup", "menu"];

pub struct Target<'a> {
    pub link: &'a Link,
    pub nodes: &'a [Node],
    pub index: usize,
}

impl Target<'_> {
    pub(super) fn node(&self) -> &Node {
        &self.nodes[self.index]
    }

    pub(super) fn object(&self) -> &Object {
        &self.node().object
    }

    pub(super) fn has(&self, interface: &str) -> bool {
        self.node().facts.interfaces.has(interface)
    }

    pub(super) fn at(&self, index: usize) -> Self {
        Self { index, ..*self }
    }

    pub(super) fn parent(&self) -> Option<Self> {
        self.nodes.iter().position(|it| it.children.contains(&self.index)).map(|index| self.at(index))
    }

    /// Returns `Some(None)` if the element does not support the operation.
    pub async fn operate(&self, operation: Operation) -> Option<Option<Duration>> {
        let is_done = match operation {
            Operation::Perform(action) => return self.perform(action).await,
            Operation::Assign(value) => self.assign(&value).await?,
            Operation::PlaceCaret(caret) => self.place_caret(caret).await.unwrap_or(false),
            Operation::Reveal => self.reveal().await.unwrap_or(false),
            Operation::ScrollBy(shares) => self.scroll_by(shares).await,
            Operation::Choose(position) if self.node().is_drawn_combo => {
                self.choose_in_popup(position).await.map(|()| true)?
            }
            // The engine checks what the combo box holds afterwards.
            Operation::Choose(position) => self.select_child(position).await.map(|_| true)?,
        };
        Some(is_done.then_some(Duration::ZERO))
    }

    async fn perform(&self, action: ElementAction) -> Option<Option<Duration>> {
        let (node, at_once) = (self.node(), |done: bool| done.then_some(Duration::ZERO));
        self.link.states(self.object()).await.filter(|it| !it.has(State::Defunct))?;
        Some(match action {
            // A field's own action is Enter, which would send its dialog.
            ElementAction::Focus | ElementAction::Press
                if action == ElementAction::Focus || node.facts.kind.is_field() =>
            {
                let can = self.has(COMPONENT) && self.link.toolkit != Toolkit::Gtk4;
                at_once(can && self.link.call(self.object(), COMPONENT, "GrabFocus", &()).await == Some(true))
            }
            ElementAction::Focus | ElementAction::Press => self.press().await,
            ElementAction::ToggleExpanded => match self.run_action(&EXPAND_ACTIONS).await {
                None if node.facts.kind != Kind::Cell => self.press().await,
                done => done,
            },
            ElementAction::ContextMenu => self.run_action(&MENU_ACTIONS).await,
            ElementAction::Increment => at_once(self.step(1.0).await.unwrap_or(false)),
            ElementAction::Decrement => at_once(self.step(-1.0).await.unwrap_or(false)),
        })
    }

    /// Selects the cell as a click does. Its own "activate" is a double click, on whichever row is selected.
    async fn select_cell(&self) -> Option<Duration> {
        let link = self.link;
        let is_selected = async || link.states(self.object()).await.is_some_and(|it| it.has(State::Selected));
        if is_selected().await {
            return Some(Duration::ZERO);
        }
        let mut self_and_ancestors = std::iter::successors(Some(self.at(self.index)), Self::parent);
        let cell = self_and_ancestors.find(|it| it.parent().is_some_and(|parent| parent.has(TABLE)))?;
        let table = cell.parent()?;
        let index: i32 = link.call(cell.object(), ACCESSIBLE, "GetIndexInParent", &()).await?;
        if link.toolkit == Toolkit::Qt {
            return self.run_action(&["toggle"]).await;
        }
        let row: i32 = link.call(table.object(), TABLE, "GetRowAtIndex", &index).await?;
        if table.has(SELECTION) {
            link.call::<bool>(table.object(), SELECTION, "ClearSelection", &()).await;
        }
        link.call::<bool>(table.object(), TABLE, "AddRowSelection", &row).await;
        is_selected().await.then_some(Duration::ZERO)
    }

    pub(super) async fn press(&self) -> Option<Duration> {
        let facts = &self.node().facts;
        if self.node().is_check_cell {
            return self.run_action(&["toggle"]).await;
        } else if matches!(facts.kind, Kind::Cell | Kind::ListItem)
            && matches!(self.link.toolkit, Toolkit::Gtk3 | Toolkit::Qt)
            && std::iter::successors(self.parent(), Self::parent).any(|it| it.has(TABLE))
        {
            return self.select_cell().await;
        }
        if let Some(delay) = self.run_action(&PRESS_ACTIONS).await {
            return Some(delay);
        }
        // GTK 4 and LibreOffice wrap the real button of a menu button or a combo box.
        let mut children = self.node().children.iter().map(|&child| self.at(child));
        if let Some(inner) = children.find(|it| matches!(it.node().facts.kind, Kind::Button | Kind::Toggle))
            && matches!(self.node().facts.kind, Kind::Button | Kind::ComboBox)
        {
            return inner.run_action(&PRESS_ACTIONS).await;
        }
        // A tab or a row is chosen through what holds it. In a drop-down that would only move the highlight.
        let mut around = std::iter::successors(self.parent(), Self::parent);
        around.all(|it| it.node().facts.kind != Kind::ComboBox).then_some(())?;
        let parent = self.parent().filter(|it| it.has(SELECTION))?;
        let place: i32 = self.link.call(self.object(), ACCESSIBLE, "GetIndexInParent", &()).await?;
        let is_chosen = parent.select_child(usize::try_from(place).ok()?).await?;
        is_chosen.then_some(Duration::ZERO)
    }

    /// Runs the first of these that it has, and tells how long the toolkit may take to begin.
    async fn run_action(&self, wanted: &[&str]) -> Option<Duration> {
        let (link, object) = (self.link, self.object());
        self.has(ACTION).then_some(())?;
        let names = link.action_names(object).await;
        let place_of = |name: &&str| names.iter().position(|it| it.eq_ignore_ascii_case(name));
        let place = wanted.iter().find_map(place_of)? as i32;
        // No answer may mean that the action ended the application. Only a refusal is a failure.
        if link.reconnected().await.call::<bool>(object, ACTION, "DoAction", &place).await == Some(false) {
            return None;
        }
        // These show the button pressed for a moment before they act.
        Some(Duration::from_millis(match link.toolkit {
            Toolkit::Gtk4 => 270,
            Toolkit::Qt => 120,
            _ => 0,
        }))
    }

    async fn step(&self, direction: f64) -> Option<bool> {
        self.has(VALUE).then_some(())?;
        let range = self.link.range_value(self.object()).await?;
        let own = self.link.property(self.object(), VALUE, "MinimumIncrement").await.unwrap_or(0.0);
        Some(self.set_number(range.stepped(own, direction)).await)
    }

    pub(super) async fn set_number(&self, number: f64) -> bool {
        let property = (VALUE, "CurrentValue", Variant::new(number));
        self.link.send(self.object(), PROPERTIES, "Set", &property).await.is_some()
    }

    async fn assign(&self, value: &str) -> Option<bool> {
        if self.has(VALUE) {
            let range = self.link.range_value(self.object()).await?;
            match range.parse(value) {
                Some(number) => return Some(self.set_number(number).await),
                // Qt's date fields are spin boxes too.
                None if value.trim().parse::<f64>().is_err() && range.min == range.max => {}
                None => return Some(false),
            }
        }
        if !self.has(EDITABLE_TEXT) {
            return Some(false);
        }
        self.link.call(self.object(), EDITABLE_TEXT, "SetTextContents", &value).await
    }

    pub async fn value(&self) -> Option<String> {
        if self.node().facts.kind.is_a_document() {
            return Some(Vec::from_iter(self.paragraphs().await?.into_iter().map(|it| it.text)).join("\n"));
        }
        match self.has(TEXT) && self.node().facts.kind != Kind::Slider {
            true => self.link.text(self.object(), i32::MAX).await,
            false if self.has(VALUE) => {
                Some(shown_number(self.link.range_value(self.object()).await?.current))
            }
            false => self.link.name(self.object()).await,
        }
    }

    async fn place_caret(&self, caret: Caret) -> Option<bool> {
        let (link, object) = (self.link, self.object());
        self.has(TEXT).then_some(())?;
        let length = link.text_length(object).await?;
        let selection = async || match link.call::<i32>(object, TEXT, "GetNSelections", &()).await? {
            ..=0 => None,
            _ => link.call::<(i32, i32)>(object, TEXT, "GetSelection", &0).await,
        };
        match caret {
            Caret::Unchanged => Some(true),
            // Qt says of every password that it is empty.
            _ if self.node().facts.kind == Kind::Password => Some(false),
            _ if length == 0 => Some(true),
            Caret::End => {
                link.call::<bool>(object, TEXT, "SetCaretOffset", &length).await?;
                let offset = link.property::<i32>(object, TEXT, "CaretOffset").await?;
                Some(offset == length && selection().await.is_none_or(|(start, end)| start == end))
            }
            Caret::SelectAll => {
                match selection().await {
                    Some(_) => link.call::<bool>(object, TEXT, "SetSelection", &(0, 0, length)).await?,
                    None => link.call::<bool>(object, TEXT, "AddSelection", &(0, length)).await?,
                };
                Some(selection().await? == (0, length))
            }
        }
    }

    /// The node that GTK 4 finds at the point, and its ancestors up to one that it shares with this one.
    /// The other toolkits' hit tests go by the order of children, not by what is on top.
    pub async fn cover_at(&self, shares: Point) -> Option<Vec<usize>> {
        let extents = self.node().extents.filter(|_| self.link.toolkit == Toolkit::Gtk4)?;
        let point =
            Point { x: extents.x + extents.width * shares.x, y: extents.y + extents.height * shares.y };
        let self_and_ancestors =
            |from: usize| std::iter::successors(Some(self.at(from)), Self::parent).map(|it| it.index);
        let own: Vec<usize> = self_and_ancestors(self.index).collect();
        let is_surface = |&&at: &&usize| self.nodes[at].facts.name == "GtkPopoverContent";
        let surface = own.iter().find(is_surface).or(own.last())?;
        let hit = self.link.at_point(&self.nodes[*surface].object, point).await?;
        let hit = self.nodes.iter().position(|it| it.object == hit)?;
        self_and_ancestors(hit)
            .all(|at| at != self.index)
            .then(|| self_and_ancestors(hit).take_while(|at| !own.contains(at)).collect())
    }

    /// Whether it is still where it was read, and no other item of its menu is the one under the pointer.
    pub async fn is_in_place(&self) -> Option<bool> {
        let (link, node) = (self.link, self.node());
        let is_an_item = matches!(node.facts.kind, Kind::Menu | Kind::MenuItem | Kind::CheckMenuItem);
        let menu =
            self.parent().filter(|it| is_an_item && it.node().facts.kind == Kind::Menu && it.has(SELECTION));
        let is_the_highlighted = match (menu, link.toolkit) {
            (Some(menu), Toolkit::Gtk3) => link
                .related(menu.object(), SELECTION, "GetSelectedChild", &0)
                .await
                .is_none_or(|it| it == node.object),
            // The place of Swing's items is only worked out.
            (Some(_), Toolkit::Java) => link.states(self.object()).await?.has(State::Selected),
            _ => true,
        };
        let has_moved = self.has(COMPONENT) && link.extents(self.object()).await != node.extents;
        Some(!has_moved && is_the_highlighted)
    }

    /// The options of a GTK 3 combo box, from the menu that it keeps hidden.
    pub async fn choices(&self) -> Option<Vec<Choice>> {
        let link = self.link;
        if self.node().is_drawn_combo {
            return self.choices_in_popup().await;
        }
        let (held, parts) = tokio::join!(link.name(self.object()), link.children(self.object()));
        let choice = async |item: Object| {
            let (label, states) = tokio::join!(link.name(&item), link.states(&item));
            let (label, disabled) =
                (label.unwrap_or_default(), states.is_some_and(|it| !it.has(State::Sensitive)));
            Choice { selected: held.as_ref() == Some(&label), value: label.clone(), label, disabled }
        };
        Some(join_all(link.children(parts.first()?).await.into_iter().map(choice)).await)
    }

    async fn select_child(&self, position: usize) -> Option<bool> {
        self.link.reconnected().await.call(self.object(), SELECTION, "SelectChild", &(position as i32)).await
    }
}
