//! The settings of `open`, and logins that last.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Response, Session, Site, TlsServer};

#[test]
fn locale_time_zone_and_colour_scheme_reach_pages_and_frames() {
    let session = Session::new();
    let facts = "[navigator.language, (1234.5).toLocaleString(), new Date(0).getHours(), matchMedia('(prefers-color-scheme: dark)').matches].join(' ')";
    session.site.page("/frame", &format!("<script>saw({facts})</script>"));
    let page = session.site.page(
        "/",
        &format!(
            "<script>saw({facts})</script><iframe src={}></iframe>",
            session.site.url_at("other.localhost", "/frame")
        ),
    );
    session.ok(&format!("open {page} --locale de-DE --timezone Asia/Tokyo --color-scheme dark"));
    assert_eq!(session.seen(), ["de-DE 1.234,5 9 true"; 2]);
    assert!(session.site.requests()[0].headers["accept-language"].starts_with("de-DE"));
    for flags in [
        "--timezone Mars/Olympus",
        "--locale 'no such'",
        "--color-scheme pink",
        "--header nonsense",
        "--auth user",
        "--proxy ftp://x",
    ] {
        session.fails(&format!("open {page} {flags}"), "bad_input");
    }
    session.ok(&format!("open {page} --new-tab"));
    assert_eq!(session.seen()[0], "de-DE 1.234,5 9 true");
}

#[test]
fn headers_and_basic_auth_go_to_their_origin_alone() {
    let (session, other) = (Session::new(), Site::start(None));
    let (image, away) = (other.url("/image"), other.page("/away", "Away"));
    session.site.handle("/", move |request| match request.headers.get("authorization").map(String::as_str) {
        Some("Basic YWRhOnDDpDpzcw==") => {
            Response::html(&format!("Welcome <img src={image}><a href=/leave>Leave</a>"))
        }
        _ => Response::new(401, "Who?").header("WWW-Authenticate", "Basic realm=x"),
    });
    session.site.handle("/leave", move |_| Response::new(302, "").header("Location", &away));
    let page = session.site.url("/");
    assert!(
        session.fails(&format!("open {page}"), "navigation_failed")["hint"]
            .as_str()
            .unwrap()
            .contains("--auth")
    );
    session.fails(&format!("open {page} --auth ada:wrong"), "navigation_failed");

    session.ok(&format!("open {page} --auth ada:pä:ss --header 'X-Key: a: b'"));
    session.ok("click --text Leave");
    session.ok("assert --text Away");
    assert_eq!(session.site.requests().last().unwrap().headers["x-key"], "a: b");
    assert!(other.requests().len() >= 2);
    assert!(
        other
            .requests()
            .iter()
            .all(|it| !it.headers.contains_key("x-key") && !it.headers.contains_key("authorization"))
    );

    let reply =
        session.run(&format!("open {} --session other", page.replace("//", "//ada:p%C3%A4%3Ass@"))).text;
    assert!(reply.contains("Welcome") && !reply.contains("ada"), "{reply}");
}

#[test]
fn an_untrusted_certificate_needs_insecure() {
    let (session, server) = (Session::new(), TlsServer::start());
    assert!(
        session.fails(&format!("open {}", server.url), "navigation_failed")["hint"]
            .as_str()
            .unwrap()
            .contains("--insecure")
    );
    session.ok(&format!("open {} --insecure", server.url));
    session.ok("assert --text Ciphers");
}

#[test]
fn everything_goes_through_the_proxy_with_its_login() {
    let (session, proxy) = (Session::new(), Site::start(None));
    let page = session.site.page("/", "Direct");
    proxy.handle(&page, |request| match request.headers.get("proxy-authorization").map(String::as_str) {
        Some("Basic YWRhOnBAc3M=") => Response::html("Proxied"),
        _ => Response::new(407, "").header("Proxy-Authenticate", "Basic realm=x"),
    });
    session.ok(&format!("open {page} --proxy http://ada:p%40ss@127.0.0.1:{}", proxy.port()));
    session.ok("assert --text Proxied");
    assert!(session.site.requests().is_empty());
}

const LOG_IN: &str = "document.cookie = 'dated=1; max-age=9999'; localStorage.token = 'ünï'; sessionStorage.tab = 't'; await fetch('/login'); 0";

fn site_with_login(session: &Session) -> String {
    session.site.handle("/login", |_| Response::new(200, "").header("Set-Cookie", "sid=s3; HttpOnly"));
    session.site.page("/", "Home")
}

fn cookies_sent(session: &Session) -> Vec<String> {
    let last = session.site.requests().into_iter().rfind(|it| it.target == "/").unwrap();
    let mut cookies: Vec<String> =
        last.headers.get("cookie").iter().flat_map(|all| all.split("; ")).map(String::from).collect();
    cookies.sort();
    cookies
}

#[test]
fn a_profile_keeps_its_login_and_serves_one_session_at_a_time() {
    let session = Session::new();
    let page = site_with_login(&session);
    session.ok(&format!("open {page} --profile work"));
    session.eval(LOG_IN);
    session.fails(&format!("open {page} --profile work --session second"), "unavailable");
    session.ok("close");

    session.ok(&format!("open {page}"));
    assert!(cookies_sent(&session).is_empty());
    session.ok("close");
    session.ok(&format!("open {page} --profile work"));
    assert_eq!(
        (cookies_sent(&session), session.eval("localStorage.token")),
        (vec!["dated=1".into(), "sid=s3".into()], json!("ünï"))
    );
    assert_eq!(fs::metadata(session.path("home/profiles/work")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn saved_state_is_private_and_logs_another_session_in() {
    let session = Session::new();
    let page = site_with_login(&session);
    let elsewhere = session.site.url_at("other.localhost", "/");
    session.ok(&format!("open {elsewhere}"));
    session.eval("localStorage.far = 'away'");
    session.ok(&format!("open {page}"));
    session.eval(LOG_IN);
    let requests = session.site.requests().len();
    assert_eq!(session.ok("save-state login.json")["origins"], 2);
    assert_eq!(
        (session.site.requests().len(), session.ok("list")["tabs"].as_array().unwrap().len()),
        (requests, 1)
    );
    assert_eq!(fs::metadata(session.path("login.json")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(
        serde_json::from_slice::<Value>(&fs::read(session.path("login.json")).unwrap()).unwrap()["version"],
        1
    );
    session.ok("close");

    assert!(session.ok(&format!("open {page} --state login.json"))["tabs_opened"].is_null());
    assert_eq!(cookies_sent(&session), ["dated=1", "sid=s3"]);
    assert_eq!(
        session.eval("[localStorage.token, sessionStorage.tab, document.cookie]"),
        json!(["ünï", "t", "dated=1"])
    );
    session.ok(&format!("open {elsewhere}"));
    assert_eq!(session.eval("localStorage.far"), "away");
}

#[test]
fn playwrights_storage_state_loads_however_it_was_saved() {
    let session = Session::new();
    let page = site_with_login(&session);
    session.ok(&format!("open {page}"));
    let utf16 =
        |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let encodings: [fn(&str) -> Vec<u8>; 3] =
        [|text| text.into(), |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), utf16];
    for (number, encode) in encodings.into_iter().enumerate() {
        let cookie = json!({"name": "sid", "value": number.to_string(), "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "None"});
        let origin = json!({"origin": page.trim_end_matches('/'), "localStorage": [{"name": "token", "value": format!("é{number}")}], "indexedDB": []});
        fs::write(
            session.path("state.json"),
            encode(&format!("{:#}", json!({"cookies": [cookie], "origins": [origin]}))),
        )
        .unwrap();
        session.ok("load-state state.json");
        session.ok("reload");
        assert_eq!(
            (cookies_sent(&session), session.eval("localStorage.token")),
            (vec![format!("sid={number}")], json!(format!("é{number}")))
        );
    }
    for broken in ["", "{\"cookies\": [", "[]", "{\"name\": \"app\"}", "{\"version\": 99, \"cookies\": []}"] {
        fs::write(session.path("state.json"), broken).unwrap();
        session.fails("load-state state.json", "bad_input");
    }
    session.fails("load-state missing.json", "io");
}
