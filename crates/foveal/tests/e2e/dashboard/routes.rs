//! The routes, as a program uses them.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;

use serde_json::json;

use super::{DESK, Served};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Response, Session, eventually};

const GUARDED: [&str; 10] = [
    "GET /state",
    "GET /turns",
    "GET /events",
    "GET /preview",
    "GET /turn/1/screenshot",
    "GET /?token=wrong",
    "POST /crop",
    "POST /pause",
    "POST /unpause",
    "POST /allowed_tools",
];

fn piece(text: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": {"content": text}}]}))
}

const LAST_PIECE: &str =
    "data: {\"choices\": [{\"index\": 0, \"delta\": {}, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n";

#[test]
fn only_the_holder_of_the_token_steers_and_the_model_never_is_that() {
    let mut session = Session::on(&format!("{DESK}<p>The token is open-sesame-42</p>"));
    session.variables.push(("FOVEAL_TOKEN".into(), "open-sesame-42".into()));
    session.variables.push(("BROWSER".into(), "/no/such/browser".into()));
    std::fs::write(session.path("home/crop.json"), "{").unwrap();
    let model = ScriptedModel::saying([done("unasked")]);
    let served =
        Served::start(&session, &format!("run Look --mode tree --dashboard --out run {}", model.flags()));
    let (bearer, port) = (served.bearer(), served.host.rsplit(':').next().unwrap());
    let log = || std::fs::read_to_string(session.path("log")).unwrap();
    eventually("both are notices", || {
        log().contains("No browser could be opened") && log().contains("is damaged")
    });

    let page = served.ask(&format!("GET /?token={}", served.token), "", "");
    assert!(
        page.header("set-cookie").is_empty() && !String::from_utf8_lossy(&page.body).contains(&served.token)
    );
    assert!(page.status == 200 && page.header("content-security-policy").contains("script-src 'self';"));
    assert_eq!(
        ["cache-control", "x-content-type-options", "referrer-policy"].map(|it| page.header(it)),
        ["no-store", "nosniff", "no-referrer"]
    );
    for route in GUARDED {
        let headers = [
            "Authorization: Bearer wrong\r\n".into(),
            "Sec-Fetch-Site: same-origin\r\n".into(),
            format!("{bearer}Host: example.com\r\n"),
            format!("{bearer}Origin: http://127.0.0.1:{}\r\n", session.site.port()),
        ];
        assert_eq!(headers.map(|it| served.ask(route, &it, "").status), [401, 401, 403, 403], "{route}");
    }
    assert_eq!(["", "Host: example.com\r\n"].map(|it| served.ask("GET /health", it, "").status), [200, 403]);

    assert_eq!(served.post("/crop", r#"{"x": 1, "y": 2, "width": 300, "height": 400}"#).status, 200);
    let before = served.once("it waits at its gate", |state| state["held"] == true);
    for (path, body) in [
        ("/crop", ""),
        ("/crop", "[0, 0, 0, 10]"),
        ("/crop", "[0, 0, 9000, 10]"),
        ("/crop", r#"{"x": 1}"#),
        ("/allowed_tools", r#"["clack"]"#),
        ("/hint", r#"{"text": " "}"#),
        ("/approve", "[]"),
        ("/input", r#"{"eval": {"js": "1"}}"#),
    ] {
        let answer = served.post(path, body);
        assert!(answer.status == 400 && answer.json()["error"]["message"].is_string(), "{path} {body}");
    }
    assert_eq!(served.post("/hint", &" ".repeat(66_000)).status, 413);
    assert_eq!((served.get("/state").json(), &before["crop"]), (before.clone(), &json!([1, 2, 300, 400])));
    assert_eq!(["/turn/1", "/turn/x/screenshot", "/canvas?turn=9"].map(|it| served.get(it).status), [404; 3]);
    session.fails(&format!("run Look --dashboard --port {port} {}", model.flags()), "io");
    session.fails(&format!("run Look --no-open {}", model.flags()), "bad_input");

    let (url, asked) = (served.url.clone(), AtomicBool::new(false));
    model.0.handle("/v1/chat/completions", move |_| {
        let is_second = asked.swap(true, Ordering::SeqCst);
        Response::new(
            200,
            piece(&if is_second { done("no") } else { plan(json!([{"open": url}])) }) + LAST_PIECE,
        )
        .header("Content-Type", "text/event-stream")
    });
    served.post("/unpause", "");
    assert_eq!(served.end().0, 0);
    assert!(model.asked()[1].latest().contains("may not open the dashboard"));
    assert!(
        model.asked()[0].latest().contains("The token is") && !model.asked()[0].text().contains("sesame")
    );
    assert!(!std::fs::read_to_string(session.path("run/turns.jsonl")).unwrap().contains("sesame"));
}

#[test]
fn a_reader_that_comes_back_misses_nothing_and_sees_no_secret() {
    let session = Session::on(DESK);
    let model = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags =
        format!("--base-url http://{}/v1 --model slow --secret PIN=hunter22", model.local_addr().unwrap());
    let (say, pieces) = channel::<String>();
    std::thread::spawn(move || {
        for mut stream in model.incoming().flatten() {
            let mut method = [0; 4];
            if stream.read_exact(&mut method).is_ok() && method == *b"POST" {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n").unwrap();
                pieces.iter().for_each(|piece| stream.write_all(piece.as_bytes()).unwrap());
            }
        }
    });
    let served = Served::start(&session, &format!("run Look --dashboard --no-open {flags}"));
    served.post("/unpause", "");
    let asking = served.once("the model is asked", |state| state["open"][0]["turn"] == 1);
    assert!(asking.to_string().len() < 20_000 && asking["open"][0]["picture"]["width"] == 1440);
    let (first, name, _) = served.events("").next().unwrap();
    assert_eq!(name, "state");

    ["{\"thought\": \"It is hunt", "er22, I think"].into_iter().for_each(|it| say.send(piece(it)).unwrap());
    let so_far = "{\"thought\": \"It is ${PIN}, I think";
    served.once("the reply is half there", |state| state["open"][0]["reply"] == so_far);
    assert_eq!(served.events("").next().unwrap().2["open"][0]["reply"], so_far);
    let mut resumed = served.events(&format!("Last-Event-ID: {first}\r\n")).peekable();
    assert_eq!(resumed.peek().unwrap().1, "delta");
    say.send(piece("\", \"actions\": [{\"done\": {\"answer\": \"yes\"}}]}") + LAST_PIECE).unwrap();
    drop(say);

    let events: Vec<_> = resumed.collect();
    assert!(events.iter().map(|it| it.0).eq(first + 1..=first + events.len() as u64));
    let heard: String =
        events.iter().filter(|it| it.1 == "delta").filter_map(|it| it.2["text"].as_str()).collect();
    assert!(heard.starts_with(so_far) && heard.ends_with("}}]}"), "{heard}");
    assert!(events.last().unwrap().2["closed"] == true && !format!("{events:?}").contains("hunt"));
    assert_eq!(served.end().0, 0);
}

#[test]
fn a_stalled_reader_holds_up_no_turn_and_is_given_the_whole_state() {
    let session = Session::on(DESK);
    let pause = session.path("run/PAUSED");
    // Together far more than the journal and the socket hold.
    let model = ScriptedModel::responding(move |number, _| {
        if number == 8 {
            std::fs::write(&pause, "").unwrap();
        }
        let reply = json!({"thought": "word ".repeat(40_000), "actions": [{"sleep": {"ms": number}}]});
        Response::new(200, piece(&reply.to_string()) + LAST_PIECE).header("Content-Type", "text/event-stream")
    });
    let served = Served::run(&session, &model, "Wait --mode tree --max-repeats 0 --out run");
    served.once("it has begun", |state| state["held"] == true);
    let (mut stalled, mut never_read) = (served.events(""), served.events(""));
    assert!(stalled.next().is_some() && never_read.next().is_some());
    served.post("/unpause", "");
    eventually("the last turn is asked for", || model.0.requests().len() >= 8);
    served.once("it waits at its gate", |state| state["held"] == true);

    let mut was_resynchronised = false;
    let caught_up = stalled.find(|(_, name, data)| {
        was_resynchronised |= name == "state";
        data["held"] == true && data["reason"] == "there is a PAUSED file"
    });
    assert!(caught_up.is_some() && was_resynchronised);
    assert_eq!(served.get("/turns").json()["turns"].as_array().unwrap().len(), 7);
    served.post("/stop", "");
    assert_eq!(served.end().1["status"], "stopped");
}
