//! Text on its way into and out of a page: keys, pastes and the clipboard.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Key, Modifier};
use foveal_core::surface::{Insertion, Typing};
use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;
use serde_json::json;

use super::tab::Tab;

const KEYS_IN_A_BATCH: usize = 24;
/// Keys that have been sent arrive even after a timeout, so a slow page gets one at a time.
const SLOWEST_BATCHED_KEY: Duration = Duration::from_millis(15);

/// Enter and Tab would submit or leave the field, and an emoji is more than one key can carry.
fn is_a_key(c: &char) -> bool {
    !c.is_control() && c.len_utf16() == 1
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PasteOutcome {
    Taken,
    Refused,
    /// The page reads its text from an input method, which only the protocol can act as.
    WantsText,
}

impl Tab {
    /// The first key goes by itself. While the page answers quickly, the others follow in batches.
    pub async fn type_text(&self, typing: &Typing<'_>) -> Result<()> {
        let (mut rest, mut batch_size) = (typing.text.chars().peekable(), 1);
        while rest.peek().is_some() {
            if let Some(id) = typing.only_to
                && !self.call_on(id, "hasFocus", json!([])).await.unwrap_or(false)
            {
                return Err(Error::new(Code::Covered, "the focus went elsewhere")
                    .hint("see the changes, and then type the rest"));
            }
            let began = Instant::now();
            let keys = Vec::from_iter(std::iter::from_fn(|| rest.next_if(is_a_key)).take(batch_size));
            if keys.is_empty() {
                self.commit_text(&String::from_iter(rest.next())).await?;
            }
            try_join_all(keys.iter().map(|&c| async move { self.press(&Key::Char(c).into()).await })).await?;
            let count = keys.len().max(1);
            typing.typed.fetch_add(count, Ordering::Relaxed);
            let is_quick = typing.only_to.is_none() && began.elapsed() < SLOWEST_BATCHED_KEY * count as u32;
            batch_size = if is_quick { KEYS_IN_A_BATCH } else { 1 };
        }
        Ok(())
    }

    async fn commit_text(&self, text: &str) -> Result<()> {
        self.state().requests.note_input();
        Ok(self.session.insert_text(text).await?)
    }

    pub async fn insert_text(&self, id: ElementId, text: &str, how: Insertion) -> Result<bool> {
        self.state().requests.note_input();
        let html = match how {
            Insertion::PasteParagraphs => "always",
            Insertion::PastePlain => "never",
            _ => "ifNeeded",
        };
        let outcome = match how {
            Insertion::Commit | Insertion::CommitWithNoKey => PasteOutcome::WantsText,
            _ => self.call_on(id, "paste", json!([text, html])).await?,
        };
        match outcome {
            PasteOutcome::Refused => return Ok(false),
            PasteOutcome::WantsText => self.commit_text(text).await?,
            PasteOutcome::Taken => {}
        }
        if how == Insertion::CommitWithNoKey {
            return Ok(true);
        }
        // Some pages listen only for keys, and a person's paste ends with the release of this one.
        self.press(&Key::Modifier(Modifier::PRIMARY).into()).await.map(|()| true)
    }

    /// Returns the clipboard's text, after putting `to_set` there. It uses the browser's own copy and paste, which
    /// need no permission, and keeps their events from the page.
    pub async fn clipboard(&self, to_set: Option<&str>) -> Result<String> {
        self.read().await?;
        let frames = self.state().frames.clone();
        let in_each_frame = async |name: &str| {
            let calls = frames.iter().map(|it| self.call::<Option<String>>(&it.world, name, json!([to_set])));
            join_all(calls).await.into_iter().flatten().flatten().next()
        };
        in_each_frame("beginTransfer").await;
        let sent = self.session.edit(if to_set.is_some() { "copy" } else { "paste" }).await;
        let text = in_each_frame("endTransfer").await;
        sent?;
        text.ok_or_else(|| {
            Error::new(Code::Unsupported, "the clipboard cannot be reached from what has the focus")
                .hint("`click` elsewhere on the page, or switch to another tab")
        })
    }
}
