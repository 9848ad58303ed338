//! Changes that belong to no one action: `observe`'s as they happen, and a script's since its start.

use std::time::Duration;

use foveal_core::changes::{Changes, DiffContext};
use foveal_core::error::Result;
use foveal_protocol::command::{Command, Observe};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ObserveResult;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::execution::Execution;

const MOST_BOOKMARKS: usize = 4;
/// Some changes come with no event.
const RECHECK: Duration = Duration::from_millis(500);

impl Execution<'_> {
    pub async fn bookmark(&self, number: u64) -> Result<Reply> {
        let scene = self.scene().await?;
        let bookmarks = &mut self.memory().bookmarks;
        bookmarks.truncate(MOST_BOOKMARKS - 1);
        bookmarks.push_front((number, scene));
        Ok(Reply::done())
    }

    pub async fn changes_since(&self, number: u64) -> Result<Reply> {
        let now = self.scene().await?;
        let bookmarks = &mut self.memory().bookmarks;
        let before = bookmarks.iter().position(|it| it.0 == number).and_then(|at| bookmarks.remove(at));
        let context = DiffContext { format: self.options.format, ..DiffContext::default() };
        Ok(Reply::with(ObserveResult {
            changes: before.map(|(_, before)| Changes::between(Some(&before), &now, context)),
            ..ObserveResult::default()
        }))
    }

    /// Event 0 says that the watch has begun. The reply that ends it has the count.
    pub async fn observe(&self, observe: &Observe, events: &mpsc::Sender<Reply>) -> Result<Reply> {
        let emit = async |number: usize, result: ObserveResult| {
            let mut reply = Reply { event: Some(number), ..Reply::with(result) };
            reply.mask(&self.masker(), &Command::Observe(observe.clone()));
            events.send(reply).await.is_ok()
        };
        let mut before = self.scene().await?;
        let mut is_heard =
            emit(0, ObserveResult { overlay: before.front_title(), ..ObserveResult::default() }).await;
        let mut count = 0;
        while is_heard && observe.count.is_none_or(|most| count < most) && !self.progress.is_over() {
            self.surface.await_change(RECHECK.min(self.progress.left())).await?;
            let Ok(now) = timeout(self.progress.left(), self.scene()).await else { break };
            let now = now?;
            let changes = Changes::between(
                Some(&before),
                &now,
                DiffContext { format: self.options.format, ..DiffContext::default() },
            );
            before = now;
            if !changes.is_empty() {
                count += 1;
                is_heard =
                    emit(count, ObserveResult { changes: Some(changes), ..ObserveResult::default() }).await;
            }
        }
        Ok(Reply::with(ObserveResult { count: Some(count), ..ObserveResult::default() }))
    }
}
