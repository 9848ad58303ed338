//! `foveal chat`: its flags, and the wiring of its server.

use foveal_chat::{self as chat, Options};
use foveal_client::Settings;
use foveal_core::error::Result;
use foveal_model::Choice;
use foveal_protocol::reply::Reply;
use foveal_web::opener::open_in_browser;
use futures_util::FutureExt;

use crate::limits::Limits;
use crate::terminal::say;
use crate::variables::VariableArgs;
use crate::view::ServerArgs;

#[derive(Debug, clap::Args)]
pub struct Chat {
    #[command(flatten)]
    server: ServerArgs,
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
        let Self { server, text_tools, model, limits, given } = self;
        let permissions = limits.permissions();
        let options =
            Options { model, text_tools, settings, permissions, variables: given.variables()?, log: say };
        let listener = server.listen().await?;
        let chat = chat::Chat::new(&listener, options)?;
        let mut ending = Box::pin(foveal_os::termination_requested());
        // Signals are caught from the first poll on, and one may come as soon as the URL is printed.
        let _ = (&mut ending).now_or_never();
        say(&format!("foveal serves the chat at {}", listener.url("/")));
        if !chat.has_a_model() {
            say("No model is set up. The page says how to set one up, and applets work without one.");
        }
        if !server.no_open {
            open_in_browser(&listener.url("/"), say);
        }
        chat.serve(listener, ending).await?;
        Ok(Reply { action: Some("chat".into()), ..Reply::done() })
    }
}
