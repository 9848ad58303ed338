//! The page, desktop or session that a run works on, and what a model may do there.

use std::time::Duration;

use foveal_client::SessionDir;
use foveal_core::error::{Error, Result};
use foveal_protocol::command::{Command, DesktopArgs, Open};
use foveal_protocol::permissions::Permissions;
use foveal_protocol::steps::Variables;
use url::Url;

use crate::placeholders::SHORTEST_KEY;

#[derive(Debug, Clone, Default)]
pub struct SessionConfig {
    /// If this is `None`, the run has a session of its own.
    pub session: Option<String>,
    pub open: Option<Open>,
    pub on: DesktopArgs,
    pub timeout: Option<Duration>,
    pub permissions: Permissions,
    pub variables: Variables,
    /// Do not start paused on a real desktop.
    pub yes: bool,
    pub dashboard: Option<DashboardAccess>,
    /// The run is one of several jobs, which may have to wait for a grid's browsers.
    pub queues: bool,
}

/// The dashboard that a run is watched on, and that its model must not reach.
#[derive(Debug, Clone)]
pub struct DashboardAccess {
    pub port: u16,
    pub token: String,
}

impl SessionConfig {
    /// Returns the dashboard's token, unless it is so short that it would be found in ordinary words.
    pub(crate) fn token(&self) -> Option<&str> {
        self.dashboard.as_ref().map(|it| it.token.as_str()).filter(|token| token.len() >= SHORTEST_KEY)
    }

    pub(crate) fn is_the_dashboard(&self, address: &str) -> bool {
        let Some((url, dashboard)) = Url::parse(address).ok().zip(self.dashboard.as_ref()) else {
            return false;
        };
        matches!(url.host_str(), Some("127.0.0.1" | "localhost"))
            && url.port_or_known_default() == Some(dashboard.port)
    }

    pub fn validate(&self) -> Result<()> {
        self.on.validate()?;
        match &self.open {
            Some(_) if self.on.is_given() => Err(Error::bad_input(
                "both a page and a part of the desktop were given",
                "give either --url, or --app, --window, --pid or --desktop",
            )),
            Some(open) => Command::Open(open.clone()).validate(),
            None if self.on.is_given() || self.session.is_some() => Ok(()),
            None => Err(Error::bad_input(
                "there is nothing to work on",
                format!(
                    "give --url URL, --app NAME or --desktop, or --session NAME for what that has open: \
                     `open` and `launch` with no --session use {}",
                    SessionDir::named(None)?.name()
                ),
            )),
        }
    }
}
