//! Checks whether input can reach the screen at all, and whether it can reach a given window.

use std::sync::LazyLock;

use foveal_core::error::{Code, Result};
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::RemoteDesktop::*;
use windows::Win32::System::StationsAndDesktops::*;
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::WindowsAndMessaging::RegisterWindowMessageW;
use windows::core::{PWSTR, w};

use super::process;
use super::window::{Window, text_of};
use crate::windows::denial::{Login, Rights, check_rights};

const MEDIUM: u32 = 0x2000;

pub static OWN_LEVEL: LazyLock<u32> =
    LazyLock::new(|| process::integrity_level(std::process::id()).unwrap_or(MEDIUM));

fn name_of(desktop: HDESK) -> Option<String> {
    let mut units = [0_u16; 256];
    let size = size_of_val(&units) as u32;
    // SAFETY: the buffer is as long as the call is told.
    unsafe {
        GetUserObjectInformationW(HANDLE(desktop.0), UOI_NAME, Some(units.as_mut_ptr().cast()), size, None)
    }
    .ok()?;
    Some(text_of(&units))
}

/// The lock screen's picture is shown on the ordinary desktop, so only the session tells of it.
fn session() -> Option<WTSINFOEX_LEVEL1_W> {
    let (mut buffer, mut size) = (PWSTR::null(), 0);
    // SAFETY: on success the buffer holds `size` bytes, is read only if that is the whole record, and is freed once.
    unsafe {
        WTSQuerySessionInformationW(None, WTS_CURRENT_SESSION, WTSSessionInfoEx, &mut buffer, &mut size)
            .ok()?;
        let info = (size as usize >= size_of::<WTSINFOEXW>())
            .then(|| buffer.0.cast::<WTSINFOEXW>().read_unaligned());
        WTSFreeMemory(buffer.0.cast());
        info.filter(|it| it.Level == 1).map(|it| it.Data.WTSInfoExLevel1)
    }
}

pub fn check_screen() -> Result<()> {
    // SAFETY: the thread's desktop needs no closing, and the one that is opened is closed after its last use.
    let (own_desktop, input_desktop) = unsafe {
        let input = OpenInputDesktop(DESKTOP_CONTROL_FLAGS(0), false, DESKTOP_READOBJECTS).ok();
        let names = (GetThreadDesktop(GetCurrentThreadId()).ok().and_then(name_of), input.and_then(name_of));
        let _ = input.map(|it| CloseDesktop(it));
        names
    };
    let session = session();
    Login {
        is_locked: session.is_some_and(|it| it.SessionFlags == WTS_SESSIONSTATE_LOCK as i32),
        is_disconnected: session.is_some_and(|it| it.SessionState == WTSDisconnected),
        own_desktop: own_desktop.unwrap_or_default(),
        input_desktop,
    }
    .check()
}

pub fn check_window(window: Window) -> Result<()> {
    let pid = window.thread_and_pid().1;
    let probe = || {
        // SAFETY: the name is a constant. No program knows this message, so it does nothing.
        let message = unsafe { RegisterWindowMessageW(w!("foveal probe")) };
        Rights::Hidden {
            refuses_messages: window.post(message, 0, 0).is_err_and(|it| it.code == Code::Denied),
        }
    };
    let rights = process::integrity_level(pid).map_or_else(probe, Rights::Level);
    check_rights(*OWN_LEVEL, rights, || process::program_file(pid).unwrap_or(format!("process {pid}")))
}

pub fn check(window: Option<Window>) -> Result<()> {
    check_screen()?;
    window.map_or(Ok(()), check_window)
}
