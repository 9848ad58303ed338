//! The addresses of a spreadsheet's cells, such as `B6` and `A1:C6`.

use std::fmt;
use std::str::FromStr;

const LETTERS: u32 = 26;
const MOST_COLUMN_LETTERS: usize = 3;

/// Both numbers count from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellAddress {
    pub row: u32,
    pub column: u32,
}

impl CellAddress {
    /// Reads an address in any letter case, and ignores the `$` of an absolute one.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace('$', "");
        let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
        let is_plain = (1..=MOST_COLUMN_LETTERS).contains(&letters.len()) && !digits.starts_with(['0', '+']);
        let row = digits.parse::<u32>().ok().filter(|_| is_plain)? - 1;
        let number =
            |column, letter: u8| column * LETTERS + u32::from(letter.to_ascii_uppercase() - b'A') + 1;
        Some(Self { row, column: letters.bytes().fold(0, number) - 1 })
    }

    pub fn moved(self, down: usize, across: usize) -> Self {
        Self { row: self.row.saturating_add(down as u32), column: self.column.saturating_add(across as u32) }
    }
}

/// Returns a column's letters, such as `AB`.
pub fn column_name(column: u32) -> String {
    let last = char::from(b'A' + (column % LETTERS) as u8);
    if column < LETTERS { last.into() } else { format!("{}{last}", column_name(column / LETTERS - 1)) }
}

impl fmt::Display for CellAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", column_name(self.column), u64::from(self.row) + 1)
    }
}

/// A block of cells, with both of its corners in it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, serde_with::SerializeDisplay, serde_with::DeserializeFromStr,
)]
pub struct CellRange {
    pub first: CellAddress,
    pub last: CellAddress,
}

impl CellRange {
    pub fn rows(self) -> std::ops::RangeInclusive<u32> {
        self.first.row..=self.last.row
    }

    pub fn columns(self) -> std::ops::RangeInclusive<u32> {
        self.first.column..=self.last.column
    }

    pub fn cell_count(self) -> u64 {
        (u64::from(self.last.row - self.first.row) + 1)
            * (u64::from(self.last.column - self.first.column) + 1)
    }
}

impl FromStr for CellRange {
    type Err = &'static str;

    /// The corners may come in any order, and one cell is a range too.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (one, other) = text.split_once(':').unwrap_or((text, text));
        let (a, b) = CellAddress::parse(one)
            .zip(CellAddress::parse(other))
            .ok_or("give two corners, such as A1:C6")?;
        Ok(Self {
            first: CellAddress { row: a.row.min(b.row), column: a.column.min(b.column) },
            last: CellAddress { row: a.row.max(b.row), column: a.column.max(b.column) },
        })
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.first, self.last)
    }
}
