//! The clipboard.

use clipboard_win::formats::{CF_UNICODETEXT, Unicode};
use clipboard_win::{Clipboard, ErrorCode, raw};
use foveal_core::error::{Code, Error, Result};

use crate::screen::ClipboardFormats;
use crate::windows::widget::with_carriage_returns;

/// Clipboard managers open it for a moment after each change. The attempts are 5 ms apart.
const OPEN_ATTEMPTS: usize = 400;

fn failed(cause: ErrorCode) -> Error {
    Error::new(Code::Unavailable, format!("the clipboard cannot be used: {cause}"))
        .hint("another program may be holding it open: try again")
}

pub fn text() -> Result<Option<String>> {
    let _open = Clipboard::new_attempts(OPEN_ATTEMPTS).map_err(failed)?;
    if !raw::is_format_avail(CF_UNICODETEXT) {
        return Ok(None);
    }
    let text: String = clipboard_win::get(Unicode).map_err(failed)?;
    Ok(Some(text.replace("\r\n", "\n")))
}

pub fn set_text(text: &str) -> Result<()> {
    if text.contains('\0') {
        return Err(Error::bad_input("the clipboard's text ends at a zero character", "leave it out"));
    }
    let _open = Clipboard::new_attempts(OPEN_ATTEMPTS).map_err(failed)?;
    raw::set_string(&with_carriage_returns(text)).map_err(failed)
}

pub fn save() -> Result<ClipboardFormats> {
    let _open = Clipboard::new_attempts(OPEN_ATTEMPTS).map_err(failed)?;
    // These are handles to drawing objects, and Windows makes the common ones anew from the other formats.
    let is_a_handle = |format: &u32| matches!(format, 2 | 3 | 9 | 14 | 0x80..=0x8e | 0x200..=0x3ff);
    let read = |format: u32| {
        let mut bytes = Vec::new();
        raw::get_vec(format, &mut bytes).ok().map(|_| (format.to_string(), bytes))
    };
    Ok(raw::EnumFormats::new().filter(|it| !is_a_handle(it)).filter_map(read).collect())
}

pub fn restore(formats: ClipboardFormats) -> Result<()> {
    let _open = Clipboard::new_attempts(OPEN_ATTEMPTS).map_err(failed)?;
    raw::empty().map_err(failed)?;
    let mut numbered = formats.iter().filter_map(|(name, bytes)| Some((name.parse().ok()?, bytes)));
    numbered.try_for_each(|(format, bytes)| raw::set_without_clear(format, bytes)).map_err(failed)
}
