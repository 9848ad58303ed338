//! `route`.

use serde_json::json;

use super::{fetched, json_response};
use crate::harness::{Response, Session, each};
use crate::mcp::peer::Peer;

#[test]
fn a_route_answers_changes_delays_or_aborts_until_it_is_cleared() {
    let session = Session::on("");
    session.site.handle("/api", |request| {
        json_response(200, request.headers.get("x-role").map_or("real", String::as_str))
    });
    let header = |name: &str| session.eval(&format!("fetch('/api').then(it => it.headers.get('{name}'))"));

    session.ok(r#"route '*/api' --status 503 --body '{"down": true}' --header 'Retry-After: 5'"#);
    assert_eq!(fetched(&session, "'/api'"), r#"503 {"down": true}"#);
    assert_eq!([header("retry-after"), header("content-type")], ["5", "application/json"]);
    assert!(session.site.requests().iter().all(|it| it.target != "/api"));
    assert_eq!(fetched(&session, "'/slow?ms=1'"), "200 slow answer");
    assert_eq!(session.ok("route")["routes"], json!([{"url": "*/api", "does": "answers 503", "hits": 3}]));
    assert_eq!(session.ok("network --failed")["requests"][0]["routed"], true);

    std::fs::write(session.path("items.json"), "[1]").unwrap();
    session.ok("route '*/api' --file items.json");
    session.ok("route '*/api' --abort --method POST --times 1");
    let post = "'/api', {method: 'POST'}";
    assert_eq!(["'/api'", post, post].map(|it| fetched(&session, it)), ["200 [1]", "failed", "200 [1]"]);

    session.ok("route --clear");
    session.ok("route '*/api' --request-header 'X-Role: admin' --header 'X-Added: yes'");
    assert_eq!([fetched(&session, "'/api'"), header("x-added")], ["200 admin", "yes"]);
    session.ok("route '*/api' --delay 300");
    let order = "Promise.all([fetch('/api').then(() => saw('delayed')), new Promise(it => setTimeout(it, 200)).then(() => saw('timer'))])";
    session.eval(order);
    assert_eq!(session.seen(), ["timer", "delayed"]);
    assert_eq!(each(&session.ok("route '*/api' --clear")["routes"], "url"), [""; 0]);
    assert_eq!(fetched(&session, "'/api'"), "200 real");
}

#[test]
fn a_route_from_before_open_answers_the_first_load_another_origin_and_a_new_tab() {
    let session = Session::new();
    let elsewhere = session.site.url_at("api.localhost", "/items");
    session.ok("route '*/items' --body [7]");
    session.ok("route '*/made-up' --body '<title>Made up</title><a href=/items target=_blank>Items</a>'");
    session.ok(&format!("open {}", session.site.url("/made-up")));
    assert_eq!(
        fetched(
            &session,
            &format!("'{elsewhere}', {{method: 'PUT', credentials: 'include', headers: {{'X-A': 1}}}}")
        ),
        "200 [7]"
    );
    session.ok("click --text Items");
    session.ok("tab 2");
    session.ok("wait --text [7]");
    assert!(
        session.site.requests().iter().all(|it| it.target == "/favicon.ico"),
        "{:?}",
        session.site.requests()
    );
}

#[test]
fn routes_work_together_with_headers_a_login_and_allowed_domains() {
    let session = Session::new();
    let site = &session.site;
    for path in ["/", "/api"] {
        site.handle(path, |request| match request.headers.get("authorization") {
            Some(_) => Response::html(&format!(
                "key {} role {:?}",
                request.headers["x-key"],
                request.headers.get("x-role")
            )),
            None => Response::new(401, "").header("WWW-Authenticate", "Basic realm=shop"),
        });
    }
    session.ok("route '*/api' --request-header 'X-Role: admin'");
    session.ok("route '*/mock' --body mocked");
    session.ok(&format!(
        "open {} --header 'X-Key: k1' --auth ada:lovelace1 --allow-domain 127.0.0.1",
        site.url("/")
    ));
    session.ok("assert --text 'key k1 role None'");
    assert!(fetched(&session, "'/api'").as_str().unwrap().ends_with("key k1 role Some(\"admin\")"));
    assert_eq!(fetched(&session, "'/mock'"), "200 mocked");
    assert_eq!(
        fetched(&session, &format!("'{}', {{mode: 'no-cors'}}", site.url_at("other.localhost", "/api"))),
        "failed"
    );
    assert!(site.requests().iter().all(|it| it.headers["host"].starts_with("127.0.0.1")));
    session.ok("route --clear");
    assert!(fetched(&session, "'/api'").as_str().unwrap().ends_with("key k1 role None"));
}

#[test]
fn a_bad_pattern_file_or_har_is_refused_and_changes_nothing() {
    let session = Session::on("");
    std::fs::write(session.path("cut.har"), r#"{"log": {"entries": [{"#).unwrap();
    std::fs::write(session.path("other.har"), r#"{"items": []}"#).unwrap();
    let lines = [
        "'' --abort",
        "'*/api'",
        "'*/api' --status 99",
        "'*/api' --file missing.json",
        "'*/api' --file .",
        "'*/api' --body a --abort",
        "'*/api' --header nonsense",
        "--har missing.har",
        "--har cut.har",
        "--har other.har",
        "--abort",
    ];
    for line in lines {
        session.fails(&format!("route {line}"), "bad_input");
    }
    session.fails("route '*/none' --clear", "not_found");
    assert_eq!(session.ok("route")["routes"], json!([]));
}

#[test]
fn a_model_may_mock_data_but_no_script_and_no_file_outside_its_folders() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "--session test");
    peer.ok("open", json!({"url": session.site.page("/", "")}));
    peer.ok("do", json!({"steps": [{"route": {"url": "*/api", "body": "{\"n\": 1}"}}]}));
    assert_eq!(fetched(&session, "'/api'"), "200 {\"n\": 1}");
    peer.ok("do", json!({"steps": [{"route": {"url": "*/app.js", "body": "saw('ran')"}}]}));
    session.eval("new Promise(end => document.head.append(Object.assign(document.createElement('script'), {src: '/app.js', onload: end, onerror: end}))).then(() => 0)");
    assert_eq!(session.seen(), [""; 0]);
    for keys in [
        json!({"body": "<script>1</script>"}),
        json!({"file": "/etc/hostname"}),
        json!({"request_header": ["A: b"]}),
    ] {
        let mut route = json!({"url": "*"});
        route.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        peer.fails("do", json!({"steps": [{"route": route}]}), "denied");
    }
}
