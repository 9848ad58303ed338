//! Downloads: each arrives under a name of the browser's choosing, and is then given a safe one that is not taken.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use foveal_core::surface::Downloaded;
use foveal_core::text::is_unsafe;
use serde_json::{Value, json};

const LONGEST_STEM: usize = 100;
const LONGEST_EXTENSION: usize = 16;
pub const OUT_OF_REACH: &str = "a grid's browser cannot download to this machine";

struct Download {
    guid: String,
    /// A folder, or the path of a file.
    destination: PathBuf,
    report: Downloaded,
}

/// With no folders, as in someone else's browser, downloads are that browser's own business.
#[derive(Default)]
pub struct Downloads {
    /// Where they arrive, and where they are then put.
    folders: Option<(PathBuf, PathBuf)>,
    /// None is carried out, and each is reported as failed.
    is_refused: bool,
    /// Those that have yet to be reported as ended.
    current: Vec<Download>,
    pub next_destination: Option<PathBuf>,
    pub begun: usize,
    /// How many had begun at the last news.
    pub reported: usize,
}

impl Downloads {
    pub fn new(incoming: PathBuf, folder: PathBuf) -> Self {
        Self { folders: Some((incoming, folder)), ..Self::default() }
    }

    pub fn refused() -> Self {
        Self { is_refused: true, ..Self::new(PathBuf::new(), PathBuf::new()) }
    }

    /// What the browser is told to do with them.
    pub fn behaviour(&self) -> Option<Value> {
        let (incoming, _) = self.folders.as_ref()?;
        Some(match self.is_refused {
            true => json!({"behavior": "deny", "eventsEnabled": true}),
            false => json!({"behavior": "allowAndName", "downloadPath": incoming, "eventsEnabled": true}),
        })
    }

    pub fn move_to(&mut self, folder: &Path) {
        self.folders.iter_mut().for_each(|folders| folders.1 = folder.to_owned());
    }

    pub fn is_running(&self) -> bool {
        self.current.iter().any(|it| it.report.state == "running")
    }

    pub fn hear(&mut self, method: &str, params: &Value) -> Option<()> {
        let (guid, (incoming, folder)) = (params["guid"].as_str()?, self.folders.as_ref()?);
        if method == "Browser.downloadWillBegin" {
            let name = safe_name(params["suggestedFilename"].as_str()?);
            let destination = match self.next_destination.take() {
                Some(path) if !path.is_dir() && path.extension().is_some() => path,
                other => other.unwrap_or_else(|| folder.clone()).join(&name),
            };
            let report = Downloaded { name, state: "running".into(), path: None, bytes: 0, cause: None };
            self.current.push(Download { guid: guid.to_owned(), destination, report });
            self.begun += 1;
            return Some(());
        }
        let Download { destination, report, .. } =
            self.current.iter_mut().find(|it| it.guid == guid && it.report.state == "running")?;
        report.bytes = params["receivedBytes"].as_f64()? as u64;
        let arrived = incoming.join(guid);
        let outcome = match params["state"].as_str()? {
            _ if self.is_refused => Err(OUT_OF_REACH.to_owned()),
            "completed" => keep(&arrived, destination).map_err(|error| {
                format!("could not write {}: {error}; it is at {}", destination.display(), arrived.display())
            }),
            "canceled" => Err("the transfer broke off, or the disk is full".to_owned()),
            _ => return Some(()),
        };
        report.state = if outcome.is_ok() { "done" } else { "failed" }.into();
        (report.path, report.cause) = (outcome.clone().ok(), outcome.err());
        Some(())
    }

    /// A running one is reported again until it ends.
    pub fn take_news(&mut self) -> Vec<Downloaded> {
        let news = self.current.iter().map(|it| it.report.clone()).collect();
        self.current.retain(|it| it.report.state == "running");
        (self.next_destination, self.reported) = (None, self.begun);
        news
    }
}

/// One plain name: no folder, no hidden file, nothing that a shell takes for a flag or a system refuses.
fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        last.chars().map(|c| if is_unsafe(c) || "<>:\"|?*".contains(c) { '_' } else { c }).collect();
    let plain = plain.trim_start_matches(['.', '-', ' ']).trim_end_matches(['.', ' ']);
    let (stem, extension) =
        plain.rsplit_once('.').filter(|(_, it)| it.len() <= LONGEST_EXTENSION).unwrap_or((plain, ""));
    let stem: String = stem.char_indices().take_while(|(at, _)| *at < LONGEST_STEM).map(|(_, c)| c).collect();
    let name = [if stem.is_empty() { "download" } else { &stem }, extension].join(".");
    let name = name.trim_end_matches(['.', ' ']);
    if foveal_os::is_plain_name(name) { name.to_owned() } else { format!("_{name}") }
}

/// Moves the file to `wanted`, or to the first free name like "report (1).csv".
fn keep(arrived: &Path, wanted: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(wanted.parent().unwrap_or(wanted))?;
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
    let extension = wanted.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
    let mut path = wanted.to_owned();
    for number in 1.. {
        // Making it is what claims the name, even against another session.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{stem} ({number}){extension}"))
            }
            made => {
                made?;
                break;
            }
        }
    }
    let moved = fs::rename(arrived, &path)
        .or_else(|_| fs::copy(arrived, &path).and_then(|_| fs::remove_file(arrived)));
    moved.inspect_err(|_| drop(fs::remove_file(&path))).map(|()| path)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_download_never_gets_the_name_of_a_device() {
        assert_eq!(safe_name("Con.txt"), if cfg!(windows) { "_Con.txt" } else { "Con.txt" });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_suggested_name_becomes_one_plain_file_name(suggested in "(.|[./\\\\ \\x00-]){0,300}") {
            let name = safe_name(&suggested);
            prop_assert_eq!(Path::new(&name).file_name(), Some(name.as_ref()));
            prop_assert!(!name.starts_with(['.', '-']) && name.len() < 200 && !name.contains(is_unsafe));
        }
    }
}
