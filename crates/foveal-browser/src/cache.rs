//! Decides whether the cached tree is still valid, so that the page need not be walked again.
//!
//! Whatever can move, show or restyle an element makes Chromium recalculate style or layout, and it counts both.
//! `scripts/cache-deps.js` tracks the rest: mutations, values, scrolling and the focus.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foveal_core::tree::Tree;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::tab::Tab;
use crate::walk::ReadFrame;

/// A frame that takes longer to validate the cache is read again, under a read's longer timeout.
const VALIDATION_TIMEOUT: Duration = Duration::from_millis(200);

/// How often the frames of each session have been restyled and laid out.
#[derive(Clone, PartialEq)]
pub struct RenderCounts(BTreeMap<String, [u64; 2]>);

pub enum SnapshotCache {
    Hit(Arc<Tree>),
    /// Holds the counts to store with the next read. They are taken before it, so no change is missed.
    Miss(Option<RenderCounts>),
}

impl Tab {
    pub async fn check_cache(&self) -> SnapshotCache {
        let (tree, frames, counts_then) = {
            let state = self.state();
            let is_the_same_page =
                state.frames.first().is_some_and(|was| Some(was.world.serial) == self.page_serial(&state));
            let frames = if is_the_same_page { state.frames.clone() } else { Vec::new() };
            (state.last_tree.clone(), frames, state.counts_at_last_read.clone())
        };
        let mut sessions: Vec<&str> = frames.iter().map(|frame| frame.world.session.as_str()).collect();
        sessions.push(&self.session);
        sessions.sort_unstable();
        sessions.dedup();

        let asked = frames.iter().filter(|_| counts_then.is_some()).map(|frame| self.is_valid(frame));
        let (answers, counts) = tokio::join!(join_all(asked), self.counts(&sessions));
        if answers.is_empty() || answers.contains(&false) {
            return SnapshotCache::Miss(counts);
        }
        // The first counts may predate the frames' answers, which bring style and layout up to date.
        let counts = self.counts(&sessions).await;
        match counts == counts_then && Arc::ptr_eq(&tree, &self.state().last_tree) {
            true => SnapshotCache::Hit(tree),
            false => SnapshotCache::Miss(counts),
        }
    }

    async fn is_valid(&self, frame: &ReadFrame) -> bool {
        let answer = timeout(VALIDATION_TIMEOUT, self.call(&frame.world, "validReadNumber", json!([]))).await;
        matches!(answer, Ok(Ok(Some::<u64>(number))) if number == frame.read_number)
    }

    async fn counts(&self, sessions: &[&str]) -> Option<RenderCounts> {
        let counts = join_all(sessions.iter().map(|session| self.counts_of(session))).await;
        counts.into_iter().collect::<Option<_>>().map(RenderCounts)
    }

    async fn counts_of(&self, session: &str) -> Option<(String, [u64; 2])> {
        #[derive(Deserialize)]
        struct Metrics {
            metrics: Vec<Metric>,
        }
        #[derive(Deserialize)]
        struct Metric {
            name: String,
            value: f64,
        }
        let asked = self.connection.call(session, "Performance.getMetrics", json!({}));
        let Metrics { metrics } = timeout(VALIDATION_TIMEOUT, asked).await.ok()?.ok()?;
        let count = |name: &str| Some(metrics.iter().find(|it| it.name == name)?.value as u64);
        Some((session.to_owned(), [count("RecalcStyleCount")?, count("LayoutCount")?]))
    }
}
