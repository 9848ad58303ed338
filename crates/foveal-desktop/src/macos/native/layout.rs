//! The keyboard layout in use.

use std::ffi::c_void;
use std::ptr::NonNull;

use foveal_core::keys::Modifier;
use objc2::MainThreadMarker;
use objc2_core_foundation::{CFData, CFRetained, CFString, CFType};

use super::system;
use crate::macos::keys::Keymap;

const KEY_DOWN: u16 = 0;

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: &'static CFString;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> Option<NonNull<CFType>>;
    fn TISGetInputSourceProperty(source: &CFType, key: &CFString) -> Option<NonNull<CFData>>;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const c_void,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard_type: u32,
        options: u32,
        dead_key_state: &mut u32,
        room: usize,
        length: &mut usize,
        units: *mut u16,
    ) -> i32;
}

/// Off the main thread these calls end the process. `None` if the layout has no table.
pub fn keymap(_: MainThreadMarker) -> Option<Keymap> {
    system::pump_main_loop();
    // SAFETY: this is the main thread, and by the Copy rule we own the result.
    let source = unsafe { CFRetained::from_raw(TISCopyCurrentKeyboardLayoutInputSource()?) };
    // SAFETY: this property is data, which lives as long as the source does.
    let table = unsafe { TISGetInputSourceProperty(&source, kTISPropertyUnicodeKeyLayoutData)?.as_ref() };
    // SAFETY: it has no preconditions.
    let keyboard = u32::from(unsafe { LMGetKbdType() });
    Some(Keymap::new(|code, held| {
        let bit = |modifier: &Modifier| match modifier {
            Modifier::Meta => 0x01,
            Modifier::Shift => 0x02,
            Modifier::Alt => 0x08,
            Modifier::Control => 0x10,
        };
        let (modifiers, mut dead, mut length, mut units) = (held.iter().map(bit).sum(), 0, 0, [0; 4]);
        let (layout, room, buffer) = (table.byte_ptr().cast(), units.len(), units.as_mut_ptr());
        // SAFETY: the table is a `UCKeyboardLayout`, and the buffer has that much room.
        let status = unsafe {
            UCKeyTranslate(
                layout,
                code,
                KEY_DOWN,
                modifiers,
                keyboard,
                0,
                &mut dead,
                room,
                &mut length,
                buffer,
            )
        };
        // A dead key types nothing yet.
        char::from_u32(units[0].into()).filter(|_| status == 0 && length == 1)
    }))
}
