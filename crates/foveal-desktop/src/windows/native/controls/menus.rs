//! Menu bars and popup menus, from their handles.

use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::PWSTR;

use super::Walk;
use crate::windows::classes::menu_item;
use crate::windows::native::accessible::Accessible;
use crate::windows::native::object::unlisted;
use crate::windows::native::window::{Window, rect_of, text_of};
use crate::windows::widget::{Kind, MAX_ROWS, Widget};

/// `window` is the one that draws the menu. `None` if the system keeps the menu to its own process.
fn items(window: Window, menu: HMENU) -> Option<Vec<Widget>> {
    // SAFETY: the system checks the handle.
    let count = u32::try_from(unsafe { GetMenuItemCount(Some(menu)) }).ok()?;
    let item = |at: u32| {
        let (mut units, mut rect) = ([0; 256], RECT::default());
        let mut info = MENUITEMINFOW {
            cbSize: size_of::<MENUITEMINFOW>() as u32,
            fMask: MIIM_FTYPE | MIIM_STATE | MIIM_STRING | MIIM_SUBMENU,
            dwTypeData: PWSTR(units.as_mut_ptr()),
            cch: units.len() as u32,
            ..Default::default()
        };
        // SAFETY: the record tells its own size and its buffer's, and all outlive the calls. With no window
        // named, the system finds a popup's own.
        unsafe {
            GetMenuItemInfoW(menu, at, true, &mut info).ok()?;
            GetMenuItemRect(Some(window.raw()).filter(|&it| GetMenu(it) == menu), menu, at, &mut rect)
                .ok()?;
        }
        let item = menu_item(
            &text_of(&units),
            info.fType.0,
            info.fState.0,
            !info.hSubMenu.is_invalid(),
            rect_of(rect),
        );
        Some(Widget { key: format!("menu {:?} {at} {}", menu.0, item.name), ..item })
    };
    Some((0..count).take(MAX_ROWS).filter_map(item).collect())
}

pub fn add_popup_items(window: Window, popup: &mut Widget) -> Result<()> {
    popup.children = items(window, HMENU(window.ask(MN_GETHMENU, 0, 0)? as _)).ok_or_else(unlisted)?;
    Ok(())
}

impl Walk<'_> {
    pub(super) fn menu_bar(&mut self, window: Window) -> Result<Option<Widget>> {
        // SAFETY: the system checks the handle.
        let menu = unsafe { GetMenu(window.raw()) };
        // For a child window, that is its id.
        if menu.is_invalid() || window.has(WS_CHILD) {
            return Ok(None);
        }
        let key = format!("menu bar {}", window.0);
        let offered = Accessible::offered(window, OBJID_MENU, self.pending)?;
        let object = offered.or_else(|| Accessible::standard(window, OBJID_MENU, self.pending));
        let mut bar = self.by_msaa(object, &key).filter(Widget::has_content).or_else(|| {
            let children = items(window, menu)?;
            let bounds = Rect::around(children.iter().map(|it| it.bounds)).unwrap_or_default();
            Some(Widget { key, kind: Kind::MenuBar, bounds, children, ..Widget::default() })
        });
        // The pointer alone highlights an item too.
        if window.input_state().flags.0 & GUI_INMENUMODE.0 == 0 {
            bar.iter_mut().flat_map(|it| &mut it.children).for_each(|it| it.is_focused = false);
        }
        if bar.is_none() {
            self.extras.add_warning("the system does not tell this program's menus: use `press Alt+F` and the like, or `look` and points");
        }
        Ok(bar)
    }
}
