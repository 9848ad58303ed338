//! Streamable HTTP, behind the guard.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use foveal_core::error::Result;
use foveal_web::guard::GuardedListener;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::{Handler, LARGEST_MESSAGE, Server};

const PATH: &str = "/mcp";
/// How long a client of an older revision may be silent. An agent waits for its user for hours.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 3600);

impl Server {
    /// `announce` gets the start URL.
    pub async fn serve_http(
        self: Arc<Self>,
        listener: GuardedListener,
        announce: impl FnOnce(&str),
    ) -> Result<()> {
        let mut clients = LocalSessionManager::default();
        clients.session_config.keep_alive = Some(IDLE_LIMIT);
        let handler = Handler(self.clone());
        let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(LARGEST_MESSAGE);
        let service = StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(clients), config);
        self.run(async {
            announce(&listener.url(PATH));
            listener.serve(Router::new().route_service(PATH, service)).await
        })
        .await
    }
}
