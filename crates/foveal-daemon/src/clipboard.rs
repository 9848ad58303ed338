//! The reply to `clipboard`, whichever surface's it is.

use foveal_core::listing::READ_BUDGET;
use foveal_protocol::command::Clipboard;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ClipboardResult;

const LONGEST_SHOWN: usize = 4 * READ_BUDGET;

/// `text` is what the clipboard holds after the command.
pub fn reply_to(clipboard: &Clipboard, text: &str) -> Reply {
    let count = text.chars().count();
    if clipboard.set.is_some() {
        return Reply::with(ClipboardResult { count, text: None });
    }
    let most = if clipboard.all { count } else { LONGEST_SHOWN };
    let note = match count {
        0 => Some("the clipboard holds no text".into()),
        _ => (count > most).then(|| format!("these are the first {most} characters: --all gives the rest")),
    };
    Reply { note, ..Reply::with(ClipboardResult { count, text: Some(text.chars().take(most).collect()) }) }
}
