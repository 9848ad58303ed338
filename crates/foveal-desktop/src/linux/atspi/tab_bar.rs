//! A Qt tab bar with more tabs than room. Its arrows lie over the tabs, and nothing else scrolls it.

use std::time::Duration;

use foveal_core::geometry::Rect;
use tokio::time::{sleep, timeout};

use super::element_actions::Target;
use super::vocabulary::{Kind, Toolkit};
use super::walk::Node;

const STEP_TIMEOUT: Duration = Duration::from_millis(400);
const RECHECK: Duration = Duration::from_millis(10);

pub struct Arrows {
    /// The indices of the back and forward buttons.
    buttons: [usize; 2],
    /// The part of the bar that the arrows do not cover, in the toolkit's units.
    pub room: Rect,
    is_vertical: bool,
}

impl Arrows {
    pub fn of(bar: &Node, nodes: &[Node], toolkit: Toolkit) -> Option<Self> {
        let whole = bar.extents.filter(|_| toolkit == Toolkit::Qt && bar.facts.kind == Kind::TabList)?;
        let is_vertical = whole.height > whole.width;
        let buttons = bar.children.iter().copied().filter(|&at| nodes[at].facts.kind == Kind::Button);
        let mut buttons = <[usize; 2]>::try_from(buttons.collect::<Vec<_>>()).ok()?;
        let span_of = |at: usize| span(nodes[at].extents.unwrap_or_default(), is_vertical);
        buttons.sort_by(|&a, &b| span_of(a).0.total_cmp(&span_of(b).0));
        let (mut start, mut end) = span(whole, is_vertical);
        let middle = (start + end) / 2.0;
        for (from, to) in buttons.map(span_of) {
            (start, end) = if to < middle { (start.max(to), end) } else { (start, end.min(from)) };
        }
        let room = match is_vertical {
            true => Rect { y: start, height: end - start, ..whole },
            false => Rect { x: start, width: end - start, ..whole },
        };
        Some(Self { buttons, room, is_vertical })
    }

    /// Returns the arrow that scrolls toward the tab, or `None` if the tab's middle is in view.
    fn toward(&self, tab: Rect) -> Option<usize> {
        let ((from, to), (start, end)) = (span(tab, self.is_vertical), span(self.room, self.is_vertical));
        let middle = (from + to) / 2.0;
        (middle < start || middle > end).then(|| self.buttons[usize::from(middle > end)])
    }
}

fn span(rect: Rect, is_vertical: bool) -> (f64, f64) {
    if is_vertical { (rect.y, rect.bottom()) } else { (rect.x, rect.right()) }
}

impl Target<'_> {
    /// Presses an arrow until the tab is in view. `None` if it is no such tab, or has not moved.
    pub(super) async fn reveal_tab(&self) -> Option<()> {
        let arrows = Arrows::of(self.parent()?.node(), self.nodes, self.link.toolkit)?;
        let first = self.node().extents?;
        let (arrow, mut place) = (arrows.toward(first)?, first);
        while arrows.toward(place) == Some(arrow) && self.at(arrow).press().await.is_some() {
            let Ok(moved) = timeout(STEP_TIMEOUT, self.moved_from(place)).await else { break };
            place = moved?;
        }
        (place != first).then_some(())
    }

    /// Qt shows a button pressed for a moment before it acts.
    async fn moved_from(&self, place: Rect) -> Option<Rect> {
        loop {
            match self.link.extents(self.object()).await {
                Some(now) if now == place => sleep(RECHECK).await,
                moved => return moved,
            }
        }
    }
}
