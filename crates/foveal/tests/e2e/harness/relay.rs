//! A relay between foveal and a browser that replaces a document at a chosen point in a command, with no clock.

use std::io::ErrorKind;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Error, Message, WebSocket};

use super::OutsideBrowser;

/// Far above the ids of foveal's own calls.
const OWN_ID: u64 = 1 << 30;
const POLL: Duration = Duration::from_millis(1);

/// How many calls are still to pass, and the script that then navigates.
type Plan = Arc<Mutex<Option<(usize, String)>>>;

pub struct DevToolsRelay {
    /// For `--cdp`.
    pub url: String,
    plan: Plan,
}

impl DevToolsRelay {
    pub fn to(browser: &OutsideBrowser) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { url: format!("ws://{}/", listener.local_addr().unwrap()), plan: Plan::default() };
        let stream = TcpStream::connect(("127.0.0.1", browser.port)).unwrap();
        let (browser, _) = tungstenite::client(browser.socket_url(), stream).unwrap();
        let plan = relay.plan.clone();
        std::thread::spawn(move || {
            let foveal = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            pass_messages(foveal, browser, &plan);
        });
        relay
    }

    /// Lets so many calls to a page through. The next is held until `script` has run and its navigation has ended.
    pub fn navigate_after(&self, calls: usize, script: &str) {
        *self.plan.lock().unwrap() = Some((calls, script.into()));
    }

    /// Whether the planned navigation has happened. If it has not, it no longer will.
    pub fn has_navigated(&self) -> bool {
        self.plan.lock().unwrap().take().is_none()
    }
}

/// Returns when either side hangs up.
fn pass_messages(
    mut foveal: WebSocket<TcpStream>,
    mut browser: WebSocket<TcpStream>,
    plan: &Plan,
) -> Option<()> {
    for socket in [&foveal, &browser] {
        socket.get_ref().set_read_timeout(Some(POLL)).unwrap();
        socket.get_ref().set_nodelay(true).unwrap();
    }
    let mut held = None;
    loop {
        while let Some(message) = receive(&mut browser)? {
            if message["id"] != OWN_ID {
                send(&mut foveal, &message)?;
            }
            if let Some(call) = held.take_if(|_| message["method"] == "Page.frameStoppedLoading") {
                send(&mut browser, &call)?;
            }
        }
        if held.is_none()
            && let Some(call) = receive(&mut foveal)?
        {
            match script_due(plan, &call) {
                Some(script) => {
                    let params = json!({"expression": script});
                    let session = &call["sessionId"];
                    let own = json!({"id": OWN_ID, "sessionId": session, "method": "Runtime.evaluate", "params": params});
                    send(&mut browser, &own)?;
                    held = Some(call);
                }
                None => send(&mut browser, &call)?,
            }
        }
    }
}

fn script_due(plan: &Plan, call: &Value) -> Option<String> {
    call.get("sessionId")?;
    let mut plan = plan.lock().unwrap();
    match plan.as_mut()? {
        (0, _) => plan.take().map(|(_, script)| script),
        (calls, _) => {
            *calls -= 1;
            None
        }
    }
}

/// The outer `None` means that the socket is closed, and the inner that nothing has come.
fn receive(socket: &mut WebSocket<TcpStream>) -> Option<Option<Value>> {
    match socket.read() {
        Ok(Message::Text(text)) => Some(serde_json::from_str(&text).ok()),
        Ok(_) => Some(None),
        Err(Error::Io(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Some(None)
        }
        Err(_) => None,
    }
}

fn send(socket: &mut WebSocket<TcpStream>, message: &Value) -> Option<()> {
    socket.send(message.to_string().into()).ok()
}
