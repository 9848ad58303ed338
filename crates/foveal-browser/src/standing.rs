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
#[derive(PartialEq)]
pub struct Counts(BTreeMap<String, [u64; 2]>);

pub enum Standing {
    Stands(Arc<Tree>),
    /// With the counts to keep beside the next read. They are from before it, so no change falls between the two.
    Fallen(Option<Counts>),
}

impl Tab {
    pub async fn standing(&self) -> Standing {
        let Ok(main) = self.main_world().await else { return Standing::Fallen(None) };
        let (tree, mut frames) = {
            let state = self.state();
            (state.last_tree.clone(), state.frames.clone())
        };
        let number = self.call::<Option<u64>>(&main, "standingRead", json!([])).await.ok().flatten();
        if frames.first().is_some_and(|first| first.world.serial != main.serial) {
            frames.clear();
        }
        let is_vouched_for = frames.first().is_some_and(|first| Some(first.read_number) == number)
            && join_all(frames[1..].iter().map(|frame| self.vouches(frame))).await.into_iter().all(|it| it);

        // Only now: this call can overtake the others, which bring style and layout up to date.
        let mut sessions: Vec<&str> = frames.iter().map(|frame| frame.world.session.as_str()).collect();
        sessions.push(&main.session);
        sessions.sort_unstable();
        sessions.dedup();
        let counts = join_all(sessions.into_iter().map(|session| self.counts_of(session))).await;
        let counts = counts.into_iter().collect::<Option<_>>().map(Counts);

        let state = self.state();
        let is_the_last = Arc::ptr_eq(&tree, &state.last_tree);
        match is_vouched_for && is_the_last && counts.is_some() && counts == state.counts_at_last_read {
            true => Standing::Stands(tree),
            false => Standing::Fallen(counts),
        }
    }

    async fn vouches(&self, frame: &ReadFrame) -> bool {
        let answer = timeout(LONGEST_TO_VOUCH, self.call(&frame.world, "standingRead", json!([]))).await;
        matches!(answer, Ok(Ok(Some::<u64>(number))) if number == frame.read_number)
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
