//! A relay between foveal and a browser that replaces a document at a chosen point in a command, with no clock.

use std::net::TcpListener;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use serde_json::{Value, json};
use tungstenite::protocol::Role;

use super::OutsideBrowser;
use super::devtools::{OWN_ID, Receiver, Sender, parse, split};

/// How many calls are still to pass, and the script that then navigates.
type Plan = Arc<Mutex<Option<(usize, String)>>>;

pub struct DevToolsRelay {
    /// The address to give to `--cdp`.
    pub url: String,
    plan: Plan,
}

impl DevToolsRelay {
    pub fn to(browser: &OutsideBrowser) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { url: format!("ws://{}/", listener.local_addr().unwrap()), plan: Plan::default() };
        let (browser, plan) = (browser.connect(), relay.plan.clone());
        thread::spawn(move || {
            let foveal = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            pass_messages(split(foveal, Role::Server), browser, &plan);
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
fn pass_messages(foveal: (Sender, Receiver), browser: (Sender, Receiver), plan: &Plan) -> Option<()> {
    let ((mut to_foveal, from_foveal), (mut to_browser, from_browser)) = (foveal, browser);
    let (report_load, loads) = mpsc::channel();
    thread::spawn(move || {
        for message in from_browser.map(|it| parse(&it)).filter(|it| it["id"] != OWN_ID) {
            to_foveal.send(&message)?;
            if message["method"] == "Page.frameStoppedLoading" {
                report_load.send(()).ok()?;
            }
        }
        Some(())
    });
    for call in from_foveal.map(|it| parse(&it)) {
        if let Some(script) = script_due(plan, &call) {
            loads.try_iter().for_each(drop);
            let (params, session) = (json!({"expression": script}), &call["sessionId"]);
            let own =
                json!({"id": OWN_ID, "sessionId": session, "method": "Runtime.evaluate", "params": params});
            to_browser.send(&own)?;
            loads.recv().ok()?;
        }
        to_browser.send(&call)?;
    }
    Some(())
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
