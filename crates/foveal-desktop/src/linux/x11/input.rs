//! The one thread that sends input, so that it arrives in order, and that undoes things at the end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};

use super::call::{self, Call, Outcome};
use super::keyboard::Keyboard;
use super::pointer::Pointer;
use super::server::{ConnectionGuard, Server};
use crate::threads;

/// How often keys that a slow application still needs are looked at.
const RECLAIM_PACE: Duration = Duration::from_millis(20);
/// How long a drop waits for things to be undone, as the process may be about to end.
const DROP_TIME: Duration = Duration::from_millis(250);
/// How long a stopped server then gets to come back.
const STOPPED_SERVER_TIMEOUT: Duration = Duration::from_secs(30);

type InputTask = Box<dyn FnOnce(&mut InputSender) + Send>;

pub struct InputSender {
    pub keyboard: Keyboard,
    pub pointer: Pointer,
}

/// Flags for changes on the server that closing the connection would not undo.
#[derive(Default)]
pub struct NeedsUndo {
    pub button: AtomicBool,
    pub keymap: AtomicBool,
}

pub struct Input {
    tasks: Sender<InputTask>,
    possible: bool,
    needs_undo: Arc<NeedsUndo>,
    connection_guard: Option<ConnectionGuard>,
}

impl Input {
    pub fn start(server: Arc<Server>, connection_guard: ConnectionGuard) -> Result<Self> {
        let (tasks, queue) = mpsc::channel();
        let (possible, needs_undo) = (server.extensions.input, Arc::<NeedsUndo>::default());
        let keyboard = Keyboard::new(server.clone(), needs_undo.clone());
        let sender = InputSender { keyboard, pointer: Pointer::new(server, needs_undo.clone()) };
        threads::spawn("x11-input", move || work(sender, &queue))?;
        Ok(Self { tasks, possible, needs_undo, connection_guard: Some(connection_guard) })
    }

    fn queue(&self, task: impl FnOnce(&mut InputSender) + Send + 'static) {
        let _ = self.tasks.send(Box::new(task));
    }

    pub async fn run(
        &self,
        task: impl FnOnce(&mut InputSender, &Call) -> Outcome<()> + Send + 'static,
    ) -> Result<()> {
        if !self.possible {
            return Err(Error::new(Code::Unsupported, "the X server takes no input from programs")
                .hint("start it with the XTEST and XKEYBOARD extensions"));
        }
        let (answer, outcome) = call::begin();
        self.queue(move |sender| answer.respond(|call| task(sender, call)));
        outcome.await
    }

    pub async fn hold_button(&self, down: bool) -> Result<()> {
        struct ReleaseGuard<'i>(&'i Input);
        impl Drop for ReleaseGuard<'_> {
            fn drop(&mut self) {
                self.0.release_all();
            }
        }
        let guard = ReleaseGuard(self);
        self.run(move |sender, call| if down { sender.pointer.hold(call) } else { sender.pointer.release() })
            .await?;
        std::mem::forget(guard);
        Ok(())
    }

    /// Keys need no release: each goes out together with its press.
    pub fn release_all(&self) {
        self.queue(|sender| _ = sender.pointer.release());
    }
}

fn work(mut sender: InputSender, queue: &Receiver<InputTask>) {
    loop {
        let limit = if sender.keyboard.loans.any_overdue() { RECLAIM_PACE } else { Duration::MAX };
        match queue.recv_timeout(limit) {
            Ok(task) => task(&mut sender),
            Err(RecvTimeoutError::Timeout) => _ = sender.keyboard.loans.reclaim(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if !self.needs_undo.button.load(Ordering::SeqCst) && !self.needs_undo.keymap.load(Ordering::SeqCst) {
            return;
        }
        let (done, undone) = mpsc::channel::<()>();
        self.queue(move |sender| {
            let _ = sender.pointer.release();
            let _ = sender.keyboard.loans.reclaim_all(DROP_TIME / 2);
            drop(done);
        });
        if undone.recv_timeout(DROP_TIME) == Err(RecvTimeoutError::Timeout) {
            let connection_guard = self.connection_guard.take();
            let _ = threads::spawn("x11-hangup", move || {
                let _ = undone.recv_timeout(STOPPED_SERVER_TIMEOUT);
                drop(connection_guard);
            });
        }
    }
}
