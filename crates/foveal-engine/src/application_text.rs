//! What `markdown` gives on a desktop: an application's documents, sheets and terminals, or else the text of its window.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::error::Result;
use foveal_core::scene::Scene;
use foveal_core::surface::{Paragraph, ParagraphStyle};
use html_escape::encode_text;

use crate::execution::Execution;
use crate::table::sheet_rows;

const BULLETS: [char; 4] = ['•', '◦', '▪', '\u{f0b7}'];

/// Returns the text as HTML, and whether it is whole although the tree is not.
pub async fn html_of(exec: &Execution<'_>, scene: &Scene) -> Result<(String, bool)> {
    let (tree, documents) = (&scene.tree, exec.documents()?);
    let has_content = |it: &&Element| {
        it.is_a_sheet()
            || it.is_a_document()
            || it.subrole == "terminal"
            || (it.entry == Entry::Lines && !it.state.readonly)
    };
    let is_a_page = tree.elements().iter().any(|it| it.role == Role::Web);
    let mut html = String::new();
    for element in tree.elements().iter().filter(has_content).filter(|_| !is_a_page) {
        html += &match element.is_a_sheet() {
            true => table_html(&sheet_rows(exec, element, None, false).await?.1),
            false => paragraphs_html(&documents.paragraphs(element.id).await?),
        };
    }
    if !html.is_empty() {
        let is_partial = |it: &Element| match it.subrole.as_str() {
            "terminal" => it.parent.is_none_or(|at| tree[at].scroll.is_none()),
            subrole => subrole == "slide",
        };
        return Ok((html, !tree.elements().iter().any(is_partial)));
    }
    let shown = tree.indices().filter(|&at| scene.is_listed(at) && !scene.layers.is_behind(at));
    Ok((paragraphs_html(&Vec::from_iter(shown.filter_map(|at| paragraph_of(&tree[at])))), false))
}

fn paragraph_of(element: &Element) -> Option<Paragraph> {
    let text = match (&element.value, element.role) {
        (Some(value), _) if element.takes_value() && !element.name().is_empty() => {
            format!("{}: {value}", element.name().trim_end_matches(':'))
        }
        (_, Role::Txt | Role::Cell | Role::Row) => element.text.clone(),
        _ => return None,
    };
    let style = if element.subrole == "heading" { ParagraphStyle::Heading(2) } else { ParagraphStyle::Body };
    Some(Paragraph { text, style })
}

fn paragraphs_html(paragraphs: &[Paragraph]) -> String {
    let is_an_item = |it: &Paragraph| it.style == ParagraphStyle::Body && it.text.starts_with(BULLETS);
    let belong_together = |a: &Paragraph, b: &Paragraph| match (a.style, b.style) {
        (ParagraphStyle::Cell(one), ParagraphStyle::Cell(next)) => one <= next,
        _ => is_an_item(a) && is_an_item(b),
    };
    let inline =
        |it: &Paragraph| encode_text(it.text.trim_start_matches(BULLETS).trim()).replace('\n', "<br>");
    let block = |group: &[Paragraph]| match group[0].style {
        ParagraphStyle::Cell(_) => table_html(&rows_of_cells(group)),
        ParagraphStyle::Heading(level) => format!("<h{0}>{1}</h{0}>", level.clamp(1, 6), inline(&group[0])),
        ParagraphStyle::Preformatted => {
            format!("<pre><code>{}</code></pre>", encode_text(group[0].text.trim_end()))
        }
        ParagraphStyle::Body if is_an_item(&group[0]) => {
            format!(
                "<ul>{}</ul>",
                String::from_iter(group.iter().map(|it| format!("<li>{}</li>", inline(it))))
            )
        }
        ParagraphStyle::Body => format!("<p>{}</p>", inline(&group[0])),
    };
    paragraphs.chunk_by(belong_together).map(block).collect()
}

fn rows_of_cells(paragraphs: &[Paragraph]) -> Vec<Vec<String>> {
    let row_of = |it: &Paragraph| if let ParagraphStyle::Cell(cell) = it.style { cell.row } else { 0 };
    let cell = |parts: &[Paragraph]| Vec::from_iter(parts.iter().map(|it| it.text.as_str())).join(" ");
    let cells = |row: &[Paragraph]| row.chunk_by(|a, b| a.style == b.style).map(cell).collect();
    paragraphs.chunk_by(|a, b| row_of(a) == row_of(b)).map(cells).collect()
}

/// Markdown has no table without headings, so the first row stands for them.
fn table_html(rows: &[Vec<String>]) -> String {
    let line = |tag: &str, cells: &[String]| {
        format!(
            "<tr>{}</tr>",
            String::from_iter(cells.iter().map(|it| format!("<{tag}>{}</{tag}>", encode_text(it))))
        )
    };
    let Some((first, rest)) = rows.split_first() else { return String::new() };
    let body = String::from_iter(rest.iter().map(|it| line("td", it)));
    format!("<table><thead>{}</thead><tbody>{body}</tbody></table>", line("th", first))
}
