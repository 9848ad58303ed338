//! Making controls, asking them, and keeping the record.

use std::io::Write;

use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::Graphics::Gdi::{COLOR_BTNFACE, DEFAULT_GUI_FONT, GetStockObject, GetSysColorBrush};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, PCWSTR};

pub fn saw(line: impl AsRef<str>) {
    let mut file = std::fs::File::options().create(true).append(true).open("seen.txt").unwrap();
    file.write_all(format!("{}\n", line.as_ref()).as_bytes()).unwrap();
}

pub fn register(name: PCWSTR, procedure: WNDPROC) {
    // SAFETY: the name is a constant, and the rest are the system's own objects.
    unsafe {
        let (brush, cursor) = (GetSysColorBrush(COLOR_BTNFACE), LoadCursorW(None, IDC_ARROW).unwrap());
        let class = WNDCLASSW {
            lpfnWndProc: procedure,
            lpszClassName: name,
            hbrBackground: brush,
            hCursor: cursor,
            ..Default::default()
        };
        assert_ne!(RegisterClassW(&class), 0);
    }
}

/// `second` is a number, or the address of what the message takes.
pub fn send(window: HWND, message: u32, first: usize, second: isize) -> isize {
    // SAFETY: each caller passes what its message is documented to take.
    unsafe { SendMessageW(window, message, Some(WPARAM(first)), Some(LPARAM(second))) }.0
}

pub fn add(
    parent: HWND,
    id: usize,
    class: &str,
    text: &str,
    style: u32,
    [x, y, width, height]: [i32; 4],
) -> HWND {
    let (class, text, style) =
        (HSTRING::from(class), HSTRING::from(text), WS_CHILD | WS_VISIBLE | WINDOW_STYLE(style));
    // SAFETY: the texts outlive the call.
    unsafe {
        let id = Some(HMENU(id as _));
        let control = CreateWindowExW(
            Default::default(),
            &class,
            &text,
            style,
            x,
            y,
            width,
            height,
            Some(parent),
            id,
            None,
            None,
        );
        let control = control.unwrap();
        send(control, WM_SETFONT, GetStockObject(DEFAULT_GUI_FONT).0 as usize, 0);
        control
    }
}

/// A field with its label on its left.
pub fn add_field(parent: HWND, id: usize, label: &str, class: &str, style: u32, y: i32, height: i32) -> HWND {
    add(parent, 0xffff, "Static", label, 0, [10, y + 2, 70, 18]);
    add(parent, id, class, "", style | (WS_BORDER | WS_TABSTOP | WS_GROUP).0, [85, y, 200, height])
}

pub fn item(parent: HWND, id: usize) -> HWND {
    // SAFETY: it takes plain values.
    unsafe { GetDlgItem(Some(parent), id as i32) }.unwrap()
}

pub fn text(window: HWND) -> String {
    let mut units = vec![0; 8192];
    // SAFETY: the slice carries its length.
    let length = unsafe { GetWindowTextW(window, &mut units) };
    String::from_utf16(&units[..length as usize]).unwrap().replace("\r\n", "|")
}
