//! One browser for one session: its life, and the tab that commands go to.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_core::surface::IdSource;
use foveal_os::PipedChild;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::attach;
use crate::cdp::{BROWSER, Connection, Failure};
use crate::launch::Launch;
use crate::tab::{Screen, Tab};

const DEFAULT_VIEWPORT: Size = Size { width: 1440, height: 900 };
/// How long a browser gets to tidy up before it is killed.
const CLOSING_TIME: Duration = Duration::from_secs(3);

pub struct Browser {
    pub(crate) connection: Connection,
    pub(crate) tab: Arc<Tab>,
    screen: Mutex<Screen>,
    /// `None` for someone else's browser.
    process: Option<Mutex<PipedChild>>,
}

impl Browser {
    pub async fn launch(launch: &Launch, screen: Screen, ids: Arc<dyn IdSource>) -> Result<Self> {
        let (process, connection) = launch.spawn(screen.viewport.unwrap_or(DEFAULT_VIEWPORT))?;
        // A window keeps its own size, so that a person can resize it.
        let screen =
            Screen { viewport: screen.viewport.or((!launch.headed).then_some(DEFAULT_VIEWPORT)), ..screen };
        match Self::with_new_tab(connection, Some(process), screen, ids).await {
            Err(Failure::Gone) => Err(launch.failure()),
            other => Ok(other?),
        }
    }

    /// Works in a tab of its own, and leaves the others alone.
    pub async fn attach(address: &str, screen: Screen, ids: Arc<dyn IdSource>) -> Result<Self> {
        Ok(Self::with_new_tab(attach::connect(address).await?, None, screen, ids).await?)
    }

    async fn with_new_tab(
        connection: Connection,
        process: Option<PipedChild>,
        screen: Screen,
        ids: Arc<dyn IdSource>,
    ) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let created: Created =
            connection.call(BROWSER, "Target.createTarget", json!({"url": "about:blank"})).await?;
        let tab = Tab::attach(&connection, created.target_id, ids).await?;
        tab.set_screen(screen).await?;
        Ok(Self { connection, tab, screen: screen.into(), process: process.map(Mutex::new) })
    }

    /// Changes what is set in `screen`, and keeps the rest.
    pub async fn change_screen(&self, screen: Screen) -> Result<()> {
        let mut current = self.screen.lock().await;
        *current =
            Screen { viewport: screen.viewport.or(current.viewport), scale: screen.scale.or(current.scale) };
        Ok(self.tab.set_screen(*current).await?)
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed() && self.tab.is_alive()
    }

    /// Ends our own browser; in someone else's, closes only our tab.
    pub async fn close(&self) {
        let Some(process) = &self.process else {
            let closed =
                self.connection.run(BROWSER, "Target.closeTarget", json!({"targetId": self.tab.target}));
            let _ = timeout(CLOSING_TIME, closed).await;
            return self.connection.hang_up();
        };
        self.connection.post(BROWSER, "Browser.close", json!({}));
        self.connection.hang_up();
        let mut process = process.lock().await;
        if timeout(CLOSING_TIME, process.exited()).await.is_err() {
            process.kill();
            let _ = process.exited().await;
        }
    }
}
