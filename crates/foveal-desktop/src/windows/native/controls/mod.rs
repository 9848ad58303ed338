//! A window's tree without UI Automation: its child windows, each by the MSAA object that its program offers,
//! or else by its class.

mod bars;
mod basic;
mod lists;
mod menus;
mod remote;
mod views;

use foveal_core::error::{Code, Result};
use windows::Win32::UI::Controls::{LVM_GETITEMCOUNT, TVM_GETCOUNT};
use windows::Win32::UI::WindowsAndMessaging::{LB_GETCOUNT, OBJID_CLIENT, WS_VISIBLE};

pub use basic::Control;

use super::accessible::Accessible;
use super::com::PendingActions;
use super::object::ReadExtras;
use super::window::Window;
use crate::windows::classes::{Class, label_fields};
use crate::windows::widget::{Kind, MAX_ROWS, Widget};

const SMALLEST_CANVAS: f64 = 64.0;
/// One request of UI Automation takes seconds over a list of more rows.
const MAX_ROWS_FOR_AUTOMATION: i32 = 5 * MAX_ROWS as i32;

pub fn has_a_long_list(window: Window) -> bool {
    let is_long = |it: Window| {
        let message = match Control::new(it).class {
            Class::ListBox { .. } => LB_GETCOUNT,
            Class::ListView => LVM_GETITEMCOUNT,
            Class::TreeView => TVM_GETCOUNT,
            _ => return false,
        };
        it.ask_number(message, 0).is_ok_and(|it| it > MAX_ROWS_FOR_AUTOMATION)
    };
    window.descendants().into_iter().chain([window]).filter(|it| it.has(WS_VISIBLE)).any(is_long)
}

pub struct Walk<'a> {
    focus: Option<Window>,
    pending: &'a PendingActions,
    extras: &'a mut ReadExtras,
}

impl<'a> Walk<'a> {
    pub fn new(top_level: Window, pending: &'a PendingActions, extras: &'a mut ReadExtras) -> Self {
        Self { focus: Window::of(top_level.input_state().hwndFocus), pending, extras }
    }

    pub fn top_level(&mut self, window: Window) -> Result<Widget> {
        let mut widget = self.window(window, 0)?;
        if let Some(bar) = self.menu_bar(window)? {
            widget.children.insert(0, bar);
        }
        Ok(widget)
    }

    /// A stand-in that knows nothing of the control is a bare group.
    fn by_msaa(&mut self, object: Option<Accessible>, place: &str) -> Option<Widget> {
        object?.widget(place, 0, self.extras).filter(|it| it.kind != Kind::Group || it.has_content())
    }

    fn window(&mut self, window: Window, depth: usize) -> Result<Widget> {
        let (control, place) = (Control::new(window), format!("msaa {}", window.0));
        // Of the system's own controls, messages tell more than MSAA does.
        let may_know_better = matches!(control.class, Class::Unknown | Class::FormsButton | Class::Menu);
        let offered =
            if may_know_better { Accessible::offered(window, OBJID_CLIENT, self.pending)? } else { None };
        let mut widget = match self.by_msaa(offered, &place) {
            Some(widget) => widget,
            None => {
                let mut widget = control.widget()?;
                widget.is_focused = self.focus == Some(window);
                self.extras.keep(&widget.key, control);
                match self.add_items(control, &mut widget) {
                    Err(error) if matches!(error.code, Code::Unavailable | Code::Unsupported) => {
                        let standard = Accessible::standard(window, OBJID_CLIENT, self.pending);
                        self.by_msaa(standard, &place)
                            .filter(Widget::has_content)
                            .unwrap_or(Widget { kind: Kind::Canvas, ..widget })
                    }
                    outcome => outcome.map(|()| widget)?,
                }
            }
        };
        let mut children = Vec::new();
        for child in window.children().into_iter().filter(|it| it.has(WS_VISIBLE)) {
            match self.extras.admit(depth + 1).then(|| self.window(child, depth + 1)) {
                Some(Err(error)) if error.code == Code::Stale => self.extras.is_in_flux = true,
                child => children.extend(child.transpose()?),
            }
        }
        label_fields(&mut children);
        match widget.kind {
            // An extended combo box wraps a plain one.
            Kind::ComboBox => widget.children.extend(
                children
                    .into_iter()
                    .flat_map(|it| if it.kind == Kind::ComboBox { it.children } else { vec![it] }),
            ),
            // A list's header comes before its rows.
            _ => drop(widget.children.splice(0..0, children)),
        }
        let is_large = widget.bounds.width.min(widget.bounds.height) >= SMALLEST_CANVAS;
        if control.class == Class::Unknown
            && widget.kind == Kind::Group
            && widget.children.is_empty()
            && is_large
        {
            widget.kind = Kind::Canvas;
        }
        Ok(widget)
    }

    fn add_items(&mut self, control: Control, widget: &mut Widget) -> Result<()> {
        let (window, extras) = (control.window, &mut *self.extras);
        match control.class {
            Class::ListBox { strings: true, .. } => lists::add_rows(control, widget, extras),
            Class::ListBox { strings: false, .. } => Err(super::object::unlisted()),
            Class::ListView => views::add_list_rows(window, widget, extras),
            Class::TreeView => views::add_tree_rows(window, widget, extras),
            Class::Header => bars::add_headers(window, widget),
            Class::Tabs => bars::add_tabs(window, widget, extras),
            Class::ToolBar => bars::add_tools(window, widget, extras),
            Class::StatusBar => bars::add_status(window, widget),
            Class::Menu => menus::add_popup_items(window, widget),
            _ => Ok(()),
        }
    }
}
