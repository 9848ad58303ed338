//! Sway's IPC socket. Questions and events share one connection, so an answer follows all earlier events.

use std::io;
use std::sync::Arc;

use foveal_core::error::Result;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;

use super::gone;
use crate::activity::{Activity, ActivityEvent};

const MAGIC: &[u8; 6] = b"i3-ipc";
const EVENT_BIT: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub enum MessageType {
    Command = 0,
    Subscribe = 2,
    Tree = 4,
}

type ReplySender = oneshot::Sender<Vec<u8>>;

pub struct Ipc {
    questions: mpsc::UnboundedSender<(Vec<u8>, ReplySender)>,
    events: watch::Receiver<()>,
    io_task: JoinHandle<()>,
}

impl Ipc {
    /// A task does all reading and writing, so a dropped question leaves no half message behind.
    pub fn new(stream: UnixStream, activity: Arc<Activity>) -> Self {
        let (questions, unsent) = mpsc::unbounded_channel();
        let (changed, events) = watch::channel(());
        let io_task = tokio::spawn(async move {
            let (reader, writer) = stream.into_split();
            let (asked, unanswered) = mpsc::unbounded_channel();
            tokio::select! {
                _ = write_questions(writer, unsent, asked) => {}
                _ = read_answers(reader, unanswered, &activity, changed) => {}
            }
        });
        Self { questions, events, io_task }
    }

    pub async fn ask(&self, question: MessageType, payload: &str) -> Result<Vec<u8>> {
        let (length, kind) = ((payload.len() as u32).to_ne_bytes(), (question as u32).to_ne_bytes());
        let message = [MAGIC.as_slice(), &length, &kind, payload.as_bytes()].concat();
        let (reply_to, answer) = oneshot::channel();
        // If the task has ended, the asker is dropped here, which the next line reports.
        let _ = self.questions.send((message, reply_to));
        answer.await.map_err(|_| gone("sway closed its IPC socket"))
    }

    /// Returns a receiver that changes with each event from now on.
    pub fn events(&self) -> watch::Receiver<()> {
        let mut events = self.events.clone();
        events.mark_unchanged();
        events
    }
}

impl Drop for Ipc {
    fn drop(&mut self) {
        self.io_task.abort();
    }
}

async fn write_questions(
    mut writer: OwnedWriteHalf,
    mut unsent: mpsc::UnboundedReceiver<(Vec<u8>, ReplySender)>,
    asked: mpsc::UnboundedSender<ReplySender>,
) -> io::Result<()> {
    while let Some((message, reply_to)) = unsent.recv().await {
        if !reply_to.is_closed() && asked.send(reply_to).is_ok() {
            writer.write_all(&message).await?;
        }
    }
    Ok(())
}

async fn read_answers(
    mut reader: OwnedReadHalf,
    mut unanswered: mpsc::UnboundedReceiver<ReplySender>,
    activity: &Activity,
    changed: watch::Sender<()>,
) -> io::Result<()> {
    loop {
        let (mut magic, mut numbers) = ([0; 6], [[0; 4]; 2]);
        reader.read_exact(&mut magic).await?;
        if magic != *MAGIC {
            return Err(io::ErrorKind::InvalidData.into());
        }
        reader.read_exact(numbers.as_flattened_mut()).await?;
        let [length, kind] = numbers.map(u32::from_ne_bytes);
        let mut payload = vec![0; length as usize];
        reader.read_exact(&mut payload).await?;
        if kind & EVENT_BIT != 0 {
            activity.note(ActivityEvent::Windows);
            changed.send_replace(());
        } else if let Ok(reply_to) = unanswered.try_recv() {
            let _ = reply_to.send(payload);
        }
    }
}
