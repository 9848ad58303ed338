//! An open conversation: its entries, the turns that wait, and the reply that is being written.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use tokio::sync::watch;

use crate::entry::{self, Entry, EntryKind, Prompt, ToolResult, TurnEnd};
use crate::folder::{Folder, LogWriter};
use crate::picture::Prepared;
use crate::prompt_limit::Question;
use crate::stream::Stream;

const MOST_QUEUED: usize = 16;

pub struct Conversation {
    pub id: String,
    pub folder: Folder,
    pub state: Mutex<State>,
    updates: watch::Sender<()>,
}

#[derive(Default)]
pub struct State {
    pub entries: Vec<Entry>,
    /// The first is being answered.
    pub turns: VecDeque<Arc<Turn>>,
    pub draft: ReplyDraft,
    pub question: Option<Question>,
    pub is_deleted: bool,
    /// Held while there are turns.
    writer: Option<LogWriter>,
}

pub struct Turn {
    pub number: u32,
    pub stream: Arc<Stream>,
    /// An applet sent it with no click.
    pub is_unclicked: bool,
    pub stop: watch::Sender<bool>,
}

#[derive(Default)]
pub struct ReplyDraft {
    /// Counts the drafts, so that a reader can tell a new one from one that grew.
    pub number: u64,
    pub text: String,
    pub thinking: String,
    /// Why the model is being asked again.
    pub note: String,
}

impl ReplyDraft {
    /// Starts a new draft, and returns the old one.
    pub fn restart(&mut self) -> Self {
        std::mem::replace(self, Self { number: self.number + 1, ..Self::default() })
    }
}

impl Conversation {
    pub fn load(id: &str, folder: Folder, updates: watch::Sender<()>) -> Result<Self> {
        let mut state = State { entries: folder.entries()?.collect(), ..State::default() };
        // If another process holds the log's lock, those turns are still being answered.
        if !state.unfinished_turns().is_empty() && state.lock_log(&folder).is_ok() {
            state.writer = None;
        }
        Ok(Self { id: id.into(), folder, state: Mutex::new(state), updates })
    }

    /// Changes the state, and notifies open pages.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut lock(&self.state));
        self.updates.send_replace(());
        outcome
    }

    /// Saves the prompt to disk and queues its turn. Also returns whether that is the only turn in the queue.
    pub fn enqueue(&self, mut prompt: Prompt, picture: Option<&Prepared>) -> Result<(Arc<Turn>, bool)> {
        self.change(|state| {
            if state.is_deleted {
                return Err(Error::new(Code::NotFound, "the conversation was deleted").hint("start another"));
            } else if state.turns.len() > MOST_QUEUED {
                let error =
                    Error::new(Code::LimitReached, format!("{MOST_QUEUED} prompts are waiting already"));
                return Err(error.hint("wait for an answer, or stop them"));
            } else if state.writer.is_none() {
                state.lock_log(&self.folder)?;
            }
            let number = state.entries.iter().map(|it| it.turn).max().unwrap_or(0).saturating_add(1);
            let is_unclicked = prompt.applet.as_ref().is_some_and(|it| it.consent != entry::Consent::Click);
            let stream = Arc::new(Stream::new(&self.id, number));
            let turn = Arc::new(Turn { number, stream, is_unclicked, stop: watch::Sender::new(false) });
            let saved = picture.map(|it| self.folder.store(it)).transpose().and_then(|stored| {
                prompt.pictures.extend(stored);
                let entry = Entry { turn: number, kind: EntryKind::Prompt(prompt) };
                state.writer.iter_mut().try_for_each(|it| it.write(&entry).map(|()| it.sync()))?;
                state.entries.push(entry);
                state.turns.push_back(turn.clone());
                Ok((turn, state.turns.len() == 1))
            });
            state.unlock_if_idle();
            saved
        })
    }

    pub fn record(&self, turn: &Turn, kind: EntryKind) -> Result<()> {
        self.change(|state| state.record(turn.number, kind, Some(&turn.stream)))
    }

    /// Ends a turn, and returns the next one.
    pub fn finish(&self, turn: &Turn, ending: TurnEnd) -> Option<Arc<Turn>> {
        self.change(|state| {
            state.end(turn.number, ending, Some(&turn.stream));
            state.turns.pop_front();
            state.unlock_if_idle();
            state.turns.front().cloned()
        })
    }

    /// Stops the current turn and the queued ones. Returns how many it stopped.
    pub fn stop(&self) -> usize {
        let state = lock(&self.state);
        state.turns.iter().filter(|turn| !turn.stop.send_replace(true)).count()
    }
}

impl State {
    fn unfinished_turns(&self) -> BTreeSet<u32> {
        let mut turns: BTreeSet<u32> = self.entries.iter().map(|it| it.turn).collect();
        for entry in self.entries.iter().filter(|it| matches!(it.kind, EntryKind::End(_))) {
            turns.remove(&entry.turn);
        }
        turns
    }

    /// Locks the log, reads what another process has written, and ends the turns that a crash left open.
    fn lock_log(&mut self, folder: &Folder) -> Result<()> {
        let writer = folder.writer()?;
        let known = self.entries.len();
        self.entries.extend(folder.entries()?.skip(known));
        self.writer = Some(writer);
        self.unfinished_turns().into_iter().for_each(|turn| self.end(turn, TurnEnd::interrupted(), None));
        Ok(())
    }

    fn unlock_if_idle(&mut self) {
        if self.turns.is_empty() {
            self.writer = None;
        }
    }

    /// Adds an entry. It is shown even if it cannot be saved.
    fn record(&mut self, turn: u32, kind: EntryKind, stream: Option<&Stream>) -> Result<()> {
        if matches!(kind, EntryKind::Reply(_)) {
            self.draft.restart();
        }
        let entry = Entry { turn, kind };
        let saved = self.writer.iter_mut().try_for_each(|writer| writer.write(&entry));
        stream.inspect(|it| it.send_entry(&entry.kind, entry::last_text(&self.entries, turn)));
        self.entries.push(entry);
        saved
    }

    /// Keeps the partial reply, and gives each open call a result, since no API accepts a call without one.
    fn end(&mut self, turn: u32, ending: TurnEnd, stream: Option<&Stream>) {
        let ReplyDraft { text, thinking, .. } = self.draft.restart();
        let text = super::text_calls::before_any_call(&text).trim_end().to_owned();
        let partial = (!text.is_empty()).then(|| entry::Reply { text, thinking, ..entry::Reply::default() });
        let why = "This was stopped before it finished, and may have been done in part or not at all.";
        let calls = entry::unanswered(&self.entries, turn);
        let results = calls.iter().map(|call| EntryKind::Result(ToolResult::failed(call, why)));
        for kind in results.chain(partial.map(EntryKind::Reply)).chain([EntryKind::End(ending)]) {
            // An entry that cannot be saved here is supplied when the file is next read.
            let _ = self.record(turn, kind, stream);
        }
    }
}
