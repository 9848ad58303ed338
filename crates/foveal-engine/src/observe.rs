//! Changes that belong to no one action: `observe`'s as they happen, and a script's since its start.

use std::time::Duration;

use foveal_core::changes::Changes;
use foveal_core::error::Result;
use foveal_core::outline::{ActionContext, Reporter, Style};
use foveal_core::render::Format;
use foveal_core::scene::Scene;
use foveal_protocol::command::{Command, Observe};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ObserveResult;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::execution::{Execution, StepScene};
use crate::seen;

const MOST_BOOKMARKS: usize = 4;
/// Some changes come with no event.
const RECHECK: Duration = Duration::from_millis(500);

pub async fn bookmark(exec: &Execution<'_>, number: u64) -> Result<Reply> {
    let scene = exec.scene().await?;
    exec.keep_for_the_next_step(StepScene::new(scene.clone(), false));
    let bookmarks = &mut exec.memory().bookmarks;
    bookmarks.truncate(MOST_BOOKMARKS - 1);
    bookmarks.push_front((number, scene));
    Ok(Reply::done())
}

pub async fn changes_since(exec: &Execution<'_>, number: u64) -> Result<Reply> {
    let now = exec.scene_after_a_step().await?;
    let bookmarks = &mut exec.memory().bookmarks;
    let before = bookmarks.iter().position(|it| it.0 == number).and_then(|at| bookmarks.remove(at));
    let changes = before.map(|(_, before)| changes_between(exec, &before, &now));
    Ok(Reply::with(ObserveResult { changes, ..ObserveResult::default() }))
}

fn changes_between(exec: &Execution<'_>, before: &Scene, now: &Scene) -> Changes {
    Changes::between(Some(before), now, exec.diff_context())
}

/// Event 0 says that the watch has begun. The reply that ends it has the count.
pub async fn observe(exec: &Execution<'_>, observe: &Observe, events: &mpsc::Sender<Reply>) -> Result<Reply> {
    let emit = async |number: usize, reply: Reply| {
        let mut reply = Reply { event: Some(number), ..reply };
        reply.mask(&exec.masker(), &Command::Observe(observe.clone()));
        events.send(reply).await.is_ok()
    };
    let mut before = exec.scene().await?;
    let mut has_listener =
        emit(0, Reply::with(ObserveResult { overlay: before.front_title(), ..ObserveResult::default() }))
            .await;
    let mut count = 0;
    while has_listener && observe.count.is_none_or(|most| count < most) && !exec.progress.is_over() {
        exec.await_change(RECHECK).await?;
        let Ok(now) = timeout(exec.progress.left(), exec.scene()).await else { break };
        let now = now?;
        let changes = changes_between(exec, &before, &now);
        if !changes.is_empty() {
            count += 1;
            let mut event = Reply::with(ObserveResult { changes: Some(changes), ..ObserveResult::default() });
            if exec.options.format == Format::Text {
                let write = |reporter: &mut Reporter, style: Style| {
                    reporter.changes(Some(&before), &now, ActionContext::default(), style)
                };
                event.outline = Some(seen::outline(exec, &event, false, write));
            }
            has_listener = emit(count, event).await;
        }
        before = now;
    }
    Ok(Reply::with(ObserveResult { count: Some(count), ..ObserveResult::default() }))
}
