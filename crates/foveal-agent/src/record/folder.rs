//! Chooses and creates a run's folder. An existing run is never overwritten.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foveal_client::home;
use foveal_core::error::{Error, Result};

use super::OWN_FILES;

const LONGEST_SLUG: usize = 40;

/// A folder that is chosen but not yet created, so that a run that cannot start leaves nothing behind.
#[derive(Debug, Clone)]
pub enum Folder {
    Named(PathBuf),
    /// A new folder under `FOVEAL_HOME/runs`.
    Fresh,
}

impl Folder {
    pub fn choose(out: Option<&Path>) -> Result<Self> {
        let Some(out) = out else { return Ok(Self::Fresh) };
        let path = std::path::absolute(out)
            .map_err(|_| Error::bad_input("--out is empty", "give a folder, or leave it out"))?;
        let is_a_runs = |name: &str| {
            OWN_FILES.contains(&name)
                || ["turn_", "goal-"]
                    .iter()
                    .filter_map(|start| name.strip_prefix(start))
                    .any(|rest| rest.starts_with(char::is_numeric))
        };
        match fs::read_dir(&path) {
            Ok(entries) => match entries.flatten().find(|it| is_a_runs(&it.file_name().to_string_lossy())) {
                Some(entry) => Err(taken(&entry.path())),
                None => Ok(Self::Named(path)),
            },
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Named(path)),
            Err(error) => Err(Error::io(format!("use {} as the run's folder", path.display()), error)
                .hint("give --out a new or empty folder")),
        }
    }

    /// Creates the folder and the file `claim` in it. Of two runs that want the same folder, only one can.
    pub fn make(&self, title: &str, claim: &str) -> Result<(PathBuf, File)> {
        let attempt = |folder: &Path| {
            match self {
                Self::Named(_) => fs::create_dir_all(folder)?,
                Self::Fresh => foveal_os::create_private_dir(folder)?,
            }
            File::options().append(true).create_new(true).open(folder.join(claim))
        };
        let first = match self {
            Self::Named(path) => path.clone(),
            Self::Fresh => home()?.join("runs").join(fresh_name(title)),
        };
        let mut folder = first.clone();
        for number in 2.. {
            match (attempt(&folder), self) {
                (Ok(file), _) => return Ok((folder, file)),
                (Err(error), Self::Fresh) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {
                    folder = format!("{}-{number}", first.display()).into();
                }
                (Err(error), _) if error.kind() == ErrorKind::AlreadyExists => break,
                (Err(error), _) => return Err(Error::io(format!("write in {}", folder.display()), error)),
            }
        }
        Err(taken(&folder.join(claim)))
    }
}

fn taken(file: &Path) -> Error {
    Error::bad_input(
        format!("{} is there already, and a run is never overwritten", file.display()),
        "give --out another folder, or leave it out",
    )
}

/// Returns a name made of the time and `title`. Never pass a goal as the title, since it may hold a password.
fn fresh_name(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.map(|word| format!("-{}", word.to_lowercase())).collect();
    format!("{}{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), &slug[..slug.len().min(LONGEST_SLUG)])
}
