//! The applet panes of the open pages. A page gets events in its feed, and reports back with a request.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::{Path, State};
use foveal_applets::Pane;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::text::shortened;
use foveal_web::{self as web, HttpResult};
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use crate::body::read_body;
use crate::folder::new_id;
use crate::{Chat, picture};

/// A page that stops reading loses its oldest events beyond this many.
const MOST_EVENTS: usize = 64;

#[derive(Default)]
struct Page {
    id: String,
    conversation: String,
    shown: Option<String>,
    events: VecDeque<Value>,
    captures: Vec<(String, oneshot::Sender<Result<Vec<u8>>>)>,
}

/// The open pages. The one that reported most recently comes last.
#[derive(Clone)]
pub struct Pages {
    all: Arc<Mutex<Vec<Page>>>,
    updates: watch::Sender<()>,
}

/// A page counts as open until this is dropped.
pub struct PageGuard {
    pub id: String,
    pages: Pages,
}

/// The pane that a conversation's tools use: that of a page showing the conversation.
pub struct PaneOf<'a> {
    pages: &'a Pages,
    conversation: &'a str,
}

impl Page {
    fn send(&mut self, event: Value) {
        if self.events.len() == MOST_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}

impl Pages {
    pub fn new(updates: watch::Sender<()>) -> Self {
        Self { all: Arc::default(), updates }
    }

    pub fn register(&self, conversation: &str) -> PageGuard {
        let id = new_id();
        lock(&self.all).push(Page { id: id.clone(), conversation: conversation.into(), ..Page::default() });
        PageGuard { id, pages: self.clone() }
    }

    pub fn pane_of<'a>(&'a self, conversation: &'a str) -> PaneOf<'a> {
        PaneOf { pages: self, conversation }
    }

    fn send_to_all(&self, kind: &str, slug: &str) {
        lock(&self.all).iter_mut().for_each(|page| page.send(json!({"kind": kind, "slug": slug})));
        self.updates.send_replace(());
    }
}

impl PageGuard {
    pub fn next_event(&self) -> Option<Value> {
        lock(&self.pages.all).iter_mut().find(|it| it.id == self.id)?.events.pop_front()
    }
}

impl Drop for PageGuard {
    fn drop(&mut self) {
        lock(&self.pages.all).retain(|it| it.id != self.id);
    }
}

impl PaneOf<'_> {
    fn with_page<T>(&self, work: impl FnOnce(&mut Page) -> T) -> Option<T> {
        let is_its_own = |page: &&mut Page| page.conversation == self.conversation;
        let outcome =
            lock(&self.pages.all).iter_mut().filter(is_its_own).max_by_key(|it| it.shown.is_some()).map(work);
        self.pages.updates.send_replace(());
        outcome
    }
}

impl Pane for PaneOf<'_> {
    fn show(&self, slug: &str) -> bool {
        let show = |page: &mut Page| {
            page.shown = Some(slug.into());
            page.send(json!({"kind": "show", "slug": slug}));
        };
        self.with_page(show).is_some()
    }

    fn changed(&self, slug: &str) {
        self.pages.send_to_all("changed", slug);
    }

    fn removed(&self, slug: &str) {
        for page in lock(&self.pages.all).iter_mut() {
            page.shown.take_if(|shown| shown == slug);
        }
        self.pages.send_to_all("gone", slug);
    }

    fn shown(&self) -> Option<String> {
        self.with_page(|page| page.shown.clone())?
    }

    fn capture(&self) -> BoxFuture<'static, Result<Vec<u8>>> {
        let (id, (sender, picture)) = (new_id(), oneshot::channel());
        self.with_page(|page| {
            page.send(json!({"kind": "capture", "id": id, "slug": page.shown}));
            page.captures.retain(|(_, earlier)| !earlier.is_closed());
            page.captures.push((id, sender));
        });
        let closed = |_| Error::new(Code::Gone, "the page was closed").hint("capture it again");
        Box::pin(async move { picture.await.map_err(closed)? })
    }
}

/// Takes a page's report: which applet it shows, or the result of a `capture` event.
pub async fn report(State(chat): State<Arc<Chat>>, Path(id): Path<String>, body: Body) -> HttpResult {
    #[derive(Deserialize)]
    struct Report {
        shown: Option<String>,
        capture: Option<String>,
        picture: Option<String>,
        error: Option<String>,
    }
    let report: Report = read_body(body, r#"{"shown": SLUG}"#).await?;
    let mut all = lock(&chat.pages.all);
    let closed = || Error::new(Code::NotFound, "no such page is open").hint("reload the page");
    let at = all.iter().position(|it| it.id == id).ok_or_else(closed)?;
    let mut page = all.remove(at);
    match report.capture {
        None => page.shown = report.shown,
        Some(capture) => {
            let failed = || {
                let why =
                    shortened(report.error.as_deref().unwrap_or("it gave no picture"), 300).into_owned();
                Err(Error::new(Code::ScriptError, format!("the page could not capture it: {why}")))
            };
            for (_, sender) in page.captures.extract_if(.., |(id, _)| *id == capture) {
                let _ = sender.send(report.picture.as_deref().map_or_else(failed, picture::bytes_of));
            }
        }
    }
    all.push(page);
    Ok(web::ok())
}
