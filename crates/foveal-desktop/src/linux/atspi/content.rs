//! Implements `Content` for an application on the bus, and the actions on a sheet's cells.

use std::ops::Range;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::sheet::{CellAddress, CellRange};
use foveal_core::surface::{Documents, ElementAction, Paragraph};

use super::application::Client;
use super::element_actions::Target;
use super::scrolling::scroll_bars;
use super::sheet::{Sheet, SheetReader, panes_of};
use super::vocabulary::{COMPONENT, Kind, SELECTION, State};
use crate::accessibility::{Content, Operation};

/// In a larger selection, the active cell is looked for only among those in view.
const MOST_SEARCHED: u64 = 2000;

impl Target<'_> {
    pub(super) fn sheet(&self) -> SheetReader<'_> {
        SheetReader { link: self.link, table: self.object() }
    }

    pub(super) async fn operate_on_cell(
        &self,
        cell: CellAddress,
        operation: Operation,
    ) -> Option<Option<Duration>> {
        match operation {
            Operation::Perform(ElementAction::Focus | ElementAction::Press) | Operation::PlaceCaret(_) => {
                // Keys would move about inside a selection.
                self.link.call::<bool>(self.object(), SELECTION, "ClearSelection", &()).await;
                self.activate(cell).await.map(|()| Some(Duration::ZERO))
            }
            _ => Some(None),
        }
    }

    /// Whether the cell is still drawn where it was read.
    pub(super) async fn is_cell_in_place(&self, cell: CellAddress) -> Option<bool> {
        let showing =
            |at: usize| Some((self.at(at), self.nodes[at].sheet.as_ref().filter(|it| it.shows(cell))?));
        let (pane, sheet) = panes_of(self.nodes, self.index).into_iter().rev().find_map(showing)?;
        Some(pane.sheet().cell_at(sheet.extents_of(cell).center()).await?.0 == cell)
    }

    /// It neither scrolls nor changes the selection.
    async fn activate(&self, cell: CellAddress) -> Option<()> {
        self.link.call::<bool>(&self.sheet().object(cell).await?, COMPONENT, "GrabFocus", &()).await.map(drop)
    }

    /// Returns the cell that has the keyboard, unless that is being edited.
    async fn active_cell(&self) -> Option<CellAddress> {
        let panes = panes_of(self.nodes, self.index);
        panes.iter().find(|&&at| self.nodes[at].states.has(State::Focused))?;
        let mut candidates = Vec::new();
        // The name box has its address, or that of the selection.
        for field in self.nodes.iter().filter(|it| it.facts.kind.is_field()) {
            let range = self.link.text(&field.object, 64).await.and_then(|it| it.parse::<CellRange>().ok());
            candidates.extend(
                range.filter(|it| it.cell_count() <= MOST_SEARCHED).into_iter().flat_map(addresses_in),
            );
        }
        match self.sheet().active_among(candidates).await {
            None => self.sheet().active_among(Sheet::whole(self.nodes, self.index).in_view().collect()).await,
            found => found,
        }
    }

    /// Only the formula bar has a whole formula, and only the active cell's. So each cell is made active in turn.
    async fn complete_formulas(&self, mut cut: Vec<(CellAddress, &mut String)>) -> Option<()> {
        cut.retain(|(_, formula)| formula.ends_with('…'));
        cut.first()?;
        let active = self.active_cell().await?;
        for (address, formula) in cut {
            self.activate(address).await;
            for bar in self.nodes.iter().filter(|it| it.facts.kind == Kind::Paragraph) {
                let shown = self.link.text(&bar.object, i32::MAX).await;
                if let Some(whole) =
                    shown.filter(|it| it.trim_start_matches('{').starts_with(formula.trim_end_matches('…')))
                {
                    *formula = whole;
                }
            }
        }
        self.activate(active).await
    }

    async fn cell_texts(&self, addresses: &[CellAddress], formulas: bool) -> Option<Vec<String>> {
        let mut cells = self.sheet().cells(addresses, formulas).await?;
        self.complete_formulas(
            addresses.iter().copied().zip(cells.iter_mut().map(|it| &mut it.formula)).collect(),
        )
        .await;
        Some(cells.into_iter().map(|it| if it.formula.is_empty() { it.text } else { it.formula }).collect())
    }

    /// The scroll bars count rows and columns, and reach a page beyond the last that is used.
    fn scrolled_range(&self) -> Option<CellRange> {
        let mut around = std::iter::successors(self.parent(), Self::parent);
        let bars = around.find_map(|it| Some(scroll_bars(self.nodes, it.index)).filter(|it| !it.is_empty()));
        let mut last = self.node().sheet.as_ref()?.in_view().last()?;
        for bar in bars.into_iter().flatten() {
            let end = if bar.is_vertical { &mut last.row } else { &mut last.column };
            *end = (self.nodes[bar.range].number?.max as u32).saturating_sub(1).max(*end);
        }
        Some(CellRange { first: CellAddress::default(), last })
    }
}

fn addresses_in(range: CellRange) -> impl Iterator<Item = CellAddress> {
    range.rows().flat_map(move |row| range.columns().map(move |column| CellAddress { row, column }))
}

#[async_trait]
impl Documents for Client {
    async fn paragraphs(&self, id: ElementId) -> Result<Vec<Paragraph>> {
        self.on(id, async |target| target.paragraphs().await).await
    }

    async fn include_cell(&self, sheet: ElementId, cell: CellAddress) -> Result<()> {
        // A name such as "ZZZ1" may be beyond the sheet's edge, and is then no cell's.
        if let Ok(texts) = self.on(sheet, async |target| target.cell_texts(&[cell], true).await).await {
            self.name_cell((cell, texts.into_iter().find(|it| it.starts_with('=')))).await;
        }
        Ok(())
    }

    async fn used_range(&self, sheet: ElementId) -> Result<CellRange> {
        self.on(sheet, async |target| target.scrolled_range()).await
    }

    async fn cells(&self, sheet: ElementId, range: CellRange, formulas: bool) -> Result<Vec<Vec<String>>> {
        if self.on(sheet, async |target| Some(target.sheet().object(range.last).await.is_none())).await? {
            return Err(Error::bad_input(
                format!("{} is beyond the sheet's edge", range.last),
                "give a smaller range",
            ));
        }
        let addresses = Vec::from_iter(addresses_in(range));
        let texts = self.on(sheet, async |target| target.cell_texts(&addresses, formulas).await).await?;
        Ok(texts.chunks(range.columns().count()).map(<[_]>::to_vec).collect())
    }
}

#[async_trait]
impl Content for Client {
    async fn select(&self, id: ElementId, range: Range<usize>) -> Result<bool> {
        self.on(id, async |target| target.select(range).await).await
    }

    async fn selection(&self, id: ElementId) -> Result<String> {
        self.on(id, async |target| target.selection().await).await
    }

    async fn place_of_character(&self, id: ElementId, offset: usize) -> Option<Point> {
        self.on(id, async |target| target.place_of_character(offset).await).await.ok()
    }
}
