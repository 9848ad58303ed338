//! The folders, files and hosts that a model has by default.

use std::fs;

use serde_json::json;

use super::peer::{Peer, save_image};
use crate::harness::{Session, Site, VirtualDisplay, eventually, signal};

#[test]
fn the_home_folder_and_those_above_it_are_no_working_folder() {
    for home in ["", "users/ada"] {
        let mut session = Session::new();
        fs::create_dir_all(session.path(home)).unwrap();
        session.variables.push(("HOME".into(), session.path(home).into()));
        let picture = session.path(home).join("photo.png");
        save_image(&picture);
        let mut peer = Peer::spawn(&session, "--format json", "2025-11-25", json!({"roots": {}}));
        peer.greet();
        for roots in [json!([]), json!([{"uri": format!("file://{}", session.path(home).display())}])] {
            peer.roots = roots;
            assert!(peer.fails("read_image", json!({"path": picture}), "denied").contains("home folder"));
        }
        Peer::start(&session, "--allow-dir .").ok("read_image", json!({"path": picture}));
    }
}

#[test]
fn a_server_in_the_home_folder_takes_its_folder_and_its_session_from_the_clients_root() {
    let mut session = Session::new();
    session
        .variables
        .extend([("HOME".into(), session.path("").into()), ("FOVEAL_SESSION".into(), "".into())]);
    fs::create_dir(session.path("shop")).unwrap();
    let mut peer = Peer::spawn(&session, "--format json", "2025-11-25", json!({"roots": {}}));
    peer.greet();
    peer.roots = json!([{"uri": format!("file://{}", session.path("shop").display())}]);
    let opened = peer.ok("open", json!({"url": session.site.page("/", "<p>Basket")}));
    assert!(opened["session"].as_str().unwrap().starts_with("shop-"), "{opened}");
    peer.ok("do", json!({"steps": [{"markdown": {"out": "page.md"}}]}));
    assert_eq!(fs::read_to_string(session.path("shop/page.md")).unwrap(), "Basket\n");
    let in_the_project = session.command("assert --text Basket").current_dir(session.path("shop")).output();
    assert!(in_the_project.unwrap().status.success());
    peer.roots = json!([]);
    assert_eq!(peer.ok("read", json!({}))["elements"][0]["t"], "Basket");
}

#[test]
fn hidden_files_and_folders_need_allow_dir() {
    let session = Session::on("<input type=file onchange='saw(files[0].name)'>");
    fs::create_dir_all(session.path("app/.git")).unwrap();
    for name in [".env", "app/.git/config", "app/notes.txt"] {
        fs::write(session.path(name), "text").unwrap();
    }
    std::os::unix::fs::symlink(".env", session.path("link.txt")).unwrap();
    fs::create_dir(session.path("linking")).unwrap();
    std::os::unix::fs::symlink("../.env", session.path("linking/notes.txt")).unwrap();
    let upload = |name: &str| json!({"steps": [{"upload": {"files": [name]}}]});
    let mut peer = Peer::start(&session, "");
    for name in [".env", "app/.git/config", "link.txt", "app/../.env", "app", "linking"] {
        assert!(peer.fails("do", upload(name), "denied").contains("hidden"));
    }
    peer.fails("do", json!({"steps": [{"markdown": {"out": "app/.git/hooks/pre-commit"}}]}), "denied");
    peer.ok("do", upload("./app/notes.txt"));
    Peer::start(&session, "--allow-dir app").ok("do", upload("app/.git/config"));
    assert_eq!(session.seen(), ["notes.txt", "config"]);
}

#[test]
fn a_model_replaces_only_a_file_that_is_as_foveal_wrote_it() {
    let session = Session::on("<p>Page");
    session.ok("screenshot --out shot.png");
    let mut peer = Peer::start(&session, "--allow login");
    let steps = |name: &str| {
        [
            json!({"markdown": {"out": name}}),
            json!({"pdf": {"out": name}}),
            json!({"screenshot": {"out": name}}),
            json!({"look": {"out": name}}),
            json!({"assert": {"looks_like": name, "update": true}}),
            json!({"diff": {"a": "shot.png", "b": "shot.png", "out": name}}),
            json!({"save-state": {"file": name}}),
        ]
        .map(|step| json!({"steps": [step]}))
    };
    steps("own.png").into_iter().for_each(|steps| drop(peer.ok("do", steps)));
    for name in ["own.png", "logo.png"] {
        fs::write(session.path(name), "the user's work").unwrap();
    }
    std::os::unix::fs::symlink("logo.png", session.path("link.png")).unwrap();
    for name in ["own.png", "logo.png", "link.png"] {
        for steps in steps(name) {
            assert!(peer.fails("do", steps, "denied").contains("did not write"));
        }
        assert_eq!(fs::read_to_string(session.path(name)).unwrap(), "the user's work");
    }
    session.ok("markdown --out logo.png");
}

#[test]
fn a_proxy_a_header_and_an_unchecked_certificate_need_allow_network() {
    let (session, proxy) = (Session::new(), Site::start(None));
    let url = session.site.page("/", "<p>Page");
    let mut peer = Peer::start(&session, "");
    for (key, value) in
        [("proxy", json!(proxy.url(""))), ("insecure", json!(true)), ("header", json!(["X-Key: 1"]))]
    {
        let refusal = peer.fails("do", json!({"steps": [{"open": {"url": url, key: value}}]}), "denied");
        assert!(refusal.contains("--allow network"), "{refusal}");
    }
    assert!(session.site.requests().is_empty() && proxy.requests().is_empty());
    let open = json!({"steps": [{"open": {"url": url, "insecure": true, "header": ["X-Key: 1"]}}]});
    Peer::start(&session, "--allow network").ok("do", open);
    assert_eq!(session.site.requests()[0].headers["x-key"], "1");
}

#[test]
fn the_domain_list_binds_every_session_that_a_model_names() {
    for is_the_servers_flag in [false, true] {
        let (session, outside) = (Session::new(), Site::start(None));
        let away = outside.page("/", "<p>Away");
        let home = session.site.page("/", &format!("<a href={away}>Leave</a>"));
        let flag = format!("--allow-domain {}", session.site.url(""));
        if !is_the_servers_flag {
            session.ok(&format!("open {home} {flag}"));
        }
        session.ok(&format!("open {home} --session unbound"));
        let mut peer = Peer::start(&session, if is_the_servers_flag { &flag } else { "" });
        for name in ["", "other"] {
            peer.fails("open", json!({"url": away, "session": name}), "denied");
            peer.ok("open", json!({"url": home, "session": name}));
            peer.fails("click", json!({"text": "Leave", "session": name}), "denied");
        }
        let wider = json!([{"open": {"url": home, "allow_domain": ["127.0.0.1"]}}]);
        peer.fails("do", json!({"steps": wider, "session": "wider"}), "denied");
        peer.fails("click", json!({"text": "Leave", "session": "unbound"}), "denied");
        assert!(outside.requests().is_empty(), "{:?}", outside.requests());
    }
}

#[test]
fn the_domain_list_outlives_its_daemon_until_the_user_closes_the_session() {
    let (session, outside) = (Session::with_own_browser(), Site::start(None));
    let away = outside.url_at("localhost", "/");
    outside.page("/", "<p>Away");
    let home = session.site.page("/", &format!("<img src={away}>"));
    session.ok(&format!("open {home} --allow-domain 127.0.0.1"));
    // After SIGTERM a daemon ends as it does when it is idle.
    for name in ["KILL", "TERM"] {
        let daemon = session.processes().into_iter().find(|(_, line)| line.contains(" daemon ")).unwrap().0;
        signal(name, daemon);
        eventually("all has ended", || session.processes().is_empty());
        session.fails(&format!("open {away}"), "denied");
        session.fails(&format!("open {away} --allow-domain localhost"), "bad_input");
        let mut peer = Peer::start(&session, "");
        peer.ok("do", json!({"steps": [{"open": home}, {"close": {}}]}));
        peer.fails("open", json!({"url": away}), "denied");
        session.ok(&format!("open {home}"));
    }
    assert!(outside.requests().is_empty(), "{:?}", outside.requests());
    session.ok("close");
    session.ok(&format!("open {away}"));
}

#[test]
fn the_clipboard_of_a_browser_with_a_window_is_the_users_own() {
    let display = VirtualDisplay::start();
    let mut session = Session::new();
    session.variables.push(("DISPLAY".into(), display.name.clone().into()));
    session.ok(&format!("open {} --headed --timeout 120", session.site.page("/", "<p>Start")));
    let steps = json!({"steps": [{"clipboard": {}}]});
    assert!(Peer::start(&session, "").fails("do", steps.clone(), "denied").contains("--allow desktop"));
    Peer::start(&session, "--allow desktop").ok("do", steps);
}
