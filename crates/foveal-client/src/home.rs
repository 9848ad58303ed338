//! Where sessions keep their files, and what a session is called by default.

use std::env;
use std::path::{self, Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;

const LONGEST_NAME: usize = 64;

/// `FOVEAL_HOME/sessions/NAME`.
#[derive(Debug, Clone)]
pub struct SessionDir(PathBuf);

impl SessionDir {
    /// With no name, the session of the project that the working folder is in.
    pub fn named(name: Option<&str>) -> Result<Self> {
        match name.filter(|name| !name.is_empty()) {
            Some(name) => Ok(Self(home()?.join("sessions").join(checked_name(name, "session")?))),
            None => Self::of_project(&working_folder()?),
        }
    }

    /// The session of the project that this folder is in.
    pub fn of_project(folder: &Path) -> Result<Self> {
        Ok(Self(home()?.join("sessions").join(project_name(folder))))
    }

    /// A session for this process alone, which it should `remove` after closing.
    pub fn temporary(purpose: &str) -> Result<Self> {
        Self::named(Some(&format!("{purpose}-{}", std::process::id())))
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }

    /// Removes all but the pictures and downloads, which replies have named.
    pub fn remove_all_but_results(&self) {
        for entry in std::fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let _ = match entry.file_name().to_str() {
                Some("pictures" | "downloads") => std::fs::remove_dir(entry.path()),
                _ => std::fs::remove_file(entry.path()).or_else(|_| std::fs::remove_dir_all(entry.path())),
            };
        }
        let _ = std::fs::remove_dir(&self.0);
    }

    pub fn home(&self) -> &Path {
        self.0.ancestors().nth(2).unwrap_or(&self.0)
    }

    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_default_of(&self, folder: &Path) -> bool {
        self.name() == project_name(folder)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn pictures(&self) -> PathBuf {
        self.file("pictures")
    }

    pub fn downloads(&self) -> PathBuf {
        self.file("downloads")
    }

    /// The folder that the browser writes a download to until it is complete.
    pub fn incoming_downloads(&self) -> PathBuf {
        self.downloads().join(".incoming")
    }

    /// Removes what a browser that has ended was still downloading.
    pub fn remove_unfinished_downloads(&self) {
        let files =
            std::fs::read_dir(self.incoming_downloads()).into_iter().flatten().flatten().map(|it| it.path());
        let unfinished = files.filter(|file| file.extension().is_some_and(|it| it == "crdownload"));
        unfinished.for_each(|file| drop(std::fs::remove_file(file)));
        let _ = std::fs::remove_dir(self.incoming_downloads());
    }

    /// The file that gets the daemon's messages.
    pub fn log(&self) -> PathBuf {
        self.file("daemon.log")
    }

    pub fn nothing_is_open(&self) -> Error {
        Error::new(Code::NoSurface, format!("nothing is open in the session {}", self.name()))
    }

    pub fn create(&self) -> Result<()> {
        foveal_os::create_private_dir(&self.0).map_err(|error| {
            Error::io(format!("make {}", self.0.display()), error)
                .hint("set FOVEAL_HOME to a folder that you may write to")
        })
    }
}

pub fn working_folder() -> Result<PathBuf> {
    env::current_dir()
        .map_err(|error| Error::io("find the working folder", error).hint("change to a folder that exists"))
}

/// `FOVEAL_HOME`.
pub fn home() -> Result<PathBuf> {
    let set = env::var_os("FOVEAL_HOME").filter(|it| !it.is_empty()).and_then(|it| path::absolute(it).ok());
    set.or_else(|| Some(dirs::data_local_dir()?.join("foveal")))
        .ok_or_else(|| Error::io("find a data folder", "this user has no home").hint("set FOVEAL_HOME"))
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

pub fn checked_name<'a>(name: &'a str, what: &str) -> Result<&'a str> {
    if !foveal_os::is_plain_name(name) {
        let message = format!("{} cannot name a {what}: Windows has no such folder names", excerpt(name));
        return Err(Error::bad_input(message, "choose another, with no ':' in it and no '.' last"));
    }
    if (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_name_char) && !name.starts_with('.') {
        return Ok(name);
    }
    let hint = format!("use up to {LONGEST_NAME} letters, digits, '-', '_' and '.', with no '.' first");
    Err(Error::bad_input(format!("{} cannot name a {what}", excerpt(name)), hint))
}

/// The repository's folder, or else the folder itself, with a hash that tells like names apart.
fn project_name(folder: &Path) -> String {
    // Windows gives the working folder in whatever case it was typed.
    let folder =
        if cfg!(windows) { folder.to_string_lossy().to_lowercase().into() } else { folder.to_owned() };
    let project = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&folder);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let name: String =
        name.chars().filter(|&c| c.is_ascii() && c != '.' && is_name_char(c)).take(20).collect();
    format!("{name}-{:08x}", foveal_os::stable_hash(project) as u32).trim_start_matches('-').to_owned()
}
