//! One request to a model: draws heat on its request, collects heat from its reply, and always records a turn.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use foveal_agent::record::{Timings, Turn, Usage};
use foveal_agent::reply::{observe, with_y_first};
use foveal_core::error::{Code, Error};
use foveal_core::lock;
use foveal_model::{Answer, Api, Delta, End, VisionProfile};
use serde_json::json;

use super::Proxy;
use super::conversations::{ActiveRequest, PointContext, RequestKey};
use super::heat::Gesture;
use super::past_heat::PictureKey;
use super::picture::{RequestPicture, passed_through};
use super::recorder::TurnStart;
use super::redactor::Redactor;
use super::request::{ChatRequest, PicturePlace};

const LONGEST_TEXT: usize = 100_000;
const LONGEST_NAME: usize = 200;
const LONGEST_MESSAGE: usize = 2000;
const BYTES_IN_A_TOKEN: u64 = 4;

/// What a request's path and headers say.
pub struct RequestHead {
    pub api: Api,
    /// The name of its conversation.
    pub name: Option<String>,
    pub model_in_path: Option<String>,
    pub says_retry: bool,
    pub keys: Vec<String>,
}

pub struct Exchange {
    pub api: Api,
    proxy: Arc<Proxy>,
    /// The turn's number in the record, or `None` if the record is too far behind to take it.
    number: Option<u32>,
    /// None once the turn is over.
    active: Option<ActiveRequest>,
    redactor: Redactor,
    vision: VisionProfile,
    context: PointContext,
    has_picture: bool,
    estimated_input: u64,
    began: Instant,
    sent: Instant,
    /// The reply's part of the turn, once the reply has ended.
    answered: Option<Turn>,
}

impl Exchange {
    /// Returns the exchange and the body to send upstream.
    pub fn open(proxy: Arc<Proxy>, mut body: Bytes, head: RequestHead) -> (Self, Bytes) {
        let RequestHead { api, name, model_in_path, says_retry, keys } = head;
        let (began, redactor, mut notices) = (Instant::now(), Redactor::new(keys), Vec::new());
        let mut chat = ChatRequest::read(&body, api).unwrap_or_else(|| {
            notices
                .push("The request is not JSON with `messages`, so it went to the upstream unread.".into());
            ChatRequest::default()
        });
        let name = name.or(chat.user);
        chat.model = model_in_path.unwrap_or(chat.model);
        let key = RequestKey::new(name.as_deref(), &body, says_retry || chat.has_history);
        let active = lock(&proxy.conversations).begin(&key);

        let key_of = |it: &PicturePlace| PictureKey::new(name.as_deref(), it.message, &body[it.span.clone()]);
        let past_heat = |it: PicturePlace| Some((lock(&proxy.past_heat).of(key_of(&it))?, it.span));
        let earlier = Vec::from_iter(chat.earlier_pictures.into_iter().filter_map(past_heat));
        if let Some(newest) = chat.picture.as_ref().filter(|_| api.is_a_vendors()) {
            lock(&proxy.past_heat).note(key_of(newest), &active.heat);
        }
        let has_picture = chat.picture.is_some();
        let picture = chat.picture.map(|PicturePlace { span, .. }| {
            let mut picture = RequestPicture::at(span, &body)?;
            if !active.heat.is_empty() {
                body = picture.add_heat(&active.heat, &body)?;
            }
            Ok(picture)
        });
        let picture = picture.and_then(|it| it.map_err(|why: String| notices.push(passed_through(why))).ok());
        // From the end, so that the places of the others stay the same.
        for (heat, span) in earlier.into_iter().rev() {
            body =
                RequestPicture::at(span, &body).and_then(|mut it| it.add_heat(&heat, &body)).unwrap_or(body);
        }
        let size = if has_picture { picture.as_ref().map(|it| it.size) } else { active.context.size };
        let vision = VisionProfile::of(&chat.model, proxy.coords);
        let picture_tokens = picture.as_ref().map_or(0, |it| vision.tokens(it.size));

        let turn = Turn {
            conversation: name.map(|it| redactor.at_most(LONGEST_NAME, &it)),
            story: redactor.at_most(LONGEST_TEXT, &chat.story),
            prompt: redactor.at_most(LONGEST_TEXT, &chat.prompt),
            notices,
            ..Turn::default()
        };
        let number = proxy.recorder.open(TurnStart {
            turn,
            picture,
            model: redactor.at_most(LONGEST_NAME, &chat.model),
            instructions: redactor.at_most(LONGEST_TEXT, &chat.instructions),
            redactor: redactor.clone(),
        });
        let exchange = Self {
            api,
            proxy,
            number,
            context: PointContext { size, ..active.context },
            active: Some(active),
            redactor,
            vision,
            has_picture,
            estimated_input: (chat.text_length as u64).div_ceil(BYTES_IN_A_TOKEN) + u64::from(picture_tokens),
            began,
            sent: Instant::now(),
            answered: None,
        };
        (exchange, body)
    }

    pub fn is_over(&self) -> bool {
        self.active.is_none()
    }

    pub fn on_delta(&self, delta: Delta) {
        if let Some(number) = self.number {
            self.proxy.recorder.on_delta(number, delta);
        }
    }

    /// Stores the heat of a reply that has ended. It may be called again when more is known, such as the usage.
    pub fn answer(&mut self, answer: Answer) {
        let Some(active) = &self.active else { return };
        let error = unfinished(answer.end);
        let read = if self.vision.writes_y_first() { with_y_first(&answer) } else { answer.clone() };
        let observed = match error {
            None => observe(&read.text, &read.calls, self.context.pointer),
            Some(_) => observe("", &[], self.context.pointer),
        };
        let mut notices: Vec<_> = observed.faults.iter().map(|it| format!("No heat: {it}.")).collect();
        let (mut gestures, mut results) = (Vec::new(), Vec::new());
        for step in &observed.steps {
            let gesture = Gesture::of(step, self.vision, self.context.size).unwrap_or_else(|why| {
                notices.push(format!("No heat: {why}."));
                None
            });
            gestures.extend(gesture);
            results.push(json!({"ok": true, "heat": gesture.is_some()}));
        }
        let context = PointContext { pointer: observed.pointer, ..self.context };
        lock(&self.proxy.conversations).answer(active, self.has_picture, &gestures, context);

        let calls = answer.calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
        let lines = Some(answer.text).filter(|it| !it.is_empty()).into_iter().chain(calls);
        let reply = lines.collect::<Vec<_>>().join("\n");
        let output = ((reply.len() + answer.thinking.len()) as u64).div_ceil(BYTES_IN_A_TOKEN);
        let usage =
            answer
                .usage
                .map_or(Usage { input: self.estimated_input, output, cached: 0, estimated: true }, |it| {
                    Usage { input: it.input, output: it.output, cached: it.cached, estimated: false }
                });
        self.answered = Some(Turn {
            thinking: Some(answer.thinking).filter(|it| !it.is_empty()),
            reply,
            thought: Some(observed.thought).filter(|it| !it.is_empty()),
            actions: observed.steps,
            results,
            error,
            notices,
            usage,
            ..Turn::default()
        });
    }

    pub fn finish(&mut self) {
        let turn = self.answered.take().unwrap_or_default();
        self.record(turn);
    }

    /// The reply goes on to the client, but the proxy cannot read it.
    pub fn mark_unreadable(&mut self, why: &str) {
        if self.answered.is_none() {
            self.answer(Answer::default());
        }
        if let Some(turn) = self.answered.as_mut().filter(|it| it.reply.is_empty()) {
            turn.notices.push(format!("No heat: the reply was passed on unread, since {why}."));
        }
        self.finish();
    }

    pub fn fail(&mut self, error: Error) {
        if let Some(active) = &self.active {
            lock(&self.proxy.conversations).retract(active);
            let message = self.redactor.at_most(LONGEST_MESSAGE, &error.message);
            self.record(Turn { error: Some(Error { message, ..error }), ..Turn::default() });
        }
    }

    fn record(&mut self, turn: Turn) {
        let Some((_, number)) = self.active.take().zip(self.number) else { return };
        let ms = |from: Instant, to: Instant| ((to - from).as_secs_f64() * 10_000.0).round() / 10.0;
        let (began, sent, now) = (self.began, self.sent, Instant::now());
        let timings = Timings {
            observe_ms: ms(began, sent),
            model_ms: ms(sent, now),
            act_ms: 0.0,
            total_ms: ms(began, now),
        };
        self.proxy.recorder.close(Turn { turn: number, timings, ..turn });
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if self.answered.is_some() {
            self.finish();
        }
        let error = Error::new(Code::Stopped, "the client hung up before the reply had ended");
        self.fail(error.hint("if it timed out, give it longer"));
    }
}

fn unfinished(end: End) -> Option<Error> {
    let (message, hint) = match end {
        End::Complete => return None,
        End::CutOff => ("the reply was cut off", "let the agent ask for more tokens"),
        End::ContextFull => {
            ("the reply was cut off, with the model's window full", "let the agent send less")
        }
        End::Refused => ("the model refused", "see its reply"),
    };
    Some(Error::new(Code::ModelError, message).hint(hint))
}
