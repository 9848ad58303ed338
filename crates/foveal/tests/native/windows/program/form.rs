//! The main window, and a modal dialog whose controls have the same names as those behind it.

use std::time::Duration;

use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::UI::Controls::{InitCommonControls, TBM_SETRANGEMAX};
use windows::Win32::UI::Input::KeyboardAndMouse::{GetKeyState, VK_CONTROL, VK_F6, VK_SHIFT, VK_TAB};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, w};

use crate::widgets::{add, add_field, item, register, saw, send, text};
use crate::{canvas, menus, views};

const SAVE: usize = 10;
const RENAME: usize = 11;
const HANG: usize = 12;
const NAME: usize = 20;
const PASSWORD: usize = 21;
const NOTES: usize = 22;
const COLOUR: usize = 23;
const ROWS: usize = 24;
const SUBSCRIBE: usize = 25;
const SMALL: usize = 26;
const LARGE: usize = 27;

fn fill(window: HWND) {
    let (line, button) = (ES_AUTOHSCROLL as u32, (WS_TABSTOP | WS_GROUP).0);
    add_field(window, NAME, "&Name:", "Edit", line, 10, 22);
    add_field(window, PASSWORD, "Password:", "Edit", line | ES_PASSWORD as u32, 38, 22);
    add_field(
        window,
        NOTES,
        "Notes:",
        "Edit",
        (ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL) as u32,
        66,
        50,
    );
    let colours = add_field(window, COLOUR, "Colour:", "ComboBox", CBS_DROPDOWNLIST as u32, 122, 120);
    for colour in [w!("Red"), w!("Green"), w!("Blue")] {
        send(colours, CB_ADDSTRING, 0, colour.0 as isize);
    }
    let rows = add_field(window, ROWS, "Rows:", "ListBox", LBS_NOTIFY as u32 | WS_VSCROLL.0, 152, 90);
    for number in 1..=2000 {
        send(rows, LB_ADDSTRING, 0, HSTRING::from(format!("Row {number}")).as_ptr() as isize);
    }
    send(add_field(window, 28, "Volume:", "msctls_trackbar32", 0, 248, 26), TBM_SETRANGEMAX, 1, 10);
    add(window, SUBSCRIBE, "Button", "Subscribe", button | BS_AUTOCHECKBOX as u32, [10, 284, 90, 20]);
    add(window, SMALL, "Button", "Small", button | BS_AUTORADIOBUTTON as u32, [110, 284, 70, 20]);
    add(window, LARGE, "Button", "Large", BS_AUTORADIOBUTTON as u32, [190, 284, 70, 20]);
    for (id, name, x) in [(SAVE, "&Save", 10), (RENAME, "Rename...", 105), (HANG, "Hang", 200)] {
        add(window, id, "Button", name, button, [x, 314, 85, 26]);
    }
    add(window, 30, "Canvas", "", 0, [310, 10, 200, 120]);
    views::add_all(window);
}

unsafe extern "system" fn dialog_procedure(dialog: HWND, message: u32, first: WPARAM, _: LPARAM) -> isize {
    let end = || {
        // SAFETY: the window is the dialog's own.
        unsafe { EndDialog(dialog, 0) }.unwrap()
    };
    match (message, first.0) {
        (WM_INITDIALOG, _) => {
            // SAFETY: the text is a constant.
            unsafe {
                SetWindowTextW(dialog, w!("Rename")).and(MoveWindow(dialog, 260, 130, 310, 120, false))
            }
            .unwrap();
            add_field(dialog, NAME, "&Name:", "Edit", ES_AUTOHSCROLL as u32, 10, 22);
            add(dialog, SAVE, "Button", "&Save", WS_TABSTOP.0, [105, 50, 85, 26]);
            add(dialog, IDCANCEL.0 as usize, "Button", "Cancel", WS_TABSTOP.0, [200, 50, 85, 26]);
        }
        (WM_COMMAND, SAVE) => {
            saw(format!("dialog save {}", text(item(dialog, NAME))));
            end();
        }
        (WM_COMMAND, id) if id == IDCANCEL.0 as usize => end(),
        _ => return 0,
    }
    1
}

fn command(window: HWND, id: usize, code: u32) {
    let ask = |id, message| send(item(window, id), message, 0, 0);
    match (id, code) {
        (SAVE, BN_CLICKED) => {
            saw(format!("main save {:?}", [NAME, PASSWORD, NOTES].map(|id| text(item(window, id)))))
        }
        (RENAME, BN_CLICKED) => {
            // A style and then zeros: no controls, menu, class or title.
            let template = [(WS_POPUP | WS_CAPTION | WS_SYSMENU).0 | DS_MODALFRAME as u32, 0, 0, 0, 0, 0, 0];
            // SAFETY: the template is aligned, and outlives the dialog.
            unsafe {
                DialogBoxIndirectParamW(
                    None,
                    template.as_ptr().cast(),
                    Some(window),
                    Some(dialog_procedure),
                    LPARAM(0),
                )
            };
        }
        (HANG, BN_CLICKED) => {
            saw("hanging");
            while std::fs::remove_file("wake").is_err() {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        (COLOUR, CBN_SELCHANGE) => saw(format!("colour {}", ask(COLOUR, CB_GETCURSEL))),
        (ROWS, LBN_SELCHANGE) => saw(format!("row {}", ask(ROWS, LB_GETCURSEL) + 1)),
        (SUBSCRIBE | SMALL | LARGE, BN_CLICKED) => {
            saw(format!("ticks {:?}", [SUBSCRIBE, SMALL, LARGE].map(|id| ask(id, BM_GETCHECK))));
        }
        (menus::FIRST_COMMAND.., 0) => saw(format!("menu {}", menus::COMMANDS[id - menus::FIRST_COMMAND])),
        _ => {}
    }
}

unsafe extern "system" fn procedure(window: HWND, message: u32, first: WPARAM, second: LPARAM) -> LRESULT {
    // SAFETY: the arguments are the system's.
    unsafe {
        match message {
            WM_COMMAND => command(window, first.0 & 0xffff, (first.0 >> 16) as u32),
            WM_NOTIFY => views::hear(second.0 as _),
            WM_HSCROLL if first.0 == SB_ENDSCROLL.0 as usize => {
                saw(format!("volume {}", send(HWND(second.0 as _), WM_USER, 0, 0)))
            }
            WM_CONTEXTMENU => menus::show_context_menu(window),
            WM_GETOBJECT if menus::is_asked_for_the_bar(second) => {
                return menus::offer(window, GetMenu(window), first);
            }
            WM_DESTROY => {
                saw("closed");
                PostQuitMessage(0);
            }
            _ => return DefWindowProcW(window, message, first, second),
        }
    }
    LRESULT(0)
}

pub fn run(title: &str) {
    register(w!("Form"), Some(procedure));
    register(w!("Canvas"), Some(canvas::procedure));
    // SAFETY: the texts and the record outlive the calls.
    unsafe {
        // So that its pixels are the screen's.
        let _ = SetProcessDPIAware();
        InitCommonControls();
        let (title, style, bar) =
            (HSTRING::from(title), WS_OVERLAPPEDWINDOW | WS_CLIPCHILDREN, Some(menus::bar()));
        let window = CreateWindowExW(
            Default::default(),
            w!("Form"),
            &title,
            style,
            40,
            40,
            540,
            420,
            None,
            bar,
            None,
            None,
        )
        .unwrap();
        fill(window);
        // The first call may be overruled by how the program was started.
        let _ = [SW_SHOWNORMAL; 2].map(|how| ShowWindow(window, how));
        let mut message = MSG::default();
        while GetMessageW(&mut message, None, 0, 0).as_bool() {
            if (message.message, message.wParam.0) == (WM_KEYDOWN, VK_F6.0.into()) {
                saw(format!(
                    "F6 with Ctrl, Shift: {:?}",
                    [VK_CONTROL, VK_SHIFT].map(|it| GetKeyState(it.0.into()) < 0)
                ));
            }
            if (message.message, message.wParam.0) == (WM_KEYDOWN, VK_TAB.0.into())
                && let Ok(thief) = FindWindowW(w!("Form"), w!("Thief"))
            {
                let _ = SetForegroundWindow(thief);
            }
            if !IsDialogMessageW(window, &message).as_bool() {
                let _ = TranslateMessage(&message);
                DispatchMessageW(&message);
            }
        }
    }
}
