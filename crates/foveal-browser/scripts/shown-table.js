// A table as the plain grid that Markdown can hold: one row of headings, and a cell in every column.

/** A span past this is a way to say "all of them". */
const LONGEST_SPAN = 50;

/** @param {Element} part */
const takesRoom = (part) => getComputedStyle(part).display !== "none";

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
    for (const cell of [...row.cells].filter(takesRoom)) {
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
 * @param {HTMLTableElement} table
 * @param {(part: Element) => string} contentOf
 * @returns {string | null} Null for a table with no heading, which only lays the page out.
 */
export function tableHtml(table, contentOf) {
  const rows = [...table.rows].filter((row) => row.checkVisibility() && row.cells.length);
  /** @param {Element} cell */
  const isHeading = (cell) => cell.localName === "th" || cell.parentNode?.parentNode === table.tHead;
  if (!rows.some((row) => [...row.cells].some(isHeading))) return null;
  const grid = gridOf(rows, contentOf);
  const hasHeadings = [...rows[0].cells].every((cell) => isHeading(cell) || !cell.textContent?.trim());
  /** @type {(cells: string[], tag: string) => string} */
  const line = (cells, tag) => `<tr>${Array.from(cells, (cell) => `<${tag}>${cell ?? ""}</${tag}>`).join("")}</tr>`;
  const head = line((hasHeadings && grid.shift()) || [""], "th");
  const caption = table.caption?.checkVisibility() ? `<p>${contentOf(table.caption)}</p>` : "";
  return `${caption}<table><thead>${head}</thead><tbody>${grid.map((cells) => line(cells, "td")).join("")}</tbody></table>`;
}
