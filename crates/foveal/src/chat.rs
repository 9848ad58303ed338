//! `foveal chat`: its flags, and the wiring of its server.

use std::io::Write;

use foveal_chat::{self as chat, Options};
use foveal_client::Settings;
use foveal_core::error::Result;
use foveal_model::Choice;
use foveal_protocol::reply::Reply;
use foveal_web::guard::GuardedListener;
use foveal_web::opener::open_in_browser;
use futures_util::FutureExt;

use crate::limits::Limits;
use crate::variables::VariableArgs;

#[derive(Debug, clap::Args)]
pub struct Chat {
    /// Serve the page on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's URL, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Have the model write its tool calls as JSON in text, even if its server takes tools
    #[arg(long)]
    text_tools: bool,
    #[command(flatten)]
    model: Choice,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    given: VariableArgs,
}

impl Chat {
    pub async fn run(self, settings: Settings) -> Result<Reply> {
        let Self { port, no_open, text_tools, model, limits, given } = self;
        let permissions = limits.permissions();
        let options =
            Options { model, text_tools, settings, permissions, variables: given.variables()?, log: tell };
        let listener = GuardedListener::open(port.unwrap_or(0)).await?;
        let chat = chat::Chat::new(&listener, options)?;
        let mut ending = Box::pin(foveal_os::termination_requested());
        // Signals are caught from the first poll on, and one may come as soon as the URL is out.
        let _ = (&mut ending).now_or_never();
        tell(&format!("foveal serves the chat at {}", listener.url("/")));
        if !chat.has_a_model() {
            tell("No model is set up. The page says how to set one up, and applets work without one.");
        }
        if !no_open {
            open_in_browser(&listener.url("/"), tell);
        }
        chat.serve(listener, ending).await?;
        Ok(Reply { action: Some("chat".into()), ..Reply::done() })
    }
}

fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
