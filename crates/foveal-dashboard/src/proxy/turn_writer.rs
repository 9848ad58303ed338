//! Joins each turn's request and reply, writes the turn, and tells the watcher. A disk error fails no request.

use std::collections::BTreeMap;
use std::time::Instant;

use foveal_agent::record::{Outcome, Record, ShownPicture, Status, Turn, picture_file};
use foveal_agent::{Event, Summary};
use foveal_core::error::{Code, Error, Result};
use foveal_model::Delta;

use super::picture::{RequestPicture, passed_through};
use super::recorder::TurnStart;
use super::redactor::Redactor;

struct OpenTurn {
    /// The turn, with as much of its reply as has arrived.
    turn: Turn,
    redactor: Redactor,
    /// The ends of the text and of the thinking, held back in case they start a key.
    held: [String; 2],
}

pub struct TurnWriter<'a> {
    record: Record,
    watcher: &'a dyn Fn(Event),
    open: BTreeMap<u32, OpenTurn>,
    outcome: Outcome,
    began: Instant,
}

impl<'a> TurnWriter<'a> {
    pub fn new(record: Record, watcher: &'a dyn Fn(Event)) -> Self {
        Self { record, watcher, open: BTreeMap::new(), outcome: Outcome::default(), began: Instant::now() }
    }

    pub fn open(&mut self, TurnStart { mut turn, picture, model, instructions, redactor }: TurnStart) {
        let known = self.record.run().clone();
        let saved =
            self.record.note_model(&model).and_then(|()| self.record.note_instructions(&instructions));
        turn.instructions = self.check(saved).flatten();
        if known != *self.record.run() {
            (self.watcher)(Event::Revised(self.record.run()));
        }
        if let Some(picture) = picture {
            self.add_picture(&mut turn, picture);
        }
        (self.watcher)(Event::Asking(&turn));
        self.open.insert(turn.turn, OpenTurn { turn, redactor, held: Default::default() });
    }

    fn add_picture(&mut self, turn: &mut Turn, picture: RequestPicture) {
        let (width, height) = (picture.size.width, picture.size.height);
        match picture.into_png() {
            Ok(png) => {
                let clip = [0, 0, width.into(), height.into()];
                let shown =
                    ShownPicture { file: picture_file(turn.turn), width, height, clip, focused: false };
                turn.picture = self.check(self.record.add_picture(turn.turn, &png)).map(|()| shown);
            }
            Err(why) => turn.notices.push(passed_through(why)),
        }
    }

    pub fn on_delta(&mut self, number: u32, delta: Delta) {
        let Some(OpenTurn { turn, redactor, held: [text, thinking] }) = self.open.get_mut(&number) else {
            return;
        };
        let (all, held, piece, kind): (_, _, _, fn(String) -> Delta) = match delta {
            Delta::Text(piece) => (&mut turn.reply, text, piece, Delta::Text),
            Delta::Thinking(piece) => {
                (turn.thinking.get_or_insert_default(), thinking, piece, Delta::Thinking)
            }
            Delta::Retry { .. } => return,
        };
        all.push_str(&piece);
        (self.watcher)(Event::ReplyDelta { turn: number, delta: &kind(redactor.piece(held, &piece)) });
    }

    pub fn close(&mut self, mut end: Turn) {
        let Some(OpenTurn { turn: start, redactor, .. }) = self.open.remove(&end.turn) else { return };
        if end.reply.is_empty() && end.thinking.is_none() {
            (end.reply, end.thinking) = (start.reply, start.thinking);
        }
        let mut value = serde_json::to_value(&end).unwrap_or_default();
        ["reply", "thinking", "thought", "actions", "results", "notices"]
            .iter()
            .for_each(|key| value.get_mut(key).into_iter().for_each(|it| redactor.value(it)));
        let end: Turn = serde_json::from_value(value).unwrap_or(Turn { turn: end.turn, ..Turn::default() });
        let Turn { conversation, instructions, story, prompt, picture, mut notices, .. } = start;
        notices.extend(end.notices);
        let turn = Turn { conversation, instructions, story, prompt, picture, notices, ..end };
        self.outcome.usage.add(turn.usage);
        let written = self.record.add(&turn);
        let written = self.check(written);
        self.outcome.turns += u32::from(written.is_some());
        (self.watcher)(Event::TurnRecorded(written.as_ref().unwrap_or(&turn)));
    }

    /// Only the first failure is reported, since a full disk fails every turn.
    fn check<T>(&mut self, outcome: Result<T>) -> Option<T> {
        if let (Err(error), None) = (&outcome, &self.outcome.error) {
            (self.watcher)(Event::Notice(&format!("Warning: {error}. Requests are still forwarded.")));
            self.outcome.error = Some(error.clone());
        }
        outcome.ok()
    }

    pub fn finish(mut self, left_out: usize) -> Summary {
        while let Some(&turn) = self.open.keys().next() {
            let error = Error::new(Code::Stopped, "the proxy was stopped before the reply had ended");
            self.close(Turn {
                turn,
                error: Some(error.hint("the record has what had come")),
                ..Turn::default()
            });
        }
        let status = if self.outcome.error.is_some() { Status::Error } else { Status::Stopped };
        let seconds = (self.began.elapsed().as_secs_f64() * 10.0).round() / 10.0;
        let saved = self.record.finish(Outcome { status, seconds, ..self.outcome });
        (self.watcher)(Event::Ended(self.record.run()));
        let warning = format!("{left_out} turns are not in the record, which could not keep up");
        Summary {
            warnings: Vec::from_iter((left_out > 0).then_some(warning)),
            ..Summary::of(&self.record, saved)
        }
    }
}
