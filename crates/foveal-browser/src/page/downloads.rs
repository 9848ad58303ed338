//! Follows a browser's downloads from their start until each has been reported as ended.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use foveal_core::surface::Downloaded;

use super::download_file::{CompletedFile, safe_name};

pub const GRID_CANNOT_DOWNLOAD: &str = "a grid's browser cannot download to this machine";

struct Download {
    guid: String,
    /// This is taken when the transfer is complete.
    completed: Option<CompletedFile>,
    report: Downloaded,
}

/// The session's downloads. With no folders, as in someone else's browser, none is tracked.
#[derive(Default)]
pub struct Downloads {
    /// The folder that the browser writes to, and the one that complete files are moved to.
    pub folders: Option<(PathBuf, PathBuf)>,
    /// Every download is denied, and reported as failed.
    pub is_refused: bool,
    /// The downloads that have yet to be reported as ended.
    current: Vec<Download>,
    pub next_destination: Option<PathBuf>,
    pub begun: usize,
    /// While `download` waits: how many had begun at its start, and the documents that were there then or were looked at.
    pub expected: Option<(usize, HashSet<u64>)>,
    /// How many had begun when side effects were last reported.
    pub reported: usize,
}

impl Downloads {
    pub fn new(incoming: PathBuf, folder: PathBuf) -> Self {
        Self { folders: Some((incoming, folder)), ..Self::default() }
    }

    pub fn refused() -> Self {
        Self { is_refused: true, ..Self::new(PathBuf::new(), PathBuf::new()) }
    }

    pub fn set_folder(&mut self, folder: &Path) {
        self.folders.iter_mut().for_each(|folders| folders.1 = folder.to_owned());
    }

    pub fn is_running(&self) -> bool {
        self.current.iter().any(|it| it.report.state == "running")
    }

    /// Whether a complete file is still on its way to its place.
    pub fn is_moving(&self) -> bool {
        self.current.iter().any(|it| it.report.state == "running" && it.completed.is_none())
    }

    pub fn begin(&mut self, guid: &str, suggested_name: &str) {
        let Some((incoming, folder)) = &self.folders else { return };
        let name = safe_name(suggested_name);
        let (file, folder, out) = (incoming.join(guid), folder.clone(), self.next_destination.take());
        let completed = Some(CompletedFile { file, name: name.clone(), folder, out });
        let report = Downloaded { name, state: "running".into(), path: None, bytes: 0, cause: None };
        self.current.push(Download { guid: guid.to_owned(), completed, report });
        self.begun += 1;
    }

    /// Records progress; `succeeded` is `None` until the transfer ends. Returns the file once it is complete.
    /// The download then counts as running until `finish`.
    pub fn update(&mut self, guid: &str, bytes: u64, succeeded: Option<bool>) -> Option<CompletedFile> {
        let download = self.current.iter_mut().find(|it| it.guid == guid && it.completed.is_some())?;
        download.report.bytes = bytes;
        let cause = match succeeded {
            _ if self.is_refused => GRID_CANNOT_DOWNLOAD,
            Some(true) => return download.completed.take(),
            Some(false) => "the server refused it, the transfer broke off, or the disk is full",
            None => return None,
        };
        self.finish(guid, Err(cause.to_owned()));
        None
    }

    pub fn finish(&mut self, guid: &str, outcome: Result<PathBuf, String>) {
        if let Some(Download { completed, report, .. }) = self.current.iter_mut().find(|it| it.guid == guid) {
            report.state = if outcome.is_ok() { "done" } else { "failed" }.into();
            (report.path, report.cause, *completed) = (outcome.clone().ok(), outcome.err(), None);
        }
    }

    /// Returns a report on each download. A running one is reported again until it ends.
    pub fn take_reports(&mut self) -> Vec<Downloaded> {
        let reports = self.current.iter().map(|it| it.report.clone()).collect();
        self.current.retain(|it| it.report.state == "running");
        (self.next_destination, self.reported) = (None, self.begun);
        reports
    }
}
