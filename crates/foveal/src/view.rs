//! `foveal view`, and the serving of a dashboard, which `run` shares.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use foveal_agent::record::Recorded;
use foveal_core::error::Result;
use foveal_dashboard::Dashboard;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::FileResult;
use foveal_web::guard::GuardedListener;
use foveal_web::opener::open_in_browser;

#[derive(Debug, clap::Args)]
pub struct View {
    /// The run's folder
    dir: PathBuf,
    /// Serve the page on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's URL, and do not open it in your browser
    #[arg(long)]
    no_open: bool,
}

impl View {
    pub async fn run(self) -> Result<Reply> {
        let recorded = Recorded::open(&self.dir)?;
        let listener = GuardedListener::open(self.port.unwrap_or_default()).await?;
        let dashboard = Dashboard::of_record(&recorded);
        let interrupted = tokio::spawn(foveal_os::termination_requested());
        // Whoever reads the URL may interrupt at once, so that is listened for first.
        tokio::task::yield_now().await;
        present(&dashboard, listener, !self.no_open);
        say("Ctrl-C ends it.");
        let _ = interrupted.await;
        dashboard.close(None).await;
        Ok(Reply { action: Some("view".into()), ..Reply::with(FileResult { path: recorded.folder }) })
    }
}

/// Serves it until the process ends, and shows the user the way there.
pub fn present(dashboard: &Arc<Dashboard>, listener: GuardedListener, opens: bool) {
    let (url, serving) = (listener.url("/"), dashboard.clone());
    tokio::spawn(async move {
        if let Err(error) = listener.serve_pages(serving.routes(), Default::default()).await {
            say(&format!("The dashboard has failed: {error}."));
        }
    });
    say(&format!("Dashboard: {url}"));
    if opens {
        open_in_browser(&url, say);
    }
}

/// In one write, so that a reader never sees half a URL.
fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
