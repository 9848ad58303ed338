//! What a grid says of itself at `/status`: its browsers, and how many are free.

use std::collections::BTreeSet;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use reqwest::{Method, StatusCode};
use serde_json::Value;
use url::Url;

use crate::grid::{Grid, GridError};

/// The names under which grids offer a browser that speaks Chromium's DevTools protocol.
const CHROMIUMS: [&str; 5] = ["chrome", "chromium", "chrome-headless-shell", "microsoftedge", "msedge"];
const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, Default)]
pub struct GridStatus {
    /// Whether the status lists the nodes. A grid that is not Selenium's own may not.
    lists_nodes: bool,
    /// The names of its Chromium browsers, as the grid spells them.
    pub(crate) chromiums: BTreeSet<String>,
    others: BTreeSet<String>,
    capacity: usize,
    free: usize,
    /// The shortest time after which a node ends an idle session.
    idle_limit: Option<Duration>,
}

impl Grid {
    /// Finds the grid at this address, with or without `/wd/hub`, and returns it with its status.
    pub async fn find(url: &Url) -> Result<(Self, GridStatus)> {
        let [likely, other] = Self::candidates(url)?;
        let failure = match likely.fetch_status().await {
            Ok(status) => return Ok((likely, status)),
            Err(failure @ GridError::Unreachable(_)) => return Err(likely.to_error(failure)),
            Err(failure) => failure,
        };
        match other.fetch_status().await {
            Ok(status) => Ok((other, status)),
            Err(GridError::Unauthorized) => Err(likely.to_error(GridError::Unauthorized)),
            Err(_) => Err(likely.to_error(failure)),
        }
    }

    pub async fn status(&self) -> Option<GridStatus> {
        self.fetch_status().await.ok()
    }

    async fn fetch_status(&self) -> Result<GridStatus, GridError> {
        let body = self.call(self.request(Method::GET, "status")).await.map_err(|failure| match failure {
            // A grid's own answer to a path that it does not serve.
            GridError::Refused { kind, .. } if kind == "unknown command" => {
                GridError::NotWebDriver(StatusCode::NOT_FOUND)
            }
            other => other,
        })?;
        body["ready"]
            .is_boolean()
            .then(|| GridStatus::of(&body))
            .ok_or(GridError::NotWebDriver(StatusCode::OK))
    }
}

impl GridStatus {
    fn of(body: &Value) -> Self {
        let mut status = Self { lists_nodes: body["nodes"].is_array(), ..Self::default() };
        for node in body["nodes"].as_array().into_iter().flatten().filter(|it| it["availability"] == "UP") {
            let slots = node["slots"].as_array().map_or(&[][..], Vec::as_slice);
            let (mut capacity, mut free) = (0, 0);
            for slot in slots {
                let name = slot["stereotype"]["browserName"].as_str().unwrap_or_default();
                if CHROMIUMS.contains(&name.to_lowercase().as_str()) {
                    status.chromiums.insert(name.into());
                    (capacity, free) = (capacity + 1, free + usize::from(slot["session"].is_null()));
                } else {
                    status.others.insert(excerpt(name));
                }
            }
            // A node has a slot for each kind of browser, and runs fewer at once than it has slots.
            let most = node["maxSessions"].as_u64().map_or(slots.len(), |most| most as usize);
            let busy = slots.iter().filter(|slot| !slot["session"].is_null()).count();
            status.capacity += most.min(capacity);
            status.free += most.saturating_sub(busy).min(free);
            let limit = node["sessionTimeout"].as_u64().map(Duration::from_millis);
            status.idle_limit = status.idle_limit.into_iter().chain(limit).min();
        }
        status
    }

    pub(crate) fn idle_limit(&self) -> Duration {
        self.idle_limit.unwrap_or(DEFAULT_IDLE_LIMIT)
    }

    /// Whether the grid has a suitable browser, free or busy, or does not list its nodes.
    pub fn may_serve(&self) -> bool {
        !self.lists_nodes || self.capacity > 0
    }

    /// Returns why a request would have to wait in the grid's queue, if it would.
    pub fn wait_reason(&self) -> Option<String> {
        let others = Vec::from_iter(self.others.iter().map(String::as_str)).join(", ");
        match self.capacity {
            _ if !self.lists_nodes || self.free > 0 => None,
            0 if others.is_empty() => Some("it has no node that is up".into()),
            0 => Some(format!("it has no Chrome or Edge, only {others}")),
            1 => Some("its only one is in use".into()),
            all => Some(format!("all {all} are in use")),
        }
    }

    /// Refuses a grid whose nodes all have other browsers.
    pub fn require_chromium(&self, grid: &Grid) -> Result<()> {
        let Some(why) = self.wait_reason().filter(|_| self.capacity == 0 && !self.others.is_empty()) else {
            return Ok(());
        };
        Err(Error::new(Code::Unavailable, format!("{grid} cannot serve foveal: {why}")).hint(
            "add a node with Chrome, Chromium or Edge; if the grid starts one on demand, give a --timeout to wait for it",
        ))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_slot_is_free_only_on_a_node_that_is_up_and_has_room() {
        let slot =
            |name: &str, session: Value| json!({"stereotype": {"browserName": name}, "session": session});
        let slots = [slot("chrome", Value::Null), slot("firefox", json!({}))];
        let wait_reason = |availability: &str, most: u32| {
            let node = json!({"availability": availability, "maxSessions": most, "slots": slots});
            GridStatus::of(&json!({"nodes": [node]})).wait_reason()
        };
        assert_eq!(wait_reason("UP", 2), None);
        assert_eq!(wait_reason("UP", 1).unwrap(), "its only one is in use");
        assert_eq!(wait_reason("DRAINING", 2).unwrap(), "it has no node that is up");
    }
}
