//! Keys and the pointer, by SendInput. Each call sends its downs with their ups, which the system keeps together.

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::Modifier;
use foveal_core::surface::Button;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::{GetSystemMetrics, SM_SWAPBUTTON, SetCursorPos, WHEEL_DELTA};

use super::window::Window;
use crate::windows::coordinates::absolute;
use crate::windows::events::OWN_INPUT;
use crate::windows::strokes::{MODIFIER_KEYS, Stroke, Symbol, modifier_key};

/// Returns the foreground window's layout, since each window has its own.
fn keyboard_layout() -> HKL {
    // SAFETY: it takes a plain value.
    unsafe { GetKeyboardLayout(Window::foreground().map_or(0, |it| it.thread_and_pid().0)) }
}

pub fn key_for(unit: u16) -> i16 {
    // SAFETY: it takes plain values.
    unsafe { VkKeyScanExW(unit, keyboard_layout()) }
}

/// Returns the virtual key that types the character now, and whether it needs Shift. A dead key is none.
pub fn key_that_types(character: char) -> Option<(u16, bool)> {
    /// With this flag, asking leaves the keyboard's state as it is.
    const ONLY_ASKING: u32 = 1 << 2;
    let unit = u16::try_from(u32::from(character)).ok()?;
    // AltGr is Ctrl and Alt, which an application may take for a shortcut.
    let [key, 0 | 1] = key_for(unit).to_le_bytes() else { return None };
    let types_it = |&has_shift: &bool| {
        let (mut state, mut typed) = ([0; 256], [0; 4]);
        state[usize::from(VK_SHIFT.0)] = u8::from(has_shift) << 7;
        // SAFETY: the arrays carry their lengths, and the rest are plain values.
        let count = unsafe {
            state[usize::from(VK_CAPITAL.0)] = (GetKeyState(VK_CAPITAL.0.into()) & 1) as u8;
            ToUnicodeEx(key.into(), 0, &state, &mut typed, ONLY_ASKING, Some(keyboard_layout()))
        };
        count == 1 && typed[0] == unit
    };
    [false, true].into_iter().find(types_it).map(|has_shift| (key.into(), has_shift))
}

pub fn is_down(virtual_key: u16) -> bool {
    // SAFETY: it takes a plain value.
    unsafe { GetAsyncKeyState(virtual_key.into()) < 0 }
}

fn key(Stroke { code, is_down }: Stroke) -> INPUT {
    let none = KEYBD_EVENT_FLAGS(0);
    let (virtual_key, scan, flags) = match code {
        Symbol::Unit(unit) => (0, unit, KEYEVENTF_UNICODE),
        Symbol::Key { virtual_key, is_extended } => {
            // SAFETY: it takes plain values. Games and remote desktops go by the scan code.
            let scan =
                unsafe { MapVirtualKeyExW(virtual_key.into(), MAPVK_VK_TO_VSC, Some(keyboard_layout())) };
            (virtual_key, scan as u16, if is_extended { KEYEVENTF_EXTENDEDKEY } else { none })
        }
    };
    let flags = flags | if is_down { none } else { KEYEVENTF_KEYUP };
    let ki = KEYBDINPUT {
        wVk: VIRTUAL_KEY(virtual_key),
        wScan: scan,
        dwFlags: flags,
        time: 0,
        dwExtraInfo: OWN_INPUT,
    };
    INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
}

fn mouse(flags: MOUSE_EVENT_FLAGS, [dx, dy]: [i32; 2], data: i32) -> INPUT {
    let mi = MOUSEINPUT { dx, dy, mouseData: data as _, dwFlags: flags, time: 0, dwExtraInfo: OWN_INPUT };
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
}

/// `SendInput` means the physical buttons, which a left-handed user has swapped.
fn button(button: Button, is_down: bool) -> INPUT {
    // SAFETY: it takes a plain value.
    let is_swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
    let (down, up) = match (button, is_swapped) {
        (Button::Middle, _) => (MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_MIDDLEUP),
        (Button::Left, false) | (Button::Right, true) => (MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP),
        (Button::Right, false) | (Button::Left, true) => (MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP),
    };
    mouse(if is_down { down } else { up }, [0, 0], 0)
}

/// If only some go out, `releases` follow them.
fn send(inputs: &[INPUT], releases: &[INPUT]) -> Result<()> {
    // SAFETY: the slice carries its length, and the size is that of its items.
    let send = |inputs: &[INPUT]| unsafe { SendInput(inputs, size_of::<INPUT>() as i32) } as usize;
    let count = if inputs.is_empty() { 0 } else { send(inputs) };
    if count == inputs.len() {
        return Ok(());
    }
    let cause = windows::core::Error::from_thread();
    if count > 0 && !releases.is_empty() {
        send(releases);
    }
    Err(Error::new(Code::Denied, format!("Windows took {count} of {} input events: {cause}", inputs.len()))
        .hint("another program blocks input, or the screen has just been locked")
        .acted(if count == 0 { Acted::No } else { Acted::Yes }))
}

/// A modifier that a person holds would change ours. It is not pressed again, as nothing would release it.
fn modifier_releases() -> impl Iterator<Item = INPUT> {
    let is_held = |code: &Symbol| matches!(code, Symbol::Key { virtual_key, .. } if is_down(*virtual_key));
    MODIFIER_KEYS.into_iter().filter(is_held).map(|code| key(Stroke { code, is_down: false }))
}

pub fn send_keys(strokes: &[Stroke]) -> Result<()> {
    let releases: Vec<INPUT> = strokes.iter().filter(|it| !it.is_down).copied().map(key).collect();
    send(&modifier_releases().chain(strokes.iter().copied().map(key)).collect::<Vec<_>>(), &releases)
}

pub fn click(which: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
    let held = |is_down| modifiers.iter().map(move |&it| key(Stroke { code: modifier_key(it), is_down }));
    let presses = (0..count).flat_map(|_| [button(which, true), button(which, false)]);
    let inputs: Vec<INPUT> =
        modifier_releases().chain(held(true)).chain(presses).chain(held(false).rev()).collect();
    send(&inputs, &held(false).chain([button(which, false)]).collect::<Vec<_>>())
}

pub fn hold_button(is_down: bool) -> Result<()> {
    send(&modifier_releases().chain([button(Button::Left, is_down)]).collect::<Vec<_>>(), &[])
}

/// A notch at a time, since many programs take a larger turn for one.
pub fn turn_wheel(across: i32, down: i32) -> Result<()> {
    let notches = |flag, count: i32| {
        (0..count.abs()).map(move |_| mouse(flag, [0, 0], count.signum() * WHEEL_DELTA as i32))
    };
    let turns = notches(MOUSEEVENTF_HWHEEL, across).chain(notches(MOUSEEVENTF_WHEEL, -down));
    send(&modifier_releases().chain(turns).collect::<Vec<_>>(), &[])
}

pub fn move_pointer(pixel: Point, screen: Rect) -> Result<()> {
    let flags = MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK;
    send(&[mouse(flags, absolute(pixel, screen), 0)], &[])
}

/// Between monitors of different DPI, a move may end a pixel off.
pub fn put_pointer(pixel: Point) {
    // SAFETY: it takes plain values.
    let _ = unsafe { SetCursorPos(pixel.x as i32, pixel.y as i32) };
}

/// An event that does nothing. The process that gave the last input may set the foreground window.
pub fn claim_last_input() {
    let _ = send(&[mouse(MOUSE_EVENT_FLAGS(0), [0, 0], 0)], &[]);
}
