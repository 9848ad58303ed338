//! All conversations: which there are, which are open, and which is the current one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::{SystemTime, UNIX_EPOCH};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::text::{one_line, shortened};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::conversation::Conversation;
use crate::entry::{EntryKind, Prompt};
use crate::folder::{Folder, new_id};

const LONGEST_TITLE: usize = 80;

pub struct ConversationStore {
    chats: PathBuf,
    /// A conversation stays in memory only while a page shows it or a turn runs in it.
    open: Mutex<HashMap<String, Weak<Conversation>>>,
    /// The conversation for a prompt that names none.
    current: Mutex<String>,
    updates: watch::Sender<()>,
}

impl ConversationStore {
    pub fn new(home: &Path, updates: watch::Sender<()>) -> Self {
        let (open, current) = Default::default();
        let store = Self { chats: home.join("chats"), open, current, updates };
        let latest = store.saved().into_iter().find(|(_, folder, _)| title_in(folder).is_ok());
        *lock(&store.current) = latest.map_or_else(new_id, |(id, ..)| id);
        store
    }

    pub fn folder(&self, id: &str) -> Result<Folder> {
        Folder::of(&self.chats, id)
    }

    /// Opens a conversation, by default the current one. An unknown id gives an empty one, saved with its first prompt.
    pub fn open(&self, id: Option<&str>) -> Result<Arc<Conversation>> {
        let id = id.map_or_else(|| lock(&self.current).clone(), String::from);
        let mut open = lock(&self.open);
        open.retain(|_, it| it.strong_count() > 0);
        if let Some(conversation) = open.get(&id).and_then(Weak::upgrade) {
            return Ok(conversation);
        }
        let conversation = Arc::new(Conversation::load(&id, self.folder(&id)?, self.updates.clone())?);
        open.insert(id, Arc::downgrade(&conversation));
        Ok(conversation)
    }

    pub fn all_open(&self) -> Vec<Arc<Conversation>> {
        lock(&self.open).values().filter_map(Weak::upgrade).collect()
    }

    pub fn make_current(&self, id: &str) {
        *lock(&self.current) = id.into();
    }

    /// Returns the saved conversations, newest first.
    fn saved(&self) -> Vec<(String, Folder, SystemTime)> {
        let names = std::fs::read_dir(&self.chats).into_iter().flatten().flatten();
        let found = names.filter_map(|it| {
            let id = it.file_name().into_string().ok()?;
            let folder = self.folder(&id).ok()?;
            folder.changed_at().map(|time| (id, folder, time))
        });
        let mut all: Vec<_> = found.collect();
        all.sort_by_key(|(.., time)| std::cmp::Reverse(*time));
        all
    }

    pub fn list(&self) -> Value {
        let item = |(id, folder, time): (String, Folder, SystemTime)| {
            let title = title_in(&folder);
            let ms = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
            json!({"id": id, "title": title.as_ref().ok(), "problem": title.as_ref().err(), "updatedAt": ms})
        };
        let conversations: Vec<Value> = self.saved().into_iter().map(item).collect();
        json!({"conversations": conversations, "current": *lock(&self.current)})
    }

    pub fn require(&self, id: &str) -> Result<Folder> {
        let missing = || {
            Error::new(Code::NotFound, format!("there is no conversation {id}"))
                .hint("GET /api/conversations lists them")
        };
        Some(self.folder(id)?).filter(|it| it.changed_at().is_some()).ok_or_else(missing)
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        self.require(id)?.remove()?;
        if let Some(conversation) = lock(&self.open).remove(id).and_then(|it| it.upgrade()) {
            conversation.stop();
            conversation.change(|state| (state.is_deleted, state.question) = (true, None));
        }
        if *lock(&self.current) == id {
            self.make_current(&new_id());
        }
        self.updates.send_replace(());
        Ok(())
    }
}

fn title_in(folder: &Folder) -> Result<String> {
    let first = folder.entries()?.find_map(|entry| match entry.kind {
        EntryKind::Prompt(Prompt { applet: Some(sender), .. }) => {
            Some(format!("From the applet {}", sender.slug))
        }
        EntryKind::Prompt(prompt) if prompt.text.trim().is_empty() => Some("An image".into()),
        EntryKind::Prompt(prompt) => Some(shortened(&one_line(&prompt.text), LONGEST_TITLE).into_owned()),
        _ => None,
    });
    first.ok_or_else(|| Error::new(Code::Io, "this conversation's file is damaged").hint("delete it"))
}
