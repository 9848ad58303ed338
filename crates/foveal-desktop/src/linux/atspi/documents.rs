//! The whole text of a document or a terminal, and selections in any text.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use foveal_core::geometry::Point;
use foveal_core::sheet::CellAddress;
use foveal_core::surface::{Paragraph, ParagraphStyle};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use super::element_actions::Target;
use super::link::{Link, Object};
use super::scrolling::scroll_bars;
use super::vocabulary::{Kind, TEXT};
use crate::values::EMBEDDED;

const FLOWS_TO: u32 = 10;
const FLOWS_FROM: u32 = 11;
const PARAGRAPHS_AT_ONCE: usize = 64;

/// An object's text. Toolkits count their offsets either in characters or in UTF-16 units.
struct Text {
    object: Object,
    text: String,
    counts_units: bool,
}

impl Text {
    async fn of(link: &Link, object: Object) -> Option<Self> {
        let (text, length) = tokio::join!(link.text(&object, i32::MAX), link.text_length(&object));
        let text = text?;
        Some(Self { counts_units: length? as usize != text.chars().count(), object, text })
    }

    fn units(&self) -> usize {
        self.text.encode_utf16().count()
    }

    fn offset_of(&self, units: usize) -> i32 {
        (if self.counts_units {
            units
        } else {
            char::decode_utf16(self.text.encode_utf16().take(units)).count()
        }) as i32
    }
}

impl Target<'_> {
    fn is_a_document(&self) -> bool {
        self.node().facts.kind.is_a_document()
    }

    /// Returns the paragraphs in view, the document's own before those in its tables, frames and headers.
    fn shown_paragraphs(&self) -> Vec<&Object> {
        let (mut waiting, mut found) = (VecDeque::from([self.index]), Vec::new());
        while let Some(node) = waiting.pop_front().map(|at| &self.nodes[at]) {
            found.extend(matches!(node.facts.kind, Kind::Paragraph | Kind::Heading).then_some(&node.object));
            waiting.extend(&node.children);
        }
        found
    }

    /// Only the paragraphs in view are a document's children. Each leads to the one before it and the one after.
    async fn text_objects(&self) -> Vec<Object> {
        if !self.is_a_document() {
            return Vec::from_iter(self.has(TEXT).then(|| self.object().clone()));
        }
        let follow = async |start: &Object, relation: u32| {
            let (mut chain, mut seen) = (vec![start.clone()], HashSet::new());
            while let Some(next) = self
                .link
                .relative(&chain[chain.len() - 1], relation)
                .await
                .filter(|it| seen.insert(it.clone()))
            {
                chain.push(next);
            }
            chain
        };
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for start in self.shown_paragraphs() {
            if !seen.contains(start) {
                let (before, after) = tokio::join!(follow(start, FLOWS_FROM), follow(start, FLOWS_TO));
                all.extend(before.into_iter().rev().chain(after).filter(|it| seen.insert(it.clone())));
            }
        }
        all
    }

    async fn texts(&self) -> Option<Vec<Text>> {
        let read = stream::iter(self.text_objects().await).map(|object| Text::of(self.link, object));
        read.buffered(PARAGRAPHS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
    }

    pub async fn paragraphs(&self) -> Option<Vec<Paragraph>> {
        if !self.is_a_document() {
            let text = match self.node().line_height {
                Some(line_height) => self.scrollback(line_height).await?,
                None => self.link.text(self.object(), i32::MAX).await?,
            };
            return Some(vec![Paragraph { text, style: ParagraphStyle::Preformatted }]);
        }
        let read = stream::iter(self.text_objects().await).map(|object| self.paragraph(object));
        read.buffered(PARAGRAPHS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
    }

    async fn paragraph(&self, object: Object) -> Option<Paragraph> {
        let link = self.link;
        let (text, attributes, parent) =
            tokio::join!(link.text(&object, i32::MAX), link.attributes(&object), link.parent(&object));
        let cell = match parent.filter(|it| it != self.object()) {
            Some(parent) if link.kind(&parent).await == Some(Kind::Cell) => link.name(&parent).await,
            _ => None,
        };
        let heading =
            attributes.get("heading-level").and_then(|it| it.parse().ok()).map(ParagraphStyle::Heading);
        let style = cell.and_then(|it| CellAddress::parse(&it)).map(ParagraphStyle::Cell).or(heading);
        Some(Paragraph { text: text?.replace(EMBEDDED, " "), style: style.unwrap_or_default() })
    }

    /// A terminal tells only the lines in view, so this pages through it, and then puts its scroll bar back.
    async fn scrollback(&self, line_height: f64) -> Option<String> {
        let (link, object, view) = (self.link, self.object(), self.node().extents?);
        let bars = self.parent().map(|it| scroll_bars(self.nodes, it.index)).unwrap_or_default();
        let Some(bar) = bars.iter().find(|it| it.is_vertical).map(|it| self.at(it.range)) else {
            return link.text(object, i32::MAX).await;
        };
        let (range, page) =
            (link.range_value(bar.object()).await?, (view.height / line_height).floor().max(1.0));
        let (mut text, mut next) = (String::new(), range.min);
        while next < range.max + page {
            let top = next.min(range.max);
            bar.set_number(top).await;
            let place = (view.x as i32 + 2, (view.y + (next - top + 0.5) * line_height) as i32, 0_u32);
            let seen = if top < next {
                link.call::<i32>(object, TEXT, "GetOffsetAtPoint", &place).await
            } else {
                None
            };
            let shown = link.text(object, i32::MAX).await.unwrap_or_default();
            text.extend(shown.chars().skip(seen.unwrap_or(0).max(0) as usize));
            next = top + page;
        }
        bar.set_number(range.current).await;
        Some(text)
    }

    /// The offsets count in the element's value, which of a document has a line for each paragraph.
    pub async fn select(&self, range: Range<usize>) -> Option<bool> {
        let (link, mut start, mut is_first) = (self.link, 0, true);
        for text in self.texts().await? {
            let end = start + text.units();
            if range.start <= end && start <= range.end && (is_first || start < range.end) {
                let [from, to] =
                    [range.start.max(start), range.end.min(end)].map(|it| text.offset_of(it - start));
                // Moving the caret ends the earlier selection, and scrolls there.
                if std::mem::take(&mut is_first) {
                    link.call::<bool>(&text.object, TEXT, "RemoveSelection", &0).await;
                    link.call::<bool>(&text.object, TEXT, "SetCaretOffset", &from).await;
                }
                if from < to && link.call(&text.object, TEXT, "AddSelection", &(from, to)).await != Some(true)
                {
                    return Some(false);
                }
            }
            start = end + 1;
        }
        Some(!is_first)
    }

    pub async fn selection(&self) -> Option<String> {
        let link = self.link;
        let selected = async |object: Object| {
            link.call::<i32>(&object, TEXT, "GetNSelections", &()).await.filter(|&it| it > 0)?;
            let (start, end): (i32, i32) = link.call(&object, TEXT, "GetSelection", &0).await?;
            link.call::<String>(&object, TEXT, "GetText", &(start.min(end), start.max(end))).await
        };
        let parts = join_all(self.text_objects().await.into_iter().map(selected)).await;
        Some(Vec::from_iter(parts.into_iter().flatten()).join("\n"))
    }

    pub async fn place_of_character(&self, offset: usize) -> Option<Point> {
        let text = Text::of(self.link, self.has(TEXT).then(|| self.object().clone())?).await?;
        let (own, middle) = (
            self.node().extents?,
            self.link.character_extents(&text.object, text.offset_of(offset)).await?.center(),
        );
        Some(Point { x: (middle.x - own.x) / own.width, y: (middle.y - own.y) / own.height })
    }
}
