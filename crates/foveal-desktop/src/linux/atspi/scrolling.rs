//! Scrolling by setting a box's scroll bars, which needs no pointer and is exact.

use foveal_core::geometry::{Point, Rect};

use super::element_actions::Target;
use super::vocabulary::{ACTION, COMPONENT, Kind, State, Toolkit};
use super::walk::Node;
use crate::values::RangeValue;

const HEADER_ROOM: f64 = 32.0;
const MAX_PAGES: usize = 500;
const SCROLL_ANYWHERE: u32 = 6;

impl Target<'_> {
    pub async fn reveal(&self) -> Option<bool> {
        if matches!(self.link.toolkit, Toolkit::Chromium | Toolkit::Other) {
            return self.link.call(self.object(), COMPONENT, "ScrollTo", &SCROLL_ANYWHERE).await;
        }
        if self.reveal_tab().await.is_some() {
            return Some(true);
        }
        let mut has_moved = false;
        for around in std::iter::successors(self.parent(), Self::parent) {
            let (Some(view), mut bars) = (around.node().extents, scroll_bars(self.nodes, around.index))
            else {
                continue;
            };
            bars.retain(|bar| can_be_set(&self.nodes[bar.range]));
            bars.sort_by_key(|bar| !bar.is_vertical);
            for bar in bars {
                let (range, mut number) = (self.at(bar.range), self.nodes[bar.range].number?);
                let extents = match self.link.extents(self.object()).await {
                    Some(extents) => extents,
                    None => {
                        // A table's header takes a part of the view.
                        let page = if bar.is_vertical { view.height } else { view.width } / 2.0;
                        let Some(found) = self.page_through(&range, &mut number, page).await else {
                            continue;
                        };
                        has_moved = true;
                        found
                    }
                };
                let span = |it: Rect| if bar.is_vertical { (it.y, it.bottom()) } else { (it.x, it.right()) };
                let ((start, end), (view_start, view_end)) = (span(extents), span(view));
                let fits = end - start < view_end - view_start;
                let is_in_view = match fits {
                    true => {
                        start >= view_start + if bar.is_vertical { HEADER_ROOM } else { 0.0 }
                            && end <= view_end
                    }
                    false => start < view_end && end > view_start,
                };
                if !is_in_view {
                    let wanted = number.moved((start + end - view_start - view_end) / 2.0);
                    has_moved |= wanted != number.current && range.set_number(wanted).await;
                }
            }
            // The next box outward goes by where this scroll has put the element.
            if has_moved {
                break;
            }
        }
        Some(has_moved)
    }

    /// Returns whether it moved. If not, the wheel is left to try.
    pub async fn scroll_by(&self, shares: Point) -> bool {
        let mut has_moved = false;
        for bar in
            scroll_bars(self.nodes, self.index).into_iter().filter(|it| can_be_set(&self.nodes[it.range]))
        {
            let share = if bar.is_vertical { shares.y } else { shares.x };
            if let Some(number) = self.nodes[bar.range].number.filter(|_| share != 0.0) {
                let wanted = number.moved(share * (number.max - number.min)).round();
                self.at(bar.range).set_number(wanted).await;
                let now = self.link.range_value(&self.nodes[bar.range].object).await;
                has_moved |= now.is_some_and(|it| it.current != number.current);
            }
        }
        has_moved
    }

    /// Scrolls until the element is in view, since only then does GTK 3 give its place. Else the bar is put back.
    pub(super) async fn page_through(
        &self,
        range: &Self,
        number: &mut RangeValue,
        page: f64,
    ) -> Option<Rect> {
        let pages = ((number.max - number.min) / page.max(1.0)).ceil() as usize;
        for offset in (0..=pages.min(MAX_PAGES)).map(|nth| (number.min + nth as f64 * page).min(number.max)) {
            range.set_number(offset).await;
            if let Some(extents) = self.link.extents(self.object()).await {
                number.current = offset;
                return Some(extents);
            }
        }
        range.set_number(number.current).await;
        None
    }
}

/// LibreOffice draws scroll bars of its own, which unlike GTK's have a name and actions. They take any number for 0.
pub fn can_be_set(bar: &Node) -> bool {
    bar.facts.name.is_empty() || !bar.facts.interfaces.has(ACTION)
}

pub struct ScrollBar {
    /// The node that has its value.
    pub range: usize,
    pub is_vertical: bool,
}

/// A box's own scroll bars. Qt wraps each in a filler, and GTK 4 keeps the value in a child.
pub fn scroll_bars(nodes: &[Node], index: usize) -> Vec<ScrollBar> {
    let bar = |&child: &usize| {
        let only_child =
            |at: usize| nodes[at].children.first().copied().filter(|_| nodes[at].children.len() == 1);
        let is_bar = |at: &usize| nodes[*at].facts.kind == Kind::ScrollBar;
        let bar = Some(child).filter(is_bar).or_else(|| only_child(child).filter(is_bar))?;
        let range = Some(bar).filter(|&at| nodes[at].number.is_some()).or_else(|| only_child(bar))?;
        // LibreOffice keeps one of no length for a sheet's frozen part.
        let extents = nodes[bar].extents.filter(|it| !it.is_empty() || can_be_set(&nodes[bar]))?;
        let is_vertical = nodes[bar].states.has(State::Vertical) || extents.height > extents.width;
        Some(ScrollBar { range, is_vertical })
    };
    nodes[index].children.iter().filter_map(bar).collect()
}
