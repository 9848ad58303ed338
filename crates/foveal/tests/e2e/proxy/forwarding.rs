//! What crosses the proxy unchanged, and what it refuses.

use std::io::copy;
use std::net::{TcpListener, TcpStream};
use std::thread;

use super::rig::{CHAT, KEY, Rig, TOKEN};
use super::screens::{asking, file_in, heat_in, png};
use super::wire::Wire;
use crate::harness::Session;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foveal_os::ReservedPort;

#[test]
fn any_method_path_and_query_goes_on_with_the_clients_own_headers() {
    let rig = Rig::start("");
    for (method, rest, body) in [
        ("GET", "/models?limit=2&after=a%2Fb+c", ""),
        ("POST", "/embeddings", "{ }"),
        ("DELETE", "/files/a%20b", ""),
    ] {
        let client = rig.send(
            &format!("{method} /v1{rest}"),
            &format!("Authorization: Bearer {KEY}\r\nX-Team: blue\r\n"),
            body,
        );
        let mut request = rig.receive();
        assert_eq!(request.first_line, format!("{method} /api/v1{rest} HTTP/1.1"));
        assert_eq!(request.header("authorization"), Some(&*format!("Bearer {KEY}")));
        assert_eq!(request.header("x-team"), Some("blue"));
        assert_eq!(request.body(), body.as_bytes());
        request.wire.respond(201, "X-Request-Id: 7\r\nKeep-Alive: timeout=5\r\n", "made");
        let mut response = client.message();
        assert_eq!((response.status(), response.body()), (201, b"made".into()));
        assert_eq!((response.header("x-request-id"), response.header("keep-alive")), (Some("7"), None));
    }
}

#[test]
fn nothing_of_the_dashboards_or_of_the_hop_reaches_the_upstream() {
    let rig = Rig::start("");
    let headers = format!(
        "Cookie: a=1; b=2\r\nAuthorization: Bearer {TOKEN}\r\nReferer: {}\r\n\
         X-Foveal-Conversation: one\r\nConnection: x-hop\r\nX-Hop: 1\r\nProxy-Authorization: Basic eA==\r\n",
        rig.url(&format!("/?token={TOKEN}"))
    );
    let client = rig.send(&format!("GET /v1/models?token={TOKEN}&a=1"), &headers, "");
    let mut request = rig.receive();
    assert_eq!(request.first_line, "GET /api/v1/models?a=1 HTTP/1.1");
    assert_eq!(request.header("cookie"), Some("a=1; b=2"));
    for name in ["authorization", "referer", "x-foveal-conversation", "x-hop", "proxy-authorization"] {
        assert_eq!(request.header(name), None, "{name}");
    }
    request.wire.respond(200, "Content-Type: text/html\r\n", "<p>A page");
    assert_eq!(client.message().header("content-security-policy"), Some("sandbox"));

    // A browser takes this type for XML, whose scripts could read the dashboard's key.
    let client = rig.send("GET /v1/models", "", "");
    rig.receive().wire.respond(200, "Content-Type: application/json+xml\r\n", "<p/>");
    assert_eq!(client.message().header("content-security-policy"), Some("sandbox"));
}

#[test]
fn all_but_the_newest_picture_stays_byte_for_byte() {
    let rig = Rig::start("");
    let body = |newest: &str| {
        let part =
            |url: &str| format!(r#"{{"image_url" : {{"detail":"low", "url": "{url}"}},"type":"image_url"}}"#);
        format!(
            r#"{{ "zeta": [1.50, 1E3, 12345678901234567890123, -0.0], "\u006dessages": [
              {{"content": [{}, {{"type": "text", "text": "caf\u00e9 \/ \ud83d"}}], "role": "user"}},
              {{"role": "assistant", "content": null}}, {{"role": "user", "content": [{}]}}], "alpha": {{}} }} "#,
            part(&png()),
            part(newest)
        )
    };
    let sent = body(&png().replace('/', "\\/"));
    assert_eq!(rig.turn(&sent, "click(250, 750)"), sent.as_bytes());
    let got = rig.turn(&(sent + "\n"), "");
    assert_eq!(heat_in(&got), [[250, 750]]);
    let heated = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(file_in(&got)));
    assert_eq!(String::from_utf8(got).unwrap(), body(&heated) + "\n");
    assert_eq!(rig.exchange("", &"not JSON", 400, "{}"), b"not JSON");
}

#[test]
fn errors_and_redirects_come_back_as_they_are() {
    let rig = Rig::start("");
    for (status, name, value) in [(429, "retry-after", "7"), (307, "location", "/elsewhere")] {
        let (client, mut upstream, _) = rig.open("", &asking("Go"));
        upstream.respond(status, &format!("{name}: {value}\r\n"), r#"{"error":  "no"}"#);
        let mut response = client.message();
        assert_eq!((response.status(), response.header(name)), (status, Some(value)));
        assert_eq!(response.body(), br#"{"error":  "no"}"#);
    }
    assert!(rig.try_receive().is_none());
}

#[test]
fn an_upstream_that_gives_no_answer_is_a_502_that_says_the_way_out() {
    let rig = Rig::before("http://127.0.0.1:PORT/v1?key=a-key-in-the-url", "");
    let (client, upstream, _) = rig.open("", &asking("Go"));
    drop(upstream);
    // Nothing can listen on port 0.
    let unreachable = Rig::before("http://127.0.0.1:0/v1", "");
    for (client, code) in
        [(client, "upstream_failed"), (unreachable.send(CHAT, "", "{}"), "upstream_unreachable")]
    {
        let mut response = client.message();
        let error = &response.json()["error"];
        assert_eq!((response.status(), error["code"].as_str()), (502, Some(code)));
        let message = error["message"].as_str().unwrap();
        assert!(message.contains("--upstream") && !message.contains("a-key"), "{message}");
    }
}

#[test]
fn an_upstream_that_is_the_proxy_itself_does_not_loop() {
    let tunnel = TcpListener::bind("127.0.0.1:0").unwrap();
    let rig = Rig::before(&format!("http://{}/v1", tunnel.local_addr().unwrap()), "");
    let client = rig.send("GET /v1/models", "", "");
    let (near, far) = (tunnel.accept().unwrap().0, TcpStream::connect(("127.0.0.1", rig.port)).unwrap());
    for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
        thread::spawn(move || copy(&mut from, &mut to));
    }
    assert_eq!(client.message().json()["error"]["code"], "proxy_loop");

    let (session, reserved) = (Session::new(), ReservedPort::new().unwrap());
    let port = reserved.number();
    let line = format!("proxy --upstream http://localhost:{port}/v1 --port {port} --out run --no-open");
    assert!(session.fails(&line, "bad_input")["message"].as_str().unwrap().contains("this proxy itself"));
    assert!(!session.path("run").exists());
}

#[test]
fn what_is_too_large_foreign_or_outside_v1_is_not_forwarded() {
    let rig = Rig::start("");
    let head = |host: &str, length: usize| {
        let mut wire = Wire::to(rig.port);
        wire.write(format!("{CHAT} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n"));
        wire.message()
    };
    let mut unsent = head("localhost", (64 << 20) + 1);
    assert_eq!((unsent.status(), &unsent.json()["error"]["code"]), (413, &"request_too_large".into()));
    assert_eq!(rig.send(CHAT, "", vec![b' '; (64 << 20) + 1]).message().status(), 413);
    assert_eq!(head("foreign.example", 0).status(), 403);
    assert_eq!(rig.send(CHAT, "Origin: http://foreign.example\r\n", "{}").message().status(), 403);
    assert_eq!(rig.send("GET /v1/%2e%2e/admin", "", "").message().status(), 404);
    assert_eq!(rig.send("POST /pause", "", "").message().status(), 401);
    assert!(rig.try_receive().is_none());
}

#[test]
fn a_login_or_key_in_the_upstreams_url_is_added_only_for_a_caller_with_the_token() {
    let rig = Rig::before("http://ada:lovelace@127.0.0.1:PORT/v1?api-version=3&code=k3y", "");
    let with_the_token = format!("Authorization: Bearer {TOKEN}\r\n");
    let callers = [
        ("", "", None),
        ("Authorization: Bearer guess\r\n", "", Some("Bearer guess")),
        (&with_the_token, "&code=k3y", Some("Basic YWRhOmxvdmVsYWNl")),
    ];
    for (headers, key, authorization) in callers {
        let _client = rig.send("GET /v1/models", headers, "");
        let request = rig.receive();
        assert_eq!(request.first_line, format!("GET /v1/models?api-version=3{key} HTTP/1.1"));
        assert_eq!(request.header("authorization"), authorization);
    }
    assert!(rig.log().contains("as its API key"));
}

#[test]
fn each_client_has_its_own_instructions_in_the_record_and_no_action_is_shown_as_done() {
    let rig = Rig::start("");
    for system in ["Be brief.", "Be kind.", "Be brief."] {
        let messages =
            serde_json::json!([{"role": "system", "content": system}, {"role": "user", "content": "Go"}]);
        rig.turn(&serde_json::json!({"model": "m", "messages": messages}), "click(500, 500)");
    }
    let turn = |number: u32| {
        let mut answer = rig
            .send(&format!("GET /turn/{number}"), &format!("Authorization: Bearer {TOKEN}\r\n"), "")
            .message();
        serde_json::from_slice::<serde_json::Value>(&answer.body()).unwrap()
    };
    crate::harness::eventually("the last turn is recorded", || turn(3)["brief"]["phase"] == "recorded");
    assert_eq!(
        [1, 2, 3].map(|it| turn(it)["instructions"].as_str().map(String::from)),
        [None, Some("Be kind.".into()), None]
    );
    assert_eq!(
        (&turn(1)["told"][0]["tone"], &turn(1)["told"][0]["verdict"]),
        (&"plain".into(), &"not seen to run".into())
    );
}
