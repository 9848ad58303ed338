//! The applets folder: slugs, writes and the version before.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{folder, run_test, write_by_hand};
use crate::harness::Session;
use crate::mcp::peer::Peer;

fn part(session: &Session, slug: &str, name: &str) -> String {
    fs::read_to_string(folder(session, slug).join(name)).unwrap()
}

fn listed(session: &Session, slug: &str) -> Value {
    let list = session.ok("applet list");
    list["applets"].as_array().unwrap().iter().find(|it| it["slug"] == slug).unwrap().clone()
}

#[test]
fn a_slug_is_never_a_path() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "");
    for slug in
        ["../out", "a/b", "a\\b", "/tmp/x", ".", "..", ".state", "a.b", "con", "lpt1", "Twin", "é", "a\0"]
    {
        peer.fails("save_applet", json!({"slug": slug, "html": "<p>x"}), "bad_input");
    }
    assert!(!session.path("home/out").exists() && !session.path("home/applets").exists());
    assert_eq!(run_test(&session, "../out", 2)["error"]["code"], "bad_input");
    assert_eq!(run_test(&session, "absent", 2)["error"]["code"], "not_found");

    write_by_hand(&session, "Twin", &[("content.html", "<p>x")]);
    peer.fails("save_applet", json!({"slug": "twin", "html": "<p>y"}), "bad_input");
}

#[test]
fn links_out_of_the_folder_are_neither_read_nor_written() {
    let session = Session::new();
    let outside = session.path("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("content.html"), "private").unwrap();
    write_by_hand(&session, "leaky", &[]);
    symlink(outside.join("content.html"), folder(&session, "leaky").join("content.html")).unwrap();
    symlink(&outside, folder(&session, "linked")).unwrap();

    assert_eq!(run_test(&session, "leaky", 2)["error"]["code"], "denied");
    let mut peer = Peer::start(&session, "");
    peer.fails("save_applet", json!({"slug": "linked", "html": "new"}), "denied");
    peer.ok("save_applet", json!({"slug": "leaky", "html": "new"}));
    assert_eq!(fs::read_to_string(outside.join("content.html")).unwrap(), "private");
}

#[test]
fn a_write_changes_the_parts_given_and_keeps_the_version_before() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "");
    let made = peer.ok("save_applet", json!({"name": "My Notes", "content": "<p>one", "script": "1"}));
    assert_eq!(made["slug"], "my-notes");
    fs::write(folder(&session, "my-notes").join("README.md"), "mine").unwrap();
    peer.ok("save_applet", json!({"slug": "my-notes", "js": "2"}));
    let parts = || ["content.html", "script.js", "README.md"].map(|name| part(&session, "my-notes", name));
    assert_eq!(parts(), ["<p>one", "2", "mine"]);
    assert_eq!(part(&session, ".previous/my-notes", "script.js"), "1");
    assert!(part(&session, "my-notes", "meta.json").contains(r#""version": 1"#));

    let too_large = json!({"slug": "my-notes", "html": "<p>two", "css": " ".repeat((2 << 20) + 1)});
    peer.fails("save_applet", too_large, "too_large");
    peer.fails("save_applet", json!({"slug": "my-notes", "js": "3", "test": [{"clik": "x"}]}), "bad_input");
    assert_eq!(parts(), ["<p>one", "2", "mine"]);

    peer.ok("save_applet", json!({"slug": "my-notes", "restore": true}));
    assert_eq!(parts(), ["<p>one", "1", "mine"]);
    assert_eq!(part(&session, ".previous/my-notes", "script.js"), "2");
}

#[test]
fn a_write_that_a_crash_cut_short_is_whole_or_absent() {
    let session = Session::new();
    write_by_hand(&session, ".previous/swapped", &[("content.html", "old")]);
    write_by_hand(&session, ".ready/swapped", &[("content.html", "new")]);
    write_by_hand(&session, ".draft", &[]);
    assert_eq!(listed(&session, "swapped")["name"], "By hand");
    assert_eq!(["swapped", ".previous/swapped"].map(|it| part(&session, it, "content.html")), ["new", "old"]);
    Peer::start(&session, "").ok("save_applet", json!({"slug": "swapped", "html": "newer"}));
    assert_eq!(part(&session, "swapped", "content.html"), "newer");
}

#[test]
fn a_broken_applet_hides_no_other() {
    let session = Session::new();
    write_by_hand(&session, "broken", &[("meta.json", "{name:"), ("content.html", "")]);
    write_by_hand(
        &session,
        "later",
        &[("meta.json", r#"{"name": "L", "version": 2}"#), ("content.html", "")],
    );
    let from_notepad = "\u{feff}{\r\n\"name\": \"Notepad\"\r\n}\r\n";
    write_by_hand(&session, "sound", &[("meta.json", from_notepad), ("content.html", "<p>x")]);
    assert!(listed(&session, "broken")["error"].as_str().unwrap().contains("meta.json is not a JSON object"));
    assert!(listed(&session, "later")["error"].as_str().unwrap().contains("version 2"));
    assert_eq!(listed(&session, "sound")["name"], "Notepad");
    assert_eq!(listed(&session, "camera-ocr")["built_in"], true);
}
