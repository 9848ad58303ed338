//! What the window server tells anyone: displays, windows and the state of the login.

use foveal_core::geometry::Rect;
use objc2_core_foundation::{CFDictionary, CFRetained, CFString, CFType, CGRect};
use objc2_core_graphics::{
    CGDisplayBounds, CGDisplayCopyDisplayMode, CGDisplayMode, CGError, CGGetActiveDisplayList,
    CGMainDisplayID, CGSessionCopyCurrentDictionary, CGWindowListCopyWindowInfo, CGWindowListOption,
    kCGNullWindowID,
};

use super::ax::{Ax, decode, items};
use crate::macos::object::Value;
use crate::macos::permission::Login;
use crate::macos::pixels::Display;
use crate::macos::stack::{Entry, ProcessKind};

const MAX_DISPLAYS: usize = 32;

struct Record(CFRetained<CFDictionary<CFString, CFType>>);

impl Record {
    fn new(value: CFRetained<CFType>) -> Option<Self> {
        // SAFETY: the window server's dictionaries have strings for keys, and objects for values.
        value.downcast::<CFDictionary>().ok().map(|it| Self(unsafe { CFRetained::cast_unchecked(it) }))
    }

    fn raw(&self, key: &'static str) -> Option<CFRetained<CFType>> {
        self.0.get(&CFString::from_static_str(key))
    }

    fn get(&self, key: &'static str) -> Value<Ax> {
        self.raw(key).map_or(Value::Absent, decode)
    }
}

/// A command-line process has no connection until it asks for a display, and ScreenCaptureKit aborts without one.
pub fn connect() {
    CGMainDisplayID();
}

/// `None` outside a graphical login.
pub fn login() -> Option<Login> {
    let record = Record::new(CGSessionCopyCurrentDictionary()?.into())?;
    Some(Login {
        is_locked: record.get("CGSSessionScreenIsLocked").is_true(),
        is_switched_out: record.get("kCGSSessionOnConsoleKey").flag() == Some(false),
        secure_input: record
            .get("kCGSSessionSecureInputPID")
            .number()
            .map(|it| it as u32)
            .filter(|&it| it > 0),
    })
}

/// The main one first. Those that sleep are left out, but there is always the main one.
fn active_displays() -> Vec<(u32, Rect)> {
    let (mut ids, mut count) = ([0; MAX_DISPLAYS], 0);
    // SAFETY: the array has room for that many, and the count's pointer is live.
    let outcome = unsafe { CGGetActiveDisplayList(MAX_DISPLAYS as u32, ids.as_mut_ptr(), &mut count) };
    let active = if outcome == CGError::Success { count as usize } else { 0 };
    let mut displays: Vec<(u32, Rect)> = Vec::new();
    for id in [CGMainDisplayID()].into_iter().chain(ids.into_iter().take(active)) {
        let CGRect { origin, size } = CGDisplayBounds(id);
        let bounds = Rect::new(origin.x, origin.y, size.width, size.height);
        // A mirror has the bounds of what it mirrors.
        if !bounds.is_empty() && displays.iter().all(|(_, other)| *other != bounds) {
            displays.push((id, bounds));
        }
    }
    displays
}

pub fn displays() -> Vec<Display> {
    let display = |(id, bounds)| {
        let mode = CGDisplayCopyDisplayMode(id);
        let (pixels, points) =
            (CGDisplayMode::pixel_width(mode.as_deref()), CGDisplayMode::width(mode.as_deref()));
        Display { id, bounds, scale: (pixels as f64 / points.max(1) as f64).max(1.0) }
    };
    active_displays().into_iter().map(display).collect()
}

/// Returns the monitors' bounds. It is quick enough for each move of the user's pointer, which waits for it.
pub fn monitors() -> Vec<Rect> {
    active_displays().into_iter().map(|(_, bounds)| bounds).collect()
}

/// Those on the screen come from the top to the bottom. `None` if the window server is gone.
pub fn windows(on_screen_only: bool, mut kind_of: impl FnMut(u32) -> ProcessKind) -> Option<Vec<Entry>> {
    let which =
        if on_screen_only { CGWindowListOption::OptionOnScreenOnly } else { CGWindowListOption::OptionAll };
    let list =
        CGWindowListCopyWindowInfo(which | CGWindowListOption::ExcludeDesktopElements, kCGNullWindowID)?;
    let entry = |record: Record| {
        let bounds = Record::new(record.raw("kCGWindowBounds")?)?;
        let [x, y, width, height] = ["X", "Y", "Width", "Height"].map(|side| bounds.get(side).number());
        let pid = record.get("kCGWindowOwnerPID").number()? as u32;
        Some(Entry {
            handle: record.get("kCGWindowNumber").number()? as u64,
            pid,
            owner_kind: kind_of(pid),
            owner_name: record.get("kCGWindowOwnerName").text(),
            title: record.get("kCGWindowName").text(),
            layer: record.get("kCGWindowLayer").number()? as i32,
            bounds: Rect::new(x?, y?, width?, height?),
            is_transparent: record.get("kCGWindowAlpha").number() == Some(0.0),
        })
    };
    Some(items(list).into_iter().filter_map(Record::new).filter_map(entry).collect())
}
