// Rewrites a table as the plain grid that Markdown can hold: one row of headings, and a cell in every column.

import { currentVisibility } from "./visibility/visibility.js";

/** A longer span is only a way to say "all columns". */
const LONGEST_SPAN = 50;
const ARIA_TABLE = "[role=grid], [role=treegrid], [role=table]";
const ARIA_CELL = "[role=gridcell], [role=cell], [role=columnheader], [role=rowheader]";

/** @param {Element} part */
const isRendered = (part) => currentVisibility().visitOf(part) !== null;
/** A row whose cells float has no size of its own. @param {Element} row */
const isShownRow = (row) => [row, ...row.children].some((part) => currentVisibility().showsBox(part));

/**
 * A cell that spans rows is repeated in each, so that every row can be read alone.
 * @param {HTMLTableRowElement[]} rows
 * @param {(cell: HTMLTableCellElement) => string} contentOf
 */
function gridOf(rows, contentOf) {
  /** @type {string[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of [...row.cells].filter(isRendered)) {
      while (grid[top][left] !== undefined) left++;
      const [content, width] = [contentOf(cell), Math.min(cell.colSpan, LONGEST_SPAN)];
      const end = cell.rowSpan ? top + cell.rowSpan : rows.length;
      for (let at = top; at < end && rows[at]?.parentNode === row.parentNode; at++) {
        for (let across = 0; across < width; across++) grid[at][left + across] = across ? "" : content;
      }
    }
  });
  return grid;
}

/**
 * @param {string[][]} grid
 * @param {boolean} hasHeadings Whether the first row holds headings.
 */
export function gridHtml(grid, hasHeadings) {
  /** @type {(cells: string[], tag: string) => string} */
  const line = (cells, tag) => `<tr>${Array.from(cells, (cell) => `<${tag}>${cell ?? ""}</${tag}>`).join("")}</tr>`;
  const head = line((hasHeadings && grid.shift()) || [""], "th");
  return `<table><thead>${head}</thead><tbody>${grid.map((cells) => line(cells, "td")).join("")}</tbody></table>`;
}

/**
 * A table made of ARIA roles places its rows and cells where it likes, so their order is taken from the screen.
 * @param {Element} table
 * @param {(part: Element) => string} contentOf
 */
function ariaTableHtml(table, contentOf) {
  const cells = [...table.querySelectorAll(ARIA_CELL)].flatMap((cell) => {
    const row = cell.closest("[role=row]") ?? cell;
    if (!isRendered(cell) || !isShownRow(row) || cell.parentElement?.closest(ARIA_TABLE) !== table) return [];
    const [top, left] = [row.getBoundingClientRect().top, cell.getBoundingClientRect().left].map(Math.round);
    return { cell, line: Number(row.ariaRowIndex ?? top), column: Number(cell.ariaColIndex ?? left) };
  });
  if (!cells.length) return null;
  const inOrder = (/** @type {number[]} */ numbers) => [...new Set(numbers)].sort((a, b) => a - b);
  const lines = inOrder(cells.map((it) => it.line)).map((line) =>
    cells.filter((it) => it.line === line).sort((a, b) => a.column - b.column),
  );
  // Without their numbers, the cells of one column need not begin at one place.
  const columns = cells.every((it) => it.cell.ariaColIndex) ? inOrder(cells.map((it) => it.column)) : null;
  const grid = lines.map((line) =>
    (columns?.map((column) => line.find((it) => it.column === column)) ?? line).map((it) =>
      it ? contentOf(it.cell) : "",
    ),
  );
  const hasHeadings = lines[0].every((it) => it.cell.role === "columnheader");
  return gridHtml(grid, hasHeadings);
}

/**
 * @param {Element} table
 * @param {(part: Element) => string} contentOf
 * @returns {string | null} Null for anything else, and for a table with no heading, which only lays the page out.
 */
export function tableHtml(table, contentOf) {
  if (!(table instanceof HTMLTableElement)) return table.matches(ARIA_TABLE) ? ariaTableHtml(table, contentOf) : null;
  const rendered = [...table.rows].filter((row) => isRendered(row) && row.cells.length);
  const rows = rendered.filter(isShownRow);
  /** @param {Element} cell */
  const isHeading = (cell) => cell.localName === "th" || cell.parentNode?.parentNode === table.tHead;
  if (!rows.length || !rendered.some((row) => [...row.cells].some(isHeading))) return null;
  const hasHeadings = [...rows[0].cells].every((cell) => isHeading(cell) || !cell.textContent?.trim());
  const caption = table.caption ? `<p>${contentOf(table.caption)}</p>` : "";
  return caption + gridHtml(gridOf(rows, contentOf), hasHeadings);
}
