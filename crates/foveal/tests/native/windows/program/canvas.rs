//! A red box with a green square in it. It tells where the pointer pressed, in its own pixels.

use windows::Win32::Foundation::{COLORREF, HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::widgets::saw;

pub unsafe extern "system" fn procedure(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
) -> LRESULT {
    let (x, y) = (second.0 as i16, (second.0 >> 16) as i16);
    // SAFETY: the arguments are the system's, and the records outlive the calls.
    unsafe {
        match message {
            WM_PAINT => {
                let mut paint = PAINTSTRUCT::default();
                let context = BeginPaint(window, &mut paint);
                for ([left, top, right, bottom], colour) in
                    [([0, 0, 200, 120], 0x0000c8), ([140, 70, 160, 90], 0x00a000)]
                {
                    let brush = CreateSolidBrush(COLORREF(colour));
                    FillRect(context, &RECT { left, top, right, bottom }, brush);
                    let _ = DeleteObject(brush.into());
                }
                let _ = EndPaint(window, &paint);
            }
            WM_LBUTTONDOWN => {
                saw(format!("down {x},{y}"));
                while std::fs::exists("hang-on-press").unwrap() {
                    std::thread::sleep(std::time::Duration::from_millis(50));
                }
            }
            WM_LBUTTONUP => saw(format!("up {x},{y}")),
            WM_MOUSEWHEEL => saw(format!("wheel {}", (first.0 >> 16) as i16)),
            _ => return DefWindowProcW(window, message, first, second),
        }
    }
    LRESULT(0)
}
