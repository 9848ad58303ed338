//! `GET /api/stream/ID`: one turn's events. Each reader takes them from a log at its own pace. A turn whose log is
//! no longer in memory is rebuilt from its conversation.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use foveal_core::error::{Code, Error};
use foveal_core::lock;
use foveal_core::text::excerpt;
use foveal_web::HttpResult;
use foveal_web::sse::{self, Event};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::Chat;
use crate::entry::{self, Entry, EntryKind, StoredPicture, TurnEnd};

const MOST_KEPT: usize = 256;
const MOST_KEPT_BYTES: usize = 16 << 20;

pub struct Stream {
    pub id: String,
    conversation: String,
    /// A rebuilt stream has different events, so its ids have a different prefix.
    id_prefix: &'static str,
    log: watch::Sender<Log>,
}

#[derive(Default)]
struct Log {
    events: Vec<Event>,
    bytes: usize,
    is_over: bool,
}

/// Returns an event's data, which repeats its name as `type`.
pub fn event_data(name: &str, fields: Value) -> String {
    let mut event = serde_json::Map::from_iter([("type".into(), name.into())]);
    if let Value::Object(fields) = fields {
        event.extend(fields);
    }
    Value::from(event).to_string()
}

pub fn picture_urls(conversation: &str, pictures: &[StoredPicture]) -> Value {
    let url = |it: &StoredPicture| format!("/api/conversations/{conversation}/pictures/{}", it.name);
    pictures.iter().map(|it| json!({"url": url(it), "width": it.width, "height": it.height})).collect()
}

impl Stream {
    pub fn new(conversation: &str, turn: u32) -> Self {
        let id = format!("{conversation}-{turn}");
        Self { id, conversation: conversation.into(), id_prefix: "", log: watch::Sender::default() }
    }

    fn rebuilt(conversation: &str, turn: u32, entries: &[Entry]) -> Option<Self> {
        let stream = Self { id_prefix: "saved-", ..Self::new(conversation, turn) };
        for kind in entry::of_turn(entries, turn) {
            if let EntryKind::Reply(reply) = kind {
                stream.delta("assistant.thinking", &reply.thinking);
                stream.delta("assistant.delta", &reply.text);
            }
            stream.send_entry(kind, entry::last_text(entries, turn));
        }
        let is_over = stream.log.borrow().is_over;
        is_over.then_some(stream)
    }

    pub fn send(&self, name: &str, fields: Value) {
        self.log.send_modify(|log| {
            let (id, data) =
                (format!("{}{}", self.id_prefix, log.events.len() + 1), event_data(name, fields));
            log.bytes += data.len();
            log.events.push(sse::event(Some(id), name, &data));
            log.is_over = ["done", "error"].contains(&name);
        });
    }

    pub fn delta(&self, name: &str, text: &str) {
        if !text.is_empty() {
            self.send(name, json!({"content": text}));
        }
    }

    /// Sends an entry's events. A reply's text is left out, since it has gone out in deltas.
    pub fn send_entry(&self, kind: &EntryKind, last_text: &str) {
        match kind {
            EntryKind::Prompt(_) => {}
            EntryKind::Reply(reply) => {
                if reply.without_pictures {
                    self.send("pictures.dropped", json!({"reason": "the model takes no pictures"}));
                }
                for call in &reply.calls {
                    let arguments = serde_json::from_str(&call.arguments).unwrap_or(json!(call.arguments));
                    self.send("tool.call", json!({"id": call.id, "name": call.name, "arguments": arguments}));
                }
            }
            EntryKind::Result(it) => {
                let images = picture_urls(&self.conversation, &it.pictures);
                let fields = json!({"id": it.id, "name": it.name, "content": it.text, "isError": it.is_error, "images": images});
                self.send("tool.result", fields);
            }
            EntryKind::End(TurnEnd::Failed { error }) => {
                self.send("error", json!({"code": error.code, "message": error.message, "hint": error.hint}));
            }
            EntryKind::End(ending) => {
                let mut fields = json!(ending);
                fields["conversationId"] = self.conversation.as_str().into();
                self.send("assistant.message", json!({"content": last_text}));
                self.send("done", fields);
            }
        }
    }
}

/// The streams of unfinished turns, and of the latest finished ones.
#[derive(Default)]
pub struct Streams(Mutex<VecDeque<Arc<Stream>>>);

impl Streams {
    pub fn add(&self, stream: Arc<Stream>) {
        let mut all = lock(&self.0);
        let (mut count, mut bytes) = (all.len(), all.iter().map(|it| it.log.borrow().bytes).sum::<usize>());
        all.retain(|it| {
            let log = it.log.borrow();
            let is_evicted = log.is_over && (count >= MOST_KEPT || bytes > MOST_KEPT_BYTES);
            if is_evicted {
                (count, bytes) = (count - 1, bytes - log.bytes);
            }
            !is_evicted
        });
        all.push_back(stream);
    }

    pub fn forget(&self, conversation: &str) {
        lock(&self.0).retain(|it| it.conversation != conversation);
    }
}

fn find(chat: &Chat, id: &str) -> Option<Arc<Stream>> {
    let kept = lock(&chat.streams.0).iter().rfind(|it| it.id == id).cloned();
    kept.or_else(|| {
        let (name, turn) = id.rsplit_once('-')?;
        let conversation = chat.store.open(Some(name)).ok()?;
        Stream::rebuilt(name, turn.parse().ok()?, &lock(&conversation.state).entries).map(Arc::new)
    })
}

pub async fn read(State(chat): State<Arc<Chat>>, Path(id): Path<String>, headers: HeaderMap) -> HttpResult {
    let stream = find(&chat, &id).ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no stream {}", excerpt(&id)))
            .hint("use the streamId that POST /api/message gave")
    })?;
    let last = headers.get("last-event-id").map(|it| it.to_str().unwrap_or_default().trim());
    let log = stream.log.subscribe();
    let known = |last: &str| {
        last.strip_prefix(stream.id_prefix)?.parse().ok().filter(|&it| it <= log.borrow().events.len())
    };
    let seen = last.filter(|it| !it.is_empty() && *it != "0").map_or(Some(0), known);
    let reset = seen.is_none().then(|| sse::event(None, "reset", &event_data("reset", json!({}))));
    // Some clients wait for a first byte of the body before they report the headers.
    let mut first = reset.or_else(|| log.borrow().events.is_empty().then_some(Event::DEFAULT_KEEP_ALIVE));
    let mut seen = seen.unwrap_or(0);
    Ok(sse::respond(log.clone(), move || {
        let log = log.borrow();
        match first.take().or_else(|| log.events.get(seen).inspect(|_| seen += 1).cloned()) {
            None if !log.is_over => Poll::Pending,
            event => Poll::Ready(event),
        }
    }))
}
