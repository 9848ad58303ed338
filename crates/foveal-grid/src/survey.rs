//! What a grid says of itself at `/status`: its browsers, and how many are free.

use std::collections::BTreeSet;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use reqwest::{Method, StatusCode};
use serde_json::Value;
use url::Url;

use crate::grid::{Fault, Grid};

/// The names under which grids offer a browser that speaks Chromium's DevTools protocol.
const CHROMIUMS: [&str; 5] = ["chrome", "chromium", "chrome-headless-shell", "microsoftedge", "msedge"];
const USUAL_IDLE_LIMIT: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// A grid that is not Selenium's own may keep them to itself.
    lists_nodes: bool,
    /// As the grid spells them.
    pub(crate) chromiums: BTreeSet<String>,
    others: BTreeSet<String>,
    places: usize,
    free: usize,
    /// The shortest time after which a node ends a session that it hears nothing of.
    idle_limit: Option<Duration>,
}

impl Grid {
    /// The grid at this address, with or without `/wd/hub`.
    pub async fn find(url: &Url) -> Result<(Self, Survey)> {
        let [likely, other] = Self::guesses(url)?;
        let fault = match likely.status().await {
            Ok(survey) => return Ok((likely, survey)),
            Err(fault @ Fault::Unreachable(_)) => return Err(likely.explain(fault)),
            Err(fault) => fault,
        };
        match other.status().await {
            Ok(survey) => Ok((other, survey)),
            Err(Fault::Unauthorized) => Err(likely.explain(Fault::Unauthorized)),
            Err(_) => Err(likely.explain(fault)),
        }
    }

    pub async fn survey(&self) -> Option<Survey> {
        self.status().await.ok()
    }

    async fn status(&self) -> Result<Survey, Fault> {
        let status = self.call(self.request(Method::GET, "status")).await.map_err(|fault| match fault {
            // A grid's own answer to a path that it does not serve.
            Fault::Refused { kind, .. } if kind == "unknown command" => Fault::Foreign(StatusCode::NOT_FOUND),
            other => other,
        })?;
        status["ready"].is_boolean().then(|| Survey::of(&status)).ok_or(Fault::Foreign(StatusCode::OK))
    }
}

impl Survey {
    fn of(status: &Value) -> Self {
        let mut survey = Self { lists_nodes: status["nodes"].is_array(), ..Self::default() };
        for node in status["nodes"].as_array().into_iter().flatten().filter(|it| it["availability"] == "UP") {
            let slots = node["slots"].as_array().map_or(&[][..], Vec::as_slice);
            let (mut places, mut free) = (0, 0);
            for slot in slots {
                let name = slot["stereotype"]["browserName"].as_str().unwrap_or_default();
                if CHROMIUMS.contains(&name.to_lowercase().as_str()) {
                    survey.chromiums.insert(name.into());
                    (places, free) = (places + 1, free + usize::from(slot["session"].is_null()));
                } else {
                    survey.others.insert(excerpt(name));
                }
            }
            // A node has a slot for each kind of browser, and runs fewer at once than it has slots.
            let most = node["maxSessions"].as_u64().map_or(slots.len(), |most| most as usize);
            let busy = slots.iter().filter(|slot| !slot["session"].is_null()).count();
            survey.places += most.min(places);
            survey.free += most.saturating_sub(busy).min(free);
            let limit = node["sessionTimeout"].as_u64().map(Duration::from_millis);
            survey.idle_limit = survey.idle_limit.into_iter().chain(limit).min();
        }
        survey
    }

    pub(crate) fn idle_limit(&self) -> Duration {
        self.idle_limit.unwrap_or(USUAL_IDLE_LIMIT)
    }

    /// It has a browser that will do, now or when another user is done, or it does not say.
    pub fn may_serve(&self) -> bool {
        !self.lists_nodes || self.places > 0
    }

    /// Why a request would wait in its queue, if it would.
    pub fn hindrance(&self) -> Option<String> {
        let others = Vec::from_iter(self.others.iter().map(String::as_str)).join(", ");
        match self.places {
            _ if !self.lists_nodes || self.free > 0 => None,
            0 if others.is_empty() => Some("it has no node that is up".into()),
            0 => Some(format!("it has no Chrome or Edge, only {others}")),
            1 => Some("its only one is in use".into()),
            all => Some(format!("all {all} are in use")),
        }
    }

    /// Refuses a grid whose nodes all have other browsers.
    pub fn require_chromium(&self, grid: &Grid) -> Result<()> {
        let Some(why) = self.hindrance().filter(|_| self.places == 0 && !self.others.is_empty()) else {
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
        let hindrance = |availability: &str, most: u32| {
            let node = json!({"availability": availability, "maxSessions": most, "slots": slots});
            Survey::of(&json!({"nodes": [node]})).hindrance()
        };
        assert_eq!(hindrance("UP", 2), None);
        assert_eq!(hindrance("UP", 1).unwrap(), "its only one is in use");
        assert_eq!(hindrance("DRAINING", 2).unwrap(), "it has no node that is up");
    }
}
