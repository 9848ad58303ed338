//! Tells the user what a page asked the browser for and did not get: a permission, or a popup.

use std::time::Duration;

use foveal_core::text::shortened;
use tokio::time::Instant;

use super::tabs::Tabs;

/// The names that `injected/page/permissions.js` reports. A page could write any other to the console.
const PERMISSIONS: [&str; 11] = [
    "geolocation",
    "notifications",
    "camera",
    "microphone",
    "display-capture",
    "clipboard-read",
    "midi",
    "bluetooth",
    "usb",
    "hid",
    "serial",
];
/// A popup that has not opened after this long was blocked.
pub const LONGEST_FOR_A_POPUP: Duration = Duration::from_millis(500);
const MOST_POPUPS_REMEMBERED: usize = 3;

impl Tabs {
    pub fn note_permission_request(&self, name: &str) {
        if PERMISSIONS.contains(&name) {
            self.remark_once(format!(
                "the page asked for the permission {name}, which it has not been given"
            ));
        }
    }

    pub fn note_popup_request(&self, url: &str) {
        let popups = &mut self.shared().unopened_popups;
        popups.push((shortened(url, 200).into(), Instant::now()));
        popups.drain(..popups.len().saturating_sub(MOST_POPUPS_REMEMBERED));
    }

    pub fn note_blocked_popups(&self) {
        let popups = std::mem::take(&mut self.shared().unopened_popups);
        let (blocked, recent): (Vec<_>, Vec<_>) =
            popups.into_iter().partition(|it| it.1.elapsed() >= LONGEST_FOR_A_POPUP);
        self.shared().unopened_popups = recent;
        for (url, _) in blocked {
            self.remark_once(format!("the browser blocked a popup, which `open --new-tab` can open: {url}"));
        }
    }
}
