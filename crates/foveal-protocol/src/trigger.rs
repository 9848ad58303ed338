//! Reads from an action's reply what it caused, for `assert --brought`: a dialog, an alert, a download or a new tab.

use crate::command::Trigger;
use crate::reply::Reply;
use crate::results::ActionResult;
use foveal_core::error::{Code, Error};
use foveal_core::text::excerpt;

impl Trigger {
    const ALL: [Self; 4] = [Self::Dialog, Self::Alert, Self::Download, Self::Tab];
    /// These may mean that a step went wrong. The others show that it worked.
    pub const ALARMS: [Self; 2] = [Self::Dialog, Self::Alert];

    /// Returns the triggers to record. A possible alert is included, so that a replay does not fail on it.
    pub fn all_of(reply: &Reply) -> Vec<Self> {
        let Some(result) = reply.get::<ActionResult>() else { return Vec::new() };
        let is_cut = result.changes.as_ref().is_some_and(|it| it.omitted.is_some());
        let may_have_alerted =
            is_cut || result.settled == Some(false) || !result.side_effects.flashed.is_empty();
        let counts = |it: &Self| it.is_in(reply) || (*it == Self::Alert && may_have_alerted);
        Self::ALL.into_iter().filter(counts).collect()
    }

    fn is_in(self, reply: &Reply) -> bool {
        let Some(result) = reply.get::<ActionResult>() else { return false };
        let front = result.changes.as_ref().and_then(|it| it.overlay.as_deref()).unwrap_or_default();
        match self {
            Self::Dialog => ["dialog", "alertdialog", "sheet"].iter().any(|kind| front.starts_with(kind)),
            Self::Alert => result.changes.iter().flat_map(|it| &it.added).any(|it| it.sr == "alert"),
            Self::Download => result.side_effects.downloads.iter().any(|it| it.cause.is_none()),
            Self::Tab => !result.side_effects.tabs_opened.is_empty(),
        }
    }
}

/// The triggers that one action caused.
#[derive(Debug, Clone)]
pub struct Triggered {
    triggers: Vec<Trigger>,
    /// The first texts that the action added, which say what a dialog or an alert is about.
    pub words: String,
}

impl Triggered {
    pub fn by(reply: &Reply) -> Self {
        let added = reply.changes().into_iter().flat_map(|it| &it.added);
        let texts = added.map(|it| it.t.as_str()).filter(|it| !it.is_empty());
        Self {
            triggers: Trigger::ALL.into_iter().filter(|it| it.is_in(reply)).collect(),
            words: Vec::from_iter(texts.take(3)).join(" "),
        }
    }

    /// Returns an error that begins with `subject`, if a required trigger is missing or a forbidden one occurred.
    pub fn mismatch(&self, subject: &str, required: &[Trigger], forbidden: &[Trigger]) -> Option<Error> {
        let lacking = required.iter().find(|it| !self.triggers.contains(it)).map(|it| match it {
            Trigger::Dialog => "opened no dialog".into(),
            Trigger::Alert => "raised no alert".into(),
            Trigger::Download => "downloaded nothing".into(),
            Trigger::Tab => "opened no tab".into(),
        });
        let saying =
            if self.words.is_empty() { String::new() } else { format!(", {}", excerpt(&self.words)) };
        let unwanted = forbidden.iter().find(|it| self.triggers.contains(it)).map(|it| match it {
            Trigger::Dialog => format!("opened a dialog{saying}"),
            Trigger::Alert => format!("raised an alert{saying}"),
            Trigger::Download => "downloaded a file".into(),
            Trigger::Tab => "opened a tab".into(),
        });
        let outcome: String = unwanted.or(lacking)?;
        Some(Error::new(Code::AssertionFailed, format!("{subject} {outcome}")))
    }
}
