//! Keeps the print dialog from holding up a session, since it stops its page until it is closed.
//!
//! `scripts/page/hooks.js` answers a page's own requests, so that no dialog opens. One that opens all the same, from
//! the PDF viewer or a real Ctrl+P, is closed as soon as a command needs a page. Until then a person can use it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use crate::cdp::{BROWSER, CdpError, Event};
use crate::tabs::Tabs;

/// What the hooks write to the console when a page asks to print.
const PRINT_MESSAGE: &str = "foveal: the page asked to print";
/// The messages by which the dialog's own page cancels it.
const CANCEL_SCRIPT: &str = "chrome.send('closePrintPreviewDialog'); chrome.send('dialogClose')";
const CANCEL_AGAIN_AFTER: Duration = Duration::from_millis(250);
const LONGEST_TO_CLOSE: Duration = Duration::from_secs(5);
const DIALOG_URL: &str = "chrome://print";
const REQUEST_NOTE: &str =
    "the page asked to print, and the print dialog was dismissed: `pdf` saves the page";

/// Whether a console event is the hooks' report, and not a message of the page's.
pub fn is_print_request(event: &Event) -> bool {
    event.params::<Value>().is_some_and(|it| it["type"] == "debug" && it["args"][0]["value"] == PRINT_MESSAGE)
}

impl Tabs {
    /// Subscribes to new targets, since the dialog begins as type `other` and is not attached as a tab is.
    pub(crate) fn watch_for_print_dialogs(&self) {
        let filter = json!([{"type": "page"}, {"type": "other"}, {"exclude": true}]);
        self.connection.post(
            BROWSER,
            "Target.setDiscoverTargets",
            json!({"discover": true, "filter": filter}),
        );
    }

    pub(crate) fn is_print_dialog(&self, info: &Value) -> bool {
        self.shared().print_dialogs.iter().any(|target| info["targetId"] == *target)
    }

    /// Remembers the target if it is a print dialog. In someone else's browser it could be that person's own.
    pub(crate) fn note_print_dialog(&self, info: &Value) {
        let is_dialog = info["url"].as_str().is_some_and(|url| url.starts_with(DIALOG_URL));
        let is_a_tab = self.shared().tabs.iter().any(|tab| info["targetId"] == tab.target);
        if self.is_ours && is_dialog && !is_a_tab {
            self.shared().print_dialogs.extend(info["targetId"].as_str().map(String::from));
        }
    }

    /// Closes the print dialogs and waits until they have gone, since the page takes no input until then.
    pub(crate) async fn close_print_dialogs(&self) {
        let dialogs = self.shared().print_dialogs.clone();
        for target in dialogs {
            self.note_print_request();
            if timeout(LONGEST_TO_CLOSE, self.cancel_print_dialog(&target)).await.is_err() {
                // This lets the page's scripts go on, but leaves an empty dialog that takes its input.
                self.connection.post(BROWSER, "Target.closeTarget", json!({"targetId": target}));
            }
            self.shared().print_dialogs.remove(&target);
        }
    }

    async fn cancel_print_dialog(&self, target: &str) -> Result<(), CdpError> {
        let params = json!({"targetId": target, "flatten": true});
        let attached: Value = self.connection.call(BROWSER, "Target.attachToTarget", params).await?;
        let session = attached["sessionId"].as_str().unwrap_or_default();
        // A dialog that is still loading ignores the script, so it is repeated.
        loop {
            self.connection.post(session, "Runtime.evaluate", json!({"expression": CANCEL_SCRIPT}));
            let closed = self.until(|| (!self.shared().print_dialogs.contains(target)).then_some(()));
            if let Ok(closed) = timeout(CANCEL_AGAIN_AFTER, closed).await {
                return closed;
            }
        }
    }

    /// Closes each print dialog as it opens, and never returns while the browser runs.
    pub(crate) async fn keep_closing_print_dialogs(&self) -> CdpError {
        loop {
            match self.until(|| (!self.shared().print_dialogs.is_empty()).then_some(())).await {
                Ok(()) => self.close_print_dialogs().await,
                Err(failure) => return failure,
            }
        }
    }

    /// Adds a note to the next action's reply, once, however often the page has asked.
    pub(crate) fn note_print_request(&self) {
        let remarks = &mut self.shared().remarks;
        if !remarks.iter().any(|remark| remark == REQUEST_NOTE) {
            remarks.push(REQUEST_NOTE.into());
        }
    }
}
