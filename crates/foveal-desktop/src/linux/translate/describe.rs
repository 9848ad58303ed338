//! Turns one node into an element: its role, names, value and states, with each toolkit's quirks undone.

use foveal_core::element::{self, Element, Entry, Role};
use foveal_core::text::one_line;

use super::Translator;
use super::cells::is_the_name_box;
use super::names::deduplicated;
use crate::linux::atspi::vocabulary::{ACTION, EDITABLE_TEXT, Kind, SELECTION, State, TABLE, Toolkit};
use crate::linux::atspi::walk::Node;
use crate::values::{EMBEDDED, first_name, shown_number, shown_rows};

const SMALLEST_CANVAS: f64 = 64.0;

/// The facts about a node's ancestors that its meaning depends on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ancestry {
    pub parent: Kind,
    pub parent_has_focus: bool,
    pub parent_has_a_scroll_bar: bool,
    /// It lies in a combo box's list.
    pub in_choices: bool,
    pub in_web: bool,
}

impl Translator<'_> {
    /// In GTK 4 a combo box or a menu button is a shell around a toggle button.
    pub(super) fn wraps_a_button(&self, node: &Node) -> bool {
        node.is_drawn_combo
            || (self.toolkit == Toolkit::Gtk4 && matches!(node.facts.kind, Kind::ComboBox | Kind::Button))
    }

    pub(super) fn is_popover(&self, node: &Node) -> bool {
        let is_content = |&at: &usize| self.nodes[at].facts.name == "GtkPopoverContent";
        match self.toolkit {
            Toolkit::Gtk3 => {
                node.facts.relations.as_ref().is_some_and(|it| it.is_popup) && node.facts.kind == Kind::Panel
            }
            Toolkit::Gtk4 => {
                node.facts.kind == Kind::Menu
                    || node.facts.name == "GtkPopover"
                    || node.children.iter().any(is_content)
            }
            _ => false,
        }
    }

    /// A GTK 3 item that opens a menu has that menu's role, and its items as children.
    pub(super) fn opens_its_children(&self, node: &Node, ancestry: Ancestry) -> bool {
        let is_item = matches!(ancestry.parent, Kind::MenuBar | Kind::Menu);
        node.facts.kind == Kind::Menu
            && is_item
            && matches!(self.toolkit, Toolkit::Gtk3 | Toolkit::Java | Toolkit::Other)
    }

    fn holds_only_a_control(&self, item: &Node) -> bool {
        let [only] = item.children[..] else { return false };
        let (own, control) = (&item.facts, &self.nodes[only].facts);
        matches!(control.kind, Kind::Button | Kind::Toggle | Kind::Radio | Kind::Link)
            && (own.name.is_empty() || own.name == control.name)
    }

    fn is_canvas(&self, node: &Node, ancestry: Ancestry) -> bool {
        let is_large = node.extents.is_some_and(|it| it.width.min(it.height) >= SMALLEST_CANVAS);
        let is_view =
            matches!(node.facts.kind, Kind::Table | Kind::LayeredPane) || ancestry.parent == Kind::ScrollPane;
        is_large && is_view && node.facts.child_count == 0 && !node.facts.interfaces.has(TABLE)
    }

    fn role(&self, node: &Node, ancestry: Ancestry) -> (Role, &'static str) {
        let is_selectable = node.states.has(State::Selectable) || ancestry.parent == Kind::ListBox;
        let is_editable = node.states.has(State::Editable);
        match node.facts.kind {
            Kind::MenuItem | Kind::ListItem | Kind::Cell | Kind::CheckMenuItem if ancestry.in_choices => {
                (Role::Option, "")
            }
            // Swing draws the items of a list and the cells of a table with labels.
            Kind::Label if self.toolkit == Toolkit::Java && node.states.has(State::Selectable) => {
                match ancestry {
                    Ancestry { in_choices: true, .. } => (Role::Option, ""),
                    Ancestry { parent: Kind::Table, .. } => (Role::Cell, ""),
                    _ => (Role::Row, ""),
                }
            }
            Kind::Menu if self.opens_its_children(node, ancestry) => (Role::Menuitem, ""),
            Kind::Button if node.states.has(State::Checkable) && !self.wraps_a_button(node) => {
                (Role::Toggle, "")
            }
            Kind::Button => (Role::Btn, ""),
            Kind::Cell if node.is_check_cell => (Role::Chk, ""),
            Kind::Cell | Kind::ListItem if self.toolkit == Toolkit::Qt && node.states.has(State::Checked) => {
                (Role::Chk, "")
            }
            // A table, a grid of icons or a sheet whose toolkit tells nothing of what it shows.
            Kind::Table | Kind::LayeredPane | Kind::Panel | Kind::Filler
                if self.is_canvas(node, ancestry) =>
            {
                (Role::Img, "canvas")
            }
            Kind::Toggle => (Role::Toggle, ""),
            Kind::CheckBox => (Role::Chk, ""),
            Kind::Radio => (Role::Radio, ""),
            Kind::ComboBox if is_editable && node.text.is_some() => (Role::Input, "combobox"),
            Kind::ComboBox => (Role::Select, ""),
            Kind::Password => (Role::Input, "password"),
            Kind::SpinButton if node.text.is_some() || node.number.is_some() => (Role::Input, "number"),
            Kind::Text if !is_editable && !node.facts.interfaces.has(EDITABLE_TEXT) => (Role::Txt, ""),
            Kind::Entry | Kind::Text => (Role::Input, ""),
            Kind::Slider => (Role::Slider, ""),
            Kind::Link => (Role::Lnk, ""),
            Kind::Tab => (Role::Tab, ""),
            Kind::MenuItem | Kind::CheckMenuItem => (Role::Menuitem, ""),
            Kind::Menu => (Role::Menu, ""),
            Kind::MenuBar => (Role::Menu, "menubar"),
            Kind::ListItem if ancestry.in_web && is_selectable => (Role::Option, ""),
            Kind::ListItem if self.holds_only_a_control(node) => (Role::Group, ""),
            Kind::ListItem | Kind::Row | Kind::TreeItem => (Role::Row, ""),
            Kind::Cell => (Role::Cell, ""),
            Kind::Header => (Role::Cell, "header"),
            Kind::Table if node.sheet.is_some() => (Role::Table, "spreadsheet"),
            // GTK calls a box a table if it lays its children out in lines.
            Kind::Table if self.toolkit == Toolkit::Gtk3 && !node.facts.interfaces.has(TABLE) => {
                (Role::List, "")
            }
            Kind::Table => (Role::Table, ""),
            Kind::Document => (Role::Group, "document"),
            Kind::Slides if is_editable => (Role::Group, "slide"),
            Kind::Slides => (Role::List, ""),
            // A slide in the list of slides, or a shape with no text.
            Kind::Panel if ancestry.parent == Kind::Slides && is_selectable && node.children.is_empty() => {
                (Role::Row, "")
            }
            Kind::ListBox if ancestry.in_web => (Role::List, "listbox"),
            Kind::LayeredPane if self.toolkit != Toolkit::Qt => (Role::List, ""),
            Kind::List | Kind::ListBox => (Role::List, ""),
            Kind::Label => (Role::Txt, ""),
            Kind::Heading => (Role::Txt, "heading"),
            Kind::Panel if ancestry.in_web && node.facts.relations.as_ref().is_some_and(|it| it.is_popup) => {
                (Role::Group, "popover")
            }
            Kind::Paragraph if node.text.is_some() || self.joined_runs(node).is_some() => (Role::Txt, ""),
            Kind::Terminal => (Role::Other, "terminal"),
            Kind::Meter => (Role::Other, "progressbar"),
            Kind::Image | Kind::Icon => (Role::Img, ""),
            Kind::Canvas => (Role::Img, "canvas"),
            Kind::ScrollPane => (Role::Scroll, ""),
            Kind::ToolBar => (Role::Toolbar, ""),
            Kind::WebDocument => (Role::Web, ""),
            Kind::Dialog if ancestry.in_web || self.toolkit == Toolkit::Chromium => (Role::Group, "dialog"),
            Kind::Alert if node.states.has(State::Modal) => (Role::Group, "alertdialog"),
            Kind::Alert | Kind::Notification => (Role::Group, "alert"),
            Kind::StatusBar => (Role::Group, "status"),
            Kind::ToolTip => (Role::Group, "tooltip"),
            Kind::Form => (Role::Group, "form"),
            Kind::Article => (Role::Group, "article"),
            _ => (Role::Group, ""),
        }
    }

    pub(super) fn element(&self, node: &Node, ancestry: Ancestry) -> Element {
        let (role, subrole) = self.role(node, ancestry);
        let mut element = Element { role, subrole: subrole.into(), ..Element::default() };
        element.state = self.state(node, role, ancestry);
        let (name, description) = (self.name(node), self.description(node));
        let label = deduplicated(&one_line(&node.label));
        let text = node.text.as_deref().unwrap_or_default().replace(EMBEDDED, "");
        match role {
            Role::Input => {
                element.label = first_name(&[&name, &label, &description]);
                element.placeholder = one_line(&node.placeholder);
                let number = node.number.filter(|_| node.text.is_none());
                element.value = Some(number.map_or(text, |it| shown_number(it.current)));
                element.entry = match (&node.text, node.states.has(State::MultiLine)) {
                    (None, _) => Entry::Assigned,
                    (Some(_), true) => Entry::Lines,
                    (Some(_), false) => Entry::Line,
                };
            }
            Role::Select => self.describe_combo(node, &mut element, name, label),
            Role::Slider => {
                (element.label, element.entry) = (first_name(&[&name, &label]), Entry::Assigned);
                element.value = node.number.map(|it| shown_number(it.current));
            }
            Role::Other => {
                element.label = first_name(&[&name, &label]);
                element.value =
                    node.number.map(|it| shown_number(it.current)).or(Some(text.trim_end().into()));
            }
            Role::Txt => {
                element.text =
                    first_name(&[&one_line(&text), &name, &self.joined_runs(node).unwrap_or_default()]);
            }
            Role::Img => element.label = first_name(&[&name, &description]),
            Role::Row | Role::Cell => {
                element.text = first_name(&[&name, &one_line(&text), &self.caption(node)])
            }
            _ if role.is_control() => {
                // A GTK 3 tab holds its page, whose text is not its own.
                let is_drawn_inside = self.toolkit == Toolkit::Gtk4 || (name.is_empty() && role != Role::Tab);
                let caption = if is_drawn_inside { self.caption(node) } else { String::new() };
                // A GTK 4 menu item draws its shortcut too.
                let is_captioned = !caption.is_empty() && (role != Role::Menuitem || name.is_empty());
                element.text = if is_captioned { caption } else { name };
                let is_wordless = !element.text.chars().any(char::is_alphanumeric);
                if is_wordless {
                    element.label = first_name(&[&label, &description, &self.inner_name(node)]);
                }
            }
            Role::Group if node.facts.kind == Kind::ListItem => {}
            _ => element.label = first_name(&[&name, &label]),
        }
        if role.is_checkable() && node.states.has(State::Indeterminate) {
            (element.state.mixed, element.state.selected) = (true, None);
        }
        if let Some(rows) = node.partial_rows() {
            element.value = Some(shown_rows(rows.first..rows.first + rows.count, rows.total));
        }
        element
    }

    fn describe_combo(&self, node: &Node, element: &mut Element, name: String, label: String) {
        if node.is_drawn_combo {
            let parts = || node.children.iter().map(|&at| &self.nodes[at]);
            element.label = parts()
                .map(|it| deduplicated(&one_line(&it.label)))
                .find(|it| !it.is_empty())
                .unwrap_or_default();
            // One with no field tells its value only while it is open.
            (element.value, element.entry) = (parts().find_map(|it| it.text.clone()), Entry::Listed);
            if element.label.is_empty() && parts().any(|it| is_the_name_box(self.nodes, it)) {
                element.label = "Name Box".into();
            }
            return;
        }
        // These name it after what it holds.
        let (label, held) = match self.toolkit {
            Toolkit::Gtk3 | Toolkit::Qt | Toolkit::Java => (label, name),
            Toolkit::Gtk4 => (name, self.caption(node)),
            _ => (name, node.chosen.clone()),
        };
        (element.label, element.value) = (label, Some(held));
        if self.toolkit == Toolkit::Gtk3 && node.facts.interfaces.has(SELECTION) {
            element.entry = Entry::Listed;
        }
    }

    fn state(&self, node: &Node, role: Role, ancestry: Ancestry) -> element::State {
        let (kind, has) = (node.facts.kind, |state| node.states.has(state));
        let is_item = matches!(role, Role::Row | Role::Cell | Role::Img);
        let is_part_of_a_cell = ancestry.parent == Kind::Cell && self.toolkit == Toolkit::Gtk3;
        let is_sorter = kind == Kind::Header && node.facts.interfaces.has(ACTION);
        let is_chosen_by_click = has(State::Selectable) || matches!(kind, Kind::ListItem | Kind::TreeItem);
        let is_widget = if ancestry.in_web { has(State::Focusable) } else { is_chosen_by_click || is_sorter };
        let pressable = is_item && is_widget && !is_part_of_a_cell;
        let selected = match role {
            _ if role.is_checkable() && has(State::Indeterminate) => None,
            // GTK 4 tells a toggle button from others only while it is down.
            Role::Btn if self.toolkit == Toolkit::Gtk4 && has(State::Pressed) => Some(true),
            Role::Chk | Role::Toggle | Role::Radio => Some(has(State::Checked) || has(State::Pressed)),
            Role::Menuitem => {
                (kind == Kind::CheckMenuItem || has(State::Checked)).then(|| has(State::Checked))
            }
            // The item under the pointer is "selected" too.
            Role::Option if kind == Kind::MenuItem => None,
            Role::Tab if self.toolkit == Toolkit::Qt => Some(has(State::Focused) || has(State::Selected)),
            Role::Tab | Role::Option => Some(has(State::Selected)),
            _ if pressable => Some(has(State::Selected) || has(State::Checked)),
            _ => None,
        };
        // Qt calls the current tab or row focused, wherever the focus is.
        let is_merely_current =
            self.toolkit == Toolkit::Qt && (is_item || role == Role::Tab) && !ancestry.parent_has_focus;
        let says_editable = has(State::Editable) || (self.toolkit == Toolkit::Qt && kind == Kind::SpinButton);
        // An item with a submenu counts as expanded once its popup has been found.
        let has_submenu = kind == Kind::Menu
            || ancestry.parent == Kind::MenuBar
            // GTK 4 only draws an arrow after the words.
            || (self.toolkit == Toolkit::Gtk4
                && node.children.last().is_some_and(|&at| self.nodes[at].facts.kind == Kind::Filler))
            || (self.toolkit == Toolkit::Qt && node.facts.child_count > 0);
        let opens_a_popup = role == Role::Select || (role == Role::Menuitem && has_submenu);
        element::State {
            focused: has(State::Focused) && role != Role::Group && !is_merely_current,
            disabled: node.is_disabled && (role.is_control() || pressable),
            readonly: role == Role::Input && node.text.is_some() && (!says_editable || has(State::ReadOnly)),
            selected,
            expanded: if opens_a_popup && !ancestry.in_web {
                Some(false)
            } else {
                has(State::Expandable).then(|| has(State::Expanded))
            },
            pressable,
            secret: kind == Kind::Password,
            ..element::State::default()
        }
    }
}
