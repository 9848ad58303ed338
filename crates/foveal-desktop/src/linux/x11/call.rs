//! Runs blocking work behind a future, with cancellation and errors.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foveal_core::error::{Acted, Code, Error, Result};
use tokio::sync::oneshot;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};

use crate::threads;

pub type Outcome<T> = Result<T, Fault>;

/// Core's error, in a form that x11rb's errors convert to.
#[derive(Debug)]
pub struct Fault(pub Error);

impl Fault {
    pub fn new(code: Code, message: impl Into<String>, hint: &str) -> Self {
        Self(Error::new(code, message).hint(hint))
    }

    pub fn lost() -> Self {
        Self::new(Code::Gone, "the X server has gone", "start the display again, then open the desktop again")
    }

    pub fn acted(self, acted: Acted) -> Self {
        Self(self.0.acted(acted))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<ConnectionError> for Fault {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::IoError(_) => Self::lost(),
            other => Self(Error::new(Code::Unavailable, format!("could not talk to the X server: {other}"))),
        }
    }
}

impl From<ReplyError> for Fault {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(error: ReplyOrIdError) -> Self {
        let cause = match error {
            ReplyOrIdError::ConnectionError(error) => return error.into(),
            ReplyOrIdError::IdsExhausted => "it has no ids left".into(),
            ReplyOrIdError::X11Error(error) => {
                format!("{:?} error in {}", error.error_kind, error.request_name.unwrap_or("a request"))
            }
        };
        Self::new(Code::Io, format!("the X server refused: {cause}"), "try again")
    }
}

/// `None` if the server refused, as it does when a window has vanished.
pub fn unless_refused<T>(reply: Result<T, ReplyError>) -> Outcome<Option<T>> {
    match reply {
        Ok(reply) => Ok(Some(reply)),
        Err(ReplyError::X11Error(_)) => Ok(None),
        Err(ReplyError::ConnectionError(error)) => Err(error.into()),
    }
}

/// Tells the worker whether its future has been dropped.
#[derive(Clone, Default)]
pub struct Call(Arc<AtomicBool>);

impl Call {
    /// Fails if the future has been dropped.
    pub fn check_cancelled(&self) -> Outcome<()> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Fault(Error::new(Code::Timeout, "the call was given up")));
        }
        Ok(())
    }
}

struct CancelOnDrop(Call);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

/// The worker's end of a call.
pub struct Responder<T>(Call, oneshot::Sender<Outcome<T>>);

impl<T> Responder<T> {
    pub fn respond(self, work: impl FnOnce(&Call) -> Outcome<T>) {
        let _ = self.1.send(self.0.check_cancelled().and_then(|()| work(&self.0)));
    }
}

pub fn begin<T>() -> (Responder<T>, impl Future<Output = Result<T>>) {
    let (sender, receiver) = oneshot::channel();
    let call = Call::default();
    let guard = CancelOnDrop(call.clone());
    let outcome = async move {
        let _guard = guard;
        receiver.await.unwrap_or_else(|_| Err(Fault::lost().acted(Acted::Unknown))).map_err(|fault| fault.0)
    };
    (Responder(call, sender), outcome)
}

pub async fn on_thread<T: Send + 'static>(
    work: impl FnOnce(&Call) -> Outcome<T> + Send + 'static,
) -> Result<T> {
    let (answer, outcome) = begin();
    threads::spawn("x11-call", move || answer.respond(work))?;
    outcome.await
}
