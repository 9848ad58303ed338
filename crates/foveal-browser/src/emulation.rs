//! Changes the settings of a running browser: those of `open` and `emulate`, and whether requests are routed.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::command::{Emulation, Open};
use serde_json::json;

use crate::Browser;
use crate::cdp::{SessionKind, Settings};
use crate::page::tab::Tab;

impl Browser {
    /// Replaces all emulation.
    pub async fn emulate(&self, emulation: Emulation) -> Result<()> {
        let new = Settings { emulation, ..self.tabs.shared().settings.clone() };
        self.on_page(self.apply(new, &*self.tab()?)).await
    }

    /// Begins or ends the pausing of requests, after the session's routes have changed.
    pub async fn update_routing(&self) -> Result<()> {
        let new = self.tabs.shared().settings.clone();
        self.on_page(self.apply(new, &*self.tab()?)).await
    }

    pub(crate) async fn apply_flags(&self, open: &Open, tab: &Tab) -> Result<()> {
        let mut new = self.tabs.shared().settings.clone();
        (new.emulation, new.insecure) =
            (new.emulation.overridden_by(&open.emulation), new.insecure || open.insecure);
        new.interception.add(open)?;
        self.apply(new, tab).await
    }

    async fn apply(&self, mut new: Settings, tab: &Tab) -> Result<()> {
        let (tabs, old) = (&self.tabs, self.tabs.shared().settings.clone());
        new.interception.has_routes = !tabs.shared().routes.is_empty();
        // The browser silently ignores an unknown zone when one is set already.
        if let Some(zone) =
            new.emulation.timezone.as_ref().filter(|_| new.emulation.timezone != old.emulation.timezone)
            && !tab.call_main::<bool>("knowsTimeZone", json!([zone])).await?
        {
            let message = format!("{} is not a time zone", excerpt(zone));
            return Err(Error::bad_input(message, "give one such as Europe/Lisbon or UTC"));
        }
        if new.device().is_some() && new.version.is_empty() {
            new.version = tabs.connection.major_version().await?;
        }
        let permissions = new.emulation.page_permissions()?;
        if permissions != old.emulation.page_permissions()? {
            if tabs.shares_a_profile() {
                return Err(Error::new(
                    Code::Unsupported,
                    "a permission would hold for the user's own tabs too",
                )
                .hint("`close` the session, and open it with --isolated"));
            }
            tabs.connection.set_permissions(&permissions).await?;
        }
        // The settings go to one tab first, so that those which the browser refuses are not kept.
        new.apply_changes(&old, &tab.session).await?;
        let (all, shared_workers) = {
            let shared = tabs.shared();
            (shared.tabs.clone(), shared.worker_sessions.clone())
        };
        let post = |session: &String, kind| new.post_changes(&old, &tabs.connection.session(session), kind);
        shared_workers.iter().for_each(|session| post(session, SessionKind::Worker));
        for other in all {
            let state = other.state();
            (other.id != tab.id).then(|| post(&other.session.id, SessionKind::Tab));
            state.frame_sessions.values().for_each(|session| post(session, SessionKind::Frame));
            state.worker_sessions.iter().for_each(|session| post(session, SessionKind::Worker));
        }
        tabs.shared().settings = new;
        Ok(())
    }

    /// Returns the emulation that is in effect.
    pub fn emulation(&self) -> Emulation {
        self.tabs.shared().settings.emulation.clone()
    }
}
