//! Sets a model up as a user would, from flags and variables, and asks it.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use clap::Parser;
use foveal_core::error::{Code, Error, Result};
use foveal_model::{Answer, Choice, Delta, Image, Message, Model, Part, Request, Setup};
use foveal_os::Environment;

use crate::mock::{Mock, Reply};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    choice: Choice,
}

pub fn flags(line: &str) -> Result<Choice, clap::Error> {
    Flags::try_parse_from(["foveal"].into_iter().chain(line.split_whitespace())).map(|it| it.choice)
}

pub fn setup_in(home: &Path, line: &str, variables: &[(&str, &str)]) -> Result<Setup> {
    let environment = Environment::default().with(variables.iter().copied());
    Ok(flags(line).unwrap().resolve_in(home, environment)?.with_first_wait(Duration::from_millis(1)))
}

pub fn setup(line: &str, variables: &[(&str, &str)]) -> Result<Setup> {
    setup_in(tempfile::tempdir().unwrap().path(), line, variables)
}

/// The model, and the lines that the user was told.
pub async fn start(setup: Setup) -> (Result<Model>, String) {
    let logged = Mutex::new(Vec::new());
    let model = sendable(setup.start(&|line| logged.lock().unwrap().push(line.to_owned()))).await;
    (model, logged.into_inner().unwrap().join("\n"))
}

pub async fn model_with(line: &str, variables: &[(&str, &str)]) -> Model {
    start(setup(line, variables).unwrap()).await.0.unwrap()
}

/// The model `m` on this mock.
pub async fn model(mock: &Mock, more_flags: &str) -> Model {
    model_with(&format!("--base-url {} --model m {more_flags}", mock.url), &[]).await
}

fn sendable<F: Send>(future: F) -> F {
    future
}

pub async fn ask_with_deltas(model: &Model, request: &Request) -> (Result<Answer>, Vec<Delta>) {
    let mut deltas = Vec::new();
    let answer = sendable(model.ask(request, &mut |delta| deltas.push(delta))).await;
    (answer, deltas)
}

pub async fn ask(model: &Model, request: &Request) -> Result<Answer> {
    ask_with_deltas(model, request).await.0
}

/// Sends a greeting to a server that always gives this reply.
pub async fn outcome(reply: Reply) -> Result<Answer> {
    ask(&model(&Mock::giving([reply]).await, "").await, &greeting()).await
}

pub fn saying(messages: impl Into<Vec<Message>>) -> Request {
    Request { messages: messages.into(), ..Request::default() }
}

pub fn greeting() -> Request {
    saying([Message::user("Hello")])
}

/// The head of a PNG file, which is all that a client reads.
pub fn png(width: u32, height: u32) -> Image {
    let head = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice(), &width.to_be_bytes(), &height.to_be_bytes()];
    Image::new([head.concat(), vec![8, 2, 0, 0, 0, 0, 0, 0, 0]].concat())
}

pub fn picture() -> Part {
    Part::Image(png(64, 48))
}

pub fn waits(deltas: &[Delta]) -> Vec<Duration> {
    deltas
        .iter()
        .filter_map(|it| if let Delta::Retry { wait, .. } = it { Some(*wait) } else { None })
        .collect()
}

#[track_caller]
pub fn assert_error(error: &Error, code: Code, in_message: &str, in_hint: &str) {
    assert!(
        error.code == code && error.message.contains(in_message) && error.hint.contains(in_hint),
        "{error:?}"
    );
}

/// Runs one test in a process of its own, for what depends on the process: its variables, or its death.
pub fn rerun(test: &str, variables: &[(&str, &str)]) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env_clear().envs(variables.iter().copied()).kill_on_drop(true);
    command
}

pub fn as_message(answer: &Answer) -> Message {
    let Answer { text, calls, echo, .. } = answer.clone();
    Message::Assistant { text, calls, echo }
}
