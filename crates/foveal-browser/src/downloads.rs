//! Follows a browser's downloads from their start until each has been reported as ended.

use std::path::{Path, PathBuf};

use foveal_core::surface::Downloaded;
use serde_json::{Value, json};

use crate::download_file::{Arrival, safe_name};

pub const OUT_OF_REACH: &str = "a grid's browser cannot download to this machine";

struct Download {
    guid: String,
    /// It is taken when the transfer is complete.
    arrival: Option<Arrival>,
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

    /// Whether a complete file is still on its way to its place.
    pub fn is_moving(&self) -> bool {
        self.current.iter().any(|it| it.report.state == "running" && it.arrival.is_none())
    }

    /// Returns a download that this event completes, with its id. It counts as running until `finish`.
    pub fn hear(&mut self, method: &str, params: &Value) -> Option<(String, Arrival)> {
        let (guid, (incoming, folder)) = (params["guid"].as_str()?, self.folders.as_ref()?);
        if method == "Browser.downloadWillBegin" {
            let name = safe_name(params["suggestedFilename"].as_str()?);
            let (file, folder, out) = (incoming.join(guid), folder.clone(), self.next_destination.take());
            let arrival = Some(Arrival { file, name: name.clone(), folder, out });
            let report = Downloaded { name, state: "running".into(), path: None, bytes: 0, cause: None };
            self.current.push(Download { guid: guid.to_owned(), arrival, report });
            self.begun += 1;
            return None;
        }
        let download = self.current.iter_mut().find(|it| it.guid == guid && it.arrival.is_some())?;
        download.report.bytes = params["receivedBytes"].as_f64()? as u64;
        let cause = match params["state"].as_str()? {
            _ if self.is_refused => OUT_OF_REACH,
            "completed" => return Some((guid.to_owned(), download.arrival.take()?)),
            "canceled" => "the server refused it, the transfer broke off, or the disk is full",
            _ => return None,
        };
        self.finish(guid, Err(cause.to_owned()));
        None
    }

    pub fn finish(&mut self, guid: &str, outcome: Result<PathBuf, String>) {
        if let Some(Download { arrival, report, .. }) = self.current.iter_mut().find(|it| it.guid == guid) {
            report.state = if outcome.is_ok() { "done" } else { "failed" }.into();
            (report.path, report.cause, *arrival) = (outcome.clone().ok(), outcome.err(), None);
        }
    }

    /// A running one is reported again until it ends.
    pub fn take_reports(&mut self) -> Vec<Downloaded> {
        let side_effects = self.current.iter().map(|it| it.report.clone()).collect();
        self.current.retain(|it| it.report.state == "running");
        (self.next_destination, self.reported) = (None, self.begun);
        side_effects
    }
}
