//! Conversations on disk, across a crash and with damaged files.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::stalling::Stalling;
use super::{Chat, base64, png, text_of};
use crate::harness::Session;

#[test]
fn a_conversation_survives_a_kill_in_mid_turn_and_a_damaged_one_hides_no_other() {
    let (session, (model, flags)) = (Session::new(), Stalling::start());
    let chat = Chat::start(&session, &flags);
    let image = base64(&png(30, 20, [255, 0, 0, 255]));
    let first = chat.send(json!({"prompt": "Remember me", "imageData": image, "conversationId": "kept"}));
    chat.all(&first);
    let stalled = chat.send(json!({"prompt": "Now stall"}));
    chat.events(&stalled, "").next();
    chat.send(json!({"prompt": "Still queued"}));
    drop(chat);

    let log = session.path("home/chats/kept/log.jsonl");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&log), mode(log.parent().unwrap())), (0o600, 0o700));
    fs::File::options().append(true).open(&log).unwrap().write_all(br#"{"turn":2,"type":"re"#).unwrap();
    for (id, text) in [("noise", &b"\xFF\x00{"[..]), ("newer", br#"{"type":"conversation","version":99}"#)] {
        fs::create_dir(session.path(&format!("home/chats/{id}"))).unwrap();
        fs::write(session.path(&format!("home/chats/{id}/log.jsonl")), text).unwrap();
    }

    let chat = Chat::start(&session, &flags);
    let list = chat.0.get("/api/conversations").json();
    let listed =
        |id: &str| list["conversations"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    assert_eq!(listed("kept")["title"], "Remember me");
    assert_eq!(
        [&listed("noise")["problem"]["code"], &listed("newer")["problem"]["code"]],
        ["io", "unsupported"]
    );
    assert_eq!(text_of(&chat.all(&first), "assistant.message"), "The end.");
    assert_eq!(chat.all(&stalled).last().unwrap()["type"], "error");

    chat.say("Go on");
    let asked = model.latest();
    assert!(["Remember me", "Now stall", "Still queued", "Go on"].iter().all(|it| asked.text().contains(it)));
    assert_eq!(asked.picture()[(0, 0)].0, [255, 0, 0]);
    let text = fs::read_to_string(&log).unwrap();
    assert_eq!(text.lines().filter(|line| line.parse::<serde_json::Value>().is_err()).count(), 1);

    let delete =
        |id: &str| chat.0.ask(&format!("DELETE /api/conversations/{id}"), &chat.0.bearer(), "").status;
    assert_eq!(["..", "..%2Fchats", "kept", "kept"].map(delete), [400, 400, 200, 404]);
    assert!(!log.exists() && session.path("home/chats/noise").exists());
}
