//! Sends the record's work to a thread of its own. No request waits for it: if it falls behind, work is dropped.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use foveal_agent::record::{Record, Turn};
use foveal_agent::{Event, Summary};
use foveal_core::error::{Code, Error};
use foveal_core::lock;
use foveal_model::Delta;
use tokio::sync::oneshot;

use super::picture::Attached;
use super::redactor::Redactor;
use super::scribe::Scribe;

/// Past so many bytes waiting, pictures and the pieces of replies are left out; past twice that, whole turns.
const BACKLOG: usize = 64 << 20;
const WEIGHT_OF_A_NOTE: usize = 1024;

/// The request's part of a turn.
pub struct Opening {
    pub turn: Turn,
    pub picture: Option<Attached>,
    pub model: String,
    pub instructions: String,
    pub redactor: Redactor,
}

enum Note {
    Open(Box<Opening>),
    Hear(u32, Delta),
    Close(Box<Turn>),
    /// Why a request is held, or that it no longer is.
    Held(Option<String>),
    Finish(usize, oneshot::Sender<Summary>),
}

pub struct Recorder {
    notes: mpsc::Sender<(Note, usize)>,
    waiting: Arc<AtomicUsize>,
    count: Mutex<u32>,
    left_out: AtomicUsize,
}

impl Recorder {
    pub fn start(record: Record, watcher: impl Fn(Event) + Send + 'static) -> Self {
        let ((notes, inbox), waiting) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
        let recorder = Self { notes, waiting: waiting.clone(), count: Mutex::new(0), left_out: 0.into() };
        std::thread::spawn(move || {
            let mut scribe = Scribe::new(record, &watcher);
            for (note, weight) in inbox {
                match note {
                    Note::Open(opening) => scribe.open(*opening),
                    Note::Hear(turn, delta) => scribe.hear(turn, delta),
                    Note::Close(turn) => scribe.close(*turn),
                    Note::Held(reason) => watcher(reason.as_deref().map_or(Event::Resumed, Event::Paused)),
                    Note::Finish(left_out, summary) => return drop(summary.send(scribe.finish(left_out))),
                }
                waiting.fetch_sub(weight, Ordering::Relaxed);
            }
        });
        recorder
    }

    fn send(&self, note: Note, bytes: usize) {
        self.waiting.fetch_add(WEIGHT_OF_A_NOTE + bytes, Ordering::Relaxed);
        let _ = self.notes.send((note, WEIGHT_OF_A_NOTE + bytes));
    }

    fn is_behind_by(&self, bytes: usize) -> bool {
        self.waiting.load(Ordering::Relaxed) > bytes
    }

    /// Returns the turn's number, or `None` if the turn is left out.
    pub fn open(&self, mut opening: Opening) -> Option<u32> {
        if self.is_behind_by(2 * BACKLOG) {
            self.left_out.fetch_add(1, Ordering::Relaxed);
            return None;
        } else if self.is_behind_by(BACKLOG) && opening.picture.take().is_some() {
            opening.turn.notices.push("The picture is not in the record, which could not keep up.".into());
        }
        let Opening { turn, picture, instructions, .. } = &opening;
        let texts = turn.story.len() + turn.prompt.len() + instructions.len();
        let bytes = texts + picture.as_ref().map_or(0, |it| it.bytes.len());
        let mut count = lock(&self.count);
        *count += 1;
        opening.turn.turn = *count;
        self.send(Note::Open(opening.into()), bytes);
        Some(*count)
    }

    pub fn hear(&self, turn: u32, delta: Delta) {
        if let Delta::Text(text) | Delta::Thinking(text) = &delta
            && !self.is_behind_by(BACKLOG)
        {
            let bytes = text.len();
            self.send(Note::Hear(turn, delta), bytes);
        }
    }

    /// Takes the reply's part of the turn.
    pub fn close(&self, turn: Turn) {
        let bytes = 2 * turn.reply.len() + turn.thinking.as_ref().map_or(0, String::len);
        self.send(Note::Close(turn.into()), bytes);
    }

    pub fn note_held(&self, reason: Option<String>) {
        self.send(Note::Held(reason), 0);
    }

    pub async fn finish(&self) -> Summary {
        let (summary, written) = oneshot::channel();
        self.send(Note::Finish(self.left_out.load(Ordering::Relaxed), summary), 0);
        written.await.unwrap_or_else(|_| Error::new(Code::Io, "the record could not be finished").into())
    }
}
