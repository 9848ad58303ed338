//! The MCP server, which offers foveal's commands as tools within the permissions that the user gave.
//!
//! Make a `Server`, then call `serve_stdio` or `serve_http`. The chat runs the same tools in its own process with
//! `call_directly`. This crate is internal to foveal and has no stable API.

mod applets;
mod call;
mod direct;
mod handler;
mod help;
mod http;
mod pictures;
mod roots;
mod routing;
mod sessions;
mod stdio;
mod tools;

use std::sync::Arc;

use foveal_applets::{Applets, ToolReply};
use foveal_client::{SessionDir, Settings, is_a_working_folder, working_folder};
use foveal_core::domains::Domains;
use foveal_core::error::{Error, Result};
use foveal_core::render;
use foveal_protocol::permissions::Permissions;
use foveal_protocol::reply::Reply;
use foveal_protocol::steps::Variables;
use tokio::sync::watch;

use handler::Handler;
use sessions::Sessions;

/// The limit in bytes on a line of standard input or a request's body.
const LARGEST_MESSAGE: usize = 8 << 20;

/// The state that all clients share. Nothing is kept per client.
pub struct Server {
    sessions: Sessions,
    is_session_named: bool,
    /// False if the server was started in the home folder or above. The client's first root then stands in.
    has_a_working_folder: bool,
    applets: Applets,
    /// The defaults of every call.
    settings: Settings,
    permissions: Permissions,
    variables: Variables,
    is_ending: watch::Sender<bool>,
}

impl Server {
    /// If no session is `named`, calls go to the session of the client's project.
    pub fn new(
        named: Option<SessionDir>,
        settings: Settings,
        permissions: Permissions,
        variables: Variables,
    ) -> Result<Arc<Self>> {
        settings.on.validate()?;
        Domains::parse(&permissions.allow_domain)?;
        let is_session_named = named.is_some();
        let own = named.map_or_else(|| SessionDir::named(None), Ok)?;
        if let Some(folder) = permissions.allow_dir.iter().find(|it| it.exists() && !it.is_dir()) {
            return Err(Error::bad_input(
                format!("{} is not a folder", folder.display()),
                "give --allow-dir a folder",
            ));
        }
        let settings =
            Settings { permissions: Some(permissions.clone()), secrets: variables.secrets(), ..settings };
        let is_ending = watch::Sender::new(false);
        let applets =
            Applets::new(own.home()).allowing(permissions.allow_dir.clone()).with_format(settings.format);
        let (sessions, has_a_working_folder) = (Sessions::new(own), is_a_working_folder(&working_folder()?));
        Ok(Arc::new(Self {
            sessions,
            is_session_named,
            has_a_working_folder,
            applets,
            settings,
            permissions,
            variables,
            is_ending,
        }))
    }

    /// Runs until `serving` ends or a signal comes, then closes the sessions that the server opened.
    /// SIGHUP keeps its default, so that `nohup` works: tied sessions end with this process anyway.
    async fn run(&self, serving: impl Future<Output = Result<()>>) -> Result<()> {
        let outcome = tokio::select! {
            biased;
            () = foveal_os::termination_requested() => Ok(()),
            outcome = serving => outcome,
        };
        self.stop_calls();
        self.sessions.close().await;
        self.applets.wait_for_browsers().await;
        outcome
    }

    fn tool_reply(&self, reply: &Reply, pictures: Vec<Vec<u8>>) -> ToolReply {
        ToolReply { text: render::document(reply, self.settings.format), pictures, is_error: !reply.ok }
    }

    fn failure(&self, tool: &str, error: Error) -> ToolReply {
        let reply = Reply { action: Some(tool.replace('_', "-")), ..self.settings.mask(error).into() };
        self.tool_reply(&reply, Vec::new())
    }

    fn stop_calls(&self) {
        self.is_ending.send_replace(true);
    }

    async fn ending(&self) {
        let _ = self.is_ending.subscribe().wait_for(|&is_ending| is_ending).await;
    }
}
