//! One object as an element: its role, names, value and states.

use foveal_core::element::{Element, Entry, Role, State};
use foveal_core::geometry::Rect;
use foveal_core::text::one_line;

use super::facts::Facts;
use super::object::Value;
use crate::values::{EMBEDDED, first_name};

/// The facts about an object's ancestors that its meaning depends on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ancestry<'a> {
    /// Its parent's `AXRole`.
    pub parent: &'a str,
    /// The web area that it lies in.
    pub page: Option<Rect>,
    pub in_row: bool,
    pub in_choices: bool,
    pub in_terminal: bool,
}

/// Returns the role, and the subrole that foveal's rules use. Replies show the `AXSubrole` instead, if any.
fn role<O>(facts: &Facts<O>, ancestry: Ancestry) -> (Role, &'static str) {
    let in_web = ancestry.page.is_some();
    match (facts.role.as_str(), facts.subrole.as_str()) {
        ("AXSecureTextField", _) | (_, "AXSecureTextField") => (Role::Input, "password"),
        ("AXSheet", _) => (Role::Window, "sheet"),
        ("AXWindow" | "AXDrawer", _) => (Role::Window, ""),
        ("AXPopover", _) => (Role::Group, "popover"),
        (_, "AXApplicationDialog") => (Role::Group, "dialog"),
        (_, "AXApplicationAlertDialog") => (Role::Group, "alertdialog"),
        (_, "AXApplicationAlert") => (Role::Group, "alert"),
        (_, "AXApplicationStatus") => (Role::Group, "status"),
        (_, "AXApplicationLog") => (Role::Group, "log"),
        (_, "AXUserInterfaceTooltip") | ("AXHelpTag", _) => (Role::Group, "tooltip"),
        (_, "AXLandmarkForm") => (Role::Group, "form"),
        (_, "AXDocumentArticle") => (Role::Group, "article"),
        ("AXStaticText" | "AXTextField" | "AXMenuItem", _) if ancestry.in_choices => (Role::Option, ""),
        (_, "AXTabButton") => (Role::Tab, ""),
        (_, "AXSwitch" | "AXToggle" | "AXToggleButton") => (Role::Toggle, ""),
        ("AXCheckBox", _) => (Role::Chk, ""),
        ("AXRadioButton", _) => (Role::Radio, ""),
        ("AXRadioGroup", _) => (Role::Group, "radiogroup"),
        // A page's button with `aria-haspopup` has this role too.
        ("AXPopUpButton", _) if !in_web || matches!(&facts.value, Value::Text(it) if !it.is_empty()) => {
            (Role::Select, "")
        }
        ("AXButton" | "AXPopUpButton" | "AXMenuButton" | "AXDisclosureTriangle" | "AXColorWell", _) => {
            (Role::Btn, "")
        }
        ("AXDockItem", _) => (Role::Btn, ""),
        ("AXComboBox", _) => (Role::Input, "combobox"),
        ("AXTextField", "") if ancestry.in_row && !in_web && is_a_name(facts) => (Role::Txt, ""),
        ("AXTextArea", _) if ancestry.in_terminal && !in_web => (Role::Other, "terminal"),
        ("AXTextField" | "AXTextArea", _) => (Role::Input, ""),
        ("AXIncrementor", _) if in_web => (Role::Input, "number"),
        ("AXSlider" | "AXIncrementor", _) => (Role::Slider, ""),
        ("AXLink", _) => (Role::Lnk, ""),
        ("AXStaticText", _) => (Role::Txt, ""),
        ("AXHeading", _) => (Role::Txt, "heading"),
        ("AXImage", _) => (Role::Img, ""),
        ("AXMenuBar", _) => (Role::Menu, "menubar"),
        ("AXMenu", _) => (Role::Menu, ""),
        ("AXMenuBarItem" | "AXMenuItem", _) => (Role::Menuitem, ""),
        ("AXScrollArea", _) if ancestry.parent == "AXComboBox" => (Role::List, "listbox"),
        ("AXList", "") if in_web => (Role::List, "listbox"),
        ("AXList" | "AXBrowser" | "AXGrid", _) => (Role::List, ""),
        ("AXTable" | "AXOutline", _) => (Role::Table, ""),
        ("AXRow", _) => (Role::Row, ""),
        ("AXCell", _) => (Role::Cell, ""),
        ("AXScrollArea", _) => (Role::Scroll, ""),
        ("AXToolbar", _) => (Role::Toolbar, ""),
        ("AXWebArea", _) => (Role::Web, ""),
        ("AXProgressIndicator" | "AXBusyIndicator" | "AXLevelIndicator", _) => (Role::Other, "progressbar"),
        _ => (Role::Group, ""),
    }
}

/// Whether a field is just a file's name, editable only when renamed. SwiftUI has real fields in rows too.
fn is_a_name<O>(facts: &Facts<O>) -> bool {
    let is_labelled = facts.caption.is_some() || !facts.placeholder.is_empty();
    !facts.is_focused && !is_labelled && matches!(&facts.value, Value::Text(it) if !it.is_empty())
}

/// `caption` is the text of the object that labels it.
pub fn element<O: Clone>(facts: &Facts<O>, caption: &str, ancestry: Ancestry) -> Element {
    let (role, subrole) = role(facts, ancestry);
    let mut element = Element {
        role,
        subrole: subrole.into(),
        system_subrole: facts.subrole.clone(),
        bounds: bounds(facts.frame, ancestry.page),
        state: state(facts, role, ancestry),
        ..Element::default()
    };
    element.state.secret = subrole == "password";
    let (title, description) = (facts.title.as_str(), facts.description.as_str());
    let value = facts.value.clone().text().replace(EMBEDDED, "");
    match role {
        Role::Input | Role::Select | Role::Slider | Role::Other => {
            // A pop-up button may be titled after what it holds.
            let title = if title == value { "" } else { title };
            element.label = first_name(&[title, description, caption]);
            element.placeholder = facts.placeholder.clone();
            element.value = Some(value);
            element.entry = match role {
                Role::Input if facts.role == "AXTextArea" => Entry::Lines,
                Role::Input => Entry::Line,
                Role::Slider => Entry::Assigned,
                _ => Entry::None,
            };
        }
        // A heading's value is its level.
        Role::Txt if subrole == "heading" => element.text = first_name(&[title, description]),
        Role::Txt | Role::Option => element.text = first_name(&[&one_line(&value), title, description]),
        Role::Window | Role::Row | Role::Cell => element.text = first_name(&[title, description]),
        _ if role.is_control() => {
            element.text = title.into();
            element.label = match title.chars().any(char::is_alphanumeric) {
                true => String::new(),
                false => first_name(&[description, caption, title_bar_name(&facts.subrole), &facts.help]),
            };
        }
        _ => element.label = first_name(&[title, description, caption]),
    }
    if role.is_checkable() && element.state.selected.is_none() {
        element.state.mixed = true;
    }
    element
}

/// Names the title bar's buttons, which have no names. "Close" alone would tie with a document's own button.
fn title_bar_name(subrole: &str) -> &'static str {
    match subrole {
        "AXCloseButton" => "Window: close",
        "AXMinimizeButton" => "Window: minimize",
        "AXZoomButton" => "Window: zoom",
        "AXFullScreenButton" => "Window: full screen",
        _ => "",
    }
}

/// Chromium flattens what is scrolled away against the edge of its box, where a click would hit something else.
fn bounds(frame: Rect, page: Option<Rect>) -> Rect {
    let is_flattened = frame.width.min(frame.height) <= 1.0 && frame.width.max(frame.height) > 0.0;
    match page.filter(|_| is_flattened) {
        Some(page) => {
            let y = if frame.y < page.center().y { page.y - 1.0 } else { page.bottom() };
            Rect::new(frame.x, y, frame.width.max(1.0), 1.0)
        }
        None => frame,
    }
}

fn state<O>(facts: &Facts<O>, role: Role, ancestry: Ancestry) -> State {
    let in_web = ancestry.page.is_some();
    let is_item = role == Role::Row || (ancestry.parent == "AXList" && !role.is_control());
    let pressable = is_item && !ancestry.in_choices && (!in_web || facts.subrole == "AXOutlineRow");
    let selected = match role {
        _ if role.is_checkable() => match facts.value.number() {
            Some(2.0) => None,
            number => Some(number == Some(1.0)),
        },
        Role::Tab => Some(facts.value.is_true() || facts.is_selected),
        // The item under the pointer is "selected".
        Role::Menuitem => facts.is_marked.then_some(true),
        Role::Option => Some(facts.is_selected),
        _ => pressable.then_some(facts.is_selected),
    };
    // Pages say "not expanded" of everything. A menu's opener counts as expanded once that menu is found.
    let expanded = match facts.role.as_str() {
        "AXDisclosureTriangle" => Some(facts.value.is_true() || facts.expanded == Some(true)),
        "AXPopUpButton" | "AXMenuButton" | "AXMenuBarItem" => Some(in_web && facts.expanded == Some(true)),
        "AXComboBox" => Some(facts.expanded == Some(true)),
        "AXRow" => facts.disclosing,
        _ => facts.expanded.filter(|&is_expanded| is_expanded && role.is_control()),
    };
    let disabled = facts.is_disabled && (role.is_control() || pressable);
    State { disabled, selected, expanded, pressable, ..State::default() }
}
