//! `table`: a spreadsheet's cells, or the rows of a table or a list of cards in the tree.

mod scrolling;
mod source;

use foveal_core::element::Element;
use foveal_core::error::Result;
use foveal_core::listing::{Omitted, count_within};
use foveal_core::resolve::Wanted;
use foveal_core::sheet::{CellRange, column_name};
use foveal_protocol::command::Table;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::TableResult;
use serde_json::json;

use crate::execution::Execution;
use crate::seen;
use source::Source;

type Rows = Vec<Vec<String>>;

pub async fn table(exec: &Execution<'_>, table: &Table) -> Result<Reply> {
    let queried = exec.query(table.target()).await?;
    let (scene, target) = (&queried.scene, table.target());
    let search = queried.search(target, Wanted::Anything);
    // Several matches are no tie if all of them are in one table.
    let named = match target.is_given().then(|| search.one()).transpose() {
        Ok(one) => one.map(|it| it.index),
        Err(error) => source::common_to(scene, &search.foremost()?).map(Some).ok_or(error)?,
    };
    let (source, index) = Source::find(scene, named)?;
    let (element, mut note) = (&scene.tree[index], None);
    let (range, mut columns, mut rows) = if element.is_a_sheet() {
        let (range, rows) = sheet_rows(exec, element, table.range, table.formulas).await?;
        let columns = range.columns().take(rows.first().map_or(0, Vec::len)).map(column_name).collect();
        (Some(range.to_string()), columns, rows)
    } else {
        let most = table.range.map_or(usize::MAX, |it| it.rows().last().unwrap_or(0) as usize + 1);
        let content = scrolling::all_rows(exec, &source, scene, index, most).await?;
        // A grid that says how many rows it has may keep the others on further pages.
        if content.rows.len() <= source.read(&scene.tree)?.rows.len() {
            note.clone_from(&scene.tree.document.why_incomplete);
        }
        let (columns, rows) = source.in_columns(&content);
        match table.range {
            Some(range) => (
                None,
                cut_to(range, &columns),
                range.rows().map_while(|at| rows.get(at as usize)).map(|it| cut_to(range, it)).collect(),
            ),
            None => (None, columns, rows),
        }
    };
    rows.iter_mut().flatten().chain(&mut columns).for_each(|cell| exec.masker().mask_copy(cell));

    let mut result = TableResult { range, count: rows.len(), columns, ..TableResult::default() };
    if let Some(path) = &table.out {
        // A sheet's letters are no part of its data.
        let headings = Some(&result.columns).filter(|it| result.range.is_none() && !it.is_empty());
        let bytes = match table.has_extension("csv") {
            true => csv_of(headings.into_iter().chain(&rows)),
            false => json!({"columns": result.columns, "rows": rows}).to_string().into_bytes(),
        };
        exec.write_output(path, bytes).await?;
        result.path = Some(path.clone());
    } else {
        rows.truncate(count_within(rows.iter(), seen::budget(exec), |row| {
            row.iter().map(|it| it.len() + 3).sum()
        }));
        let hint = "rows; use --range, --budget or --out FILE".into();
        result.omitted = Some(Omitted { count: result.count - rows.len(), hint }).filter(|it| it.count > 0);
        result.rows = Some(rows);
    }
    Ok(Reply { note, ..Reply::with(result) })
}

/// With no range, it returns all from A1 to the last row and column that hold anything.
pub async fn sheet_rows(
    exec: &Execution<'_>,
    sheet: &Element,
    range: Option<CellRange>,
    formulas: bool,
) -> Result<(CellRange, Rows)> {
    let documents = exec.documents()?;
    exec.progress.wait_for(format!("the cells of {sheet}"));
    if let Some(range) = range {
        return Ok((range, documents.cells(sheet.id, range, formulas).await?));
    }
    let range = documents.used_range(sheet.id).await?;
    Table::check_size(range)?;
    let mut rows = documents.cells(sheet.id, range, formulas).await?;
    let width_of = |row: &Vec<String>| row.iter().rposition(|it| !it.is_empty()).map_or(0, |at| at + 1);
    let width = rows.iter().map(width_of).max().unwrap_or(0);
    while rows.pop_if(|row| width_of(row) == 0).is_some() {}
    rows.iter_mut().for_each(|row| row.truncate(width));
    let last = range.first.moved(rows.len().saturating_sub(1), width.saturating_sub(1));
    Ok((CellRange { last, ..range }, rows))
}

fn cut_to(range: CellRange, cells: &[String]) -> Vec<String> {
    range.columns().map_while(|at| cells.get(at as usize).cloned()).collect()
}

fn csv_of<'r>(rows: impl Iterator<Item = &'r Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        let _ = writer.write_record(row.iter().map(|cell| as_text(cell)));
    }
    writer.into_inner().unwrap_or_default()
}

/// Puts an apostrophe before a cell that a spreadsheet would run as a formula. A signed amount stays a number.
fn as_text(cell: &str) -> String {
    let is_an_amount = cell.starts_with(['+', '-'])
        && cell[1..].chars().all(|c| c.is_ascii_digit() || ".,%$€£ ".contains(c));
    let may_run = cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if may_run && !is_an_amount { format!("'{cell}") } else { cell.to_owned() }
}
