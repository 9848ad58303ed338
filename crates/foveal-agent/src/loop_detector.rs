//! Detects a run that repeats the same actions with no effect.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use foveal_vision::{Picture, changed_area};
use serde_json::Value;

use crate::observer::Observation;
use crate::record::Turn;

const LONGEST_CYCLE: usize = 6;
const REPEATS_BEFORE_NOTICE: u32 = 3;

struct Fingerprint {
    /// A hash of a turn's actions, the text that they were done on, and what came of them.
    hash: u64,
    /// Set if the picture must be compared too.
    seen: Option<Observation>,
}

#[derive(Default)]
pub struct LoopDetector {
    /// The latest first.
    fingerprints: VecDeque<Fingerprint>,
    /// For each cycle length, from 1: how many turns in a row have been like the one that far before.
    alike: [u32; LONGEST_CYCLE],
}

pub struct Repetition {
    pub repeats: u32,
    /// The model only watched or waited, which a slow surface may call for.
    pub is_waiting: bool,
}

impl LoopDetector {
    pub fn note(&mut self, turn: &Turn, seen: Observation) -> Repetition {
        let latest = Fingerprint::of(turn, seen);
        for (alike, earlier) in self.alike.iter_mut().zip(&self.fingerprints) {
            *alike = if latest.is_like(earlier) { *alike + 1 } else { 0 };
        }
        self.fingerprints.truncate(LONGEST_CYCLE - 1);
        self.fingerprints.push_front(latest);
        let waits = |action: &Value| action.get("sleep").or(action.get("wait")).is_some();
        Repetition {
            repeats: (1..).zip(self.alike).map(|(length, alike)| 1 + alike / length).max().unwrap_or(1),
            is_waiting: turn.error.is_none() && turn.actions.iter().all(waits),
        }
    }
}

impl Fingerprint {
    /// Ids are left out of the hash, since content that is shown anew has new ids even if it is the same.
    fn of(turn: &Turn, seen: Observation) -> Self {
        let mut hasher = DefaultHasher::new();
        (turn.error.is_some(), &turn.actions).hash(&mut hasher);
        // A step that fails again is a repeat even if the page changes, as one with a clock does.
        let has_failed = |result: &Value| result["ok"] != true && result["changes"].is_null();
        if turn.error.is_some() || turn.results.first().is_some_and(has_failed) {
            return Self { hash: hasher.finish(), seen: None };
        }
        for line in seen.text.lines() {
            line.trim_start_matches([' ', '[', '-', '{', 'i', ':'])
                .trim_start_matches(char::is_numeric)
                .hash(&mut hasher);
        }
        let changes = turn.results.iter().map(|it| &it["changes"]);
        let lists = changes.flat_map(|it| ["added", "removed", "changed"].map(|list| &it[list]));
        let changed: Vec<&Value> = lists.filter_map(Value::as_array).flatten().collect();
        changed
            .iter()
            .for_each(|element| ["r", "t", "d", "v", "s"].map(|key| &element[key]).hash(&mut hasher));
        // New ids change the marks in the picture, so then it cannot be compared.
        let is_marked_anew = !changed.is_empty() && !seen.text.is_empty();
        Self { hash: hasher.finish(), seen: (!is_marked_anew).then_some(seen) }
    }

    fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.seen.as_ref().and_then(|seen| seen.picture.as_ref()));
        self.hash == other.hash
            && ours.zip(theirs).is_none_or(|((image, png), (other, other_png))| {
                // Compare pixels too, since a blinking caret changes the bytes.
                let differs = |a: Picture, b: Picture| {
                    changed_area(&a, &b, f64::from(image.width) / image.clip[2] as f64).is_some()
                };
                let decoded = || Picture::decode(png).ok().zip(Picture::decode(other_png).ok());
                image.clip == other.clip
                    && (png == other_png || decoded().is_some_and(|(a, b)| !differs(a, b)))
            })
    }
}

impl Repetition {
    pub fn notice(&self) -> Option<String> {
        let repeats = self.repeats;
        (repeats >= REPEATS_BEFORE_NOTICE).then(|| match self.is_waiting {
            true => format!("Nothing has changed in {repeats} turns of waiting. Act, if there is no more to wait for."),
            false => format!(
                "You are in a loop: the same actions {repeats} times, and nothing has changed. Try something else."
            ),
        })
    }
}
