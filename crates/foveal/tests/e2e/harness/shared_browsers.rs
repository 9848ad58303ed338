//! A pool of running browsers, since starting one is most of the cost of a short test.
//!
//! foveal starts the script `shared-browser` as if it were Chromium, and the pool joins that script's pipes to a browser.
//! One session at a time uses a browser, in a browser context of its own, so no tab, cookie or cache outlives a session.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{LazyLock, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::devtools::{OWN_ID, parse};
use super::outside::{OutsideBrowser, installed_browser};

/// The calls of foveal's that would otherwise go to the browser's default context.
const CALLS_WITH_A_CONTEXT: [&str; 6] = [
    "Target.createTarget",
    "Browser.setDownloadBehavior",
    "Storage.getCookies",
    "Storage.setCookies",
    "Browser.setPermission",
    "Browser.resetPermissions",
];
const MOST_IDLE: usize = 8;

/// The browsers that are not in use, oldest first, each with the arguments that it was started with.
static IDLE: Mutex<Vec<(Vec<String>, OutsideBrowser)>> = Mutex::new(Vec::new());

static PORT: LazyLock<u16> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().flatten().for_each(|it| drop(thread::spawn(|| serve(it)))));
    port
});

/// The variables that make foveal take its browser from the pool.
pub fn variables() -> Vec<(String, OsString)> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/harness/shared-browser");
    vec![
        ("FOVEAL_BROWSER".into(), script.into()),
        ("REAL_BROWSER".into(), installed_browser().into()),
        ("SHARED_BROWSERS_PORT".into(), PORT.to_string().into()),
    ]
}

/// Serves one run of the script, which sends its process id and then its arguments.
fn serve(script: TcpStream) -> Option<()> {
    let mut lines = BufReader::new(&script).lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let process = lines.next()?;
    let is_per_session = |it: &str| it.starts_with("--user-data-dir=") || it == "--remote-debugging-pipe";
    let arguments: Vec<String> = lines.filter(|it| !is_per_session(it)).collect();
    let from_foveal = File::open(format!("/proc/{process}/fd/3")).ok()?;
    let to_foveal = File::options().write(true).open(format!("/proc/{process}/fd/4")).ok()?;

    let browser = take_idle(&arguments).unwrap_or_else(|| OutsideBrowser::with_arguments(&arguments));
    let context = join(&browser, from_foveal, to_foveal)?;
    drop(script);
    // A browser that fails to clear up is not used again.
    let (mut sender, mut receiver) = browser.connect();
    sender.send(&own_call("Target.disposeBrowserContext", json!({"browserContextId": context})))?;
    parse(&receiver.next()?).get("result")?;
    let mut idle = IDLE.lock().unwrap();
    idle.push((arguments, browser));
    if idle.len() > MOST_IDLE {
        idle.remove(0);
    }
    Some(())
}

fn take_idle(arguments: &[String]) -> Option<OutsideBrowser> {
    let mut idle = IDLE.lock().unwrap();
    let place = idle.iter().rposition(|(its, _)| its == arguments)?;
    Some(idle.remove(place).1)
}

/// Passes messages both ways until foveal hangs up, and returns the id of the context that it used.
fn join(browser: &OutsideBrowser, from_foveal: File, mut to_foveal: File) -> Option<Value> {
    let (mut sender, mut receiver) = browser.connect();
    sender.send(&own_call("Target.createBrowserContext", json!({})))?;
    let context = parse(&receiver.next()?)["result"].get("browserContextId")?.clone();
    thread::spawn(move || receiver.try_for_each(|it| to_foveal.write_all((it + "\0").as_bytes())));
    for call in BufReader::new(from_foveal).split(0).map_while(Result::ok) {
        let mut call: Value = serde_json::from_slice(&call).ok()?;
        if CALLS_WITH_A_CONTEXT.iter().any(|it| call["method"] == *it) {
            call["params"]["browserContextId"] = context.clone();
        }
        sender.send(&call)?;
    }
    Some(context)
}

fn own_call(method: &str, params: Value) -> Value {
    json!({"id": OWN_ID, "method": method, "params": params})
}
