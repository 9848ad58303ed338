//! The routes that give turns and their pictures. Recorded ones are read from disk each time, off the run's thread.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::extract::{Path as Route, State};
use axum::http::header;
use axum::response::IntoResponse;
use foveal_agent::record::{FORMAT_VERSION, TURNS_FILE, Turn, picture_file, turns_in};
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_web::{self as web, HttpResult};
use serde_json::json;

use crate::Dashboard;
use crate::payloads::{self, Phase};

/// A damaged file may have an error in each line.
const MOST_ERRORS: usize = 3;

impl Dashboard {
    /// Runs `read` on the run's folder. Returns `None` before the run has one.
    async fn on_disk<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Path) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let folder = lock(&self.state).folder.clone()?;
        tokio::task::spawn_blocking(move || read(&folder)).await.ok()?
    }
}

pub fn number_in(text: &str) -> Result<u32> {
    text.parse().map_err(|_| missing("a turn of that number"))
}

fn missing(what: &str) -> Error {
    Error::new(Code::NotFound, format!("the run does not have {what}"))
        .hint("`/turns` lists its turns, from 1")
}

pub async fn list(State(dashboard): State<Arc<Dashboard>>) -> HttpResult {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    let listed = dashboard.on_disk(move |folder| {
        for turn in turns_in(folder) {
            match turn {
                Ok(turn) => entries.push(payloads::timeline_entry(&turn, Phase::Recorded)),
                Err(error) => errors.extend((errors.len() < MOST_ERRORS).then_some(error.message)),
            }
        }
        Some(json!({"turns": entries, "faults": errors}))
    });
    Ok(web::json(&listed.await.unwrap_or_else(|| json!({"turns": [], "faults": []}))))
}

pub async fn one(State(dashboard): State<Arc<Dashboard>>, Route(number): Route<String>) -> HttpResult {
    let number = number_in(&number)?;
    if let Some((turn, phase)) = lock(&dashboard.state).open.get(&number) {
        return Ok(web::json(&payloads::turn(turn, *phase)));
    }
    let find = move |folder: &Path| {
        find_by_prefix(folder, number).or_else(|| turns_in(folder).flatten().find(|it| it.turn == number))
    };
    let turn = dashboard.on_disk(find).await.ok_or_else(|| missing(&format!("turn {number}")))?;
    Ok(web::json(&payloads::turn(&turn, Phase::Recorded)))
}

/// Finds a line as foveal writes it, without parsing those before it.
fn find_by_prefix(folder: &Path, number: u32) -> Option<Turn> {
    let start = format!("{{\"version\":{FORMAT_VERSION},\"turn\":{number},");
    let mut lines =
        BufReader::new(File::open(folder.join(TURNS_FILE)).ok()?).split(b'\n').map_while(Result::ok);
    serde_json::from_slice(&lines.find(|line| line.starts_with(start.as_bytes()))?).ok()
}

/// Returns the path of a turn's picture. Links are refused, since a record from elsewhere could link to any file.
pub fn picture_in(folder: &Path, number: u32) -> Option<PathBuf> {
    Some(folder.join(picture_file(number)))
        .filter(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()))
}

pub async fn screenshot(State(dashboard): State<Arc<Dashboard>>, Route(number): Route<String>) -> HttpResult {
    let number = number_in(&number)?;
    let bytes = dashboard.on_disk(move |folder| fs::read(picture_in(folder, number)?).ok()).await;
    let bytes = bytes.ok_or_else(|| missing(&format!("a picture for turn {number}")))?;
    Ok(([(header::CONTENT_TYPE, "image/png")], bytes).into_response())
}
