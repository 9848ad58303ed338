//! How the user stops a model on their real desktop. The commands are internal, so these talk to the daemon itself.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use super::desk::{Desk, twins};
use crate::harness::{Session, eventually};

const LONG_TEXT: usize = 1_000_000;

/// The replies to one request from a model that may use the desktop.
fn ask(session: &Session, command: Value, on: Value) -> impl Iterator<Item = Value> + use<> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let dir = session.path("home/sessions/test");
    let mut socket = runtime.block_on(foveal_os::connect(&dir)).unwrap().into_std().unwrap();
    socket.set_nonblocking(false).unwrap();
    let (permissions, timeout) = (json!({"allow": ["desktop"]}), json!({"secs": 60, "nanos": 0}));
    writeln!(
        socket,
        "{}",
        json!({"command": command, "on": on, "permissions": permissions, "timeout": timeout})
    )
    .unwrap();
    BufReader::new(socket).lines().skip(1).map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

#[test]
fn the_user_stops_an_action_and_its_window_gets_the_focus_back() {
    let desk = Desk::with("xterm -T Sink -e sh -c 'stty raw -echo; cat > typed.txt'");
    let watch = || json!({"watch-stop": {}});
    let on_virtual: Vec<Value> = ask(&desk, watch(), json!({})).collect();
    assert_eq!((&on_virtual[0]["is_real"], on_virtual.len()), (&json!(false), 2));

    let mut visitor = Session::new();
    visitor.variables = desk.address();
    visitor.ok("focus --window Sink");
    let mut events = ask(&visitor, watch(), json!({}));
    assert_eq!(events.next().unwrap()["is_real"], true);
    let mut typing = ask(&visitor, json!({"type": {"text": "a".repeat(LONG_TEXT)}}), json!({}));
    eventually("typing has begun", || !desk.file("typed.txt").is_empty());
    desk.outside("xdotool mousemove 0 0");
    assert!(events.next().unwrap()["note"].as_str().unwrap().contains("corner"));
    let reply = typing.next().unwrap();
    assert_eq!((&reply["error"]["code"], &reply["error"]["acted"]), (&json!("denied"), &json!("yes")));

    desk.launch("xterm -T Other");
    assert_eq!(ask(&visitor, json!({"refocus": {}}), json!({})).next().unwrap(), json!({"ok": true}));
    assert_eq!(desk.hands().1, "Sink");
    visitor.ok("type --text .");
    eventually("all has arrived", || desk.file("typed.txt").ends_with('.'));
    assert!(desk.file("typed.txt").len() < LONG_TEXT);
}

#[test]
fn the_dashboard_takes_no_input_from_a_model() {
    let desk = Desk::with(&twins("gtk3"));
    let model = |command: Value, on: Value| ask(&desk, command, on).next().unwrap();
    assert_eq!(model(json!({"type": {"target": "Name", "text": "before"}}), json!({}))["ok"], true);
    desk.outside("xdotool getactivewindow set_window --name 'Run 1 - foveal dashboard - Browser'");
    let b = desk.ok("find --text Save")["elements"][0]["b"].clone();
    let [x, y] = [0, 1].map(|side| b[side].as_f64().unwrap() + 9.0);
    for command in [
        json!({"click": {"text": "Save"}}),
        json!({"click": {"x": x, "y": y}}),
        json!({"drag": {"from_text": "Save", "to_text": "Cancel"}}),
        json!({"action": {"text": "Save"}}),
        json!({"set-value": {"text": "Name", "value": "x"}}),
        json!({"type": {"text": "x"}}),
        json!({"press": {"keys": "Tab"}}),
        json!({"menu": {"path": "File > Save"}}),
    ] {
        for on in [json!({}), json!({"desktop": true})] {
            let error = model(command.clone(), on)["error"].clone();
            assert_eq!(
                (&error["code"], &error["acted"]),
                (&json!("denied"), &json!("no")),
                "{command}: {error}"
            );
        }
    }
    desk.ok("click --text Save");
    desk.saw(&["main save before"]);
}
