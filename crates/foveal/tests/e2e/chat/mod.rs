//! `foveal chat`, through its API and in a real browser that foveal itself drives. Only the model is scripted.

mod api;
mod applets;
mod built_in;
mod calls;
mod page;
mod stalling;
mod storage;
mod tabs;
mod vendors;

use std::io::BufRead;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::dashboard::served::Served;
use crate::harness::model::{Asked, streamed};
use crate::harness::{Response, Session, eventually};

struct Chat(Served);

impl Chat {
    fn start(session: &Session, flags: &str) -> Self {
        Self(Served::start(session, &format!("chat --no-open {flags}")))
    }

    /// Gives the stream's id.
    #[track_caller]
    fn send(&self, message: Value) -> String {
        let answer = self.0.post("/api/message", &message.to_string()).json();
        answer["streamId"].as_str().unwrap_or_else(|| panic!("{answer}")).into()
    }

    /// It reads only as far as it is asked to.
    fn events(&self, stream: &str, headers: &str) -> impl Iterator<Item = Value> + use<> {
        let reader = self.0.begin(&format!("GET /api/stream/{stream}"), &(self.0.bearer() + headers), "");
        let mut lines = reader.lines().map_while(Result::ok);
        std::iter::from_fn(move || {
            let mut field = |name: &str| lines.find_map(|line| line.strip_prefix(name).map(String::from));
            let (name, event) = (field("event: ")?, field("data: ")?.parse::<Value>().unwrap());
            assert_eq!(event["type"], name);
            Some(event)
        })
    }

    fn all(&self, stream: &str) -> Vec<Value> {
        self.events(stream, "").collect()
    }

    #[track_caller]
    fn say(&self, prompt: &str) -> Vec<Value> {
        self.all(&self.send(json!({"prompt": prompt})))
    }
}

fn of_type<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events.iter().filter(|it| it["type"] == name).collect()
}

fn text_of(events: &[Value], name: &str) -> String {
    of_type(events, name).iter().map(|it| it["content"].as_str().unwrap()).collect()
}

fn saying(text: &str) -> Response {
    streamed(text, "stop")
}

/// Each call is a name, and its arguments as the model wrote them.
fn writing_calls(calls: &[(&str, &str)], finish: &str) -> Response {
    let call = |(index, (name, arguments)): (usize, &(&str, &str))| json!({"index": index, "type": "function", "function": {"name": name, "arguments": arguments}});
    let calls: Vec<Value> = calls.iter().enumerate().map(call).collect();
    let event = json!({"choices": [{"index": 0, "delta": {"tool_calls": calls}, "finish_reason": finish}]});
    Response::new(200, format!("data: {event}\n\ndata: [DONE]\n\n"))
        .header("Content-Type", "text/event-stream")
}

fn calling(name: &str, arguments: Value) -> Response {
    writing_calls(&[(name, &arguments.to_string())], "tool_calls")
}

#[track_caller]
fn assert_each_call_has_its_result(asked: &Asked) {
    let messages = asked.messages();
    let calls = messages.iter().flat_map(|it| it["tool_calls"].as_array().into_iter().flatten());
    let results: Vec<&Value> = messages.iter().filter_map(|it| it.get("tool_call_id")).collect();
    assert_eq!(calls.map(|it| &it["id"]).collect::<Vec<_>>(), results);
}

fn png(width: u32, height: u32, colour: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(width, height, colour.into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// The user's browser, on the chat's page.
struct User(Session);

impl User {
    fn of(chat: &Chat, flags: &str) -> Self {
        let user = Self(Session::new());
        user.0.ok(&format!("open {} {flags}", chat.0.url));
        eventually("the page is connected", || !user.text_of("#model").starts_with("Connecting"));
        user
    }

    #[track_caller]
    fn press(&self, button: &str) {
        self.0.ok(&format!("wait --exact --text '{button}' --roles btn --timeout 30"));
        self.0.ok(&format!("click --exact --text '{button}' --roles btn"));
    }

    #[track_caller]
    fn send(&self, text: &str) {
        self.0.ok(&format!("type --target Message --exact --text '{text}' --key Enter"));
    }

    fn text_of(&self, selector: &str) -> String {
        let shown =
            format!("[...document.querySelectorAll('{selector}')].filter(it => it.checkVisibility())");
        self.0.eval(&format!("{shown}.map(it => it.innerText).join('|')")).as_str().unwrap_or_default().into()
    }

    #[track_caller]
    fn sees(&self, selector: &str, words: &str) {
        eventually(&format!("{selector} says {words}"), || self.text_of(selector).contains(words));
    }

    /// This also looks in the applet's frame.
    #[track_caller]
    fn finds(&self, words: &str) {
        self.0.ok(&format!("wait --text '{words}' --timeout 30"));
    }
}

fn saved_state(session: &Session, slug: &str) -> Value {
    let file = std::fs::read(session.path(&format!("home/applets/.state/{slug}.json")));
    file.map_or(Value::Null, |it| serde_json::from_slice(&it).unwrap())
}

fn write_applet(session: &Session, slug: &str, html: &str, script: &str) {
    let folder = session.path(&format!("home/applets/{slug}"));
    std::fs::create_dir_all(&folder).unwrap();
    let meta = json!({"name": slug}).to_string();
    for (name, text) in [("meta.json", meta.as_str()), ("content.html", html), ("script.js", script)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
}
