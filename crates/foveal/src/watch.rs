//! `foveal watch`, which shows a session that someone else drives on the dashboard.

use std::sync::Mutex;

use foveal_agent::{Event, RunHooks};
use foveal_client::{Client, SessionDir, Settings};
use foveal_core::error::Result;
use foveal_dashboard::{Dashboard, Kind};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::FileResult;

use crate::run::stopped_by_signals;
use crate::terminal::say;
use crate::view::{ServerArgs, present};

#[derive(Debug, clap::Args)]
pub struct Watch {
    #[command(flatten)]
    server: ServerArgs,
    /// `ask` has started it, and it ends with the question
    #[arg(long, hide = true)]
    for_a_question: bool,
}

impl Watch {
    pub async fn run(self, session: Option<&str>, settings: Settings) -> Result<Reply> {
        let client = Client::new(SessionDir::named(session)?);
        if !client.is_running().await {
            return Err(client.dir().nothing_is_open());
        }
        let (listener, steering) = (self.server.listen().await?, stopped_by_signals());
        // Whoever reads the URL may interrupt at once, so the signal handler is installed first.
        tokio::task::yield_now().await;
        let dashboard = Dashboard::new(steering.clone(), Kind::Watch);
        let listener = Mutex::new(Some(listener));
        let watcher = |event: Event| {
            dashboard.on_event(event);
            // From the first event on, no command of the session is missed.
            if let Some(listener) = foveal_core::lock(&listener).take() {
                present(&dashboard, listener, !self.server.no_open);
                say("Ctrl-C ends it, and leaves the session open.");
            }
        };
        let outcome = foveal_agent::watch(
            client,
            settings,
            self.for_a_question,
            RunHooks { steering: &steering, watcher: &watcher },
        )
        .await;
        dashboard.close(outcome.as_ref().err()).await;
        Ok(Reply {
            action: Some("watch".into()),
            ..outcome?.map_or(Reply::done(), |path| Reply::with(FileResult { path }))
        })
    }
}
