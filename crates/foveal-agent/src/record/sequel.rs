//! What a step brings beside its effects on elements. A replay must bring the same files and tabs, and no new alarm.

use foveal_core::error::{Code, Error};
use foveal_core::reply::Reply;
use foveal_core::text::excerpt;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sequel {
    Dialog,
    Alert,
    Download,
    Tab,
}

impl Sequel {
    /// For the record. What may have been an alert counts as one, so that a replay is not blamed for it.
    pub fn all_of(reply: &Reply) -> Vec<Self> {
        let is_cut = reply.changes.as_ref().is_some_and(|it| it.omitted.is_some());
        let may_have_alerted = is_cut || reply.settled == Some(false) || !reply.news.flashed.is_empty();
        let counts = |it: &Self| it.is_in(reply) || (*it == Self::Alert && may_have_alerted);
        [Self::Dialog, Self::Alert, Self::Download, Self::Tab].into_iter().filter(counts).collect()
    }

    /// It is proof that the step did its work.
    pub fn is_owed(self) -> bool {
        matches!(self, Self::Download | Self::Tab)
    }

    /// `was_awaited` means that the run went on to wait, and so may have seen later what a replay sees at once.
    pub fn fault(recorded: &[Self], reply: &Reply, was_awaited: bool) -> Option<Error> {
        let is_new = |it: &Self| !was_awaited && it.is_in(reply) && !recorded.contains(it);
        let lacking = recorded.iter().copied().find(|it| it.is_owed() && !it.is_in(reply));
        let message = match lacking.or([Self::Dialog, Self::Alert].into_iter().find(is_new))? {
            Self::Download => "it downloaded nothing, and in the run a file".into(),
            Self::Tab => "it opened no tab, as it did in the run".into(),
            Self::Dialog => format!("it opened a dialog that the run did not see: {}", words_added(reply)),
            Self::Alert => format!("it raised an alert that the run did not see: {}", words_added(reply)),
        };
        Some(Error::new(Code::AssertionFailed, message).hint("see the `picture`"))
    }

    fn is_in(self, reply: &Reply) -> bool {
        let front = reply.changes.as_ref().and_then(|it| it.overlay.as_deref()).unwrap_or_default();
        match self {
            Self::Dialog => ["dialog", "alertdialog", "sheet"].iter().any(|kind| front.starts_with(kind)),
            Self::Alert => reply.changes.iter().flat_map(|it| &it.added).any(|it| it.sr == "alert"),
            Self::Download => !reply.news.downloads.is_empty(),
            Self::Tab => !reply.news.tabs_opened.is_empty(),
        }
    }
}

fn words_added(reply: &Reply) -> String {
    let added = reply.changes.iter().flat_map(|it| &it.added);
    excerpt(&Vec::from_iter(added.map(|it| it.t.as_str()).filter(|it| !it.is_empty()).take(3)).join(" "))
}
