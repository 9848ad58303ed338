//! `foveal proxy`: its flags, its wiring to the dashboard, and its lines on standard error.

use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use foveal_agent::record::{Folder, Turn};
use foveal_agent::{Event, PAUSE_FILE, Summary};
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::inert;
use foveal_dashboard::proxy::{self, BASE_PATH, Upstream};
use foveal_dashboard::{Dashboard, Kind};
use foveal_model::Coords;
use foveal_web::opener::open_in_browser;
use tokio::sync::oneshot;

use crate::run::stopped_by_signals;
use crate::terminal::{brief, say};
use crate::view::ServerArgs;
const MOST_WAITING_LINES: usize = 256;
const LAST_LINES: Duration = Duration::from_millis(500);

#[derive(Debug, clap::Args)]
pub struct Proxy {
    /// The base URL that the agent uses now, such as http://localhost:11434/v1
    #[arg(long, value_name = "BASE_URL")]
    upstream: String,
    /// The folder for the record [default: a new one under FOVEAL_HOME/runs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What the model's coordinates mean [default: by the family of each request's model, or else norm]
    #[arg(long, ignore_case = true)]
    coords: Option<Coords>,
    #[command(flatten)]
    server: ServerArgs,
}

impl Proxy {
    pub async fn run(self) -> Result<Summary> {
        let folder = Folder::choose(self.out.as_deref())?;
        let steering = stopped_by_signals();
        let listener = self.server.listen().await?;
        // This lets the signal handlers be installed before the proxy's address is printed.
        tokio::task::yield_now().await;
        let upstream = Upstream::at(&self.upstream, &listener)?;
        let (dashboard, (log, logged)) = (Dashboard::new(steering.clone(), Kind::Proxy), start_log());
        let start = listener.url("/");
        let mut addresses =
            format!("Base URL: http://127.0.0.1:{}{BASE_PATH}\nDashboard: {start}", listener.port());
        if upstream.has_credentials() {
            addresses += "\nThe login or key in --upstream is added only for an agent that has that token as its API key.";
        }
        let (page, lines) = (dashboard.clone(), log.clone());
        let watcher = move |event: Event| {
            page.on_event(event);
            if let Some(text) = describe_event(event, &addresses) {
                let _ = lines.try_send(Some(text));
            }
        };
        let proxy = proxy::Proxy::start(upstream, self.coords, &folder, steering.clone(), watcher)?;
        if !self.server.no_open {
            let log = log.clone();
            open_in_browser(&start, move |notice| drop(log.try_send(Some(notice.into()))));
        }

        // The server keeps running after a stop, so that open pages can fetch the last turns.
        let serving = tokio::spawn(listener.serve_pages(dashboard.routes(), proxy.routes()));
        let serving = async { serving.await.map_err(|error| Error::io("serve HTTP", error))? };
        let failure = steering.unless_stopped(serving).await.err().filter(|it| it.code != Code::Stopped);
        let summary = proxy.finish().await;
        dashboard.close(failure.as_ref()).await;
        let _ = log.try_send(None);
        let _ = tokio::time::timeout(LAST_LINES, logged).await;
        Ok(Summary { ok: summary.ok && failure.is_none(), error: failure.or(summary.error), ..summary })
    }
}

/// Starts a thread that prints lines, until it gets `None`. Lines are dropped while nobody reads them, since a full
/// pipe would block the writing of the record.
fn start_log() -> (SyncSender<Option<String>>, oneshot::Receiver<()>) {
    let ((log, lines), (ended, logged)) =
        (mpsc::sync_channel::<Option<String>>(MOST_WAITING_LINES), oneshot::channel());
    std::thread::spawn(move || {
        while let Ok(Some(line)) = lines.recv() {
            say(&line);
        }
        ended.send(())
    });
    (log, logged)
}

fn describe_event(event: Event, addresses: &str) -> Option<String> {
    Some(match event {
        Event::Began { folder: Some(folder), .. } => {
            format!("{addresses}\nRecord: {}", inert(&folder.display().to_string()))
        }
        Event::TurnRecorded(turn) => {
            let warnings = turn.notices.iter().map(|it| format!("  Warning. {}", brief(it)));
            [brief(&describe_turn(turn))].into_iter().chain(warnings).collect::<Vec<_>>().join("\n")
        }
        Event::Notice(text) => brief(text),
        Event::Paused(reason) => format!(
            "A request is held: {}. Resume on the dashboard, or delete {PAUSE_FILE} in the record's folder.",
            brief(reason)
        ),
        _ => return None,
    })
}

fn describe_turn(turn: &Turn) -> String {
    let conversation = turn.conversation.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
    let names: Vec<&str> =
        turn.actions.iter().filter_map(|it| Some(&**it.as_object()?.keys().next()?)).collect();
    let what = match &turn.error {
        Some(error) => error.message.clone(),
        None if names.is_empty() => "no action".into(),
        None => names.join(", "),
    };
    format!("Turn {}{conversation}, {:.1} s: {what}", turn.turn, turn.timings.total_ms / 1000.0)
}
