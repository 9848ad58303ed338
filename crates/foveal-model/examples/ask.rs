//! Asks a real model one question, and prints each piece as it comes, to try out a server.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use foveal_core::error::{Error, Result};
use foveal_model::{Choice, Image, Message, Part, Request};

#[derive(Parser)]
struct Question {
    text: String,
    /// A PNG or JPEG file to send with it
    #[arg(long)]
    picture: Option<PathBuf>,
    /// A JSON schema for the reply
    #[arg(long, value_parser = |text: &str| text.parse::<serde_json::Value>())]
    schema: Option<serde_json::Value>,
    /// Cancel the question after this many milliseconds, and then ask it again
    #[arg(long)]
    cancel_after: Option<u64>,
    #[arg(long, env = "FOVEAL_HOME")]
    home: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().collect();
    if words.len() > 3 && words[1..3] == [foveal_os::SUPERVISOR_COMMAND, "--"] {
        return foveal_os::supervise(&words[3..]).into();
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    match runtime.block_on(ask(Question::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error { code, message, hint, .. }) => {
            eprintln!("{code:?}: {message}\nhint: {hint}");
            ExitCode::FAILURE
        }
    }
}

async fn ask(question: Question) -> Result<()> {
    let picture =
        question.picture.map(std::fs::read).transpose().map_err(|it| Error::io("read the picture", it))?;
    let parts = picture.map(|it| Part::Image(Image::new(it))).into_iter().chain([Part::Text(question.text)]);
    let messages = vec![Message::User(parts.collect())];
    let request = Request { messages, schema: question.schema, ..Request::default() };
    let model = question.choice.resolve(&question.home)?.start(&|line| eprintln!("{line}")).await?;
    println!("{model:?}, window {:?}, cap {}, {:?}", model.context(), model.reply_tokens(), model.vision());
    let mut hear = |delta| print!("{delta:?} ");
    if let Some(wait) = question.cancel_after.map(Duration::from_millis) {
        let is_cancelled = tokio::time::timeout(wait, model.ask(&request, &mut hear)).await.is_err();
        println!("\ncancelled: {is_cancelled}");
    }
    let answer = model.ask(&request, &mut hear).await;
    model.stop().await;
    answer.map(|answer| println!("\n{answer:?}"))
}
