//! Notices a run that goes round in a loop.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::record::Turn;

/// Enough for a loop of a few turns to show several times.
const TURNS_KEPT: usize = 48;
const REPEATS_WORTH_A_WORD: u32 = 3;

/// Each turn's actions, with what they were done on and what came of them.
#[derive(Default)]
pub struct Rut(VecDeque<u64>);

pub struct Round {
    pub repeats: u32,
    /// It only watched or waited, which a slow surface may call for.
    pub is_patient: bool,
}

impl Rut {
    /// `seen` stands for what the model was shown.
    pub fn note(&mut self, turn: &Turn, seen: u64) -> Round {
        let mut hasher = DefaultHasher::new();
        let has_failed = |result: &serde_json::Value| result["ok"] != true && result["changes"].is_null();
        let is_futile = turn.error.is_some() || turn.results.first().is_some_and(has_failed);
        // A clock on the page makes no news of a step that fails again.
        if !is_futile {
            seen.hash(&mut hasher);
            turn.results.iter().for_each(|it| without_ids(&it["changes"], &mut hasher));
        }
        turn.error.is_some().hash(&mut hasher);
        turn.actions.hash(&mut hasher);
        let print = hasher.finish();
        self.0.truncate(TURNS_KEPT - 1);
        self.0.push_front(print);
        let waits = |action: &serde_json::Value| action.get("sleep").or(action.get("wait")).is_some();
        Round { repeats: self.repeats(), is_patient: turn.error.is_none() && turn.actions.iter().all(waits) }
    }

    /// How many times in a row the latest turns have come round, at whatever length of loop gives the most.
    fn repeats(&self) -> u32 {
        let rounds = |length: usize| {
            let alike = self.0.iter().zip(self.0.iter().skip(length)).take_while(|(a, b)| a == b).count();
            1 + alike / length
        };
        (1..=TURNS_KEPT / 8).map(rounds).max().unwrap_or(1) as u32
    }
}

/// What is shown anew has new ids, though it is the same.
fn without_ids(value: &serde_json::Value, hasher: &mut DefaultHasher) {
    for list in ["added", "removed", "changed"] {
        for element in value[list].as_array().into_iter().flatten() {
            ["r", "t", "d", "v", "s"].map(|key| &element[key]).hash(hasher);
        }
    }
}

impl Round {
    pub fn notice(&self) -> Option<String> {
        let repeats = self.repeats;
        (repeats >= REPEATS_WORTH_A_WORD).then(|| match self.is_patient {
            true => format!("Nothing has changed in {repeats} turns of waiting. Act, if there is no more to wait for."),
            false => format!(
                "You are in a loop: the same actions {repeats} times, and nothing has changed. Try something else."
            ),
        })
    }
}
