//! Objects of MSAA.

use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use foveal_core::surface::ElementAction;
use windows::Win32::Foundation::{LRESULT, WPARAM};
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{OBJECT_IDENTIFIER, WM_GETOBJECT};
use windows::core::{BSTR, GUID, Interface};

use super::com::{PendingActions, fault, number_of, object_of, unless_refused};
use super::object::{Object, ReadExtras};
use super::window::Window;
use crate::accessibility::Operation;
use crate::windows::msaa::{Facts, ROLE_WINDOW};
use crate::windows::widget::{Kind, MAX_ROWS, Widget, with_carriage_returns, with_line_feeds};

/// Each child costs several calls to the application.
const MAX_CHILDREN: usize = 2 * MAX_ROWS;

/// An object, or a simple child that its parent answers for.
#[derive(Clone)]
pub struct Accessible {
    object: IAccessible,
    /// 0 for the object itself.
    child: i32,
    pending: PendingActions,
}

fn text(answer: windows::core::Result<BSTR>) -> Option<String> {
    answer.ok().map(|it| String::from_utf16_lossy(&it))
}

impl Accessible {
    fn fetched(
        pending: &PendingActions,
        fetch: impl FnOnce(&GUID, *mut *mut std::ffi::c_void) -> windows::core::Result<()>,
    ) -> Option<Self> {
        let mut object: Option<IAccessible> = None;
        fetch(&IAccessible::IID, (&raw mut object).cast()).ok()?;
        Some(Self { object: object?, child: 0, pending: pending.clone() })
    }

    /// The one that the window's own program offers. Unlike `AccessibleObjectFromWindow`, asking has a timeout.
    pub fn offered(
        window: Window,
        part: OBJECT_IDENTIFIER,
        pending: &PendingActions,
    ) -> Result<Option<Self>> {
        let answer = window.ask(WM_GETOBJECT, 0, part.0 as isize)?;
        // SAFETY: the answer is a reference that is redeemed once, into a slot for that interface.
        let fetch = |iid: &GUID, slot| unsafe { ObjectFromLresult(LRESULT(answer), iid, WPARAM(0), slot) };
        Ok((answer as i32 > 0).then(|| Self::fetched(pending, fetch)).flatten())
    }

    /// The system's stand-in for one of its own controls.
    pub fn standard(window: Window, part: OBJECT_IDENTIFIER, pending: &PendingActions) -> Option<Self> {
        // SAFETY: the slot is for that interface.
        Self::fetched(pending, |iid, slot| unsafe {
            AccessibleObjectFromWindow(window.raw(), part.0 as u32, iid, slot)
        })
    }

    fn facts(&self) -> Option<Facts> {
        let (object, child) = (&self.object, &VARIANT::from(self.child));
        let [mut x, mut y, mut width, mut height] = [0; 4];
        // SAFETY: the variant and the numbers outlive the calls.
        unsafe {
            // A role may be a text of the program's own.
            let role = number_of(&object.get_accRole(child).ok()?).unwrap_or_default() as u32;
            let _ = object.accLocation(&mut x, &mut y, &mut width, &mut height, child);
            Some(Facts {
                role,
                state: object.get_accState(child).ok().as_ref().and_then(number_of).unwrap_or_default()
                    as u32,
                name: text(object.get_accName(child)).unwrap_or_default(),
                value: text(object.get_accValue(child)),
                bounds: Rect::new(x.into(), y.into(), width.into(), height.into()),
            })
        }
    }

    fn children(&self, extras: &mut ReadExtras) -> Vec<Self> {
        // SAFETY: it takes nothing.
        let count = if self.child == 0 { unsafe { self.object.accChildCount() }.unwrap_or(0) } else { 0 };
        if count as i64 > MAX_CHILDREN as i64 {
            extras.add_warning(format!(
                "of an object with {count} children, only the first {MAX_CHILDREN} are read"
            ));
        }
        let (mut found, mut length) =
            (vec![VARIANT::default(); (count.max(0) as usize).min(MAX_CHILDREN)], 0);
        if !found.is_empty() {
            // SAFETY: the slice carries its length, and what is not filled stays empty.
            let _ = unsafe { AccessibleChildren(&self.object, 0, &mut found, &mut length) };
        }
        let child = |it: &VARIANT| match object_of(it) {
            Some(object) => Some(Self { object: object.cast().ok()?, child: 0, ..self.clone() }),
            None => Some(Self { child: number_of(it).filter(|&it| it != 0)?, ..self.clone() }),
        };
        found.iter().filter_map(child).collect()
    }

    pub fn widget(self, place: &str, depth: usize, extras: &mut ReadExtras) -> Option<Widget> {
        let facts = self.facts().filter(|it| !it.is_hidden() && (it.role != ROLE_WINDOW || depth == 0))?;
        let mut widget = facts.widget(place);
        // A menu that is open is a window of its own.
        let children = if widget.kind == Kind::MenuItem { Vec::new() } else { self.children(extras) };
        for (at, child) in children.into_iter().enumerate() {
            if extras.admit(depth + 1) {
                widget.children.extend(child.widget(&format!("{place}/{at}"), depth + 1, extras));
            }
        }
        extras.keep(&widget.key, self);
        Some(widget)
    }

    fn run(
        &self,
        call: impl FnOnce(&IAccessible, &VARIANT) -> windows::core::Result<()> + Send + 'static,
    ) -> Result<bool> {
        let child = self.child;
        unless_refused(self.pending.run(self.object.clone(), move |it| call(it, &VARIANT::from(child))))
    }

    fn select(&self, flags: u32) -> Result<bool> {
        // SAFETY: the variant outlives the call.
        self.run(move |object, child| unsafe { object.accSelect(flags as i32, child) })
    }
}

impl Object for Accessible {
    fn operate(&self, operation: Operation) -> Result<bool> {
        // The default action of a row is a double click.
        let is_a_row = || self.facts().is_some_and(|it| matches!(it.widget("").kind, Kind::Item | Kind::Row));
        match operation {
            Operation::Perform(ElementAction::Press) if is_a_row() => self.select(SELFLAG_TAKESELECTION),
            Operation::Perform(ElementAction::Press | ElementAction::ToggleExpanded) => {
                // SAFETY: the variant outlives the call.
                self.run(|object, child| unsafe { object.accDoDefaultAction(child) })
            }
            Operation::Perform(ElementAction::Focus) => self.select(SELFLAG_TAKEFOCUS),
            Operation::Assign(value) => {
                let value = with_carriage_returns(&value);
                // SAFETY: the variant and the text outlive the call.
                self.run(move |object, child| unsafe { object.put_accValue(child, &BSTR::from(value)) })
            }
            _ => Ok(false),
        }
    }

    fn value(&self) -> Result<String> {
        if self.facts().is_some_and(|it| it.widget("").is_secret) {
            return Ok(String::new());
        }
        // SAFETY: the variant outlives the call.
        let value = unsafe { self.object.get_accValue(&VARIANT::from(self.child)) }.map_err(fault)?;
        Ok(with_line_feeds(&String::from_utf16_lossy(&value)))
    }
}
