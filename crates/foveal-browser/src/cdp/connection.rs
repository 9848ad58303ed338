//! A thin DevTools client: calls, responses and events, over any transport.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error};
use foveal_core::lock;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::Session;

/// The id of the session that addresses the browser itself, and no tab.
pub(super) const BROWSER: &str = "";

#[derive(Debug, Clone)]
pub enum CdpError {
    /// The browser, or the target that the call was for, has gone.
    Gone,
    Refused(String),
}

impl CdpError {
    /// Whether the browser refused a call because its document has been replaced or removed.
    pub fn means_replaced(&self) -> bool {
        const REPLACED: [&str; 5] =
            ["ontext", "navigated or closed", "No frame", "Promise was collected", "not attached"];
        matches!(self, Self::Refused(why) if REPLACED.iter().any(|sign| why.contains(sign)))
    }
}

impl From<CdpError> for Error {
    fn from(failure: CdpError) -> Self {
        match failure {
            CdpError::Gone => Error::new(Code::Gone, "the page or its browser has gone"),
            CdpError::Refused(why) => Error::new(Code::Unavailable, format!("the browser refused: {why}"))
                .hint("try again; if it keeps happening, `close` the session and `open` the page anew"),
        }
    }
}

pub(super) struct Event<'a> {
    pub session: &'a str,
    pub method: &'a str,
    params: &'a RawValue,
}

impl Event<'_> {
    pub(super) fn params<T: DeserializeOwned>(&self) -> Option<T> {
        crate::json::parse(self.params.get()).ok()
    }
}

type CallResult = Result<Box<RawValue>, CdpError>;
type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
struct State {
    next_id: u64,
    waiting: HashMap<u64, (String, oneshot::Sender<CallResult>)>,
    listeners: HashMap<String, Listener>,
    closed: bool,
    /// The browser context that the session keeps to, if that is not the default one.
    context: Option<String>,
}

#[derive(Clone)]
pub struct Connection {
    outbox: mpsc::UnboundedSender<String>,
    state: Arc<Mutex<State>>,
}

impl Connection {
    /// The transport must send each message from the returned receiver, and pass what it reads to `receive`.
    pub(super) fn new() -> (Self, mpsc::UnboundedReceiver<String>) {
        let (outbox, to_send) = mpsc::unbounded_channel();
        (Self { outbox, state: Arc::default() }, to_send)
    }

    pub fn session(&self, id: &str) -> Session {
        Session { connection: self.clone(), id: id.to_owned() }
    }

    /// Returns the session that addresses the browser itself.
    pub(super) fn browser(&self) -> Session {
        self.session(BROWSER)
    }

    pub(super) fn keep_to_context(&self, context: String) {
        lock(&self.state).context = Some(context);
    }

    pub fn is_isolated(&self) -> bool {
        lock(&self.state).context.is_some()
    }

    /// Adds the session's browser context to a call's parameters.
    pub(super) fn in_context(&self, mut params: Value) -> Value {
        if let Some(context) = &lock(&self.state).context {
            params["browserContextId"] = context.as_str().into();
        }
        params
    }

    /// Sends a call at once, so consecutive calls arrive in order even if no response is awaited.
    pub(super) fn send(&self, session: &str, method: &str, params: Value) -> oneshot::Receiver<CallResult> {
        let (respond, response) = oneshot::channel();
        let state = &mut *lock(&self.state);
        if state.closed {
            return response;
        }
        // The parameters may hold typed text, a script or a header.
        tracing::trace!("calling {method}");
        state.next_id += 1;
        let mut message = json!({"id": state.next_id, "method": method});
        message["params"] = params;
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        let _ = self.outbox.send(message.to_string());
        state.waiting.insert(state.next_id, (session.to_owned(), respond));
        response
    }

    /// Returns how many calls have been sent.
    pub fn call_count(&self) -> u64 {
        lock(&self.state).next_id
    }

    /// The listener runs as each event is read, so it has run before any later answer is seen.
    pub(super) fn listen(&self, session: &str, listener: impl Fn(&Event) + Send + Sync + 'static) {
        lock(&self.state).listeners.insert(session.to_owned(), Arc::new(listener));
    }

    /// Fails the pending calls to a target that has ended, and removes its listener.
    pub fn abandon(&self, session: &str) {
        let mut state = lock(&self.state);
        state.waiting.retain(|_, (to, _)| to != session);
        state.listeners.remove(session);
    }

    pub(super) fn receive(&self, message: &[u8]) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Message<'a> {
            id: Option<u64>,
            result: Option<Box<RawValue>>,
            error: Option<ErrorResponse>,
            method: Option<&'a str>,
            #[serde(borrow)]
            params: Option<&'a RawValue>,
            #[serde(default)]
            session_id: &'a str,
        }
        #[derive(Deserialize)]
        struct ErrorResponse {
            message: String,
        }

        let Ok(message) = serde_json::from_slice::<Message>(message) else { return };
        if let (Some(method), Some(params)) = (message.method, message.params) {
            let listener = lock(&self.state).listeners.get(message.session_id).cloned();
            if let Some(listener) = listener {
                listener(&Event { session: message.session_id, method, params });
            }
        } else if let Some((_, answer)) = message.id.and_then(|id| lock(&self.state).waiting.remove(&id)) {
            let _ = answer.send(match (message.result, message.error) {
                (Some(result), _) => Ok(result),
                (_, Some(refusal)) if !refusal.message.contains("Session with given id not found") => {
                    Err(CdpError::Refused(refusal.message))
                }
                _ => Err(CdpError::Gone),
            });
        }
    }

    /// Fails all pending calls, and sends each listener a final event, so that nothing waits for ever.
    pub fn disconnect(&self) {
        let listeners = {
            let mut state = lock(&self.state);
            state.closed = true;
            state.waiting.clear();
            std::mem::take(&mut state.listeners)
        };
        for (session, listener) in listeners {
            listener(&Event { session: &session, method: "Inspector.detached", params: RawValue::NULL });
        }
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).closed
    }
}
