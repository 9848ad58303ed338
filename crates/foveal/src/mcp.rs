//! `foveal mcp`. The protocol uses standard output, so everything else goes to standard error.

use std::process::ExitCode;

use foveal_client::{SessionDir, Settings};
use foveal_core::error::{Error, Result};
use foveal_core::render::{self, Format};
use foveal_mcp::Server;
use foveal_protocol::reply::Reply;
use foveal_web::guard::GuardedListener;

use crate::limits::Limits;
use crate::terminal::say;
use crate::variables::VariableArgs;

#[derive(Debug, clap::Args)]
pub struct Mcp {
    /// Serve Streamable HTTP on this port of 127.0.0.1, protected by FOVEAL_TOKEN or a random token; 0 picks a port
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    given: VariableArgs,
}

impl Mcp {
    pub async fn run(self, session: Option<&str>, settings: Settings) -> ExitCode {
        self.serve(session, settings).await.map_or_else(refuse, |()| {
            // Returning would wait for a read of standard input, which may never end.
            std::process::exit(0)
        })
    }

    async fn serve(self, session: Option<&str>, settings: Settings) -> Result<()> {
        let named = session.filter(|name| !name.is_empty()).map(|name| SessionDir::named(Some(name)));
        let server =
            Server::new(named.transpose()?, settings, self.limits.permissions(), self.given.variables()?)?;
        let Some(port) = self.port else { return server.serve_stdio().await };
        let announce = |url: &str| say(&format!("foveal serves MCP at {url}"));
        server.serve_http(GuardedListener::open(port).await?, announce).await
    }
}

pub fn refuse(error: Error) -> ExitCode {
    let reply = Reply::from(error);
    say(render::document(&reply, Format::Text).trim_end());
    ExitCode::from(reply.exit_status())
}
