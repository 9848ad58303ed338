//! An element of a user interface, with the facts that a back end reports about it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Rect};
use crate::short_ids::{ShortId, ShortIds};

/// A back end's name for an element, for as long as that exists. Clients know it by a [`ShortId`] instead.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ElementId(pub u64);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Btn,
    Txt,
    Lnk,
    Img,
    Input,
    Chk,
    Toggle,
    Radio,
    Select,
    Option,
    Slider,
    Menu,
    Menuitem,
    Tab,
    List,
    Table,
    Row,
    Cell,
    Group,
    Scroll,
    Toolbar,
    Web,
    Window,
    #[default]
    Other,
}

/// Each role with its key in replies and its word in legends.
pub const ROLES: [(Role, &str, &str); 24] = [
    (Role::Btn, "btn", "Button"),
    (Role::Txt, "txt", "Text"),
    (Role::Lnk, "lnk", "Link"),
    (Role::Img, "img", "Image"),
    (Role::Input, "input", "Input"),
    (Role::Chk, "chk", "Checkbox"),
    (Role::Toggle, "toggle", "Toggle"),
    (Role::Radio, "radio", "Radio"),
    (Role::Select, "select", "Select"),
    (Role::Option, "option", "Option"),
    (Role::Slider, "slider", "Slider"),
    (Role::Menu, "menu", "Menu"),
    (Role::Menuitem, "menuitem", "MenuItem"),
    (Role::Tab, "tab", "Tab"),
    (Role::List, "list", "List"),
    (Role::Table, "table", "Table"),
    (Role::Row, "row", "Row"),
    (Role::Cell, "cell", "Cell"),
    (Role::Group, "group", "Group"),
    (Role::Scroll, "scroll", "ScrollArea"),
    (Role::Toolbar, "toolbar", "Toolbar"),
    (Role::Web, "web", "Page"),
    (Role::Window, "window", "Window"),
    (Role::Other, "other", "Item"),
];

impl Role {
    pub fn key(self) -> &'static str {
        ROLES[self as usize].1
    }

    pub fn word(self) -> &'static str {
        ROLES[self as usize].2
    }

    /// Whether the role itself says that the element is there to be operated.
    pub fn is_control(self) -> bool {
        use Role::*;
        matches!(self, Btn | Lnk | Input | Chk | Toggle | Radio | Select | Option | Slider | Menuitem | Tab)
    }

    pub fn is_checkable(self) -> bool {
        matches!(self, Role::Chk | Role::Toggle | Role::Radio)
    }

    /// Whether it is a document or a window. A modal overlay blocks only the one that it is in.
    pub fn is_modal_root(self) -> bool {
        matches!(self, Role::Web | Role::Window)
    }
}

/// How an element takes a value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Entry {
    #[default]
    None,
    /// Typed, on one line.
    Line,
    /// Typed, on many lines.
    Lines,
    /// Pasted into a code editor. It changes what is typed, and shows only a part of its document, so its value is
    /// only the lines in view.
    Editor,
    /// Assigned at once, as dates, colours and ranges are. Typing them is impossible or depends on the locale.
    Assigned,
    /// Picked from options that the surface can list without opening anything.
    Listed,
    /// Typed into a spreadsheet's cell, whose label is its address.
    Cell,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct State {
    pub focused: bool,
    pub disabled: bool,
    pub readonly: bool,
    pub required: bool,
    /// The page has marked its value as wrong.
    pub invalid: bool,
    /// Its text is struck out.
    pub struck: bool,
    /// Selected or checked; `None` where neither applies.
    pub selected: Option<bool>,
    /// It is half ticked, and so neither checked nor unchecked.
    pub mixed: bool,
    pub expanded: Option<bool>,
    /// It reacts to the pointer, although its role is not a control's.
    pub pressable: bool,
    /// A password: its value is never reported.
    pub secret: bool,
    /// It is in the tree only because a selector asked for it.
    pub incidental: bool,
    /// Its bounds are not its true place. A display server may not tell that, nor does a canvas of its fallback content.
    pub has_unknown_bounds: bool,
    /// Its label was taken from the text beside it, so it is a weak name.
    pub label_is_guessed: bool,
    /// It was read from pixels.
    pub ocr: bool,
}

/// How an element is painted in relation to the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Layer {
    /// Paint order: a higher number is painted over a lower one.
    pub z: u32,
    /// It is positioned outside the normal flow of the page.
    pub floating: bool,
    /// It stays put when the page scrolls.
    pub pinned: bool,
    /// A container with a background or a shadow of its own, as opposed to a bare wrapper.
    pub painted: bool,
    /// The pointer passes through it. A browser reports this only for elements in view.
    pub inert: bool,
    /// The platform keeps input from everything below it.
    pub modal: bool,
    /// The focused element says that it controls this box.
    pub controlled: bool,
    /// It is a native window or popup, so its size and position are not used to classify it.
    pub native: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ScrollState {
    pub offset: Point,
    /// How far it can scroll in all, across and down.
    pub range: Point,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Element {
    pub id: ElementId,
    /// The parent's index in the tree.
    pub parent: Option<usize>,
    /// The depth, in the surface's own tree, at which this element's path branches from the previous element's. It
    /// shows which elements share a wrapper, even if the wrapper is not reported.
    pub branch_depth: u32,
    pub role: Role,
    /// foveal's own name for a more specific role, such as `dialog`. The rules in this crate read it.
    pub subrole: String,
    /// The system's subrole, such as `AXSearchField`. Replies show it in place of `subrole`, and no rule reads it.
    pub system_subrole: String,
    pub text: String,
    pub label: String,
    pub placeholder: String,
    pub value: Option<String>,
    /// What a spreadsheet's cell computes its value by. It ends in "…" if the application tells only its start.
    pub formula: String,
    /// The words of its text that OCR may have misread.
    pub doubtful_words: Vec<String>,
    pub entry: Entry,
    pub bounds: Rect,
    /// The part of it that is in view, if any.
    pub visible: Option<Rect>,
    pub scroll: Option<ScrollState>,
    pub state: State,
    pub layer: Layer,
    /// Its document's table of short ids. `Tree::new` fills it in.
    pub short_ids: ShortIds,
}

impl Element {
    /// Returns the id that clients know it by. Ask only for an element that a reply shows.
    pub fn short_id(&self) -> ShortId {
        self.short_ids.of(self.id)
    }

    pub fn is_operable(&self) -> bool {
        self.role.is_control() || self.state.pressable
    }

    /// Whether it is something to see or use, and not just a container.
    pub fn is_content(&self) -> bool {
        self.is_operable() || self.role == Role::Img || (!self.text.is_empty() && !self.role.is_modal_root())
    }

    pub fn is_typable(&self) -> bool {
        matches!(self.entry, Entry::Line | Entry::Lines | Entry::Editor)
    }

    pub fn takes_value(&self) -> bool {
        self.entry != Entry::None || matches!(self.role, Role::Input | Role::Select | Role::Slider)
    }

    pub fn is_a_document(&self) -> bool {
        matches!(self.subrole.as_str(), "document" | "slide")
    }

    pub fn is_a_sheet(&self) -> bool {
        self.subrole == "spreadsheet"
    }

    /// Whether it is a list, or opens one.
    pub fn has_options(&self) -> bool {
        self.entry == Entry::Listed
            || self.role == Role::Select
            || matches!(self.subrole.as_str(), "combobox" | "listbox" | "radiogroup")
    }

    /// Returns its best name. A label is preferred to a text that is only a glyph, such as "×".
    pub fn name(&self) -> &str {
        let wordless = !self.text.chars().any(char::is_alphanumeric);
        let order = if wordless || self.takes_value() || self.subrole == "combobox" {
            [&self.label, &self.placeholder, &self.text]
        } else {
            [&self.text, &self.label, &self.placeholder]
        };
        order.into_iter().find(|name| !name.is_empty()).map_or("", String::as_str)
    }

    /// Returns the names that `action --action` accepts for it.
    pub fn actions(&self) -> Vec<&'static str> {
        let mut actions = Vec::new();
        if self.is_operable() {
            actions.extend(["press", "focus", "show-menu"]);
        }
        if self.role.is_checkable()
            || self.state.mixed
            || (self.state.selected.is_some() && !matches!(self.role, Role::Tab | Role::Option))
        {
            actions.extend(["check", "uncheck"]);
        }
        if self.state.expanded.is_some() {
            actions.extend(["expand", "collapse"]);
        }
        if self.role == Role::Slider || self.subrole == "number" {
            actions.extend(["increment", "decrement"]);
        }
        actions
    }
}

/// For messages: `btn "Save" (id=12)`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.role == Role::Group && !self.subrole.is_empty() {
            &self.subrole
        } else {
            self.role.key()
        };
        match self.name() {
            "" => write!(f, "{kind} (id={})", self.short_id()),
            name => write!(f, "{kind} {} (id={})", crate::text::excerpt(name), self.short_id()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_role_table_follows_the_enum() {
        for (index, (role, key, _)) in ROLES.into_iter().enumerate() {
            assert_eq!(role as usize, index);
            assert_eq!(serde_json::to_value(role).unwrap(), key);
        }
    }
}
