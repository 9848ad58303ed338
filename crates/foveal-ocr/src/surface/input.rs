//! Input for elements that were read from pixels. It goes to their canvas or window, at their place.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::element::{ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::matching::places_of;
use foveal_core::surface::*;
use foveal_vision::Area;

use super::OcrSurface;
use crate::items::{Item, Kind};

/// A canvas may show a remote screen, whose answer the page knows nothing of.
const LONGEST_TO_ANSWER: Duration = Duration::from_millis(500);
const QUIET: Duration = Duration::from_millis(110);

/// An item as it was last read.
struct Found {
    host: ElementId,
    item: Item,
    frame: foveal_core::frame::Frame,
}

impl Found {
    fn target(&self, intent: &Intent) -> Rect {
        let Item { area, kind, words, .. } = &self.item;
        let named = || {
            let Intent::Point { words: Some(name) } = intent else { return None };
            let (_, bytes) =
                places_of(name, &self.item.text()).into_iter().rev().max_by_key(|(fit, _)| *fit)?;
            let mut end = 0;
            let holds_the_start = |it: &&crate::text::Word| {
                end += it.text.len() + 1;
                bytes.start < end
            };
            let word = words.iter().find(holds_the_start)?;
            // Of a word such as "File/Edit", only a part may be meant.
            let column = |at: usize| {
                word.area.left + word.area.width() * at.min(word.text.len()) as i32 / word.text.len() as i32
            };
            let start = end - word.text.len() - 1;
            Some(Area { left: column(bytes.start - start), right: column(bytes.end - start), ..word.area })
        };
        let area = match kind {
            Kind::TickBox { .. } => Area {
                right: words.first().map_or(area.right, |it| it.area.left.min(area.left + area.height())),
                ..*area
            },
            Kind::Text | Kind::Heading | Kind::Code | Kind::Link => named().unwrap_or(*area),
            _ => *area,
        };
        self.frame.unproject(area.into())
    }
}

impl OcrSurface {
    /// Returns `None` for an element of the inner surface's own.
    fn find(&self, id: ElementId) -> Option<Result<Found>> {
        let state = &mut *self.state();
        let (&(host, serial), _) = state.ids.iter().find(|(_, it)| **it == id)?;
        state.wanted.insert(host, state.actions);
        let part =
            state.parts.get(&host).filter(|_| state.trees.as_ref().is_some_and(|it| it.0.get(id).is_some()));
        let found = part.and_then(|part| {
            Some(Found {
                host,
                item: part.items.iter().find(|it| it.serial == serial)?.clone(),
                frame: part.frame,
            })
        });
        Some(found.ok_or_else(Error::vanished))
    }

    /// Notes that input is about to go where a picture is being read.
    fn expect_drawing(&self, at: Option<Point>) {
        let state = &mut *self.state();
        let Some((_, inner)) = &state.trees else { return };
        let is_there = |(id, part): (&ElementId, &super::Part)| match at {
            Some(point) => part.frame.clip.contains(point),
            None => inner.focused_element().is_none_or(|it| it.id == *id || !it.is_operable()),
        };
        if state.parts.iter().any(is_there) && self.inner.dom().is_some() && state.awaited.is_none() {
            state.awaited = Some(state.last_png.clone());
        }
    }

    async fn await_drawing(&self, mut last: Vec<u8>, cap: Duration) -> Result<()> {
        let began = Instant::now();
        let mut end = began + LONGEST_TO_ANSWER;
        while Instant::now() < end.min(began + cap.min(2 * LONGEST_TO_ANSWER)) {
            let Ok(Capture { png, .. }) = self.capture_all().await else { break };
            if png != last {
                (last, end) = (png, Instant::now() + QUIET);
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Input for OcrSurface {
    async fn begin_action(&self) -> Result<()> {
        self.state().actions += 1;
        self.inner.begin_action().await
    }

    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool> {
        let is_settled = self.inner.settle(timeouts).await?;
        let before = self.state().awaited.take();
        match before {
            Some(before) => self.await_drawing(before, timeouts.cap).await.map(|()| is_settled),
            None => Ok(is_settled),
        }
    }

    fn end_action(&self) {
        self.state().awaited = None;
        self.inner.end_action();
    }

    async fn reveal(&self, id: ElementId) -> Result<()> {
        match self.find(id) {
            Some(found) => found.map(drop),
            None => self.inner.reveal(id).await,
        }
    }

    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        let Some(found) = self.find(id).transpose()? else { return self.inner.aim(id, intent, crop).await };
        // This raises a window, and finds what blocks it. A page would scroll the whole canvas into view.
        if self.inner.dom().is_none() {
            match self.inner.aim(found.host, &Intent::Point { words: None }, None).await? {
                HitTest::At(_) => {}
                refusal => return Ok(refusal),
            }
        }
        // No event tells when a picture changes, so it is read once more.
        let target = found.target(intent);
        self.read().await?;
        if self.find(id).transpose()?.is_none_or(|now| now.target(intent) != target) {
            return Ok(HitTest::Moving);
        }
        let middle = crop.map_or(Some(target), |it| it.intersection(&target)).map(|it| it.center());
        Ok(middle.map_or(HitTest::OutOfReach, |it| HitTest::At(Point { x: it.x.floor(), y: it.y.floor() })))
    }

    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery> {
        let found = meant_for.and_then(|id| self.find(id)).transpose()?;
        self.expect_drawing(Some(at));
        let delivery = self.inner.point(at, gesture, found.map(|it| it.host).or(meant_for)).await?;
        if matches!(gesture, Gesture::Click { .. }) && delivery == Delivery::Delivered {
            let state = &mut *self.state();
            let mut fields = state
                .trees
                .iter()
                .flat_map(|it| it.0.elements())
                .filter(|it| it.state.ocr && it.role == Role::Input);
            state.focused = fields.find(|it| it.bounds.contains(at)).map(|it| it.id);
        }
        Ok(delivery)
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        if matches!(chord.key, Key::Tab | Key::Enter | Key::Escape) {
            self.state().focused = None;
        }
        self.expect_drawing(None);
        self.inner.press(chord).await
    }

    async fn hold_keys(&self, keys: &[Modifier]) -> Result<()> {
        self.inner.hold_keys(keys).await
    }

    async fn type_text(&self, typing: &Typing<'_>) -> Result<()> {
        self.expect_drawing(None);
        self.inner.type_text(typing).await
    }

    async fn insert_text(&self, id: ElementId, text: &str, how: Insertion) -> Result<bool> {
        let host = self.find(id).transpose()?.map_or(id, |it| it.host);
        self.expect_drawing(None);
        self.inner.insert_text(host, text, how).await
    }
}

#[async_trait]
impl Fields for OcrSurface {
    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool> {
        match self.find(id) {
            Some(_) => Err(Error::new(
                Code::Unsupported,
                "what was read from pixels takes the focus only by a click",
            )
            .hint("use `click`")),
            None => self.inner.focus(id, caret).await,
        }
    }

    async fn commit(&self, id: ElementId) -> Result<()> {
        self.inner.commit(id).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        if self.find(id).is_none() {
            return self.inner.value(id).await;
        }
        self.read().await?;
        Ok(self.find(id).ok_or_else(Error::vanished)??.item.text())
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        if self.find(id).is_some() { Ok(false) } else { self.inner.assign(id, value).await }
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        if self.find(id).is_some() { Ok(Vec::new()) } else { self.inner.choices(id).await }
    }

    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        self.inner.choose(id, positions).await
    }
}
