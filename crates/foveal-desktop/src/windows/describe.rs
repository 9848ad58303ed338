//! Widgets as nodes: their roles, names, values and states, and what is left out.

use foveal_core::element::{Element, Entry, Role, State};
use foveal_core::geometry::Rect;
use foveal_core::text::one_line;

use super::widget::{CheckState, Kind, MAX_ROWS, Widget, with_line_feeds};
use crate::outline::{Node, Stacking};
use crate::values::shown_rows;

/// The facts about a widget's ancestors that its meaning depends on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ancestry {
    pub parent: Kind,
    /// The nearest box that scrolls.
    pub scroller: Option<Rect>,
    /// It lies in a combo box or in its list.
    pub in_choices: bool,
    pub in_web: bool,
    pub is_disabled: bool,
}

fn role(widget: &Widget, ancestry: Ancestry) -> (Role, &'static str) {
    match widget.kind {
        Kind::Button if widget.check_state.is_some() => (Role::Toggle, ""),
        Kind::Button => (Role::Btn, ""),
        Kind::Link => (Role::Lnk, ""),
        Kind::CheckBox => (Role::Chk, ""),
        Kind::Radio => (Role::Radio, ""),
        // A page's field with suggestions. Its `<select>` says that it can be written to as well, but holds a list.
        Kind::ComboBox if ancestry.in_web && is_typed_in(widget) => (Role::Input, "combobox"),
        Kind::ComboBox => (Role::Select, ""),
        Kind::Edit if widget.is_secret => (Role::Input, "password"),
        Kind::Edit => (Role::Input, ""),
        Kind::Spinner if widget.value.is_some() && !widget.any(&|it| it.kind == Kind::Edit) => {
            (Role::Input, "number")
        }
        Kind::Slider => (Role::Slider, ""),
        Kind::Progress => (Role::Other, "progressbar"),
        Kind::Terminal => (Role::Other, "terminal"),
        // Plain text would be taken for the label of the field above it.
        Kind::Text if ancestry.parent == Kind::StatusBar => (Role::Txt, "status"),
        Kind::Text => (Role::Txt, ""),
        Kind::Heading => (Role::Txt, "heading"),
        Kind::Image => (Role::Img, ""),
        Kind::Canvas => (Role::Img, "canvas"),
        Kind::List if ancestry.in_choices => (Role::List, "listbox"),
        Kind::List => (Role::List, ""),
        Kind::Item if ancestry.in_choices || (ancestry.in_web && widget.selected.is_some()) => {
            (Role::Option, "")
        }
        Kind::Item | Kind::Row => (Role::Row, ""),
        Kind::Table => (Role::Table, ""),
        Kind::Cell => (Role::Cell, ""),
        Kind::Header => (Role::Cell, "header"),
        Kind::Menu => (Role::Menu, ""),
        Kind::MenuBar => (Role::Menu, "menubar"),
        Kind::MenuItem => (Role::Menuitem, ""),
        Kind::Tab => (Role::Tab, ""),
        Kind::ToolBar => (Role::Toolbar, ""),
        Kind::Page => (Role::Web, ""),
        Kind::StatusBar => (Role::Group, "status"),
        Kind::ToolTip => (Role::Group, "tooltip"),
        Kind::Dialog => (Role::Group, "dialog"),
        Kind::AlertDialog => (Role::Group, "alertdialog"),
        Kind::Alert => (Role::Group, "alert"),
        Kind::Form => (Role::Group, "form"),
        Kind::Group if widget.scroll.is_some() => (Role::Scroll, ""),
        Kind::Group | Kind::Spinner | Kind::TitleBar | Kind::Decoration => (Role::Group, ""),
    }
}

fn is_typed_in(combo: &Widget) -> bool {
    combo.value.is_some()
        && !combo.is_readonly
        && !combo.any(&|it| matches!(it.kind, Kind::List | Kind::Item))
}

fn state(widget: &Widget, role: Role, ancestry: Ancestry) -> State {
    let is_an_item = matches!(role, Role::Row | Role::Cell | Role::Img | Role::Group);
    let is_chosen_by_click = widget.selected.is_some() || (widget.kind == Kind::Item && !ancestry.in_web);
    let pressable = is_an_item && (is_chosen_by_click || widget.is_pressable);
    let is_in_a_bar = role == Role::Menuitem && ancestry.parent == Kind::MenuBar;
    State {
        focused: widget.is_focused && role != Role::Group,
        disabled: (widget.is_disabled || ancestry.is_disabled)
            && (role.is_control() || pressable || widget.is_listed),
        readonly: role == Role::Input && widget.is_readonly,
        selected: match widget.check_state {
            Some(CheckState::Mixed) => None,
            Some(check_state) => Some(check_state == CheckState::On),
            None => widget.selected,
        },
        expanded: widget.expanded.or((role == Role::Select || is_in_a_bar).then_some(false)),
        pressable,
        secret: role == Role::Input && widget.is_secret,
        ..State::default()
    }
}

fn element(widget: &Widget, ancestry: Ancestry) -> Element {
    let (role, subrole) = role(widget, ancestry);
    let state = state(widget, role, ancestry);
    let mut element = Element { role, subrole: subrole.into(), state, ..Element::default() };
    (element.bounds, element.scroll) = (widget.bounds, widget.scroll);
    let (name, help) = (one_line(&widget.name), one_line(&widget.help));
    let value = widget.value.as_deref().map(with_line_feeds);
    match role {
        Role::Input => {
            // The field in a combo box repeats the name of that.
            if !ancestry.in_choices {
                (element.label, element.placeholder) = (name, help);
            }
            // A program that lets a password be read must not bring it into a reply.
            element.value = value.map(|it| if state.secret && !it.is_empty() { "•".into() } else { it });
            element.entry = if widget.is_multiline { Entry::Lines } else { Entry::Line };
        }
        Role::Select => {
            let chosen =
                || widget.children.iter().find(|it| it.selected == Some(true)).map(|it| it.name.clone());
            (element.label, element.value) = (name, value.or_else(chosen));
        }
        Role::Slider => (element.label, element.value, element.entry) = (name, value, Entry::Assigned),
        Role::Other | Role::List => (element.label, element.value) = (name, value),
        // The name of a cell that has a value is its column's.
        Role::Cell => element.text = value.map_or(name, |it| one_line(&it)),
        Role::Txt | Role::Row => element.text = name,
        _ if role.is_control() => {
            let is_wordless = !name.chars().any(char::is_alphanumeric);
            (element.text, element.label) = (name, if is_wordless { help } else { String::new() });
        }
        _ => element.label = name,
    }
    if widget.is_listed && !ancestry.in_choices {
        element.entry = Entry::Listed;
    }
    if widget.check_state == Some(CheckState::Mixed) {
        (element.state.mixed, element.state.selected) = (true, None);
    }
    if let Some((rows, total)) = &widget.rows {
        element.value = Some(shown_rows(rows.clone(), *total));
    }
    element
}

fn is_left_out(widget: &Widget, ancestry: Ancestry) -> bool {
    match widget.kind {
        Kind::Decoration => true,
        // Its Close would be taken for a dialog's own. One that holds tabs or a search field is kept.
        Kind::TitleBar => !widget.any(&|it| matches!(it.kind, Kind::Edit | Kind::ComboBox | Kind::Tab)),
        // A combo box's arrow is named "Open", as a file dialog's button is.
        Kind::Button | Kind::Text => ancestry.parent == Kind::ComboBox,
        _ => false,
    }
}

/// Of a long list, only the rows in view are kept.
fn limit_rows(list: &mut Widget) {
    let is_a_row = |it: &Widget| matches!(it.kind, Kind::Item | Kind::Row);
    let is_in_view = |it: &Widget| !it.is_offscreen && it.bounds.intersection(&list.bounds).is_some();
    let rows: Vec<bool> = list.children.iter().filter(|it| is_a_row(it)).map(is_in_view).collect();
    if rows.len() > MAX_ROWS && list.rows.is_none() && list.scroll.is_some() {
        let first = rows.iter().position(|&it| it).unwrap_or_default();
        list.rows = Some((first..first + rows.iter().filter(|&&it| it).count(), rows.len()));
        let mut kept = rows.into_iter();
        list.children.retain(|it| !is_a_row(it) || kept.next() == Some(true));
    }
}

pub fn node(mut widget: Widget, ancestry: Ancestry) -> Node {
    limit_rows(&mut widget);
    let mut element = element(&widget, ancestry);
    // The bounds of what is off the screen are true only if they lie outside its box.
    let is_outside = |view: Rect| !widget.bounds.is_empty() && view.intersection(&widget.bounds).is_none();
    let has_no_place = widget.is_offscreen && !ancestry.scroller.is_some_and(is_outside);
    if has_no_place {
        element.bounds = Rect::default();
    }
    let is_scroller = widget.scroll.is_some() || widget.kind == Kind::Page;
    let stacking = match widget.kind {
        _ if element.bounds.is_empty() || widget.is_offscreen => Stacking::Inline,
        Kind::Dialog | Kind::AlertDialog => Stacking::Floating { modal: widget.is_modal },
        // A page may call a part of its navigation a menu.
        Kind::Menu if !ancestry.in_web || widget.any(&|it| it.is_focused) => {
            Stacking::Floating { modal: false }
        }
        Kind::List if ancestry.in_choices => Stacking::Floating { modal: false },
        Kind::List | Kind::Table => Stacking::Clipping,
        _ if is_scroller => Stacking::Clipping,
        _ => Stacking::Inline,
    };
    let inner = Ancestry {
        parent: widget.kind,
        scroller: is_scroller.then_some(widget.bounds).or(ancestry.scroller),
        in_choices: ancestry.in_choices || widget.kind == Kind::ComboBox,
        in_web: ancestry.in_web || widget.kind == Kind::Page,
        is_disabled: ancestry.is_disabled || (widget.is_disabled && widget.handle.is_some()),
    };
    // A closed combo box may keep its options, with no place of their own. A field's text is its value.
    let is_closed = widget.kind == Kind::ComboBox && widget.expanded != Some(true);
    let is_shown = |it: &Widget| match it.kind {
        Kind::List | Kind::Item | Kind::Menu if is_closed => false,
        Kind::Text if element.role == Role::Input => false,
        _ => !is_left_out(it, inner),
    };
    let children = widget.children.into_iter().filter(is_shown).map(|it| node(it, inner)).collect();
    let (is_scrolled_away, has_unread_rows) =
        (has_no_place && ancestry.scroller.is_some(), widget.rows.is_some());
    Node { key: widget.key, element, stacking, clip: None, is_scrolled_away, has_unread_rows, children }
}
