//! How a browser signs in to the dashboard and the chat, and that no other local server gains by it.

use std::net::{TcpListener, TcpStream};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foveal_os::ReservedPort;
use serde_json::json;

use crate::dashboard::served::Served;
use crate::harness::model::{ScriptedModel, done};
use crate::harness::{Session, eventually};

const TOKEN: &str = "a-token-that-outlives-the-process";
const LOCKED: &str = "This page needs its token";

fn with_a_fixed_token() -> Session {
    let mut session = Session::new();
    session.variables.push(("FOVEAL_TOKEN".into(), TOKEN.into()));
    session
}

#[track_caller]
fn sees(browser: &Session, words: &str) {
    browser.ok(&format!("wait --text '{words}' --timeout 30"));
}

/// Navigates as a script does, because a route that needs the key answers 401 at first.
fn go_to(browser: &Session, url: &str) {
    browser.ok("open about:blank");
    browser.eval(&format!("location.href = '{url}'; 0"));
}

fn follow_into_a_new_tab(browser: &Session, link: &str) {
    browser.ok(&format!("click --selector '{link}'"));
    let tabs = || browser.ok("list")["tabs"].clone();
    eventually("a second tab is open", || tabs()[1].is_object());
    browser.ok(&format!("tab {}", tabs()[1]["id"]));
}

#[track_caller]
fn sees_a_picture(browser: &Session, selector: &str, width: u32) {
    let script = format!("eval 'document.querySelector(`{selector}`)?.naturalWidth' --format json");
    eventually("the picture is shown", || browser.run(&script).json()["result"] == width);
    assert!(
        !browser
            .eval(&format!("location.href + document.querySelector('{selector}').src"))
            .to_string()
            .contains("token")
    );
}

/// Follows a link to another port, and sends all that its server received to each of these routes.
fn assert_another_port_gains_nothing(browser: &Session, served: &Served, routes: &[&str]) {
    let key = browser.eval("localStorage['foveal-key'] ?? 'no key'").as_str().unwrap().to_owned();
    let page = "<h1>Other server</h1><img src=/api/picture>
        <script>fetch('/state?' + JSON.stringify([document.cookie, document.referrer, name, {...localStorage}]))</script>";
    let other = browser.site.page("/", page);
    browser.eval(&format!("Object.assign(document.createElement('a'), {{href: '{other}'}}).click()"));
    sees(browser, "Other server");
    eventually("the script has reported", || {
        browser.site.requests().iter().any(|it| it.target.starts_with("/state"))
    });

    for request in browser.site.requests() {
        let is_forged =
            |name: &str| name.starts_with("sec-fetch") || ["host", "origin", "connection"].contains(&name);
        let received = request.headers.iter().filter(|(name, _)| !is_forged(name));
        let headers: String = received.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let headers = format!("{headers}Sec-Fetch-Site: same-origin\r\nOrigin: http://{}\r\n", served.host);
        for route in routes {
            assert_eq!(served.ask(route, &headers, "{}").status, 401, "{route} with {headers}");
        }
        let page = served.ask("GET /", &headers, "");
        let learnt = format!("{request:?}{}{}", page.head, String::from_utf8_lossy(&page.body));
        assert!(!learnt.contains(&served.token) && !learnt.contains(&key), "{learnt}");
        assert!(!request.headers.contains_key("cookie"), "{request:?}");
    }
}

#[test]
fn what_another_local_server_receives_neither_reads_nor_steers_a_run() {
    let (session, browser) = (Session::on("<h1>Desk</h1>"), Session::new());
    let served = Served::run(&session, &ScriptedModel::saying([done("")]), "Look");
    browser.ok(&format!("open {}", served.url));
    sees(&browser, "Nothing has run yet");
    let routes =
        ["GET /state", "GET /turns", "GET /preview", "GET /signed-in", "POST /unpause", "POST /stop"];
    assert_another_port_gains_nothing(&browser, &served, &routes);
    assert_eq!(served.get("/state").json()["paused"], true);
}

#[test]
fn what_another_local_server_receives_neither_reads_nor_steers_a_chat() {
    let (session, browser, model) = (Session::new(), Session::new(), ScriptedModel::saying(["Heard."]));
    let served = Served::start(&session, &format!("chat --no-open {}", model.flags()));
    served.post("/api/message", r#"{"prompt": "Hello", "conversationId": "one"}"#);
    browser.ok(&format!("open {}#one", served.url));
    sees(&browser, "Heard.");
    let routes =
        ["GET /api/conversations", "GET /api/conversations/one", "POST /api/message", "POST /api/stop"];
    assert_another_port_gains_nothing(&browser, &served, &routes);
    assert_eq!(model.asked().len(), 1);
}

/// Returns the host and port of a tunnel to the server.
fn tunnel_to(served: &Served) -> String {
    let (listener, host) = (TcpListener::bind("127.0.0.1:0").unwrap(), served.host.clone());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(&host) else { return };
            for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                std::thread::spawn(move || {
                    let _ = std::io::copy(&mut from, &mut to);
                    to.shutdown(std::net::Shutdown::Write)
                });
            }
        }
    });
    address
}

#[test]
fn the_start_url_signs_in_every_tab_at_its_port_until_the_process_ends() {
    let (session, browser) = (with_a_fixed_token(), Session::new());
    let (url, model) =
        (session.site.page("/", "<h1>Desk</h1>"), ScriptedModel::saying([done("It is a desk")]));
    session.ok(&format!("run Look --url {url} --out run {}", model.flags()));
    let port = ReservedPort::new().unwrap();
    let view = format!("view run --no-open --port {}", port.number());
    let served = Served::start(&session, &view);
    let home = format!("http://{}/", served.host);
    for path in ["", "canvas", "?token=wrong", "turn/1/screenshot"] {
        go_to(&browser, &format!("{home}{path}"));
        sees(&browser, LOCKED);
    }

    browser.ok(&format!("open {}", served.url));
    sees(&browser, "It is a desk");
    let kept =
        browser.eval("[location.href, document.cookie, JSON.stringify([localStorage, sessionStorage])]");
    assert!(kept[0] == home && kept[1] == "" && !kept.to_string().contains(TOKEN), "{kept}");
    let bearer =
        format!("Authorization: Bearer {}\r\n", browser.eval("localStorage['foveal-key']").as_str().unwrap());
    assert_eq!(served.ask("GET /state", &bearer, "").status, 200);
    browser.ok("reload");
    sees(&browser, "It is a desk");
    follow_into_a_new_tab(&browser, "#picture-link");
    sees_a_picture(&browser, "#sheet img", 1440);
    for (path, selector) in [("canvas", "#sheet img"), ("turn/1/screenshot", "body > img")] {
        go_to(&browser, &format!("{home}{path}"));
        sees_a_picture(&browser, selector, 1440);
    }
    for (path, words) in [("turns", "faults"), ("?token=wrong", "It is a desk")] {
        go_to(&browser, &format!("{home}{path}"));
        sees(&browser, words);
    }

    let tunnel = tunnel_to(&served);
    go_to(&browser, &format!("http://{tunnel}/"));
    sees(&browser, LOCKED);
    browser.ok(&format!("open {}", served.url.replace(&served.host, &tunnel)));
    sees(&browser, "It is a desk");

    drop(served);
    let served = Served::start(&session, &view);
    assert_eq!(served.ask("GET /state", &bearer, "").status, 401);
    go_to(&browser, &home);
    sees(&browser, LOCKED);
    browser.ok(&format!("open {home}canvas?token={TOKEN}"));
    sees_a_picture(&browser, "#sheet img", 1440);
}

#[test]
fn a_chats_picture_opens_in_a_new_tab_and_an_applets_url_opens_only_that_applet() {
    let (session, browser, model) = (Session::new(), Session::new(), ScriptedModel::saying(["Heard."]));
    let served = Served::start(&session, &format!("chat --no-open {}", model.flags()));
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(90, 60).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let message = json!({"prompt": "Look", "imageData": BASE64_STANDARD.encode(png.into_inner())});
    served.post("/api/message", &message.to_string());
    browser.ok(&format!("open {}", served.url));
    sees_a_picture(&browser, ".pictures img", 90);

    browser.ok("click --text 'Open Sketch' --roles btn");
    let source = || browser.eval("document.querySelector('iframe')?.getAttribute('src') ?? null");
    eventually("the applet has its frame", || source().is_string());
    let frame = source().as_str().unwrap().to_owned();
    assert!(!frame.contains(browser.eval("localStorage['foveal-key']").as_str().unwrap()));
    let secret = frame.rsplit('/').next().unwrap();
    served.get("/api/applets/visual-diff");
    for (path, status) in [
        (frame.clone(), 200),
        (frame.replace("sketch-pad", "visual-diff"), 403),
        (frame.replace(secret, "wrong"), 403),
        (format!("/api/conversations?token={secret}"), 401),
    ] {
        assert_eq!(served.ask(&format!("GET {path}"), "", "").status, status, "{path}");
    }

    follow_into_a_new_tab(&browser, ".pictures a");
    sees_a_picture(&browser, "body > img", 90);
}
