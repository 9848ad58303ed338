//! `GET /api/conversations/ID/events`: all that an open page shows, on one connection. A reader keeps only
//! its position, and is sent what is new since then.

use std::sync::Arc;
use std::task::Poll;

use axum::extract::{Path, State};
use foveal_core::lock;
use foveal_web::{HttpResult, sse};
use serde_json::{Value, json};

use crate::conversation::{self, Conversation};
use crate::entry::{Entry, EntryKind};
use crate::pane::PageGuard;
use crate::stream::{event_data, picture_urls};
use crate::{Chat, markdown, prompt_limit};

struct Reader {
    chat: Arc<Chat>,
    conversation: Arc<Conversation>,
    page: PageGuard,
    entries: usize,
    /// The draft's number, and the lengths of its text, thinking and note.
    draft: (u64, [usize; 3]),
    status: Value,
}

/// A page adds each entry once, by its index, however often it reconnects.
fn entry_event(conversation: &str, index: usize, entry: &Entry) -> Value {
    let mut fields = json!(entry);
    match &entry.kind {
        EntryKind::Prompt(it) => fields["pictures"] = picture_urls(conversation, &it.pictures),
        EntryKind::Result(it) => fields["pictures"] = picture_urls(conversation, &it.pictures),
        EntryKind::Reply(it) => fields["markup"] = markdown::pieces(&it.text).into(),
        EntryKind::End(_) => {}
    }
    json!({"index": index, "entry": fields})
}

impl Reader {
    fn status_of(&self, state: &conversation::State) -> Value {
        json!({
            "page": self.page.id,
            "model": self.chat.model.status(),
            "turns": state.turns.iter().map(|it| it.number).collect::<Vec<_>>(),
            "question": state.question.as_ref().map(|it| &it.fields),
            "isAppletWaiting": state.question.is_some() || state.turns.iter().any(|it| it.is_unclicked),
            "automaticLeft": prompt_limit::automatic_left(&state.entries),
            "isDeleted": state.is_deleted,
        })
    }

    /// Returns the name and the data of the next event, if anything is new.
    fn next_event(&mut self) -> Option<(&'static str, Value)> {
        let conversation = self.conversation.clone();
        let state = lock(&conversation.state);
        if let Some(entry) = state.entries.get(self.entries) {
            self.entries += 1;
            return Some(("entry", entry_event(&conversation.id, self.entries - 1, entry)));
        }
        let status = self.status_of(&state);
        if status != self.status {
            self.status = status;
            return Some(("status", self.status.clone()));
        }
        if let Some(event) = self.page.next_event() {
            return Some(("pane", event));
        }
        let draft = &state.draft;
        let now = (draft.number, [&draft.text, &draft.thinking, &draft.note].map(String::len));
        let before = std::mem::replace(&mut self.draft, now);
        let is_new = before.0 != now.0;
        let [text, thinking, _] = if is_new { [0; 3] } else { before.1 };
        let (text, thinking) = (&draft.text[text..], &draft.thinking[thinking..]);
        (before != now).then(|| {
            ("draft", json!({"isNew": is_new, "text": text, "thinking": thinking, "note": draft.note}))
        })
    }
}

pub async fn read(State(chat): State<Arc<Chat>>, Path(id): Path<String>) -> HttpResult {
    let conversation = chat.store.open(Some(&id))?;
    chat.store.make_current(&id);
    let (page, updates) = (chat.pages.register(&id), chat.updates.subscribe());
    let mut reader =
        Reader { chat, conversation, page, entries: 0, draft: (u64::MAX, [0; 3]), status: Value::Null };
    Ok(sse::respond(updates, move || match reader.next_event() {
        Some((name, fields)) => Poll::Ready(Some(sse::event(None, name, &event_data(name, fields)))),
        None => Poll::Pending,
    }))
}
