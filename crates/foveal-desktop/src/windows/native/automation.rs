//! A window's tree from UI Automation, in one request.

use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::WS_DISABLED;
use windows::core::Result;

use super::com::{PendingActions, value_of};
use super::controls::Control;
use super::object::ReadExtras;
use super::patterns::Patterns;
use super::window::Window;
use crate::windows::classes::Class;
use crate::windows::uia::{CACHED, Properties, Property};
use crate::windows::widget::{Kind, Widget};

/// In milliseconds. Together they leave a command time to read the window another way.
const LONGEST_TO_CONNECT: u32 = 2000;
const LONGEST_TO_ANSWER: u32 = 5000;

pub struct Automation {
    client: IUIAutomation2,
    request: IUIAutomationCacheRequest,
    /// Those that this version of Windows knows.
    properties: Vec<Property>,
    pending: PendingActions,
}

fn id(property: Property) -> UIA_PROPERTY_ID {
    UIA_PROPERTY_ID(property as i32)
}

impl Automation {
    /// Only `CUIAutomation8` has timeouts. A request's filter is the control view, unless it is given another.
    pub fn new(pending: PendingActions) -> Result<Self> {
        // SAFETY: the thread is in an apartment, and the calls take plain values.
        unsafe {
            let client: IUIAutomation2 = CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
            client.SetConnectionTimeout(LONGEST_TO_CONNECT)?;
            client.SetTransactionTimeout(LONGEST_TO_ANSWER)?;
            // Otherwise each action would first bring its window to the front.
            client.SetAutoSetFocus(false)?;
            let request = client.CreateCacheRequest()?;
            request.SetTreeScope(TreeScope_Subtree)?;
            let properties =
                CACHED.iter().copied().filter(|&it| request.AddProperty(id(it)).is_ok()).collect();
            Ok(Self { client, request, properties, pending })
        }
    }

    pub fn read(&self, window: Window, extras: &mut ReadExtras) -> Result<Widget> {
        // SAFETY: the system checks the handle.
        let root = unsafe { self.client.ElementFromHandleBuildCache(window.raw(), &self.request) }?;
        Ok(self.widget(root, &format!("uia in {}", window.0), 0, extras))
    }

    /// All of this reads the cache, and asks the application nothing.
    fn widget(
        &self,
        element: IUIAutomationElement,
        place: &str,
        depth: usize,
        extras: &mut ReadExtras,
    ) -> Widget {
        let property = |&it: &Property| {
            // SAFETY: it takes plain values.
            let variant = unsafe { element.GetCachedPropertyValueEx(id(it), true) }.ok()?;
            Some((it, value_of(&variant)?))
        };
        let mut widget = Properties(self.properties.iter().filter_map(property).collect()).widget(place);
        // SAFETY: it takes nothing. With no children it gives no array, which comes as an error.
        if let Ok(children) = unsafe { element.GetCachedChildren() } {
            // SAFETY: it takes nothing.
            for at in 0..unsafe { children.Length() }.unwrap_or(0) {
                // SAFETY: the array checks the index.
                let child = unsafe { children.GetElement(at) };
                if let Some(child) = child.ok().filter(|_| extras.admit(depth + 1)) {
                    widget.children.push(self.widget(
                        child,
                        &format!("{}/{at}", widget.key),
                        depth + 1,
                        extras,
                    ));
                }
            }
        }
        // A control counts as disabled there while a dialog has disabled its window, and here as covered.
        widget.is_disabled &= widget.handle.is_none_or(|it| Window(it).has(WS_DISABLED));
        // The system's own controls are worked by messages, which take no focus and list a closed box's options.
        let control = widget.handle.map(|it| Control::new(Window(it)));
        match control.filter(|it| is_worked_by_messages(it.class, widget.kind)) {
            Some(control) => {
                let styled = control.class.widget(control.window.style(), "");
                (widget.is_multiline, widget.is_listed) = (styled.is_multiline, styled.is_listed);
                extras.keep(&widget.key, control);
            }
            None => extras.keep(&widget.key, Patterns::new(element, &widget, self.pending.clone())),
        }
        widget
    }
}

fn is_worked_by_messages(class: Class, kind: Kind) -> bool {
    matches!(
        (class, kind),
        (Class::PushButton | Class::FormsButton, Kind::Button)
            | (Class::CheckBox { .. }, Kind::CheckBox)
            | (Class::Radio { .. }, Kind::Radio)
            | (Class::Edit, Kind::Edit)
            | (Class::ComboBox { strings: true }, Kind::ComboBox)
            | (Class::ListBox { strings: true, .. }, Kind::List)
    )
}
