//! Carries DevTools messages: over pipes to a browser that foveal started, and over a WebSocket to any other.

use foveal_core::error::{Code, Error, Result};
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Empty};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};
use url::{Position, Url};

use super::Connection;

/// A full-page picture comes as one message.
const LARGEST_MESSAGE: usize = 512 << 20;

/// Connects to `address`, which is a port, a host and port, or an `http://` or `ws://` URL.
pub async fn connect(address: &str) -> Result<Connection> {
    let unreachable = |cause: String| {
        Error::new(Code::Unavailable, format!("no browser answers at {address}: {cause}"))
            .hint("start it with --remote-debugging-port=9222 and a --user-data-dir of its own, then pass --cdp 9222")
    };
    let url = parse(address)?;
    let socket_url =
        if url.scheme() == "ws" { url.into() } else { discover(url).await.map_err(unreachable)? };
    let (socket, _) = tokio_tungstenite::connect_async_with_config(socket_url, Some(limits()), true)
        .await
        .map_err(|error| match error {
            tungstenite::Error::Http(response) if response.status() == 403 => {
                Error::new(Code::Denied, "the browser's user did not allow the connection")
                    .hint("ask them to allow it")
            }
            error => unreachable(error.to_string()),
        })?;
    Ok(from_socket(socket))
}

/// Connects over a stream whose WebSocket handshake is done.
pub async fn over_socket(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Connection {
    from_socket(WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits())).await)
}

/// Connects over a child's two pipes, on which each message ends with a zero byte.
pub fn over_pipes(
    mut to_browser: impl AsyncWrite + Send + Unpin + 'static,
    from_browser: impl AsyncRead + Send + Unpin + 'static,
) -> Connection {
    let (connection, mut to_send) = Connection::new();
    tokio::spawn(async move {
        while let Some(mut message) = to_send.recv().await {
            message.push('\0');
            if to_browser.write_all(message.as_bytes()).await.is_err() {
                break;
            }
        }
    });
    let reader = connection.clone();
    tokio::spawn(async move {
        let mut messages = BufReader::with_capacity(1 << 16, from_browser).split(0);
        while let Ok(Some(message)) = messages.next_segment().await {
            reader.receive(&message);
        }
        reader.disconnect();
    });
    connection
}

fn limits() -> WebSocketConfig {
    WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(Some(LARGEST_MESSAGE))
}

fn from_socket(socket: WebSocketStream<impl AsyncRead + AsyncWrite + Send + Unpin + 'static>) -> Connection {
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
            // A grid's proxy says that the browser has gone, and may then keep the connection.
            if message.is_close() {
                break;
            }
            reader.receive(&message.into_data());
        }
        reader.disconnect();
    });
    connection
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

/// Gets the URL over plain HTTP, and never through a proxy.
async fn fetch(url: &Url) -> Result<Bytes, Box<dyn std::error::Error + Send + Sync>> {
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let stream =
        TcpStream::connect(if url.port().is_some() { host.into() } else { format!("{host}:80") }).await?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let request = hyper::Request::get(&url[Position::BeforePath..Position::AfterQuery]).header("host", host);
    let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
    Ok(response.into_body().collect().await?.to_bytes())
}

async fn discover(mut url: Url) -> Result<String, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    url.set_path("/json/version");
    let body = fetch(&url).await.map_err(|error| error.to_string())?;
    let version: Version = serde_json::from_slice(&body).map_err(|_| "what answers there is not DevTools")?;
    Ok(version.web_socket_debugger_url)
}
