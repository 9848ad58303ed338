//! The steps of a recorded run, prepared for replay.

use foveal_client::{to_url, working_folder};
use foveal_core::error::{Error, Result, refuse_if};
use foveal_core::render::{self, Format};
use foveal_protocol::command::{Open, Trigger};
use foveal_protocol::steps::Variables;
use serde_json::{Value, json};
use url::Url;

use crate::record::{Mode, Recorded, RecordedStep, turns_in};

pub struct ReplayStep {
    /// Counts from 1, over the whole run.
    pub number: usize,
    pub turn: u32,
    pub thought: Option<String>,
    /// The last turn, up to its own, before which a user took over.
    pub take_over: Option<u32>,
    pub recorded: RecordedStep,
}

impl ReplayStep {
    /// Returns checks that what the step removes is there beforehand. Otherwise its absence would prove nothing.
    pub fn preconditions(&self) -> Vec<Value> {
        let removed =
            self.recorded.expect.iter().filter(|keys| keys["gone"] == true && !self.recorded.is_late);
        removed.map(subject).collect()
    }

    pub fn label(&self) -> String {
        format!("step {} (turn {})", self.number, self.turn)
    }
}

pub struct ReplayPlan(pub Vec<ReplayStep>);

impl ReplayPlan {
    /// If `open` is on another site than the run's, the pages that the model opened move with it.
    pub fn of(source: &Recorded, open: Option<&Open>) -> Result<Self> {
        let origin = |url: &str| {
            Some(Url::parse(url).ok()?.origin()).filter(|it| it.is_tuple()).map(|it| it.ascii_serialization())
        };
        let was = source.run.open.as_ref().and_then(|keys| origin(keys.get("url")?.as_str()?));
        let is = open.and_then(|open| origin(&to_url(&open.url, &working_folder().ok()?).ok()?));
        let (mut steps, mut count): (Vec<ReplayStep>, _) = (Vec::new(), 0);
        let (mut is_a_replay, mut take_over) = (false, None);
        for turn in turns_in(&source.folder) {
            let turn = turn?;
            is_a_replay |= turn.replayed;
            take_over = turn.taken_over.then_some(turn.turn).or(take_over);
            count += 1;
            for mut recorded in turn.replay {
                if let (Some(Value::String(url)), Some(was), Some(is)) =
                    (recorded.step.pointer_mut("/open/url"), &was, &is)
                    && origin(url).as_ref() == Some(was)
                {
                    *url = url.replacen(was, is, 1);
                }
                if recorded.is_late {
                    // A wait for the late effect replaces the sleeps before it.
                    while steps.pop_if(|it| it.recorded.is_one_of(&["sleep"])).is_some() {}
                    let cause = steps.iter_mut().rfind(|it| !it.recorded.is_one_of(&["wait"]));
                    cause.into_iter().for_each(|it| drop_passing_states(&mut it.recorded, &recorded));
                }
                let (number, thought) = (steps.len() + 1, turn.thought.clone());
                steps.push(ReplayStep { number, turn: turn.turn, thought, take_over, recorded });
            }
        }
        if count < source.run.outcome.turns {
            let message = format!("turns.jsonl has {count} of the run's {} turns", source.run.outcome.turns);
            return Err(Error::bad_input(message, "restore it from a copy, or run again"));
        }
        // A failed replay holds only the checks that passed, and then whatever a model did that fell short.
        refuse_if(
            is_a_replay && !source.run.outcome.status.reached_the_goal(),
            "this is the record of a replay that did not pass, so it lacks the run's last checks",
            "replay the original run; `foveal view` shows this one",
        )?;
        refuse_if(
            steps.is_empty() && !source.run.outcome.status.reached_the_goal(),
            "the run took no step and did not reach its goal, so a replay would prove nothing",
            "its report says what went wrong; record it again with `foveal run`",
        )?;
        Ok(Self(steps))
    }

    /// Returns what the step must trigger, and the alarms that it must not.
    pub fn triggers(&self, planned: &ReplayStep) -> (Vec<Trigger>, Vec<Trigger>) {
        let Some(brings) = &planned.recorded.brings else { return Default::default() };
        // A run that went on to wait may have seen later what a replay sees at once.
        let next = self.0.get(planned.number);
        let was_awaited = next.is_some_and(|next| next.recorded.is_one_of(&["wait", "assert", "sleep"]));
        let required = brings.iter().copied().filter(|it| !Trigger::ALARMS.contains(it));
        let forbidden = Trigger::ALARMS.into_iter().filter(|it| !was_awaited && !brings.contains(it));
        (required.collect(), forbidden.collect())
    }

    /// Returns the names of the secrets that the steps use.
    pub fn secrets<'a>(&self, source: &'a Recorded) -> Vec<&'a String> {
        let steps = self.0.iter().map(|it| serde_json::to_string(&it.recorded).unwrap_or_default());
        let text: String = steps.chain([json!(source.run.open).to_string()]).collect();
        source.run.secrets.iter().filter(|name| text.contains(&format!("${{{name}}}"))).collect()
    }

    /// Returns the recorded variables, overridden by those that are given.
    pub fn variables(&self, source: &Recorded, given: &Variables) -> Result<Variables> {
        if let Some(name) = self.secrets(source).into_iter().find(|name| given.get(name).is_none()) {
            return Err(Error::bad_input(
                format!("the run typed the secret {name}, which is not in its record"),
                format!("give --secret {name}=VALUE, or --secret {name} to take it from the environment"),
            ));
        }
        let mut variables = given.clone();
        for (name, value) in source.run.vars.iter().filter(|(name, _)| given.get(name).is_none()) {
            variables.set(name, value.clone(), false)?;
        }
        Ok(variables)
    }

    pub fn warnings(&self, source: &Recorded) -> Vec<String> {
        let run = &source.run;
        let mut warnings = Vec::new();
        if run.mode == Mode::Pixels {
            warnings.push("a pixels run is repeated by its points, so a change of layout misleads it".into());
        } else {
            let warned = self.0.iter().filter_map(|planned| {
                Some(format!("{}: {}", planned.label(), planned.recorded.warning.as_ref()?))
            });
            warnings.extend(warned.take(10));
        }
        let is_checked = |planned: &&ReplayStep| {
            let step = &planned.recorded.step;
            let is_read_back = step["type"].is_object() && step["type"]["key"].is_null();
            !planned.recorded.expect.is_empty()
                || is_read_back
                || !self.triggers(planned).0.is_empty()
                || planned.recorded.is_one_of(&["wait", "assert", "sleep", "scroll"])
                || self.0.get(planned.number).is_some_and(|next| next.recorded.is_late)
        };
        let numbers: Vec<String> =
            self.0.iter().filter(|it| !is_checked(it)).map(|it| it.number.to_string()).collect();
        match &numbers[..] {
            _ if self.0.is_empty() => {
                warnings.push("the run took no step, so there is nothing to repeat".into())
            }
            [] => {}
            [only] => warnings
                .push(format!("step {only} had no effect that shows in the elements, so it is not checked")),
            several => warnings.push(format!(
                "steps {} had no effect that shows in the elements, so they are not checked",
                foveal_core::text::shortened(&several.join(", "), 100)
            )),
        }
        if let Some(turn) = turns_in(&source.folder).flatten().find(|it| it.taken_over) {
            warnings.push(format!(
                "a user took over before turn {}, and what they did is not repeated",
                turn.turn
            ));
        }
        if !run.outcome.status.reached_the_goal() {
            let status = render::inline(&run.outcome.status, Format::Text);
            warnings.push(format!("the run itself did not reach its goal: its status is {status}"));
        }
        warnings
    }
}

/// Returns the keys of a check that name its target.
pub fn subject(keys: &Value) -> Value {
    let said = keys.as_object().into_iter().flatten();
    let targeting = said.filter(|(key, _)| {
        !["gone", "count", "value", "checked", "enabled", "timeout"].contains(&key.as_str())
    });
    targeting.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// Drops checks of a passing state that a later state replaced, since a quicker page may never show it.
/// A state that only went away, as a toast does, is kept: it is all the proof there is.
fn drop_passing_states(earlier: &mut RecordedStep, late: &RecordedStep) {
    let checks = || late.expect.iter().chain([&late.step["wait"]]);
    if checks().any(|keys| keys["gone"] != true) {
        // A check with no name says that no dialog is left, and the late effect may be a dialog.
        let is_nameless =
            |keys: &Value| keys["gone"] == true && keys["text"].is_null() && keys["like"].is_null();
        earlier
            .expect
            .retain(|keys| !is_nameless(keys) && checks().all(|later| subject(later) != subject(keys)));
    }
}
