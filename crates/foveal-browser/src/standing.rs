//! Whether the last read still stands, so that the page need not be walked again.
//!
//! Whatever can move, show or restyle an element makes Chromium recalculate style or layout, and it counts both.
//! `scripts/grounds.js` has the rest: mutations, values, scrolling, the focus.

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

/// A frame that is slower than this is read anew, with the patience that a read has.
const LONGEST_TO_VOUCH: Duration = Duration::from_millis(200);

/// How often the frames of each session have been restyled and laid out.
#[derive(Clone, PartialEq)]
pub struct Counts(BTreeMap<String, [u64; 2]>);

pub enum Standing {
    Stands(Arc<Tree>),
    /// With the counts to keep beside the next read. They are from before it, so no change falls between the two.
    Fallen(Option<Counts>),
}

impl Tab {
    pub async fn standing(&self) -> Standing {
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

        let asked = frames.iter().filter(|_| counts_then.is_some()).map(|frame| self.vouches(frame));
        let (answers, counts) = tokio::join!(join_all(asked), self.counts(&sessions));
        if answers.is_empty() || answers.contains(&false) {
            return Standing::Fallen(counts);
        }
        // Those counts may have overtaken the frames' answers, which bring style and layout up to date.
        let counts = self.counts(&sessions).await;
        match counts == counts_then && Arc::ptr_eq(&tree, &self.state().last_tree) {
            true => Standing::Stands(tree),
            false => Standing::Fallen(counts),
        }
    }

    async fn vouches(&self, frame: &ReadFrame) -> bool {
        let answer = timeout(LONGEST_TO_VOUCH, self.call(&frame.world, "standingRead", json!([]))).await;
        matches!(answer, Ok(Ok(Some::<u64>(number))) if number == frame.read_number)
    }

    async fn counts(&self, sessions: &[&str]) -> Option<Counts> {
        let counts = join_all(sessions.iter().map(|session| self.counts_of(session))).await;
        counts.into_iter().collect::<Option<_>>().map(Counts)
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
        let Metrics { metrics } = timeout(LONGEST_TO_VOUCH, asked).await.ok()?.ok()?;
        let count = |name: &str| Some(metrics.iter().find(|it| it.name == name)?.value as u64);
        Some((session.to_owned(), [count("RecalcStyleCount")?, count("LayoutCount")?]))
    }
}
