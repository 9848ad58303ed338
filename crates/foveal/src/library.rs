//! What the Python and TypeScript libraries talk to: lines of JSON on standard input and output.
//!
//! A call is `{"id": 1, "command": "click", "keys": {…}, "folder": "/…"}`, and its answer `{"id": 1, "reply": {…}}`.
//! Calls run side by side, and `{"cancel": 1}` stops one. The end of the input ends this process, and
//! with it a session that it has started.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use foveal_client::{Client, SessionDir, Settings};
use foveal_core::error::{Error, Result};
use foveal_core::render::Format;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, ReplyArgs};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ObserveResult;
use foveal_protocol::steps::{Script, StepKind, invocation_from_program};
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, abortable};
use futures_util::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    command: String,
    keys: Value,
    /// What relative paths count from.
    folder: Option<PathBuf>,
    cancel: Option<u64>,
}

#[derive(Serialize)]
struct Answer {
    id: u64,
    reply: Reply,
}

/// With no name, the session is a new one of its own.
pub async fn serve(session: Option<&str>) -> Result<()> {
    let dir = session.map_or_else(|| SessionDir::temporary("script"), |name| SessionDir::named(Some(name)));
    let client = dir.map(Client::tied);
    let (sender, mut lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        io::stdin().lock().lines().map_while(io::Result::ok).try_for_each(|line| sender.send(line))
    });
    answer_calls(&client, &mut lines).await;
    if let Ok(client) = &client {
        client.shut_down().await;
        session.is_none().then(|| client.dir().remove_all_but_results());
    }
    Ok(())
}

/// Returns when the library has gone, and stops the calls that are under way.
async fn answer_calls(client: &Result<Client>, lines: &mut mpsc::UnboundedReceiver<String>) {
    let (mut running, mut handles) = (FuturesUnordered::new(), HashMap::<u64, AbortHandle>::new());
    loop {
        tokio::select! {
            line = lines.recv() => match line.as_deref().map(parse) {
                None => return,
                Some((_, Ok(Call { cancel: Some(id), .. }))) => handles.remove(&id).iter().for_each(AbortHandle::abort),
                Some((id, call)) => {
                    let (work, handle) = abortable(answer(client, id, call));
                    handles.insert(id, handle);
                    running.push(work);
                }
            },
            Some(ended) = running.next() => if let Ok(answer) = ended {
                handles.remove(&answer.id);
                let line = serde_json::to_string(&answer).unwrap_or_default() + "\n";
                if io::stdout().write_all(line.as_bytes()).is_err() {
                    return;
                }
            },
        }
    }
}

/// Returns the call with its id. That is the first number in the line, so even a call that cannot be read is answered.
fn parse(line: &str) -> (u64, Result<Call>) {
    let id = line.split(|c: char| !c.is_ascii_digit()).find_map(|it| it.parse().ok());
    let hint = "give text with no half of a surrogate pair, and finite numbers";
    let call = serde_json::from_str(line)
        .map_err(|error| Error::bad_input(format!("the call cannot be read: {error}"), hint));
    (id.unwrap_or_default(), call)
}

async fn answer(client: &Result<Client>, id: u64, call: Result<Call>) -> Answer {
    let reply = async { run(client.as_ref().map_err(Error::clone)?, call?).await };
    Answer { id, reply: reply.await.unwrap_or_else(Reply::from) }
}

async fn run(client: &Client, call: Call) -> Result<Reply> {
    let reply = ReplyArgs { budget: Some(u32::MAX), ..ReplyArgs::default() };
    let settings = Settings { format: Format::Json, reply, folder: call.folder, ..Settings::default() };
    if call.command == "do" {
        let mut script = Script::from_program(&call.keys["steps"])?;
        script.try_for_each(|step| {
            if let StepKind::Run(invocation) = &mut step.kind {
                ask_for_all(invocation);
            }
            Ok(())
        })?;
        return Ok(client.play(&script, &settings).await);
    }
    let mut invocation = invocation_from_program(&call.command, &call.keys)?;
    ask_for_all(&mut invocation);
    let (settings, mut events) = (settings.for_invocation(&invocation), Vec::new());
    let on_event = |event: Reply| {
        events.extend(event.take::<ObserveResult>().changes);
        true
    };
    let mut reply = client.stream(invocation.command, &settings, on_event).await;
    if let Some(result) = reply.get_mut::<ObserveResult>() {
        result.events = Some(events);
    }
    Ok(reply)
}

/// A reply is cut to save a model's tokens. A program would take the part for the whole.
fn ask_for_all(invocation: &mut Invocation) {
    match &mut invocation.command {
        _ if invocation.reply.budget.is_some() => {}
        Command::Read(read) => read.all |= !read.more,
        Command::Find(find) => find.all = true,
        Command::Markdown(markdown) => markdown.all = true,
        Command::Clipboard(clipboard) => clipboard.all |= clipboard.set.is_none(),
        _ => {}
    }
}
