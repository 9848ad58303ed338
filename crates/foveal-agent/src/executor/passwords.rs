//! Adds a step to a turn, with a placeholder for any password that it has typed.

use foveal_core::error::Result;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use serde_json::Value;

use super::StepRecorder;
use crate::placeholders::names_a_password;
use crate::record::{Record, Turn};

impl StepRecorder<'_> {
    /// Adds how to replay the turn's last action.
    pub fn add_to(
        &self,
        turn: &mut Turn,
        record: &mut Record,
        command: &Command,
        step: &Value,
        reply: &Reply,
    ) -> Result<()> {
        let mut recorded = self.record(command, step, reply);
        let entered = match command {
            Command::Type(typing) => Some(("text", &typing.text)),
            Command::SetValue(set) => Some(("value", &set.value)),
            _ => None,
        };
        match (entered.filter(|(_, text)| !text.is_empty()), &reply.recording) {
            (Some((key, password)), Some(recording)) if recording.is_password => {
                let placeholder = record.learn(password)?;
                let repeated =
                    recorded.as_mut().map(|it| if reply.ok { &mut it.step } else { &mut it.step["try"][0] });
                for step in repeated.into_iter().chain(turn.actions.last_mut()) {
                    step[command.name()][key] = placeholder.as_str().into();
                }
            }
            _ if reply.target().is_none() => suspect_a_password(step, turn, record)?,
            (Some((key, _)), Some(_)) => {
                record.placeholders.note_open_entry(step[command.name()][key].as_str().unwrap_or_default())
            }
            _ => {}
        }
        turn.replay.extend(recorded);
        Ok(())
    }
}

/// Guesses whether a step that reached no field held a password, from its target's name or prompt line.
pub fn suspect_a_password(step: &Value, turn: &Turn, record: &mut Record) -> Result<()> {
    for (keys, name, text) in [(&step["type"], "target", "text"), (&step["set-value"], "text", "value")] {
        let starts = [format!("  [{}] ", keys["id"]), format!("- {{i: {},", keys["id"])];
        let listed = turn.prompt.lines().find(|line| starts.iter().any(|it| line.starts_with(it)));
        let is_for_one = keys[name].as_str().or(listed).is_some_and(names_a_password);
        if let Some(text) =
            keys[text].as_str().filter(|it| is_for_one && !it.is_empty() && !it.contains("${"))
        {
            record.learn(text)?;
        }
    }
    Ok(())
}
