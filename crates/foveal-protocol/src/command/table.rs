//! `table`.

use std::path::PathBuf;

use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::sheet::CellRange;
use serde::{Deserialize, Serialize};

use super::FilterArgs;

const MOST_CELLS: u64 = 50_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Table {
    /// A text in the table or list, or its name [default: the sheet, or the largest table or list in front]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Only these cells, such as A1:C6
    #[arg(long, value_name = "CELLS")]
    pub range: Option<CellRange>,
    /// Give a cell's formula in place of its value
    #[arg(long)]
    pub formulas: bool,
    /// Save the rows to a .csv or .json file, instead of returning them
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl Table {
    pub fn has_extension(&self, wanted: &str) -> bool {
        self.out.as_ref().and_then(|it| it.extension()).is_some_and(|it| it.eq_ignore_ascii_case(wanted))
    }

    pub fn check_size(range: CellRange) -> Result<()> {
        if range.cell_count() <= MOST_CELLS {
            return Ok(());
        }
        Err(Error::new(Code::TooLarge, format!("{range} has over {MOST_CELLS} cells"))
            .hint("read it in parts with --range, or save the sheet as a file"))
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_known = self.out.is_none() || self.has_extension("csv") || self.has_extension("json");
        refuse_if(
            !is_known,
            "--out does not say which format to write",
            "give a name that ends in .csv or .json",
        )?;
        self.range.map_or(Ok(()), Self::check_size)?;
        self.target().validate()
    }
}
