//! Checks that a healed replay ends as its run did. What foveal observes outranks the model's word that it is done.

use foveal_core::error::{Code, Error};
use foveal_protocol::command::Trigger;
use serde_json::Value;

use super::follow::{ParsedStep, ReplayProgress, play};
use super::plan::{ReplayStep, subject};
use crate::record::RecordedStep;
use crate::session::RunSession;

/// The steps that a replay did not complete, beginning with the one that failed.
pub struct Remainder<'a> {
    pub steps: &'a [ReplayStep],
    /// One for each of `steps`.
    pub scripts: &'a [ParsedStep],
    pub progress: &'a ReplayProgress,
}

impl Remainder<'_> {
    /// Returns why the replay is not healed, if it is not. `taken` holds the model's steps.
    pub async fn fault(
        &self,
        session: &RunSession,
        failure: &Error,
        taken: &[RecordedStep],
    ) -> Option<Error> {
        let missing = match self.missing_trigger(taken) {
            Some(missing) => Some(missing.to_owned()),
            None => match self.missing_effect(session, taken).await {
                None => self.missing_earlier_message(session, taken).await.map(|error| error.message),
                Some(error) => Some(error.message),
            },
        };
        if !taken.iter().any(is_an_action)
            && (missing.is_some() || self.progress.has_new_alarm || self.ends_unchecked())
        {
            let message = format!("{failure}; the model said that it was done, but took no step");
            return Some(Error { message, ..failure.clone() }.hint("try another model, or run again"));
        }
        let message =
            format!("the model said that it was done, but it does not end as the run did: {}", missing?);
        let hint = "see the `picture`; try another model, or record the run again if the change is meant";
        Some(Error::new(Code::AssertionFailed, message).hint(hint))
    }

    /// The index of the last step whose checks show a result. A message that goes away later is no result by itself.
    fn last_checked(&self) -> Option<usize> {
        self.steps.iter().rposition(|planned| {
            checks_of(&planned.recorded).any(|keys| !planned.recorded.is_late || keys["gone"] != true)
        })
    }

    /// Whether an action was not carried out, and no check could show that it is needless.
    fn ends_unchecked(&self) -> bool {
        let first = self.last_checked().map_or(0, |at| at + 1);
        let is_unchecked =
            |it: &ReplayStep| is_an_action(&it.recorded) && !it.recorded.is_one_of(&["scroll"]);
        self.steps.iter().skip(first).any(is_unchecked)
    }

    /// Returns the first of the run's last checks that does not hold. Each is waited for, as in a replay.
    async fn missing_effect(&self, session: &RunSession, taken: &[RecordedStep]) -> Option<Error> {
        let first = self.last_checked().unwrap_or(0);
        for (at, (planned, scripts)) in self.steps.iter().zip(self.scripts).enumerate().skip(first) {
            let step = observation(&planned.recorded).map(|_| &scripts.step);
            for (keys, script) in checks_of(&planned.recorded).zip(step.into_iter().chain(&scripts.checks)) {
                // A message that went away in the run, as a toast does, may have come and gone here too.
                let mut later = self.steps[at + 1..].iter().flat_map(|planned| checks_of(&planned.recorded));
                let went = later.any(|it| it["gone"] == true && subject(it) == subject(keys));
                if went && taken.iter().flat_map(checks_of).any(|it| it == keys) {
                    continue;
                }
                if let Some(error) = play(session, script).await.error {
                    return Some(error);
                }
            }
        }
        None
    }

    /// A text that an earlier step brought up is part of the end state too, unless a later step may have removed it.
    async fn missing_earlier_message(&self, session: &RunSession, taken: &[RecordedStep]) -> Option<Error> {
        let may_remove = |planned: &ReplayStep| {
            planned.recorded.is_one_of(&["open", "back", "forward", "reload", "tab"])
                || checks_of(&planned.recorded)
                    .any(|keys| ["gone", "count", "url"].iter().any(|key| keys.get(key).is_some()))
        };
        let first = self.steps.iter().rposition(may_remove).unwrap_or(0);
        let earlier = self.steps.iter().zip(self.scripts).take(self.last_checked()?).skip(first);
        'steps: for (planned, scripts) in earlier {
            let is_a_message = |keys: &Value| keys["roles"][0] == "txt" && keys.get("gone").is_none();
            let mut missing = None;
            for (keys, script) in
                planned.recorded.expect.iter().zip(&scripts.checks).filter(|(keys, _)| is_a_message(keys))
            {
                if taken.iter().flat_map(checks_of).any(|it| it == keys) {
                    continue 'steps;
                }
                match play(session, script).await.error {
                    Some(error) => missing = missing.or(Some(error)),
                    None => continue 'steps,
                }
            }
            if missing.is_some() {
                return missing;
            }
        }
        None
    }

    /// A download is a result whichever step brought it. A tab is one only if the last action opened it.
    fn missing_trigger(&self, taken: &[RecordedStep]) -> Option<&'static str> {
        let brings = |recorded: &RecordedStep, trigger| {
            recorded.brings.as_ref().is_some_and(|it| it.contains(&trigger))
        };
        let brought = |trigger| {
            taken.iter().filter(|it| brings(it, trigger)).count()
                + usize::from(self.progress.failed_step_brought.contains(&trigger))
        };
        let mut recorded = self.steps.iter().map(|planned| &planned.recorded);
        if brought(Trigger::Download) < recorded.clone().filter(|it| brings(it, Trigger::Download)).count() {
            return Some("a file that the run downloaded was not downloaded");
        }
        let opens_a_tab = recorded.rfind(|it| is_an_action(it)).is_some_and(|it| brings(it, Trigger::Tab));
        (opens_a_tab && brought(Trigger::Tab) == 0).then_some("the tab that the run opened was not opened")
    }
}

/// The keys of a step that only checks the page.
fn observation(recorded: &RecordedStep) -> Option<&Value> {
    recorded.step.get("wait").or(recorded.step.get("assert"))
}

fn is_an_action(recorded: &RecordedStep) -> bool {
    !recorded.is_one_of(&["wait", "assert", "sleep"])
}

/// The keys of each check that a step makes: the step itself if it is one, and then its effects.
fn checks_of(recorded: &RecordedStep) -> impl Iterator<Item = &Value> {
    observation(recorded).into_iter().chain(&recorded.expect)
}
