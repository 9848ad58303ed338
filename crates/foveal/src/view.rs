//! `foveal view`, and the serving of a dashboard, which `run` shares.

use std::path::PathBuf;
use std::sync::Arc;

use foveal_agent::record::Recorded;
use foveal_client::DASHBOARD_LABEL;
use foveal_core::error::Result;
use foveal_dashboard::Dashboard;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::FileResult;
use foveal_web::guard::GuardedListener;
use foveal_web::opener::open_in_browser;

use crate::terminal::say;

// The flags of a command that serves a page.
#[derive(Debug, clap::Args)]
pub struct ServerArgs {
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's URL, and do not open it in your browser
    #[arg(long)]
    pub no_open: bool,
}

impl ServerArgs {
    pub async fn listen(&self) -> Result<GuardedListener> {
        GuardedListener::open(self.port.unwrap_or_default()).await
    }
}

#[derive(Debug, clap::Args)]
pub struct View {
    /// The run's folder
    dir: PathBuf,
    #[command(flatten)]
    server: ServerArgs,
}

impl View {
    pub async fn run(self) -> Result<Reply> {
        let recorded = Recorded::open(&self.dir)?;
        let listener = self.server.listen().await?;
        let dashboard = Dashboard::of_record(&recorded);
        let interrupted = tokio::spawn(foveal_os::termination_requested());
        // Whoever reads the URL may interrupt at once, so the signal handler is installed first.
        tokio::task::yield_now().await;
        present(&dashboard, listener, !self.server.no_open);
        say("Ctrl-C ends it.");
        let _ = interrupted.await;
        dashboard.close(None).await;
        Ok(Reply { action: Some("view".into()), ..Reply::with(FileResult { path: recorded.folder }) })
    }
}

/// Serves the dashboard until the process ends, prints its URL, and opens it in a browser if `opens`.
pub fn present(dashboard: &Arc<Dashboard>, listener: GuardedListener, opens: bool) {
    let (url, serving) = (listener.url("/"), dashboard.clone());
    tokio::spawn(async move {
        if let Err(error) = listener.serve_pages(serving.routes(), Default::default()).await {
            say(&format!("The dashboard has failed: {error}."));
        }
    });
    say(&format!("{DASHBOARD_LABEL}{url}"));
    if opens {
        open_in_browser(&url, say);
    }
}
