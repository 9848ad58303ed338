//! What a grid's browser can do, and the flags of `open` on it.

use std::fs::{read_to_string, write};
use std::io::{BufRead, BufReader};

use serde_json::json;

use super::grid::{Grid, Service};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Outcome, Response, Session, Site, eventually, picture};

const PAGE: &str = r#"<body style="background:#0f0"><button id=ask onclick="seen.push(`said ${confirm('Sure?')}`)">Ask</button>
<a href=/other target=_blank>Other</a> <a href=/other download>Fetch</a>
<input type=file onchange="files[0].text().then(text => seen.push(`${files[0].name}: ${text}`))">"#;

#[test]
fn a_borrowed_browser_is_driven_with_the_flags_of_open_and_goes_back_on_close() {
    let (grid, mut session) = (Grid::take(), Session::new());
    session.variables.push(("FOVEAL_BROWSER".into(), "none-on-this-machine".into()));
    let url = session.site.page("/", PAGE);
    session.site.page("/other", "<title>Other</title>");
    let flags = "--viewport 800x600 --scale 2 --locale de-DE --timezone Asia/Tokyo --header 'X-Key: 7' --auth a:b \
                 --allow-domain 127.0.0.1 --browser-arg --user-agent=Probe";
    session.ok(&format!("open {url} --grid {}/wd/hub {flags}", grid.url()));
    assert_eq!((grid.taken(), session.ok("list")["tabs"].as_array().unwrap().len()), (1, 1));
    let told =
        "[innerWidth, devicePixelRatio, navigator.language, new Date(0).getHours(), navigator.userAgent]";
    assert_eq!(session.eval(told), json!([800, 2, "de-DE", 9, "Probe"]));
    let headers = &session.site.requests()[0].headers;
    assert_eq!([&headers["x-key"], &headers["authorization"]], ["7", "Basic YTpi"]);
    let outside = session.site.url_at("localhost", "/outside");
    assert_eq!(session.eval(&format!("fetch('{outside}', {{mode: 'no-cors'}}).then(() => 1, () => 0)")), 0);
    assert_eq!(picture(&session.ok("screenshot")).get_pixel(400, 500).0, [0, 255, 0]);
    assert_eq!(session.eval("'x'.repeat(3e6)").as_str().unwrap().len(), 3_000_000);

    session.ok("click --text Ask");
    session.ok("click --text OK");
    write(session.path("résumé.txt"), "all of it").unwrap();
    session.ok("upload résumé.txt");
    assert_eq!(session.seen(), ["said true", "ask", "résumé.txt: all of it"]);
    assert_eq!(session.ok("click --text Other")["tabs_opened"][0]["title"], "Other");
    assert_eq!(session.ok("click --text Fetch")["downloads"][0]["state"], "failed");
    session.fails("download --text Fetch", "unsupported");
    session.fails("open résumé.txt", "unsupported");
    session.fails(&format!("open {url} --grid {}", session.site.url("")), "bad_input");
    session.eval("document.cookie = 'user=ada'");
    session.ok("save-state login.json");
    session.ok(&format!("open {url} --grid {}", grid.url()));
    assert_eq!(session.ok("close").get("note"), None);
    grid.await_all_back();
    assert!(session.site.requests().iter().all(|it| it.target != "/outside"));

    let proxy = Site::start(None);
    proxy.handle(&url, |request| Response::html(&format!("<title>{}</title>", request.headers["cookie"])));
    let line = format!("open {url} --grid {} --proxy {} --state login.json", grid.url(), proxy.url(""));
    assert_eq!(session.ok(&line)["changes"]["title"], "user=ada");
    session.ok("close");
    let error = session.fails(&format!("open {url} --grid {} --headed", grid.url()), "unavailable");
    assert!(error["hint"].as_str().unwrap().contains("display on the node"), "{error}");
    grid.await_all_back();
}

#[test]
fn a_cross_site_frame_and_the_tab_that_it_opens_are_driven() {
    let (grid, session) = (Grid::take(), Session::new());
    let frame = r#"<input aria-label=Card oninput="parent.postMessage(value, '*')"><a href=/other target=_blank>Terms</a>
<input type=file aria-label=Receipt onchange="files[0].text().then(text => parent.postMessage(text, '*'))">"#;
    session.site.page("/frame", frame);
    session.site.page("/other", "<body style='background:#00f'>");
    let page = format!(
        "<iframe width=600 src={}></iframe><script>onmessage = it => document.title = it.data</script>",
        session.site.url_at("localhost", "/frame")
    );
    session.ok(&format!("open {} --grid {}", session.site.page("/", &page), grid.url()));
    session.ok("type --target Card --text 4242");
    eventually("the frame has had the keys", || session.eval("document.title") == "4242");
    write(session.path("receipt.txt"), "paid").unwrap();
    session.ok("upload receipt.txt --text Receipt");
    eventually("the frame has had the file", || session.eval("document.title") == "paid");
    let tab = session.ok("click --text Terms")["tabs_opened"][0]["id"].clone();
    session.ok(&format!("tab {tab}"));
    assert_eq!(picture(&session.ok("screenshot")).get_pixel(400, 500).0, [0, 0, 255]);
    session.ok("close");
    grid.await_all_back();
}

/// The nodes name their own plain addresses as `se:cdp`, which a grid behind TLS is never left for.
#[test]
fn a_run_and_its_replay_reach_a_grid_behind_tls_and_record_no_login() {
    let (grid, mut session) = (Grid::take(), Session::new());
    let script = format!(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=grid -keyout key -out cert \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE && \
         exec node {}/../../tests/grid/front.js {} ada:ses@me",
        env!("CARGO_MANIFEST_DIR"),
        grid.port
    );
    let mut front = Service::start(&script, &session.path(""));
    let port = BufReader::new(front.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let url =
        session.site.page("/", "<button onclick='this.textContent = `Bought`; fetch(`/buy`)'>Buy</button>");
    let on_the_grid = format!("--grid https://ada:ses%40me@127.0.0.1:{port}/wd/hub");
    let error = session.fails(&format!("open {url} {on_the_grid}"), "unavailable");
    assert!(error["hint"].as_str().unwrap().contains("SSL_CERT_FILE"), "{error}");

    session.variables.push(("SSL_CERT_FILE".into(), session.path("cert").into()));
    session.variables.push(("FOVEAL_BROWSER".into(), "none-on-this-machine".into()));
    let model = ScriptedModel::saying([plan(json!([{"click": "Buy"}])), done("bought")]);
    let run = session.ok(&format!("run Shop --url {url} --out record {on_the_grid} {}", model.flags()));
    grid.await_all_back();
    assert_eq!(session.ok(&format!("replay record {on_the_grid}"))["status"], "passed");
    assert_eq!(session.site.requests().iter().filter(|it| it.target == "/buy").count(), 2);
    let found =
        Outcome::of(std::process::Command::new("grep").args(["-rlE", "ses(@|%40)me"]).arg(session.path("")));
    assert_eq!((found.status, found.text), (1, String::new()));
    assert!(!(run.to_string() + &read_to_string(session.path("record/run.json")).unwrap()).contains(&port));
    grid.await_all_back();
}
