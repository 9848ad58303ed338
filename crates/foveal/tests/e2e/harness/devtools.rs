//! The two directions of a DevTools WebSocket, each of which can have a thread of its own.

use std::net::{Shutdown, TcpStream};

use serde_json::Value;
use tungstenite::WebSocket;
use tungstenite::protocol::{Role, WebSocketConfig};

/// An id for the harness's own calls, far above those of foveal's.
pub const OWN_ID: u64 = 1 << 30;

pub struct Sender(WebSocket<TcpStream>);

impl Sender {
    /// Returns `None` if the other side has hung up.
    pub fn send(&mut self, message: &Value) -> Option<()> {
        self.0.send(message.to_string().into()).ok()
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let _ = self.0.get_ref().shutdown(Shutdown::Both);
    }
}

/// Gives each message's text, until either side hangs up.
pub struct Receiver(WebSocket<TcpStream>);

impl Iterator for Receiver {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        Some(self.0.read().ok().filter(|it| it.is_text())?.to_string())
    }
}

pub fn split(mut socket: WebSocket<TcpStream>, role: Role) -> (Sender, Receiver) {
    socket.get_ref().set_nodelay(true).unwrap();
    socket.set_config(|it| *it = WebSocketConfig::default().max_frame_size(None).max_message_size(None));
    let stream = socket.get_ref().try_clone().unwrap();
    (Sender(WebSocket::from_raw_socket(stream, role, None)), Receiver(socket))
}

pub fn parse(message: &str) -> Value {
    serde_json::from_str(message).unwrap_or_default()
}
