//! `table`: a spreadsheet's cells, or the rows of a table in the tree.

use foveal_core::element::{Element, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::listing::Omitted;
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::sheet::{CellRange, column_name};
use foveal_core::tables::rows_of;
use foveal_protocol::command::Table;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::TableResult;
use serde_json::json;

use crate::execution::Execution;
use crate::seen;

type Rows = Vec<Vec<String>>;

pub async fn table(exec: &Execution<'_>, table: &Table) -> Result<Reply> {
    let queried = exec.query(table.target()).await?;
    let (scene, target) = (&queried.scene, table.target());
    let named = target.is_given().then(|| queried.search(target, Wanted::Anything).one()).transpose()?;
    let index = find_table(scene, named.map(|it| it.index))?;
    let (element, mut note) = (&scene.tree[index], None);
    let (range, mut columns, mut rows) = if element.is_a_sheet() {
        let (range, rows) = sheet_rows(exec, element, table.range, table.formulas).await?;
        let columns = range.columns().take(rows.first().map_or(0, Vec::len)).map(column_name).collect();
        (Some(range.to_string()), columns, rows)
    } else {
        note.clone_from(&scene.tree.document.why_incomplete);
        let (columns, rows) = rows_of(&scene.tree, index);
        let (columns, rows) =
            table.range.map_or((columns.clone(), rows.clone()), |it| cut_to(it, &columns, &rows));
        (None, columns, rows)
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
        let mut spent = 0;
        let fits = |row: &&Vec<String>| {
            spent += row.iter().map(|it| it.len() + 3).sum::<usize>();
            spent <= seen::budget(exec)
        };
        rows.truncate(rows.iter().take_while(fits).count().max(1));
        let hint = "rows; use --range, --budget or --out FILE".into();
        result.omitted = Some(Omitted { count: result.count - rows.len(), hint }).filter(|it| it.count > 0);
        result.rows = Some(rows);
    }
    Ok(Reply { note, ..Reply::with(result) })
}

/// Returns the table that the element is in or holds, or with none the largest in front.
fn find_table(scene: &Scene, named: Option<usize>) -> Result<usize> {
    let tree = &scene.tree;
    let is_a_table = |&at: &usize| tree[at].role == Role::Table;
    let around = named.and_then(|index| tree.self_and_ancestors(index).find(is_a_table));
    let among = named.map_or(tree.indices(), |index| tree.subtree(index)).filter(is_a_table);
    let rank = |&at: &usize| (!scene.layers.is_behind(at), tree[at].is_a_sheet(), tree.subtree(at).len());
    around.or_else(|| among.max_by_key(rank)).ok_or_else(|| {
        Error::new(Code::NotFound, "no table is shown there")
            .hint("`read` shows what is; name a text in the table")
    })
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

/// The first row under the headings is row 1.
fn cut_to(range: CellRange, columns: &[String], rows: &Rows) -> (Vec<String>, Rows) {
    let part =
        |cells: &[String]| Vec::from_iter(range.columns().map_while(|at| cells.get(at as usize).cloned()));
    (part(columns), range.rows().map_while(|at| rows.get(at as usize)).map(|it| part(it)).collect())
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
