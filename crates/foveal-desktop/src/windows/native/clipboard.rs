//! The clipboard's text.

use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use windows::Win32::Foundation::{GlobalFree, HANDLE, HGLOBAL, HWND};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{GMEM_MOVEABLE, GlobalAlloc, GlobalLock, GlobalSize, GlobalUnlock};
use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, DestroyWindow, HWND_MESSAGE};
use windows::core::w;

use super::window::{terminated, text_of};
use crate::windows::widget::with_carriage_returns;

const UNICODE_TEXT: u32 = 13;
/// Clipboard managers open it for a moment after each change.
const LONGEST_TO_OPEN: Duration = Duration::from_secs(2);
const RETRY_PACE: Duration = Duration::from_millis(10);

fn failed(cause: windows::core::Error) -> Error {
    Error::new(Code::Unavailable, format!("the clipboard cannot be used: {cause}"))
        .hint("another program may be holding it open: try again")
}

/// With no window to own it, the clipboard takes no data.
struct Opened(HWND);

impl Opened {
    fn new() -> Result<Self> {
        let (style, extended) = Default::default();
        // SAFETY: the class is the system's, and the window is destroyed on this thread, by `drop`.
        let owner = unsafe {
            CreateWindowExW(
                extended,
                w!("Static"),
                None,
                style,
                0,
                0,
                0,
                0,
                Some(HWND_MESSAGE),
                None,
                None,
                None,
            )
        };
        let (opened, began) = (Self(owner.map_err(failed)?), Instant::now());
        loop {
            // SAFETY: the window is ours.
            match unsafe { OpenClipboard(Some(opened.0)) } {
                Ok(()) => return Ok(opened),
                Err(cause) if began.elapsed() > LONGEST_TO_OPEN => return Err(failed(cause)),
                Err(_) => std::thread::sleep(RETRY_PACE),
            }
        }
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's. Closing fails harmlessly if the clipboard was never opened.
        let _ = unsafe { (CloseClipboard(), DestroyWindow(self.0)) };
    }
}

pub fn text() -> Result<Option<String>> {
    let _opened = Opened::new()?;
    // SAFETY: the block is the clipboard's while that is open, and is read within its size while it is locked.
    unsafe {
        if IsClipboardFormatAvailable(UNICODE_TEXT).is_err() {
            return Ok(None);
        }
        let block = HGLOBAL(GetClipboardData(UNICODE_TEXT).map_err(failed)?.0);
        let start = GlobalLock(block).cast::<u16>();
        let text =
            (!start.is_null()).then(|| text_of(std::slice::from_raw_parts(start, GlobalSize(block) / 2)));
        let _ = GlobalUnlock(block);
        Ok(text.map(|it| it.replace("\r\n", "\n")))
    }
}

pub fn set_text(text: &str) -> Result<()> {
    if text.contains('\0') {
        return Err(Error::bad_input("the clipboard's text ends at a zero character", "leave it out"));
    }
    let (units, _opened) = (terminated(&with_carriage_returns(text)), Opened::new()?);
    // SAFETY: the block is as large as the text, is written while it is locked, and is freed unless the
    // clipboard has taken it.
    unsafe {
        let block = GlobalAlloc(GMEM_MOVEABLE, size_of_val(&units[..])).map_err(failed)?;
        let start = GlobalLock(block).cast::<u16>();
        let given = if start.is_null() {
            Err(windows::core::Error::from_thread())
        } else {
            start.copy_from_nonoverlapping(units.as_ptr(), units.len());
            let _ = GlobalUnlock(block);
            EmptyClipboard().and_then(|()| SetClipboardData(UNICODE_TEXT, Some(HANDLE(block.0))))
        };
        given.map(drop).map_err(failed).inspect_err(|_| _ = GlobalFree(Some(block)))
    }
}
