//! Tells the caller that its command waits for a person, and opens a dashboard for a question that none shows.

use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::inert;
use foveal_protocol::command::{Ask, Command};
use foveal_protocol::reply::Waiting;
use tokio::sync::mpsc;

use crate::client::Settings;
use crate::home::SessionDir;

/// What `foveal watch` prints before its URL.
pub const DASHBOARD_LABEL: &str = "Dashboard: ";

pub struct WaitNotices<'a> {
    dir: &'a SessionDir,
    ask: Option<Ask>,
    listener: Option<mpsc::UnboundedSender<String>>,
    /// The line with the URL of the dashboard that this has started.
    dashboard: Option<String>,
    printed: String,
}

impl<'a> WaitNotices<'a> {
    pub fn new(dir: &'a SessionDir, command: &Command, settings: &Settings) -> Self {
        let ask = if let Command::Ask(ask) = command { Some(ask.clone()) } else { None };
        Self { dir, ask, listener: settings.on_waiting.clone(), dashboard: None, printed: String::new() }
    }

    /// The URL goes to the user alone. It is in no reply, since a model could answer its own question with it.
    pub fn tell(&mut self, waiting: &Waiting) -> Result<()> {
        if let Some(ask) = self.ask.take_if(|_| waiting.needs_a_dashboard) {
            let failure = |why: String| {
                Error::new(Code::Unavailable, format!("no dashboard could be started: {why}"))
                    .hint("run `foveal watch`, and ask again")
            };
            let line = self.start_dashboard(&ask).map_err(|error| failure(error.to_string()))?;
            self.dashboard =
                Some(if line.starts_with(DASHBOARD_LABEL) { line } else { return Err(failure(line)) });
        }
        let message =
            Vec::from_iter([&waiting.message].into_iter().chain(&self.dashboard).map(|it| inert(it)))
                .join("\n");
        if self.printed != message {
            let _ = writeln!(io::stderr(), "{message}");
            self.printed.clone_from(&message);
        }
        self.listener.iter().for_each(|listener| drop(listener.send(message.clone())));
        Ok(())
    }

    /// Returns the first line that it prints. It ends by itself with the question.
    fn start_dashboard(&self, ask: &Ask) -> io::Result<String> {
        let (output, writer) = io::pipe()?;
        let mut child = std::process::Command::new(std::env::current_exe()?)
            .args(["watch", "--for-a-question", "--format=text", &format!("--session={}", self.dir.name())])
            .args(ask.port.map(|port| format!("--port={port}")))
            .args(ask.no_open.then_some("--no-open"))
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        std::thread::spawn(move || child.wait());
        BufReader::new(output).lines().next().unwrap_or_else(|| Err(io::Error::other("it ended at once")))
    }
}
