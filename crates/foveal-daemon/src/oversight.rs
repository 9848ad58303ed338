//! A person's hold on the session: the pause of `watch`, and the question of `ask`.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_protocol::command::Ask;
use foveal_protocol::reply::{Reply, Waiting};
use foveal_protocol::results::Question;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout};

const NOTICE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default)]
pub struct State {
    watchers: usize,
    pauses: usize,
    /// How many commands wait for the pause to end.
    pub held: usize,
    pub question: Option<Question>,
    questions_asked: u64,
    answer: Option<String>,
    /// Counts the inputs of a person's own.
    pub takeovers: u64,
}

#[derive(Default)]
pub struct Oversight(watch::Sender<State>);

/// Undoes a change to the state when it is dropped, as it is when a command's client goes away.
pub struct Undo<'a>(&'a Oversight, fn(&mut State));

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(self.1);
    }
}

impl Oversight {
    fn change(&self, change: impl FnOnce(&mut State), undo: fn(&mut State)) -> Undo<'_> {
        self.0.send_modify(change);
        Undo(self, undo)
    }

    pub fn changes(&self) -> watch::Receiver<State> {
        self.0.subscribe()
    }

    pub fn add_watcher(&self) -> Undo<'_> {
        self.change(|state| state.watchers += 1, |state| state.watchers -= 1)
    }

    pub fn pause(&self) -> Undo<'_> {
        self.change(|state| state.pauses += 1, |state| state.pauses -= 1)
    }

    pub fn takeovers(&self) -> u64 {
        self.0.borrow().takeovers
    }

    pub fn note_takeover(&self) {
        self.0.send_modify(|state| state.takeovers += 1);
    }

    /// Waits while a person has the session. An action is then refused if they gave input, since it was meant for another view.
    pub async fn admit(&self, is_an_action: bool, events: &mpsc::Sender<Reply>) -> Result<()> {
        let is_free = |state: &State| state.pauses == 0 && state.question.is_none();
        if is_free(&self.0.borrow()) {
            return Ok(());
        }
        let (before, _held) =
            (self.takeovers(), self.change(|state| state.held += 1, |state| state.held -= 1));
        let waiting = |_: &State| Waiting {
            message: "Waiting: a person has paused the session.".into(),
            needs_a_dashboard: false,
        };
        self.wait_until(is_free, waiting, events, None).await;
        if is_an_action && self.takeovers() != before {
            return Err(Error::new(Code::Stale, "a person used the session while this command waited")
                .hint("`read` it again, and go on from there"));
        }
        Ok(())
    }

    /// Returns the person's answer.
    pub async fn ask(&self, ask: &Ask, longest: Duration, events: &mpsc::Sender<Reply>) -> Result<String> {
        let put = |state: &mut State| {
            state.questions_asked += 1;
            state.question = Some(Question { id: state.questions_asked, message: ask.message.clone() });
        };
        let _question = self.change(put, |state| (state.question, state.answer) = (None, None));
        let waiting = |state: &State| Waiting {
            message: format!("Waiting for a person: {}", ask.message),
            needs_a_dashboard: state.watchers == 0,
        };
        self.wait_until(|state| state.answer.is_some(), waiting, events, Some(Instant::now() + longest))
            .await;
        self.0.borrow().answer.clone().ok_or_else(|| {
            Error::new(Code::Timeout, format!("nobody has answered in {} s", longest.as_secs_f64().round()))
                .hint("tell the user, and ask again with a longer --timeout")
        })
    }

    pub fn answer(&self, id: u64, text: &str) -> Result<()> {
        let is_open = self.0.borrow().question.as_ref().is_some_and(|it| it.id == id);
        is_open
            .then(|| self.0.send_modify(|state| _ = state.answer.get_or_insert_with(|| text.into())))
            .ok_or_else(|| {
                Error::new(Code::Stale, "that question is no longer open")
                    .hint("the agent has stopped waiting for it")
            })
    }

    async fn wait_until(
        &self,
        is_over: impl Fn(&State) -> bool,
        waiting: impl Fn(&State) -> Waiting,
        events: &mpsc::Sender<Reply>,
        end: Option<Instant>,
    ) {
        let mut changes = self.changes();
        while !is_over(&changes.borrow()) && end.is_none_or(|end| Instant::now() < end) {
            let waiting = Some(waiting(&changes.borrow()));
            let _ = events.send(Reply { event: Some(0), waiting, ..Reply::done() }).await;
            let left = end.map_or(NOTICE_INTERVAL, |end| end.saturating_duration_since(Instant::now()));
            let _ = timeout(left.min(NOTICE_INTERVAL), changes.wait_for(&is_over)).await;
        }
    }
}
