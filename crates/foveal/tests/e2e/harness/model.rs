//! A model server that answers as a test scripts it, in OpenAI's protocol.

use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Response, Site};

const ROUTE: &str = "/v1/chat/completions";

/// The body of a request.
pub struct Asked(pub Value);

impl Asked {
    pub fn messages(&self) -> &[Value] {
        self.0["messages"].as_array().unwrap()
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.messages().iter().flat_map(|it| it["content"].as_array().into_iter().flatten())
    }

    pub fn text_of(message: &Value) -> String {
        match &message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|it| it["text"].as_str()).collect(),
            text => text.as_str().unwrap_or_default().into(),
        }
    }

    pub fn text(&self) -> String {
        self.messages().iter().map(Self::text_of).collect::<Vec<_>>().join("\n")
    }

    pub fn latest(&self) -> String {
        Self::text_of(self.messages().last().unwrap())
    }

    pub fn pictures(&self) -> Vec<Vec<u8>> {
        let urls = self.parts().filter_map(|it| it["image_url"]["url"].as_str());
        urls.map(|url| BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap()).collect()
    }

    #[track_caller]
    pub fn picture(&self) -> image::RgbImage {
        let [only] = &self.pictures()[..] else { panic!("a request has one picture") };
        image::load_from_memory(only).unwrap().into_rgb8()
    }

    /// The middle of what has this colour in the picture, in its pixels.
    #[track_caller]
    pub fn middle_of(&self, colour: [u8; 3]) -> (f64, f64) {
        let picture = self.picture();
        let hits: Vec<_> = picture.enumerate_pixels().filter(|it| it.2.0 == colour).collect();
        assert!(!hits.is_empty(), "the picture has no {colour:?}");
        let mean = |sum: u32| f64::from(sum) / hits.len() as f64;
        (mean(hits.iter().map(|it| it.0).sum()), mean(hits.iter().map(|it| it.1).sum()))
    }

    /// Returns that point on a scale from 0 to 1000.
    pub fn norm_of(&self, colour: [u8; 3]) -> (f64, f64) {
        let ((x, y), (width, height)) = (self.middle_of(colour), self.picture().dimensions());
        ((x * 1000.0 / f64::from(width)).round(), (y * 1000.0 / f64::from(height)).round())
    }

    /// The id of the `nth` element, from 0, that has these words after its id in the legend or the outline.
    #[track_caller]
    pub fn id(&self, words: &str, nth: usize) -> u64 {
        let latest = self.latest();
        let ids = latest.lines().filter(|line| line.contains(words)).filter_map(|line| {
            let before = &line[..line.find(words)?];
            before.rsplit_once('[')?.1.split(']').next()?.parse().ok()
        });
        ids.into_iter().nth(nth).unwrap_or_else(|| panic!("no {words} in {latest}"))
    }
}

pub struct ScriptedModel(pub Site);

impl ScriptedModel {
    /// `answer` gets the request's number, from 1.
    pub fn responding(answer: impl Fn(usize, &Asked) -> Response + Send + Sync + 'static) -> Self {
        let (site, count) = (Site::start(None), AtomicUsize::new(0));
        site.handle(ROUTE, move |request| {
            answer(
                count.fetch_add(1, Ordering::SeqCst) + 1,
                &Asked(serde_json::from_slice(&request.body).unwrap()),
            )
        });
        Self(site)
    }

    pub fn with(reply: impl Fn(usize, &Asked) -> String + Send + Sync + 'static) -> Self {
        Self::responding(move |number, asked| streamed(&reply(number, asked), "stop"))
    }

    /// The last reply is given again and again.
    pub fn saying<const N: usize>(replies: [impl ToString; N]) -> Self {
        let replies = replies.map(|it| it.to_string());
        Self::with(move |number, _| replies[number.min(N) - 1].clone())
    }

    pub fn flags(&self) -> String {
        format!("--base-url {} --model scripted", self.0.url("/v1"))
    }

    pub fn asked(&self) -> Vec<Asked> {
        let requests = self.0.requests().into_iter().filter(|it| it.target == ROUTE);
        requests.map(|it| Asked(serde_json::from_slice(&it.body).unwrap())).collect()
    }
}

/// Streams the reply in pieces, and reports 500 tokens in and 50 out.
pub fn streamed(text: &str, finish: &str) -> Response {
    let characters: Vec<char> = text.chars().collect();
    let pieces = characters
        .chunks(24)
        .map(|it| json!({"choices": [{"index": 0, "delta": {"content": String::from_iter(it)}}]}));
    let end = [
        json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 50}}),
    ];
    let events: String = pieces.chain(end).map(|event| format!("data: {event}\n\n")).collect();
    Response::new(200, events + "data: [DONE]\n\n").header("Content-Type", "text/event-stream")
}

/// A reply for `sight` and `tree` mode.
pub fn plan(actions: Value) -> String {
    json!({"thought": "On with it.", "actions": actions}).to_string()
}

pub fn done(answer: &str) -> String {
    plan(json!([{"done": {"answer": answer}}]))
}
