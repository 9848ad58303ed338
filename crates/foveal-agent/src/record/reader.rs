//! Reads a run's folder, a turn at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_core::text_file::read_text;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{FORMAT_VERSION, RUN_FILE, Run, Status, TURNS_FILE, Turn};

const LARGEST_RUN_FILE: usize = 4 << 20;
const LONGEST_LINE: u64 = 64 << 20;

pub struct Recorded {
    pub folder: PathBuf,
    pub run: Run,
}

impl Recorded {
    /// `path` is the run's folder, or a file in it.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).unwrap_or_default();
        let folder = path.parent().filter(|_| path.is_file()).unwrap_or(&path).to_owned();
        let file = folder.join(RUN_FILE);
        if !file.is_file() {
            let hint = match folder.join("goal-1").is_dir() {
                true => "each of a persona's goals is a run: give its folder, such as goal-1 in this one",
                false => "give the folder that `foveal run` named as its `path`",
            };
            return Err(Error::bad_input(
                format!("{} is not a run: it has no {RUN_FILE}", folder.display()),
                hint,
            ));
        }
        let name = file.display().to_string();
        let text = read_text(File::open(&file), &name, LARGEST_RUN_FILE)?;
        let mut run: Run = versioned(&text, &name)?;
        if let Some(doubt) = run.outcome.doubt.take() {
            let error = Error::new(Code::AssertionFailed, doubt).hint("heal the original run again");
            (run.outcome.status, run.outcome.error) = (Status::Failed, Some(error));
        }
        Ok(Self { run, folder })
    }
}

/// Parses a record. The version is checked first, since a later version may have any shape.
fn versioned<T: DeserializeOwned>(text: &str, source_name: &str) -> Result<T> {
    let damaged = |why: String| {
        Error::bad_input(format!("{source_name} is damaged: {why}"), "restore it from a copy, or run again")
    };
    let value: Value = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
    match value["version"].as_u64() {
        Some(FORMAT_VERSION) => serde_json::from_value(value).map_err(|error| damaged(error.to_string())),
        Some(version) => Err(Error::bad_input(
            format!("{source_name} has version {version}, and this foveal reads version {FORMAT_VERSION}"),
            "a run from a later foveal needs that foveal",
        )),
        None => Err(damaged("it has no version".into())),
    }
}

/// Reads the turns one at a time. A last line that a crash cut short is left out.
pub fn turns_in(folder: &Path) -> impl Iterator<Item = Result<Turn>> + use<> {
    let path = folder.join(TURNS_FILE);
    let mut source = Some(File::open(&path).map(BufReader::new));
    let mut number = 0;
    std::iter::from_fn(move || {
        let unreadable = |error| {
            Some(Err(Error::io(format!("read {}", path.display()), error).hint("restore it from a copy")))
        };
        let (mut reader, mut line) = match source.take()? {
            Ok(reader) => (reader, Vec::new()),
            Err(error) => return unreadable(error),
        };
        while line.trim_ascii().is_empty() {
            number += 1;
            line.clear();
            match (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line) {
                Ok(0) => return None,
                Ok(_) => {}
                Err(error) => return unreadable(error),
            }
        }
        let source_name = format!("line {number} of {}", path.display());
        if line.len() as u64 == LONGEST_LINE {
            return Some(Err(Error::new(Code::TooLarge, format!("{source_name} is over 64 MB"))
                .hint("check that it is a run's file")));
        }
        source = Some(Ok(reader));
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(&line);
        let is_cut_short =
            !line.ends_with(b"\n") && serde_json::from_str::<Value>(&text).is_err_and(|it| it.is_eof());
        (!is_cut_short).then(|| versioned(&text, &source_name))
    })
}
