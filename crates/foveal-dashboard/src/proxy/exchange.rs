//! One chat completion: draws heat on its request, collects heat from its reply, and always records a turn.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use foveal_agent::record::{Timings, Turn, Usage};
use foveal_agent::reply::observe;
use foveal_core::error::{Code, Error};
use foveal_core::lock;
use foveal_model::{Answer, Delta, End, Sight};
use serde_json::json;

use super::Proxy;
use super::conversations::{Asking, Scene, Ticket};
use super::heat::Gesture;
use super::picture::{Attached, passed_through};
use super::recorder::Opening;
use super::redactor::Redactor;
use super::request::Chat;

const LONGEST_TEXT: usize = 100_000;
const LONGEST_NAME: usize = 200;
const LONGEST_MESSAGE: usize = 2000;
const BYTES_IN_A_TOKEN: u64 = 4;

pub struct Exchange {
    proxy: Arc<Proxy>,
    /// The turn's number in the record, or `None` if the record is too far behind to take it.
    number: Option<u32>,
    /// None once the turn is over.
    ticket: Option<Ticket>,
    redactor: Redactor,
    sight: Sight,
    scene: Scene,
    has_picture: bool,
    estimated_input: u64,
    began: Instant,
    sent: Instant,
    /// The reply's part of the turn, once the reply has ended.
    answered: Option<Turn>,
}

impl Exchange {
    /// Returns the exchange and the body to send upstream.
    pub fn open(
        proxy: Arc<Proxy>,
        mut body: Bytes,
        name: Option<String>,
        says_retry: bool,
        keys: Vec<String>,
    ) -> (Self, Bytes) {
        let (began, redactor, mut notices) = (Instant::now(), Redactor::new(keys), Vec::new());
        let chat = Chat::read(&body).unwrap_or_else(|| {
            notices
                .push("The request is not JSON with `messages`, so it went to the upstream unread.".into());
            Chat::default()
        });
        let name = name.or(chat.user);
        let asking = Asking::new(name.as_deref(), &body, says_retry || chat.has_history);
        let ticket = lock(&proxy.conversations).begin(&asking);

        let has_picture = chat.picture.is_some();
        let picture = chat.picture.map(|span| {
            let mut picture = Attached::at(span, &body)?;
            if !ticket.heat.is_empty() {
                body = picture.burn(&ticket.heat, &body)?;
            }
            Ok(picture)
        });
        let picture = picture.and_then(|it| it.map_err(|why: String| notices.push(passed_through(why))).ok());
        let size = if has_picture { picture.as_ref().map(|it| it.size) } else { ticket.scene.size };
        let sight = Sight::of(&chat.model, proxy.coords);
        let picture_tokens = picture.as_ref().map_or(0, |it| sight.tokens(it.size));

        let turn = Turn {
            conversation: name.map(|it| redactor.at_most(LONGEST_NAME, &it)),
            story: redactor.at_most(LONGEST_TEXT, &chat.story),
            prompt: redactor.at_most(LONGEST_TEXT, &chat.prompt),
            notices,
            ..Turn::default()
        };
        let number = proxy.recorder.open(Opening {
            turn,
            picture,
            model: redactor.at_most(LONGEST_NAME, &chat.model),
            instructions: redactor.at_most(LONGEST_TEXT, &chat.instructions),
            redactor: redactor.clone(),
        });
        let exchange = Self {
            proxy,
            number,
            scene: Scene { size, ..ticket.scene },
            ticket: Some(ticket),
            redactor,
            sight,
            has_picture,
            estimated_input: (chat.text_length as u64).div_ceil(BYTES_IN_A_TOKEN) + u64::from(picture_tokens),
            began,
            sent: Instant::now(),
            answered: None,
        };
        (exchange, body)
    }

    pub fn is_over(&self) -> bool {
        self.ticket.is_none()
    }

    pub fn hear(&self, delta: Delta) {
        if let Some(number) = self.number {
            self.proxy.recorder.hear(number, delta);
        }
    }

    /// Stores the heat of a reply that has ended. It may be called again when more is known, such as the usage.
    pub fn answer(&mut self, answer: Answer) {
        let Some(ticket) = &self.ticket else { return };
        let error = unfinished(answer.end);
        let observed = match error {
            None => observe(&answer.text, &answer.calls, self.scene.pointer),
            Some(_) => observe("", &[], self.scene.pointer),
        };
        let mut notices: Vec<_> = observed.faults.iter().map(|it| format!("No heat: {it}.")).collect();
        let (mut gestures, mut results) = (Vec::new(), Vec::new());
        for step in &observed.steps {
            let gesture = Gesture::of(step, self.sight, self.scene.size).unwrap_or_else(|why| {
                notices.push(format!("No heat: {why}."));
                None
            });
            gestures.extend(gesture);
            results.push(json!({"ok": true, "heat": gesture.is_some()}));
        }
        let scene = Scene { pointer: observed.pointer, ..self.scene };
        lock(&self.proxy.conversations).answer(ticket, self.has_picture, &gestures, scene);

        let calls = answer.calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
        let lines = Some(answer.text).filter(|it| !it.is_empty()).into_iter().chain(calls);
        let reply = lines.collect::<Vec<_>>().join("\n");
        let output = ((reply.len() + answer.thinking.len()) as u64).div_ceil(BYTES_IN_A_TOKEN);
        let usage =
            answer.usage.map_or(Usage { input: self.estimated_input, output, estimated: true }, |it| Usage {
                input: it.input,
                output: it.output,
                estimated: false,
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

    pub fn conclude(&mut self) {
        let turn = self.answered.take().unwrap_or_default();
        self.record(turn);
    }

    /// The reply goes on to the client, but the proxy cannot read it.
    pub fn lose_track(&mut self, why: &str) {
        if self.answered.is_none() {
            self.answer(Answer::default());
        }
        let notice = format!("No heat: the reply was passed on unread, since {why}.");
        self.answered
            .iter_mut()
            .filter(|it| it.reply.is_empty())
            .for_each(|it| it.notices.push(notice.clone()));
        self.conclude();
    }

    pub fn fail(&mut self, error: Error) {
        if let Some(ticket) = &self.ticket {
            lock(&self.proxy.conversations).take_back(ticket);
            let message = self.redactor.at_most(LONGEST_MESSAGE, &error.message);
            self.record(Turn { error: Some(Error { message, ..error }), ..Turn::default() });
        }
    }

    fn record(&mut self, turn: Turn) {
        let Some((_, number)) = self.ticket.take().zip(self.number) else { return };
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
            self.conclude();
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
