//! The common controls: tabs, a list view and a tree view.

use windows::Win32::Foundation::{HWND, LPARAM};
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::WS_BORDER;
use windows::core::{PCWSTR, PWSTR, w};

use crate::widgets::{add, saw, send};

fn given(text: PCWSTR) -> PWSTR {
    PWSTR(text.0.cast_mut())
}

pub fn add_all(parent: HWND) {
    let tabs = add(parent, 40, "SysTabControl32", "", 0, [310, 140, 200, 26]);
    for (at, name) in [w!("General"), w!("Sharing")].into_iter().enumerate() {
        let tab = TCITEMW { mask: TCIF_TEXT, pszText: given(name), ..Default::default() };
        send(tabs, TCM_INSERTITEMW, at, &raw const tab as isize);
    }

    let list = add(parent, 41, "SysListView32", "", LVS_REPORT | WS_BORDER.0, [310, 170, 200, 90]);
    for (at, name) in [w!("Fruit"), w!("Price")].into_iter().enumerate() {
        let column =
            LVCOLUMNW { mask: LVCF_TEXT | LVCF_WIDTH, cx: 90, pszText: given(name), ..Default::default() };
        send(list, LVM_INSERTCOLUMNW, at, &raw const column as isize);
    }
    for (at, (fruit, price)) in
        [(w!("Apple"), w!("1.20")), (w!("Quince"), w!("3.40"))].into_iter().enumerate()
    {
        let row = LVITEMW { mask: LVIF_TEXT, iItem: at as i32, pszText: given(fruit), ..Default::default() };
        send(list, LVM_INSERTITEMW, 0, &raw const row as isize);
        let cell = LVITEMW { iSubItem: 1, pszText: given(price), ..row };
        send(list, LVM_SETITEMTEXTW, at, &raw const cell as isize);
    }

    let style = TVS_HASBUTTONS | TVS_LINESATROOT | WS_BORDER.0;
    let (tree, mut above) = (add(parent, 42, "SysTreeView32", "", style, [310, 270, 200, 70]), TVI_ROOT);
    for (depth, name) in [w!("Animals"), w!("Otter")].into_iter().enumerate() {
        let item = TVITEMW {
            mask: TVIF_TEXT | TVIF_PARAM,
            pszText: given(name),
            lParam: LPARAM(depth as isize),
            ..Default::default()
        };
        let insertion =
            TVINSERTSTRUCTW { hParent: above, hInsertAfter: TVI_LAST, Anonymous: TVINSERTSTRUCTW_0 { item } };
        above = HTREEITEM(send(tree, TVM_INSERTITEMW, 0, &raw const insertion as isize));
    }
}

/// # Safety
/// `notice` must be that of a `WM_NOTIFY`.
pub unsafe fn hear(notice: *const NMHDR) {
    // SAFETY: the code tells which record the header begins.
    unsafe {
        match (*notice).code {
            TCN_SELCHANGE => saw(format!("tab {}", send((*notice).hwndFrom, TCM_GETCURSEL, 0, 0))),
            TVN_SELCHANGEDW => saw(format!("branch {}", (*notice.cast::<NMTREEVIEWW>()).itemNew.lParam.0)),
            LVN_ITEMCHANGED => {
                let change = &*notice.cast::<NMLISTVIEW>();
                if change.uNewState & !change.uOldState & LVIS_SELECTED.0 != 0 {
                    saw(format!("fruit {}", change.iItem));
                }
            }
            _ => {}
        }
    }
}
