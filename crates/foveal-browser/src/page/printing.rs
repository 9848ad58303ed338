//! Keeps the print dialog from holding up a session, since it stops its page until it is closed.
//!
//! `injected/page/printing.js` answers a page's own requests, so that no dialog opens. One that opens all the same, from
//! the PDF viewer or a real Ctrl+P, is closed as soon as a command needs a page. Until then a person can use it.

use std::time::Duration;

use tokio::time::timeout;

use super::tabs::Tabs;
use crate::cdp::CdpError;

/// The messages by which the dialog's own page cancels it.
const CANCEL_SCRIPT: &str = "chrome.send('closePrintPreviewDialog'); chrome.send('dialogClose')";
const CANCEL_AGAIN_AFTER: Duration = Duration::from_millis(250);
const LONGEST_TO_CLOSE: Duration = Duration::from_secs(5);
const REQUEST_NOTE: &str =
    "the page asked to print, and the print dialog was dismissed: `pdf` saves the page";

impl Tabs {
    /// Closes the print dialogs and waits until they have gone, since the page takes no input until then.
    pub async fn close_print_dialogs(&self) {
        let dialogs = self.shared().print_dialogs.clone();
        for target in dialogs {
            self.note_print_request();
            if timeout(LONGEST_TO_CLOSE, self.cancel_print_dialog(&target)).await.is_err() {
                // This lets the page's scripts go on, but leaves an empty dialog that takes its input.
                drop(self.connection.close_target(&target));
            }
            self.shared().print_dialogs.remove(&target);
        }
    }

    async fn cancel_print_dialog(&self, target: &str) -> Result<(), CdpError> {
        let session = self.connection.attach(target).await?;
        // A dialog that is still loading ignores the script, so it is repeated.
        loop {
            session.post_script(CANCEL_SCRIPT);
            let closed = self.until(|| (!self.shared().print_dialogs.contains(target)).then_some(()));
            if let Ok(closed) = timeout(CANCEL_AGAIN_AFTER, closed).await {
                return closed;
            }
        }
    }

    /// Closes each print dialog as it opens, and never returns while the browser runs.
    pub async fn keep_closing_print_dialogs(&self) -> CdpError {
        loop {
            match self.until(|| (!self.shared().print_dialogs.is_empty()).then_some(())).await {
                Ok(()) => self.close_print_dialogs().await,
                Err(failure) => return failure,
            }
        }
    }

    pub fn note_print_request(&self) {
        self.remark_once(REQUEST_NOTE.into());
    }
}
