//! Sends the record's work to a thread of its own. No request waits for it: if it falls behind, work is dropped.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use foveal_agent::record::{Record, Turn};
use foveal_agent::{Event, Summary};
use foveal_core::error::{Code, Error};
use foveal_core::lock;
use foveal_model::Delta;
use tokio::sync::oneshot;

use super::picture::RequestPicture;
use super::redactor::Redactor;
use super::turn_writer::TurnWriter;

/// Past so many bytes waiting, pictures and the pieces of replies are left out; past twice that, whole turns.
const BACKLOG: usize = 64 << 20;
const MESSAGE_OVERHEAD: usize = 1024;

/// The request's part of a turn.
pub struct TurnStart {
    pub turn: Turn,
    pub picture: Option<RequestPicture>,
    pub model: String,
    pub instructions: String,
    pub redactor: Redactor,
}

enum Message {
    Open(Box<TurnStart>),
    Delta(u32, Delta),
    Close(Box<Turn>),
    /// Why a request is held, or that it no longer is.
    Held(Option<String>),
    Finish(usize, oneshot::Sender<Summary>),
}

pub struct Recorder {
    outbox: mpsc::Sender<(Message, usize)>,
    waiting: Arc<AtomicUsize>,
    count: Mutex<u32>,
    left_out: AtomicUsize,
}

impl Recorder {
    pub fn start(record: Record, watcher: impl Fn(Event) + Send + 'static) -> Self {
        let ((outbox, inbox), waiting) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
        let recorder = Self { outbox, waiting: waiting.clone(), count: Mutex::new(0), left_out: 0.into() };
        std::thread::spawn(move || {
            let mut writer = TurnWriter::new(record, &watcher);
            for (message, weight) in inbox {
                match message {
                    Message::Open(start) => writer.open(*start),
                    Message::Delta(turn, delta) => writer.on_delta(turn, delta),
                    Message::Close(turn) => writer.close(*turn),
                    Message::Held(reason) => watcher(reason.as_deref().map_or(Event::Resumed, Event::Paused)),
                    Message::Finish(left_out, summary) => return drop(summary.send(writer.finish(left_out))),
                }
                waiting.fetch_sub(weight, Ordering::Relaxed);
            }
        });
        recorder
    }

    fn send(&self, message: Message, bytes: usize) {
        self.waiting.fetch_add(MESSAGE_OVERHEAD + bytes, Ordering::Relaxed);
        let _ = self.outbox.send((message, MESSAGE_OVERHEAD + bytes));
    }

    fn is_behind_by(&self, bytes: usize) -> bool {
        self.waiting.load(Ordering::Relaxed) > bytes
    }

    /// Returns the turn's number, or `None` if the turn is left out.
    pub fn open(&self, mut start: TurnStart) -> Option<u32> {
        if self.is_behind_by(2 * BACKLOG) {
            self.left_out.fetch_add(1, Ordering::Relaxed);
            return None;
        } else if self.is_behind_by(BACKLOG) && start.picture.take().is_some() {
            start.turn.notices.push("The picture is not in the record, which could not keep up.".into());
        }
        let TurnStart { turn, picture, instructions, .. } = &start;
        let texts = turn.story.len() + turn.prompt.len() + instructions.len();
        let bytes = texts + picture.as_ref().map_or(0, |it| it.bytes.len());
        let mut count = lock(&self.count);
        *count += 1;
        start.turn.turn = *count;
        self.send(Message::Open(start.into()), bytes);
        Some(*count)
    }

    pub fn on_delta(&self, turn: u32, delta: Delta) {
        if let Delta::Text(text) | Delta::Thinking(text) = &delta
            && !self.is_behind_by(BACKLOG)
        {
            let bytes = text.len();
            self.send(Message::Delta(turn, delta), bytes);
        }
    }

    /// Takes the reply's part of the turn.
    pub fn close(&self, turn: Turn) {
        let bytes = 2 * turn.reply.len() + turn.thinking.as_ref().map_or(0, String::len);
        self.send(Message::Close(turn.into()), bytes);
    }

    pub fn note_held(&self, reason: Option<String>) {
        self.send(Message::Held(reason), 0);
    }

    pub async fn finish(&self) -> Summary {
        let (summary, written) = oneshot::channel();
        self.send(Message::Finish(self.left_out.load(Ordering::Relaxed), summary), 0);
        written.await.unwrap_or_else(|_| Error::new(Code::Io, "the record could not be finished").into())
    }
}
