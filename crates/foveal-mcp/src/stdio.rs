//! The transport on standard input and output.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Error, Result};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{Stdin, Stdout};

use crate::{Handler, LARGEST_MESSAGE, Server};

/// How long the last responses have to be written.
const FLUSH_LIMIT: Duration = Duration::from_secs(1);

impl Server {
    pub async fn serve_stdio(self: Arc<Self>) -> Result<()> {
        let lines = AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout())
            .with_max_line_length(LARGEST_MESSAGE);
        let pipes = Pipes { lines, server: self.clone(), sent_request: false };
        let serving = async {
            match Handler(self.clone()).serve(pipes).await {
                Ok(running) => {
                    running.waiting().await.map(drop).map_err(|error| Error::io("serve MCP", error))
                }
                Err(
                    ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::TransportError { .. },
                ) => Ok(()),
                Err(error) => Err(Error::bad_input(
                    format!("the client did not begin well: {error}"),
                    "begin with `initialize` or `server/discover`",
                )),
            }
        };
        let flushed = async {
            self.ending().await;
            tokio::time::sleep(FLUSH_LIMIT).await;
        };
        self.run(async {
            tokio::select! {
                outcome = serving => outcome,
                () = flushed => Ok(()),
            }
        })
        .await
    }
}

/// The SDK lets calls go on acting for a client that has gone. This stops them when either pipe closes.
struct Pipes {
    lines: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    server: Arc<Server>,
    sent_request: bool,
}

impl Transport<RoleServer> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.sent_request |= matches!(message, JsonRpcMessage::Request(_));
        let (sending, server) = (self.lines.send(message), self.server.clone());
        async move { sending.await.inspect_err(|_| server.stop_calls()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.lines.receive().await {
                // A response to no request would end the SDK's handshake.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.sent_request => {}
                Some(message) => return Some(message),
                None => {
                    self.server.stop_calls();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
