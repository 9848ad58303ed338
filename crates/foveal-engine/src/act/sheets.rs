//! Enters text in a spreadsheet. A tab goes on to the next cell, and a line break to the next row.

use foveal_core::element::Element;
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::resolve::Wanted;
use foveal_core::sheet::{CellAddress, CellRange};
use foveal_core::surface::Caret;
use foveal_core::target::{Filter, Target};
use foveal_core::text::excerpt;
use foveal_protocol::command::Table;

use super::Act;
use super::readback::{Readback, compare};
use super::text_input::{Method, give_text, type_keys};

/// A spreadsheet takes long over each cell that is typed, so more than these are pasted.
const MOST_TYPED_CELLS: usize = 6;
/// If more cells than this differ, the sheet has refused them, and did not merely correct some.
const MOST_REPAIRS: usize = 50;

/// Enters the text from this cell on, ends the last cell with `commit` unless the text does, and reads all back.
pub async fn enter_in_cells(act: &mut Act<'_>, cell: &Element, text: &str, commit: char) -> Result<()> {
    let scene = act.scene().await?;
    let sheet = scene.tree.index_of(cell.id).and_then(|index| {
        scene.tree.self_and_ancestors(index).map(|at| &scene.tree[at]).find(|it| it.is_a_sheet())
    });
    let (sheet, first) = sheet.zip(CellAddress::parse(&cell.label)).ok_or_else(Error::vanished)?;
    let keys = if text.ends_with(['\n', '\t']) { text.to_owned() } else { format!("{text}{commit}") };
    let rows = Vec::from_iter(keys[..keys.len() - 1].split('\n').map(|row| Vec::from_iter(row.split('\t'))));
    let width = rows.iter().map(Vec::len).max().unwrap_or(1);
    let range = CellRange { first, last: first.moved(rows.len() - 1, width - 1) };
    Table::check_size(range)?;

    act.focus(cell, Caret::SelectAll).await?;
    if rows.iter().flatten().count() <= MOST_TYPED_CELLS {
        type_keys(act, &keys, None).await?;
    } else {
        paste_block(act, cell, &rows).await?;
        let last_row = rows.len() - 1;
        let next = if keys.ends_with('\t') {
            first.moved(last_row, rows[last_row].len())
        } else {
            first.moved(rows.len(), 0)
        };
        if act.scene().await?.layers.wall().is_none() {
            go_to(act, next).await?;
        }
    }
    let after = act.settled_scene().await?;
    if let Some(dialog) = after.layers.wall() {
        let message = format!("{} interrupted the typing", after.title_of(dialog));
        return Err(
            Error::new(Code::Covered, message).hint(format!("answer it, and check {range} with `table`"))
        );
    }
    let mut wrong = differences(act, sheet, range, &rows).await?;
    if (1..=MOST_REPAIRS).contains(&wrong.len()) {
        // The application has completed or corrected these, which it does not do to a paste.
        for (address, entered, _) in &wrong {
            let cell = go_to(act, *address).await?;
            match entered.is_empty() {
                true => act.press(Key::Delete).await?,
                false => give_text(act, &cell, entered, Method::PASTE).await?,
            }
        }
        if let Some(address) = after.tree.focused_element().and_then(|it| CellAddress::parse(&it.label)) {
            go_to(act, address).await?;
        }
        act.settle().await?;
        wrong = differences(act, sheet, range, &rows).await?;
    }
    let Some((address, entered, held)) = wrong.first() else { return Ok(()) };
    let others =
        if wrong.len() > 1 { format!(", and {} more cells differ", wrong.len() - 1) } else { String::new() };
    Err(Error::new(
        Code::ValueMismatch,
        format!("{address} holds {}, not {}{others}", excerpt(held), excerpt(entered)),
    )
    .hint("the cell may be protected; an apostrophe before a number keeps it as text"))
}

/// Pastes the cells in quotes and with tabs between them, which every spreadsheet takes. LibreOffice asks how to
/// split them, and any way that it offers keeps a quoted cell whole.
async fn paste_block(act: &mut Act<'_>, cell: &Element, rows: &[Vec<&str>]) -> Result<()> {
    let quoted =
        |text: &&str| format!("\"{}\"", text.strip_prefix('\'').unwrap_or(text).replace('"', "\"\""));
    let block =
        String::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(quoted)).join("\t") + "\n"));
    give_text(act, cell, &block, Method::PASTE).await?;
    if act.scene().await?.layers.wall().is_some() {
        act.press(Key::Enter).await?;
        act.settle().await?;
    }
    Ok(())
}

async fn go_to(act: &mut Act<'_>, address: CellAddress) -> Result<Element> {
    let (name, filter) =
        (Some(address.to_string()), Filter { roles: vec!["cell".into()], ..Filter::default() });
    let target = Target::new("--target", &name, &filter);
    let queried = act.exec.query(target).await?;
    let cell = queried.scene.tree[queried.search(target, Wanted::Field).one()?.index].clone();
    act.focus(&cell, Caret::SelectAll).await?;
    Ok(cell)
}

/// Returns each cell that does not hold what was entered, with that and what it holds. A lone cell's value goes in the reply.
async fn differences<'t>(
    act: &mut Act<'_>,
    sheet: &Element,
    range: CellRange,
    rows: &[Vec<&'t str>],
) -> Result<Vec<(CellAddress, &'t str, String)>> {
    let documents = act.exec.documents()?;
    let values = documents.cells(sheet.id, range, false).await?;
    let has_formulas = rows.iter().flatten().any(|it| it.starts_with('='));
    let formulas = if has_formulas { documents.cells(sheet.id, range, true).await? } else { Vec::new() };
    let mut wrong = Vec::new();
    for (down, row) in rows.iter().enumerate() {
        for (across, &entered) in row.iter().enumerate() {
            let held = &if entered.starts_with('=') { &formulas } else { &values }[down][across];
            match compare_cell(entered, held) {
                Readback::Same => {}
                Readback::Reformatted => act.result.reformatted = Some(true),
                Readback::Different => wrong.push((range.first.moved(down, across), entered, held.clone())),
            }
        }
    }
    match &values[..] {
        [row] if row.len() == 1 => act.result.value = Some(row[0].clone()),
        _ if wrong.is_empty() => {
            act.result.value = Some(format!("{} cells in {range}", rows.iter().flatten().count()))
        }
        _ => {}
    }
    Ok(wrong)
}

fn compare_cell(entered: &str, held: &str) -> Readback {
    let is_an_amount_or_date = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || " +-.,:/%$€£".contains(c))
    };
    let bare = |text: &str| text.to_uppercase().replace([' ', ')'], "").replace(';', ",");
    let has_lost_zeros =
        entered.starts_with('0') && entered.len() > 1 && entered.chars().all(|c| c.is_ascii_digit());
    match compare(entered, held) {
        Readback::Same => Readback::Same,
        _ if entered.strip_prefix('\'') == Some(held) => Readback::Same,
        // The application closes a formula's brackets, and writes its names and separators in its own way.
        _ if entered.starts_with('=') && bare(entered) == bare(held) => Readback::Same,
        _ if held
            .strip_suffix('…')
            .is_some_and(|it| it.starts_with('=') && bare(entered).starts_with(&bare(it))) =>
        {
            Readback::Same
        }
        _ if entered.eq_ignore_ascii_case("true") || entered.eq_ignore_ascii_case("false") => {
            compare(entered, held)
        }
        // A cell shows a number or a date in its own format, which may round it.
        _ if is_an_amount_or_date(entered) && !has_lost_zeros && shares_digits(entered, held) => {
            Readback::Reformatted
        }
        _ => Readback::Different,
    }
}

/// Whether a formatted cell could show the entered number: as that amount rounded, or as a date with those parts.
fn shares_digits(entered: &str, held: &str) -> bool {
    let amount = |text: &str| text.replace([',', '%', '$', '€', '£', ' '], "").parse::<f64>().ok();
    if let Some((ours, theirs)) = amount(entered).zip(amount(held)) {
        let decimals =
            held.split_once('.').map_or(0, |(_, rest)| rest.chars().take_while(char::is_ascii_digit).count());
        return (ours - theirs).abs() <= 0.5001 / 10_f64.powi(decimals as i32);
    }
    let parts = |text: &str| {
        Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<u64>().ok()))
    };
    let theirs = parts(held);
    amount(entered).is_none()
        && parts(entered).iter().filter(|it| theirs.contains(it) || theirs.contains(&(*it % 100))).count()
            >= 2
}

#[cfg(test)]
mod tests {
    use super::Readback::{Different, Reformatted, Same};
    use super::compare_cell;

    #[test]
    fn a_format_is_told_from_a_correction() {
        for (entered, held, readback) in [
            ("'007", "007", Same),
            ("=sum(b2:b5", "=SUM(B2:B5)", Same),
            ("1.50", "1.5", Reformatted),
            ("1234.567", "$1,234.57", Reformatted),
            ("50%", "50.00%", Reformatted),
            ("2027-03-01", "03/01/27", Reformatted),
            ("007", "7", Different),
            ("12", "13", Different),
            ("App", "Apples", Different),
            ("teh", "the", Different),
            ("apple", "Apple", Different),
        ] {
            assert_eq!(compare_cell(entered, held), readback, "{entered} held as {held}");
        }
    }
}
