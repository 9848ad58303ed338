//! Chromium's file choosers are GTK 3's. Their objects answer on the bus, but no tree leads to them: only
//! their events tell that they are there.

use std::collections::VecDeque;

use futures_util::future::join_all;

use super::link::{Link, Object};
use super::vocabulary::Toolkit;

pub const TOOLKIT: Toolkit = Toolkit::Gtk3;
const MAX_WINDOWS: usize = 32;

/// Windows that have announced themselves, the latest first.
#[derive(Default)]
pub struct ForeignWindows(VecDeque<Object>);

impl ForeignWindows {
    pub fn remember(&mut self, window: Object) {
        self.0.retain(|it| *it != window);
        self.0.push_front(window);
        self.0.truncate(MAX_WINDOWS);
    }

    /// GTK's windows that still exist, beside the `tops` that the application lists.
    pub async fn windows(&mut self, link: &Link, tops: &[Object]) -> Vec<Object> {
        if link.toolkit != Toolkit::Chromium {
            return Vec::new();
        }
        let if_foreign = async |window: &Object| {
            let is_gtk_s = link.attributes(window).await.get("toolkit").is_some_and(|it| it == "gtk");
            is_gtk_s.then(|| window.clone())
        };
        let unlisted = self.0.iter().filter(|it| !tops.contains(it));
        self.0 = join_all(unlisted.map(if_foreign)).await.into_iter().flatten().collect();
        self.0.iter().cloned().collect()
    }
}
