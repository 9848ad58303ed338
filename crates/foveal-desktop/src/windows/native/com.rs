//! What UI Automation and MSAA share: the apartment, variants, errors, and calls that may not return.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use foveal_core::error::{Acted, Code, Error, Result};
use windows::Win32::Foundation::*;
use windows::Win32::System::Com::{
    COINIT_MULTITHREADED, CoInitializeEx, CoUninitialize, IDispatch, SAFEARRAY,
};
use windows::Win32::System::Ole::{SafeArrayGetElement, SafeArrayGetLBound, SafeArrayGetUBound};
use windows::Win32::System::Variant::*;
use windows::Win32::UI::Accessibility::*;
use windows::core::{HRESULT, Interface};

use crate::windows::uia::Value;

/// An action that takes longer has opened a dialog, or is still working.
const ACTION_TIMEOUT: Duration = Duration::from_millis(500);

/// The thread's place in the process's multi-threaded apartment, whose objects any such thread may call.
pub struct Apartment(bool);

impl Apartment {
    pub fn enter() -> Self {
        // SAFETY: a success is balanced by `drop`.
        Self(unsafe { CoInitializeEx(None, COINIT_MULTITHREADED) }.is_ok())
    }
}

impl Drop for Apartment {
    fn drop(&mut self) {
        if self.0 {
            // SAFETY: its owner drops the thread's objects first.
            unsafe { CoUninitialize() };
        }
    }
}

/// # Safety
/// The array must be null, or have one dimension of `T`.
unsafe fn numbers<T: Default + Into<f64>>(array: *const SAFEARRAY) -> Option<Value> {
    // SAFETY: the caller vouches for the type, and the system checks the array and each index.
    unsafe {
        let positions = SafeArrayGetLBound(array, 1).ok()?..=SafeArrayGetUBound(array, 1).ok()?;
        let item = |at: i32| {
            let mut item = T::default();
            SafeArrayGetElement(array, &at, (&raw mut item).cast()).ok().map(|()| item.into())
        };
        positions.map(item).collect::<Option<_>>().map(Value::Numbers)
    }
}

/// `None` for any other type, such as the object that stands for "not supported".
pub fn value_of(variant: &VARIANT) -> Option<Value> {
    // SAFETY: each field is read only if the variant's type names it.
    unsafe {
        let held = &variant.Anonymous.Anonymous.Anonymous;
        match variant.vt() {
            VT_BOOL => Some(Value::Flag(held.boolVal.0 != 0)),
            VT_I4 | VT_UI4 | VT_INT => Some(Value::Number(held.lVal.into())),
            VT_R8 => Some(Value::Number(held.dblVal)),
            VT_BSTR => Some(Value::Text(String::from_utf16_lossy(&held.bstrVal))),
            other if other.0 == VT_ARRAY.0 | VT_I4.0 => numbers::<i32>(held.parray),
            other if other.0 == VT_ARRAY.0 | VT_R8.0 => numbers::<f64>(held.parray),
            _ => None,
        }
    }
}

pub fn number_of(variant: &VARIANT) -> Option<i32> {
    if let Value::Number(number) = value_of(variant)? { Some(number as i32) } else { None }
}

pub fn object_of(variant: &VARIANT) -> Option<IDispatch> {
    if variant.vt() != VT_DISPATCH {
        return None;
    }
    // SAFETY: the variant's type names this field.
    unsafe { (*variant.Anonymous.Anonymous.Anonymous.pdispVal).clone() }
}

pub fn is_a_timeout(cause: &windows::core::Error) -> bool {
    cause.code() == HRESULT(UIA_E_TIMEOUT as i32)
}

pub fn fault(cause: windows::core::Error) -> Error {
    let is_uia = |code: u32| cause.code() == HRESULT(code as i32);
    match cause.code() {
        CO_E_OBJNOTCONNECTED | RPC_E_DISCONNECTED => Error::new(Code::Stale, "the element is gone"),
        _ if is_uia(UIA_E_ELEMENTNOTAVAILABLE) => Error::new(Code::Stale, "the element is gone"),
        _ if is_uia(UIA_E_ELEMENTNOTENABLED) => {
            Error::new(Code::Disabled, "the element is disabled").hint("do what it needs first")
        }
        _ if is_a_timeout(&cause) => Error::new(Code::Timeout, "the application does not answer")
            .hint("wait for it, or end it")
            .acted(Acted::Unknown),
        E_ACCESSDENIED => Error::new(Code::Denied, "Windows keeps foveal from that element")
            .hint("start its program without elevation, or run foveal as administrator"),
        _ => Error::new(Code::Unsupported, format!("the application refused: {cause}"))
            .hint("use `click` or `type`, which take the pointer and the keyboard"),
    }
}

/// Turns the application's refusal into false, which means that the element has no way to do it.
pub fn unless_refused(outcome: Result<bool>) -> Result<bool> {
    outcome.or_else(|error| if error.code == Code::Unsupported { Ok(false) } else { Err(error) })
}

/// Counts the actions that have not returned. Some toolkits return only when the dialog that one opened closes.
#[derive(Default, Clone)]
pub struct PendingActions(Arc<AtomicUsize>);

struct InApartment<T>(T);

// SAFETY: it holds an object of the multi-threaded apartment, and goes to a thread that enters that.
unsafe impl<T: Interface> Send for InApartment<T> {}

impl PendingActions {
    pub fn any(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }

    /// Waits a short while for the outcome. A call that is still under way then counts as done, so this is never false.
    pub fn run<T: Interface + 'static>(
        &self,
        object: T,
        call: impl FnOnce(&T) -> windows::core::Result<()> + Send + 'static,
    ) -> Result<bool> {
        let (object, count, (tell, told)) = (InApartment(object), self.0.clone(), mpsc::channel());
        let work = move || {
            let _apartment = Apartment::enter();
            let object = object;
            count.fetch_add(1, Ordering::Relaxed);
            let outcome = call(&object.0).map_err(fault);
            count.fetch_sub(1, Ordering::Relaxed);
            let _ = tell.send(outcome);
        };
        crate::threads::spawn("action", work)?;
        told.recv_timeout(ACTION_TIMEOUT).unwrap_or(Ok(())).map(|()| true)
    }
}
