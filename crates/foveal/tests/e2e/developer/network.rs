//! `network`.

use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};

use super::{fetched, json_response, project};
use crate::harness::{Response, Session, each, eventually};
use crate::mcp::peer::Peer;

fn paths(reply: &Value) -> Vec<String> {
    each(&reply["requests"], "url")
        .iter()
        .map(|url| format!("/{}", url.splitn(4, '/').last().unwrap()))
        .collect()
}

fn id_of(session: &Session, pattern: &str) -> u64 {
    session.ok(&format!("network --url '{pattern}'"))["requests"][0]["id"].as_u64().unwrap()
}

#[test]
fn a_failed_request_is_in_the_reply_with_its_id_and_its_body_and_can_be_read_in_full() {
    let session = Session::new();
    let body = r#"{"error": "the price is missing"}"#;
    session.site.handle("/api/items", |_| json_response(422, body).header("X-Trace", "t1"));
    session.show("<button onclick=\"fetch('/api/items', {method: 'POST', body: 'tea'}); fetch('/slow?ms=1')\">Save</button>");
    let reply = session.ok("click --text Save");
    let listed = session.ok("network --failed");
    let id = &listed["requests"][0]["id"];
    assert_eq!(
        reply["failed_requests"],
        json!([format!("POST {}: 422 (request {id}): {body}", session.site.url("/api/items"))])
    );
    assert_eq!((paths(&listed), &listed["requests"][0]["status"]), (vec!["/api/items".into()], &json!(422)));

    let whole = session.ok(&format!("network {id}"));
    assert_eq!((&whole["request"]["body"], &whole["response"]["body"]), (&json!("tea"), &json!(body)));
    assert_eq!(whole["response"]["headers"]["x-trace"], "t1");
    assert_eq!(whole["request"]["headers"]["content-length"], "3");
    assert!(whole["timing"]["total"].as_f64() > Some(0.0), "{whole}");

    assert_eq!(paths(&session.ok("network")), ["/", "/api/items", "/slow?ms=1"]);
    assert_eq!(paths(&session.ok("network --method post")), ["/api/items"]);
    assert_eq!(paths(&session.ok("network --type document")), ["/"]);
    assert_eq!(paths(&session.ok("network --url '*/slow*'")), ["/slow?ms=1"]);
    session.ok(&format!("open {}", session.site.page("/next", "Next")));
    assert_eq!(paths(&session.ok("network")), ["/next"]);
    assert_eq!(paths(&session.ok("network --all --failed")), ["/api/items"]);
    assert_eq!(session.ok(&format!("network {id}"))["response"]["body"], body);
    session.fails("network 999", "not_found");
    session.fails("network --url ''", "bad_input");
}

#[test]
fn the_requests_of_frames_and_of_every_kind_of_worker_are_listed_and_routed() {
    let session = Session::new();
    let site = &session.site;
    site.handle("/data", |request| Response::new(200, request.target.clone()));
    site.page(
        "/frame",
        "<script>fetch('/data?' + location.hostname).then(it => it.text()).then(saw)</script>",
    );
    for kind in ["worker", "shared", "service"] {
        let script = format!(
            "fetch('/data?{kind}').then(it => it.text()).then(it => new BroadcastChannel('c').postMessage(it))"
        );
        site.handle(&format!("/{kind}.js"), move |_| {
            Response::new(200, script.clone()).header("Content-Type", "text/javascript")
        });
    }
    let page = format!(
        "<iframe src=/frame></iframe><iframe src='{}'></iframe>
         <script>new BroadcastChannel('c').onmessage = ({{ data }}) => saw(data);
         w = [new Worker('/worker.js'), new SharedWorker('/shared.js')]; navigator.serviceWorker.register('/service.js')</script>",
        site.url_at("other.localhost", "/frame")
    );
    session.show(&page);
    eventually("all have been answered", || session.eval("seen.length") == 5);
    let listed = session.ok("network --url '*/data*'");
    let mut found = paths(&listed);
    found.sort();
    assert_eq!(
        found,
        ["127.0.0.1", "other.localhost", "service", "shared", "worker"].map(|it| format!("/data?{it}"))
    );
    for (request, path) in listed["requests"].as_array().unwrap().iter().zip(paths(&listed)) {
        assert_eq!(session.ok(&format!("network {}", request["id"]))["response"]["body"], path);
    }

    session.ok("route '*/data*' --body mocked");
    session.ok(&format!("open {}", site.url_at("fresh.localhost", "/")));
    eventually("all have been answered again", || session.eval("seen.length") == 5);
    assert_eq!(session.seen(), ["mocked"; 5]);
}

#[test]
fn a_websocket_has_its_messages() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        while let Ok(message) = socket.read() {
            let _ = socket.send(format!("echo {message}").into());
            let _ = socket.send(vec![1, 2, 3].into());
        }
    });
    let session = Session::on(&format!(
        "<script>s = new WebSocket('ws://{address}/live'); s.onopen = () => s.send('hi'); s.onmessage = () => saw('got')</script>"
    ));
    eventually("both answers have come", || session.eval("seen.length") == 2);
    assert_eq!(session.ok("network --type websocket")["requests"][0]["status"], 101);
    let messages = &session.ok(&format!("network {}", id_of(&session, "*/live")))["messages"];
    assert_eq!(each(messages, "direction"), ["sent", "received", "received"]);
    assert_eq!(each(messages, "data"), ["hi", "echo hi", "AQID"]);
}

#[test]
fn a_model_sees_no_cookie_token_or_password_and_nobody_sees_a_typed_password() {
    let session = Session::new();
    session.site.handle("/login", |_| {
        json_response(200, r#"{"access_token": "tok-4f9a77c1e2", "user": "ada"}"#)
            .header("Set-Cookie", "sid=c00kie-value-1; HttpOnly")
    });
    session
        .site
        .handle("/me", |request| json_response(500, &format!("bad {}", request.headers["authorization"])));
    let page = session.site.page(
        "/",
        "<input id=p type=password aria-label=Password><button onclick=\"
         fetch('/login', {method: 'POST', body: new URLSearchParams({user: 'ada', pw: p.value})}).then(it => it.json())
           .then(it => fetch('/me', {headers: {Authorization: 'Bearer ' + it.access_token}}))\">Go</button>",
    );
    let mut peer = Peer::start(&session, "--session test");
    peer.ok("open", json!({"url": page}));
    peer.ok("type", json!({"target": "Password", "text": "otter & 9 moons"}));
    peer.ok("click", json!({"text": "Go"}));
    let (login, me) = (id_of(&session, "*/login"), id_of(&session, "*/me"));
    let steps = json!([{"network": {"id": login}}, {"network": {"id": me}}, {"network": {"har": "all.har"}}]);
    let said = peer.ok("do", json!({"steps": steps})).to_string();
    assert!(said.contains("authorization") && said.contains("sid=") && said.contains("user=ada"), "{said}");
    let har = std::fs::read_to_string(session.path("all.har")).unwrap();
    for secret in ["tok-4f9a77c1e2", "c00kie-value-1", "otter"] {
        assert!(!peer.heard.contains(secret) && !har.contains(secret), "{secret} in {}", peer.heard);
    }

    assert_eq!(session.ok(&format!("network {me}"))["request"]["headers"]["cookie"], "sid=c00kie-value-1");
    assert!(!session.run(&format!("network {login}")).text.contains("otter"));
}

#[test]
fn a_reply_keeps_to_its_budget_and_names_what_it_cut() {
    let session = Session::on("");
    session.site.handle("/big", |_| Response::new(200, "word ".repeat(20_000)));
    session.site.handle("/n", |_| Response::new(200, ""));
    session.eval("Promise.all(Array.from({length: 200}, (_, n) => fetch('/n?' + n))).then(() => fetch('/big')).then(it => it.text()).then(() => 0)");
    let list = session.run("network --budget 2000").text;
    assert!(list.len() <= 2000 && list.contains("/big") && list.contains("--all"), "{list}");
    assert_eq!(session.ok("network --all")["requests"].as_array().unwrap().len(), 202);
    let id = id_of(&session, "*/big");
    let one = session.run(&format!("network {id} --budget 3000")).text;
    assert!(one.len() <= 3000 && one.contains("word word") && one.contains("--all"), "{one}");
    assert_eq!(
        session.ok(&format!("network {id} --all"))["response"]["body"].as_str().unwrap().len(),
        100_000
    );
}

#[test]
fn a_har_file_passes_an_independent_validator_and_replays_with_no_server() {
    let session = Session::new();
    let site = &session.site;
    site.handle("/old", |_| {
        Response::new(302, "")
            .header("Location", "/api?page=1&q=a%20b")
            .header("Set-Cookie", "a=1; Max-Age=60")
    });
    site.handle("/api", |request| {
        json_response(200, &json!({"got": String::from_utf8_lossy(&request.body)}).to_string())
    });
    site.handle("/bytes", |_| {
        Response::new(200, [0xff, 0, 0xfe]).header("Content-Type", "application/octet-stream")
    });
    session.show("<h1>Shop é</h1>");
    let calls = || {
        let mut answers = [
            "'/old'",
            "'/api', {method: 'POST', body: 'one'}",
            "'/api', {method: 'POST', body: 'two'}",
            "'/missing'",
            "'http://127.0.0.1:9/'",
        ]
        .map(|it| fetched(&session, it))
        .to_vec();
        answers.push(
            session.eval("fetch('/bytes').then(it => it.arrayBuffer()).then(it => [...new Uint8Array(it)])"),
        );
        answers
    };
    let live = calls();
    assert_eq!(session.ok("network --har shop.har")["count"], 8);
    let check = "require('har-validator').har(JSON.parse(require('fs').readFileSync(process.argv[1])))
        .catch((failure) => { console.error(JSON.stringify(failure.errors)); process.exit(1) })";
    let output = Command::new("node")
        .args(["--input-type=commonjs", "-e", check])
        .arg(session.path("shop.har"))
        .current_dir(project())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let served = site.requests().len();
    session.ok("route --har shop.har --abort");
    session.ok("reload");
    session.ok("assert --text 'Shop é'");
    assert_eq!(calls(), live);
    assert_eq!(fetched(&session, "'/slow?ms=1'"), "failed");
    assert_eq!(site.requests().len(), served);
}
