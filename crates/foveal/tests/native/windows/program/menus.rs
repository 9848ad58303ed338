//! The program's menus.
//!
//! Windows tells any process of a menu, and has MSAA objects for it. Wine does neither, so there the program
//! offers such objects itself.

use windows::Win32::Foundation::{E_NOTIMPL, HWND, LPARAM, LRESULT, POINT, RECT, S_FALSE, WPARAM};
use windows::Win32::System::Com::*;
use windows::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{BSTR, GUID, Interface, PCWSTR, Result, implement, s, w};

use crate::widgets::send;

pub const FIRST_COMMAND: usize = 100;
pub const COMMANDS: [&str; 5] = ["save as", "a.txt", "print", "rotate", "flip"];

fn is_under_wine() -> bool {
    // SAFETY: the names are constants.
    unsafe { GetProcAddress(GetModuleHandleW(w!("ntdll.dll")).unwrap(), s!("wine_get_version")) }.is_some()
}

fn menu(make: unsafe fn() -> Result<HMENU>, items: &[(MENU_ITEM_FLAGS, usize, PCWSTR)]) -> HMENU {
    // SAFETY: the texts are constants.
    unsafe {
        let menu = make().unwrap();
        items.iter().for_each(|&(flags, id, text)| AppendMenuW(menu, flags, id, text).unwrap());
        menu
    }
}

pub fn bar() -> HMENU {
    if is_under_wine() {
        // SAFETY: the callback has the hook's signature.
        unsafe {
            CoInitializeEx(None, COINIT_APARTMENTTHREADED).unwrap();
            SetWindowsHookExW(WH_CALLWNDPROC, Some(adopt_popups), None, GetCurrentThreadId()).unwrap();
        }
    }
    let recent = menu(CreatePopupMenu, &[(MF_STRING, 101, w!("a.txt"))]);
    let file = [
        (MF_STRING, 100, w!("Save &As...\tCtrl+Shift+S")),
        (MF_SEPARATOR, 0, PCWSTR::null()),
        (MF_POPUP, recent.0 as usize, w!("&Recent")),
        (MF_GRAYED, 102, w!("&Print")),
    ];
    menu(CreateMenu, &[(MF_POPUP, menu(CreatePopupMenu, &file).0 as usize, w!("&File"))])
}

pub fn show_context_menu(window: HWND) {
    let (menu, mut at) = (
        menu(CreatePopupMenu, &[(MF_STRING, 103, w!("Rotate")), (MF_STRING, 104, w!("Flip"))]),
        POINT::default(),
    );
    // SAFETY: `at` outlives the call.
    let _ = unsafe {
        (GetCursorPos(&mut at), TrackPopupMenu(menu, TPM_RIGHTBUTTON, at.x, at.y, None, window, None))
    };
}

pub fn is_asked_for_the_bar(part: LPARAM) -> bool {
    part.0 as i32 == OBJID_MENU.0 && is_under_wine()
}

pub fn offer(window: HWND, menu: HMENU, flags: WPARAM) -> LRESULT {
    // SAFETY: the object has that interface.
    unsafe { LresultFromObject(&IAccessible::IID, flags, &IAccessible::from(Menu { window, menu })) }
}

unsafe extern "system" fn adopt_popups(code: i32, first: WPARAM, second: LPARAM) -> LRESULT {
    // SAFETY: this hook is passed such a record, and the new procedure ends in the class's own.
    unsafe {
        let sent = &*(second.0 as *const CWPSTRUCT);
        if sent.message == WM_CREATE && GetClassLongW(sent.hwnd, GCW_ATOM) == 32768 {
            SetWindowLongPtrW(sent.hwnd, GWLP_WNDPROC, popup_procedure as *const () as isize);
        }
        CallNextHookEx(None, code, first, second)
    }
}

unsafe extern "system" fn popup_procedure(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
) -> LRESULT {
    if message == WM_GETOBJECT && second.0 as i32 == OBJID_CLIENT.0 {
        return offer(window, HMENU(send(window, MN_GETHMENU, 0, 0) as _), first);
    }
    // SAFETY: the class's procedure is a `WNDPROC`.
    unsafe {
        let own = std::mem::transmute::<usize, WNDPROC>(GetClassLongPtrW(window, GCLP_WNDPROC));
        CallWindowProcW(own, window, message, first, second)
    }
}

#[implement(IAccessible, Agile = false)]
struct Menu {
    window: HWND,
    menu: HMENU,
}

// SAFETY: the handles are only names, which any thread may give to the system.
unsafe impl Send for Menu {}
// SAFETY: as above.
unsafe impl Sync for Menu {}

impl Menu {
    /// The item's place and its `MF_` flags. `None` for the menu itself.
    fn item(&self, child: &VARIANT) -> Option<(u32, MENU_ITEM_FLAGS)> {
        // SAFETY: a child is named by a number.
        unsafe {
            let at = (child.Anonymous.Anonymous.Anonymous.lVal as u32).checked_sub(1)?;
            Some((
                at,
                MENU_ITEM_FLAGS(GetMenuState(self.menu, at, MF_BYPOSITION) & 0xff | self.separator(at)),
            ))
        }
    }

    fn separator(&self, at: u32) -> u32 {
        // SAFETY: it takes plain values.
        if unsafe { GetMenuStringW(self.menu, at, None, MF_BYPOSITION) } == 0 { MF_SEPARATOR.0 } else { 0 }
    }
}

macro_rules! not_offered {
    ($($name:ident($($argument:ty),*) -> $answer:ty;)*) => {
        $(fn $name(&self, $(_: $argument),*) -> Result<$answer> { Err(E_NOTIMPL.into()) })*
    };
}

impl IDispatch_Impl for Menu_Impl {
    not_offered! {
        GetTypeInfoCount() -> u32;
        GetTypeInfo(u32, u32) -> ITypeInfo;
        GetIDsOfNames(*const GUID, *const PCWSTR, u32, u32, *mut i32) -> ();
        Invoke(i32, *const GUID, u32, DISPATCH_FLAGS, *const DISPPARAMS, *mut VARIANT, *mut EXCEPINFO, *mut u32) -> ();
    }
}

impl IAccessible_Impl for Menu_Impl {
    fn accChildCount(&self) -> Result<i32> {
        // SAFETY: it takes a plain value.
        Ok(unsafe { GetMenuItemCount(Some(self.menu)) })
    }

    fn get_accChild(&self, _: &VARIANT) -> Result<IDispatch> {
        Err(S_FALSE.into())
    }

    fn get_accName(&self, child: &VARIANT) -> Result<BSTR> {
        let mut units = [0; 64];
        let Some((at, _)) = self.item(child) else { return Ok(BSTR::new()) };
        // SAFETY: the slice carries its length.
        let length = unsafe { GetMenuStringW(self.menu, at, Some(&mut units), MF_BYPOSITION) };
        Ok(String::from_utf16_lossy(&units[..length as usize]).replace('&', "").into())
    }

    fn get_accRole(&self, child: &VARIANT) -> Result<VARIANT> {
        let role = match self.item(child) {
            Some((_, flags)) if flags.contains(MF_SEPARATOR) => ROLE_SYSTEM_SEPARATOR,
            Some(_) => ROLE_SYSTEM_MENUITEM,
            // SAFETY: it takes a plain value.
            None if unsafe { GetMenu(self.window) } == self.menu => ROLE_SYSTEM_MENUBAR,
            None => ROLE_SYSTEM_MENUPOPUP,
        };
        Ok((role as i32).into())
    }

    fn get_accState(&self, child: &VARIANT) -> Result<VARIANT> {
        let flags = self.item(child).map(|it| it.1).unwrap_or_default();
        let states = [(MF_GRAYED, 1), (MF_HILITE, STATE_SYSTEM_FOCUSED), (MF_POPUP, STATE_SYSTEM_HASPOPUP)];
        Ok((states.iter().filter(|it| flags.contains(it.0)).map(|it| it.1).sum::<u32>() as i32).into())
    }

    fn accLocation(
        &self,
        x: *mut i32,
        y: *mut i32,
        width: *mut i32,
        height: *mut i32,
        child: &VARIANT,
    ) -> Result<()> {
        let mut rect = RECT::default();
        // SAFETY: the caller gives four places to fill.
        unsafe {
            match self.item(child) {
                Some((at, _)) => GetMenuItemRect(Some(self.window), self.menu, at, &mut rect)?,
                None if GetMenu(self.window) == self.menu => {
                    GetMenuItemRect(Some(self.window), self.menu, 0, &mut rect)?
                }
                None => GetWindowRect(self.window, &mut rect)?,
            }
            (*x, *y, *width, *height) = (rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top);
        }
        Ok(())
    }

    not_offered! {
        accParent() -> IDispatch;
        get_accValue(&VARIANT) -> BSTR;
        get_accDescription(&VARIANT) -> BSTR;
        get_accHelp(&VARIANT) -> BSTR;
        get_accHelpTopic(*mut BSTR, &VARIANT) -> i32;
        get_accKeyboardShortcut(&VARIANT) -> BSTR;
        accFocus() -> VARIANT;
        accSelection() -> VARIANT;
        get_accDefaultAction(&VARIANT) -> BSTR;
        accSelect(i32, &VARIANT) -> ();
        accNavigate(i32, &VARIANT) -> VARIANT;
        accHitTest(i32, i32) -> VARIANT;
        accDoDefaultAction(&VARIANT) -> ();
        put_accName(&VARIANT, &BSTR) -> ();
        put_accValue(&VARIANT, &BSTR) -> ();
    }
}
