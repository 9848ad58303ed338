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
use crate::tab::Tab;

const DEFAULT_VIEWPORT: Size = Size { width: 1440, height: 900 };
/// How long a browser gets to tidy up before it is killed.
const CLOSING_TIME: Duration = Duration::from_secs(3);

pub struct Browser {
    pub(crate) connection: Connection,
    pub(crate) tab: Arc<Tab>,
    /// `None` for someone else's browser.
    process: Option<Mutex<PipedChild>>,
}

impl Browser {
    pub async fn launch(launch: &Launch, viewport: Option<Size>, ids: Arc<dyn IdSource>) -> Result<Self> {
        let (process, connection) = launch.spawn(viewport.unwrap_or(DEFAULT_VIEWPORT))?;
        // A window keeps its own size, so that a person can resize it.
        let viewport = viewport.or((!launch.headed).then_some(DEFAULT_VIEWPORT));
        match Self::with_new_tab(connection, Some(process), viewport, ids).await {
            Err(Failure::Gone) => Err(launch.failure()),
            other => Ok(other?),
        }
    }

    /// Works in a tab of its own, and leaves the others alone.
    pub async fn attach(address: &str, viewport: Option<Size>, ids: Arc<dyn IdSource>) -> Result<Self> {
        Ok(Self::with_new_tab(attach::connect(address).await?, None, viewport, ids).await?)
    }

    async fn with_new_tab(
        connection: Connection,
        process: Option<PipedChild>,
        viewport: Option<Size>,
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
        if let Some(size) = viewport {
            tab.set_viewport(size).await?;
        }
        Ok(Self { connection, tab, process: process.map(Mutex::new) })
    }

    pub async fn set_viewport(&self, size: Size) -> Result<()> {
        Ok(self.tab.set_viewport(size).await?)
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
