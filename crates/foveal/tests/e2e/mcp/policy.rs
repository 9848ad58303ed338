//! What a model may do, through tools and through `do`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::peer::{Peer, pictures, save_image};
use crate::harness::{OutsideBrowser, Session, VirtualDisplay, eventually};

/// As its tool if it has one, as a step, and nested in each kind of step. No earlier step may run.
#[track_caller]
fn assert_denied(peer: &mut Peer, command: &str, keys: Value, flag: &str) {
    let step = json!({command: keys});
    let nested = [
        json!({"try": [step]}),
        json!({"if-exists": "Go", "then": [{"try": [step]}]}),
        json!({"if-focused": "Go", "then": [], "else": [step]}),
        step,
    ];
    let mut calls = Vec::from(nested.map(|step| ("do", json!({"steps": [{"click": "Go"}, step]}))));
    calls.extend(["open", "read_image", "wait"].contains(&command).then_some((command, keys)));
    for (tool, arguments) in calls {
        let refusal = peer.fails(tool, arguments, "denied");
        assert!(refusal.contains(flag), "{refusal}");
    }
}

fn step(peer: &mut Peer, command: &str, keys: Value) -> Value {
    peer.ok("do", json!({"steps": [{command: keys}]}))["steps"][0].take()
}

#[test]
fn each_power_is_refused_until_its_flag_is_given() {
    let session = Session::on("<button id=go>Go</button>");
    let url = session.site.url("/");
    std::fs::write(session.path("page.html"), "<title>Local</title>").unwrap();
    let file = format!("file://{}", session.path("page.html").display());
    let refused = [
        ("eval", json!({"js": "saw('ran')"}), "eval"),
        ("launch", json!({"program": ["touch", "launched"], "virtual": true}), "launch"),
        ("open", json!({"url": url, "browser_arg": "--lang=de"}), "launch"),
        ("open", json!({"url": file}), "file"),
        ("open", json!({"url": "./page.html"}), "file"),
        ("open", json!({"url": format!("view-source:{url}")}), "chrome"),
        ("open", json!({"url": "chrome://version"}), "chrome"),
        ("open", json!({"url": url, "state": "login.json"}), "login"),
        ("open", json!({"url": url, "profile": "work"}), "login"),
        ("open", json!({"url": url, "cdp": session.site.url("")}), "login"),
        ("save-state", json!({"file": "login.json"}), "login"),
        ("load-state", json!({"file": "login.json"}), "login"),
    ];
    for (command, keys, permission) in refused {
        let others = ["eval", "launch", "file", "chrome", "login", "desktop"]
            .into_iter()
            .filter(|&it| it != permission);
        let mut peer = Peer::start(&session, &format!("--allow {}", others.collect::<Vec<_>>().join(",")));
        assert_denied(&mut peer, command, keys.clone(), &format!("--allow {permission}"));
        assert_denied(&mut Peer::start(&session, ""), command, keys, &format!("--allow {permission}"));
    }
    let on_a_grid = json!({"url": url, "grid": session.site.url("")});
    assert_denied(&mut Peer::start(&session, "--allow login,launch"), "open", on_a_grid, "--grid");
    assert!(
        session.seen().is_empty()
            && !session.path("launched").exists()
            && !session.path("login.json").exists()
    );

    let allowing = |permission: &str| Peer::start(&session, &format!("--allow {permission}"));
    step(&mut allowing("eval"), "eval", json!({"js": "saw('ran')"}));
    assert_eq!(session.seen(), ["ran"]);
    step(&mut allowing("login"), "save-state", json!({"file": "login.json"}));
    allowing("login").ok("open", json!({"url": url, "state": "login.json"}));
    allowing("file").ok("open", json!({"url": file}));
    assert_eq!(session.eval("document.title"), "Local");
    let mut chrome = allowing("chrome");
    chrome.ok("open", json!({"url": "chrome://version"}));
    assert_eq!(session.eval("location.protocol"), "chrome:");
    chrome.ok("open", json!({"url": format!("view-source:{url}")}));
    assert_denied(&mut chrome, "open", json!({"url": format!("view-source:{file}")}), "--allow file");
}

#[test]
fn the_flags_allow_programs_profiles_and_another_browser() {
    let session = Session::new();
    let url = session.site.page("/", "<title>Hello</title>");
    let mut launching = Peer::start(&session, "--allow launch");
    step(
        &mut launching,
        "launch",
        json!({"program": ["sh", "-c", "touch launched; exec xterm"], "virtual": true}),
    );
    assert!(session.path("launched").exists());
    assert_eq!(pictures(&launching.call("look", json!({}))).len(), 1);
    launching.ok("open", json!({"url": url, "browser_arg": "--user-agent=Tester"}));
    assert_eq!(session.eval("navigator.userAgent"), "Tester");

    let (outside, mut logging_in) =
        (OutsideBrowser::start("about:blank"), Peer::start(&session, "--allow login"));
    logging_in.ok("open", json!({"url": url, "cdp": outside.port.to_string(), "session": "theirs"}));
    eventually("the other browser shows it", || outside.titles().contains(&"Hello".into()));
    logging_in.ok("open", json!({"url": url, "profile": "work", "session": "work"}));
    // A session with logins is for the server that the user pointed at it.
    assert!(launching.fails("read", json!({"session": "work"}), "denied").contains("--allow login"));
    Peer::start(&session, "--session work").ok("read", json!({"session": "work"}));
}

#[test]
fn files_stay_inside_the_allowed_folders() {
    let session = Session::on("<button id=go>Go</button><input type=file onchange='saw(files[0].name)'>");
    let outside = TempDir::new().unwrap();
    let (private, new) = (outside.path().join("private.png"), outside.path().join("new.png"));
    save_image(&private);
    symlink(outside.path(), session.path("link")).unwrap();
    symlink(&new, session.path("dangling.png")).unwrap();
    let climbing = format!("../{}/private.png", outside.path().file_name().unwrap().to_str().unwrap());
    let mut peer = Peer::start(&session, "--allow file");
    let refused = [
        ("read_image", json!({"path": private})),
        ("read_image", json!({"path": "link/private.png"})),
        ("read_image", json!({"path": climbing})),
        ("read_image", json!({"path": "home/sessions/test/daemon.log"})),
        ("wait", json!({"looks_like": private})),
        ("upload", json!({"files": [private]})),
        ("screenshot", json!({"out": "link/new.png"})),
        ("look", json!({"out": "dangling.png"})),
        ("open", json!({"url": format!("file://{}", private.display())})),
    ];
    for (command, keys) in refused {
        assert_denied(&mut peer, command, keys, "--allow-dir");
    }
    assert!(session.seen().is_empty() && !new.exists());

    let mut peer = Peer::start(&session, &format!("--allow-dir {}", outside.path().display()));
    peer.ok("read_image", json!({"path": "link/private.png"}));
    step(&mut peer, "screenshot", json!({"out": "link/new.png"}));
    step(&mut peer, "upload", json!({"files": [private]}));
    assert!(session.seen() == ["private.png"] && new.exists());
}

#[test]
fn the_real_desktop_needs_its_flag() {
    let (display, mut session) = (VirtualDisplay::start(), Session::new());
    session.variables.push(("DISPLAY".into(), display.name.clone().into()));
    let pointer = || {
        let mut xdotool = std::process::Command::new("xdotool");
        String::from_utf8(
            xdotool.arg("getmouselocation").env("DISPLAY", &display.name).output().unwrap().stdout,
        )
        .unwrap()
    };
    let click = json!({"x": 33, "y": 44, "desktop": true});
    let mut peer = Peer::start(&session, "--allow launch");
    let refused = [
        ("look", json!({"desktop": true})),
        ("click", click.clone()),
        ("do", json!({"steps": [{"try": [{"click": click}]}]})),
        ("do", json!({"steps": [{"if-exists": {"text": "A", "desktop": true}, "then": ["read"]}]})),
        ("do", json!({"steps": ["clipboard"]})),
        ("do", json!({"steps": [{"launch": ["touch", "launched"]}]})),
    ];
    for (tool, arguments) in refused {
        assert!(peer.fails(tool, arguments, "denied").contains("--allow desktop"));
    }
    assert!(!pointer().starts_with("x:33 ") && !session.path("launched").exists());

    let mut peer = Peer::start(&session, "--allow desktop --desktop --session allowed");
    peer.ok("do", json!({"steps": [{"focus": {}}]}));
    peer.ok("click", json!({"x": 33, "y": 44}));
    assert!(pointer().starts_with("x:33 y:44 "));
    assert_eq!(pictures(&peer.call("look", json!({}))).len(), 1);
}

#[test]
fn only_given_variables_are_filled_in_and_a_secret_is_never_told() {
    let mut session = Session::on(
        "<button id=go>Go</button><input id=field aria-label=Code oninput='echo.textContent = document.title = value'><p id=echo>",
    );
    session.variables.push(("PIN".into(), "hunter-2218".into()));
    let mut peer = Peer::start(&session, "--var CITY=Lisbon --secret PIN");
    peer.ok("type", json!({"target": "Code", "text": "${HOME} ${CITY}"}));
    assert_eq!(session.eval("field.value"), "${HOME} Lisbon");
    step(&mut peer, "type", json!({"target": "Code", "text": "${HOME}${PIN}"}));
    assert_eq!(session.eval("field.value === '${HOME}hunter-' + 2218"), true);
    peer.ok("type", json!({"target": "Code", "text": "${PIN}"}));
    assert_eq!(session.eval("field.value === 'hunter-' + 2218"), true);
    peer.ok("do", json!({"steps": ["read", "markdown", "list", {"look": {"size": "50x50"}}]}));
    peer.fails("wait", json!({"text": "Code", "value": "other", "timeout": 0.5}), "timeout");
    assert_denied(&mut peer, "open", json!({"url": session.site.url("/leak?${PIN}")}), "--var");
    assert!(!peer.heard.contains("hunter-2218") && peer.heard.contains("********"));
    assert!(session.site.requests().iter().all(|it| !it.target.contains("leak")));
}
