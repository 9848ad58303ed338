//! The text inside elements: reading all of it, selecting words and finding where they are drawn.

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use foveal_core::element::{ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::matching::places_of;
use foveal_core::sheet::{CellAddress, CellRange};
use foveal_core::surface::{Caret, Documents, Paragraph, ParagraphStyle, TextSelection};

use super::DesktopSurface;
use super::snapshot::Snapshot;
use crate::accessibility::Application;

/// With more, selecting by arrow keys would take too long.
const MOST_ARROW_KEYS: usize = 2000;

/// An element's text, as a part of the value of the element that holds it.
struct HeldText {
    client: Arc<dyn Application>,
    holder: usize,
    /// In UTF-16 units.
    start: usize,
    text: String,
}

fn has_no_cells() -> Error {
    Error::new(Code::Unsupported, "this system tells only the cells in view").hint("`scroll`, and `read`")
}

impl Snapshot {
    /// A terminal's line is no object of its own.
    async fn text_of(&self, index: usize) -> Result<HeldText> {
        let (element, origin) = (&self.tree[index], &self.origins[index]);
        let client = origin.client.clone().ok_or_else(Error::vanished)?;
        let Some(terminal) = element.parent.filter(|&at| self.tree[at].subrole == "terminal") else {
            let text =
                if element.state.secret { String::new() } else { client.value(origin.client_id).await? };
            return Ok(HeldText { client, holder: index, start: 0, text });
        };
        let all = client.value(self.tree[terminal].id).await?;
        let start = all[..all.rfind(&element.text).ok_or_else(Error::vanished)?].encode_utf16().count();
        Ok(HeldText { client, holder: terminal, start, text: element.text.clone() })
    }

    /// Returns the point at which these words of a text or a field are drawn, if the toolkit tells.
    pub(super) async fn point_on_words(&self, index: usize, words: &str) -> Option<Point> {
        let element = &self.tree[index];
        let is_named_by_its_text = element.role == Role::Txt
            || (element.is_typable() && places_of(words, element.name()).is_empty());
        is_named_by_its_text.then_some(())?;
        let HeldText { client, holder, start, text } = self.text_of(index).await.ok()?;
        let (_, bytes) = places_of(words, &text).into_iter().rev().max_by_key(|(fit, _)| *fit)?;
        // The middle of several words may be a space, where a double click would select no word.
        let first_word = text[bytes.clone()].split(' ').next()?.encode_utf16().count();
        let offset = start + text[..bytes.start].encode_utf16().count() + first_word / 2;
        let (shares, bounds) = (
            client.content()?.place_of_character(self.tree[holder].id, offset).await?,
            self.tree[holder].bounds,
        );
        Some(Point {
            x: (bounds.x + bounds.width * shares.x).floor(),
            y: (bounds.y + bounds.height * shares.y).floor(),
        })
    }
}

impl DesktopSurface {
    async fn select_by_keys(&self, text: &str, range: Range<usize>) -> Result<()> {
        let units = Vec::from_iter(text.encode_utf16());
        let count = |part: &[u16]| String::from_utf16_lossy(part).replace("\r\n", "\n").chars().count();
        let (before, inside) = (count(&units[..range.start]), count(&units[range]));
        if before + inside > MOST_ARROW_KEYS {
            return Err(Error::new(
                Code::Unsupported,
                "the words are too far into a text that selects only by keys",
            )
            .hint("use the application's own search"));
        }
        // With all selected, this goes to the start.
        self.send_chord(&Key::ArrowLeft.into()).await?;
        for at in 0..before + inside {
            let modifiers = Vec::from_iter((at >= before).then_some(Modifier::Shift));
            self.send_chord(&Chord { modifiers, key: Key::ArrowRight }).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl TextSelection for DesktopSurface {
    async fn selectable_text(&self, id: ElementId) -> Result<String> {
        let (snapshot, index) = self.find(id)?;
        Ok(snapshot.text_of(index).await?.text)
    }

    async fn select_range(&self, id: ElementId, range: Range<usize>) -> Result<bool> {
        let (snapshot, index) = self.find(id)?;
        let (HeldText { client, holder, start, text }, element) =
            (snapshot.text_of(index).await?, &snapshot.tree[index]);
        self.shield_element(&snapshot, index)?;
        snapshot.unblocked_client(index)?;
        let has_keyboard = element.is_typable() && self.give_keyboard(id, Caret::Unchanged).await?;
        if let Some(content) = client.content()
            && content
                .select(snapshot.origins[holder].client_id, start + range.start..start + range.end)
                .await?
        {
            return Ok(true);
        }
        if !has_keyboard {
            return Err(Error::new(Code::Unsupported, format!("the text of {element} cannot be selected"))
                .hint("`drag` over it"));
        }
        self.give_keyboard(id, Caret::SelectAll).await?;
        self.select_by_keys(&text, range).await.map(|()| true)
    }

    async fn selected_text(&self, id: ElementId) -> Result<Option<String>> {
        let (snapshot, index) = self.find(id)?;
        let HeldText { client, holder, .. } = snapshot.text_of(index).await?;
        match client.content() {
            Some(content) => content.selection(snapshot.origins[holder].client_id).await.map(Some),
            None => self.copy().await.map(Some),
        }
    }
}

#[async_trait]
impl Documents for DesktopSurface {
    async fn paragraphs(&self, id: ElementId) -> Result<Vec<Paragraph>> {
        let (client, id) = self.client_of(id)?;
        match client.content() {
            Some(content) => content.paragraphs(id).await,
            None => {
                Ok(vec![Paragraph { text: client.value(id).await?, style: ParagraphStyle::Preformatted }])
            }
        }
    }

    async fn include_cell(&self, sheet: ElementId, cell: CellAddress) -> Result<()> {
        let (client, sheet) = self.client_of(sheet)?;
        client.content().ok_or_else(has_no_cells)?.include_cell(sheet, cell).await
    }

    async fn used_range(&self, sheet: ElementId) -> Result<CellRange> {
        let (client, sheet) = self.client_of(sheet)?;
        client.content().ok_or_else(has_no_cells)?.used_range(sheet).await
    }

    async fn cells(&self, sheet: ElementId, range: CellRange, formulas: bool) -> Result<Vec<Vec<String>>> {
        let (client, sheet) = self.client_of(sheet)?;
        client.content().ok_or_else(has_no_cells)?.cells(sheet, range, formulas).await
    }
}
