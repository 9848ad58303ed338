//! Answers a conversation's prompts in order: asks the model, runs its tool calls, and asks again.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use foveal_core::error::{Code, Error, Result};
use foveal_model::{Answer, End, ToolCall};
use futures_util::FutureExt;
use serde_json::{Map, Value};

use crate::conversation::{Conversation, Turn};
use crate::entry::{EntryKind, Reply, ToolResult, TurnEnd};
use crate::{Chat, ask, text_calls};

const MOST_ROUNDS: usize = 25;
const MOST_CALLS: usize = 24;
/// The limit on consecutive replies whose calls could not run.
const MOST_BAD_REPLIES: usize = 3;

pub async fn answer_all(chat: Arc<Chat>, conversation: Arc<Conversation>, first: Arc<Turn>) {
    let mut next = Some(first);
    while let Some(turn) = next {
        let mut stop = turn.stop.subscribe();
        // Dropping the work is what stops the model and any tool.
        let ending = tokio::select! {
            biased;
            _ = stop.wait_for(|&it| it).map(drop) => Ok(TurnEnd::Stopped),
            ending = AssertUnwindSafe(answer(&chat, &conversation, &turn)).catch_unwind() => {
                ending.unwrap_or_else(|_| Err(Error::io("answer", "foveal panicked").hint("see its standard error")))
            }
        };
        next = conversation.finish(&turn, ending.unwrap_or_else(|error| TurnEnd::Failed { error }));
    }
}

async fn answer(chat: &Chat, conversation: &Conversation, turn: &Turn) -> Result<TurnEnd> {
    let model = chat.model.ready().await?;
    let mut bad_replies = 0;
    for _ in 0..MOST_ROUNDS {
        let asked = ask::ask(chat, &model, conversation, turn).await?;
        let Answer { mut text, thinking, mut calls, echo, end, .. } = asked.answer;
        let (has_tools, without_pictures) = (asked.has_native_tools, asked.is_without_pictures);
        if calls.is_empty() {
            (text, calls) = text_calls::split(&text, &|name| chat.tools.has(name), !has_tools);
        }
        let is_silent = text.is_empty();
        conversation.record(
            turn,
            EntryKind::Reply(Reply { text, thinking, calls: calls.clone(), echo, without_pictures }),
        )?;
        if calls.is_empty() {
            return turn_end(end, is_silent);
        }
        match check(&calls, end, has_tools) {
            Ok(arguments) => {
                bad_replies = 0;
                for (call, arguments) in calls.iter().zip(arguments) {
                    let outcome = chat.tools.run(call, arguments, conversation, &chat.pages).await;
                    conversation.record(turn, EntryKind::Result(outcome))?;
                }
            }
            Err(why) => {
                for call in &calls {
                    let result = ToolResult::failed(call, format!("Nothing was run: {why}"));
                    conversation.record(turn, EntryKind::Result(result))?;
                }
                bad_replies += 1;
                if bad_replies == MOST_BAD_REPLIES {
                    let message = format!(
                        "{MOST_BAD_REPLIES} replies in a row had tool calls that were broken or cut off"
                    );
                    return Err(Error::new(Code::ModelError, message).hint(
                        "ask for less at a time, give a higher --max-reply-tokens, or try another model",
                    ));
                }
            }
        }
    }
    Err(Error::new(
        Code::LimitReached,
        format!("the agent used tools {MOST_ROUNDS} times in a row without finishing"),
    )
    .hint("tell it to go on, if it should"))
}

fn turn_end(end: End, is_silent: bool) -> Result<TurnEnd> {
    let (message, hint) = match end {
        End::CutOff | End::ContextFull if !is_silent => return Ok(TurnEnd::CutOff),
        End::Complete => return Ok(TurnEnd::Done),
        End::Refused if !is_silent => return Ok(TurnEnd::Done),
        End::Refused => ("the model refused to answer", "put it another way"),
        End::CutOff => {
            ("the model used up its tokens before it said anything", "give a higher --max-reply-tokens")
        }
        End::ContextFull => {
            ("the model's window was full before it said anything", "start a new conversation")
        }
    };
    Err(Error::new(Code::ModelError, message).hint(hint))
}

/// A reply is checked whole before any of it runs. The error is for the model.
fn check(calls: &[ToolCall], end: End, has_tools: bool) -> Result<Vec<Map<String, Value>>, String> {
    match end {
        End::Complete if calls.len() > MOST_CALLS => {
            return Err(format!("a reply may have {MOST_CALLS} calls at most."));
        }
        End::Complete => {}
        End::Refused => return Err("the reply ended in a refusal.".into()),
        End::CutOff | End::ContextFull => {
            return Err(
                "your reply was cut off at its length limit. Send less in one call: create a small applet \
                first, and then add each file with a call of its own."
                    .into(),
            );
        }
    }
    let form = match has_tools {
        true => "one JSON object",
        false => r#"<tool_call>{"name": "NAME", "arguments": {…}}</tool_call>"#,
    };
    let read = |call: &ToolCall| {
        serde_json::from_str(&call.arguments).map_err(|error| {
            let name = &call.name;
            format!(
                "the arguments of {name} are not a valid JSON object ({error}). Call again with {form}, and escape \
                 quotes and line breaks in strings."
            )
        })
    };
    calls.iter().map(read).collect()
}
