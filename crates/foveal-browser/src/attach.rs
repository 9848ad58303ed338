//! Connecting to a browser that someone else started, over its DevTools WebSocket.

use foveal_core::error::{Code, Error, Result};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use url::Url;

use crate::cdp::Connection;

/// A full-page picture comes as one message.
const LARGEST_MESSAGE: usize = 512 << 20;

/// `address` is a port, a host and port, or an `http://` or `ws://` URL.
pub async fn connect(address: &str) -> Result<Connection> {
    let unreachable = |cause: String| {
        Error::new(Code::Unavailable, format!("no browser answers at {address}: {cause}"))
            .hint("start it with --remote-debugging-port=9222 and a --user-data-dir of its own, then pass --cdp 9222")
    };
    let url = parse(address)?;
    let socket_url =
        if url.scheme() == "ws" { url.into() } else { discover(url).await.map_err(unreachable)? };
    let limits = WebSocketConfig::default()
        .max_message_size(Some(LARGEST_MESSAGE))
        .max_frame_size(Some(LARGEST_MESSAGE));
    let (socket, _) = tokio_tungstenite::connect_async_with_config(socket_url, Some(limits), true)
        .await
        .map_err(|error| unreachable(error.to_string()))?;

    let (mut sink, mut stream) = socket.split();
    let (connection, mut to_send) = Connection::new();
    let reader = connection.clone();
    tokio::spawn(async move {
        while let Some(message) = to_send.recv().await {
            if sink.send(Message::text(message)).await.is_err() {
                break;
            }
        }
    });
    tokio::spawn(async move {
        while let Some(Ok(message)) = stream.next().await {
            reader.receive(&message.into_data());
        }
        reader.hang_up();
    });
    Ok(connection)
}

fn parse(address: &str) -> Result<Url> {
    let full = match address {
        port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
        url if url.contains("://") => url.to_owned(),
        host => format!("http://{host}"),
    };
    let hint = "--cdp takes a port, http://HOST:PORT or a ws:// URL";
    match Url::parse(&full) {
        Ok(url) if matches!(url.scheme(), "http" | "ws") => Ok(url),
        Ok(url) if matches!(url.scheme(), "https" | "wss") => {
            Err(Error::new(Code::Unsupported, "--cdp does not speak TLS")
                .hint(format!("{hint}; tunnel a remote one")))
        }
        _ => Err(Error::bad_input(format!("{address} is not a DevTools address"), hint)),
    }
}

async fn discover(mut url: Url) -> Result<String, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    url.set_path("/json/version");
    let fetch = async { reqwest::Client::builder().no_proxy().build()?.get(url).send().await?.bytes().await };
    let body = fetch.await.map_err(|error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        causes.last().map(ToString::to_string).unwrap_or_default()
    })?;
    let version: Version = serde_json::from_slice(&body).map_err(|_| "what answers there is not DevTools")?;
    Ok(version.web_socket_debugger_url)
}
