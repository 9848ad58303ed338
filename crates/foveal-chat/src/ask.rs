//! Sends one request to the model, and retries with less if the server refuses its length, pictures or tools.

use std::sync::atomic::Ordering::Relaxed;

use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::lock;
use foveal_model::{Answer, Delta, Model, Request};
use serde_json::json;
use tokio::sync::watch;

use crate::Chat;
use crate::conversation::{Conversation, Turn};
use crate::entry;
use crate::history::{Budget, History};
use crate::system_prompt::SystemPrompt;

/// The context window of a model that states none.
const DEFAULT_WINDOW: u64 = 100_000;
const SMALLEST_BUDGET: u64 = 1_000;
/// A limit in bytes, for a server that ignores the cap on a reply's tokens.
const LONGEST_REPLY: usize = 1 << 20;

pub struct Asked {
    pub answer: Answer,
    pub has_native_tools: bool,
    /// The pictures that the model was to answer were left out, since it takes none.
    pub is_without_pictures: bool,
}

pub async fn ask(chat: &Chat, model: &Model, conversation: &Conversation, turn: &Turn) -> Result<Asked> {
    let limits = &chat.model.limits;
    let (is_first, has_new_pictures) =
        entry::awaiting_a_reply(&lock(&conversation.state).entries, turn.number);
    let mut has_tools = !chat.has_text_tools && !limits.takes_no_tools.load(Relaxed);
    // The server may have another model by now, so a prompt's picture is always offered.
    let mut has_pictures = (is_first && has_new_pictures) || !limits.takes_no_pictures.load(Relaxed);
    let window =
        model.context().map_or(DEFAULT_WINDOW, u64::from).saturating_sub(model.reply_tokens().into());
    let mut tokens = Some(limits.budget.load(Relaxed)).filter(|&it| it > 0).unwrap_or(window);
    loop {
        let prompt = SystemPrompt::fitting(tokens, &chat.tools.all, has_tools);
        // A very small window has room only for a list of the tools in text.
        let is_native = !prompt.tools.is_empty();
        let budget = Budget {
            tokens: tokens.saturating_sub(prompt.cost),
            vision: model.vision(),
            has_tools: is_native,
            has_pictures,
        };
        let history = History::of(&lock(&conversation.state).entries, turn.number, budget);
        let (cost, messages) = (prompt.cost + history.cost(), history.messages(&conversation.folder).await);
        let request = Request {
            system: prompt.system,
            messages,
            tools: prompt.tools,
            is_a_prefix: true,
            ..Request::default()
        };
        let error = match stream_reply(model, &request, conversation, turn).await {
            Ok(answer) => {
                // Only a change that helped is remembered.
                limits.takes_no_tools.fetch_or(!has_tools, Relaxed);
                limits.takes_no_pictures.store(!has_pictures, Relaxed);
                limits.budget.store(tokens, Relaxed);
                return Ok(Asked {
                    answer,
                    has_native_tools: is_native,
                    is_without_pictures: has_new_pictures && !has_pictures,
                });
            }
            Err(error) => error,
        };
        let reason = if error.is(Cause::RequestTooLong) && cost / 2 >= SMALLEST_BUDGET && cost <= tokens {
            tokens = cost / 2;
            "the request was too long for the model, so older parts are left out"
        } else if has_pictures && error.is(Cause::ModelTakesNoPictures) {
            has_pictures = false;
            "the model takes no pictures, so they are left out"
        } else if is_native && error.is(Cause::ModelTakesNoTools) {
            has_tools = false;
            "the server takes no tools, so calls are written as text"
        } else {
            return Err(error);
        };
        start_over(conversation, turn, reason);
    }
}

fn start_over(conversation: &Conversation, turn: &Turn, reason: &str) {
    conversation.change(|state| {
        state.draft.restart();
        state.draft.note = reason.into();
    });
    turn.stream.send("assistant.retry", json!({"reason": reason}));
}

async fn stream_reply(
    model: &Model,
    request: &Request,
    conversation: &Conversation,
    turn: &Turn,
) -> Result<Answer> {
    let (give_up, mut given_up) = watch::channel(None);
    let mut length = 0;
    let mut on_delta = |delta| {
        let (is_thinking, piece) = match delta {
            Delta::Text(piece) => (false, piece),
            Delta::Thinking(piece) => (true, piece),
            // llama-server refuses tools with a 500, which is not worth waiting out.
            Delta::Retry { reason, cause: Some(cause @ Cause::ModelTakesNoTools), .. }
                if !request.tools.is_empty() =>
            {
                return drop(give_up.send(Some(Error::new(Code::ModelError, reason).cause(cause))));
            }
            Delta::Retry { reason, .. } => return start_over(conversation, turn, &reason),
        };
        length += piece.len();
        if length > LONGEST_REPLY {
            let error = Error::new(Code::ModelError, "the reply is over 1 MB, so it was ended");
            return drop(
                give_up.send(Some(error.hint("set a cap on a reply's tokens in the model's server"))),
            );
        }
        conversation.change(|state| match is_thinking {
            true => state.draft.thinking += &piece,
            false => state.draft.text += &piece,
        });
        turn.stream.delta(if is_thinking { "assistant.thinking" } else { "assistant.delta" }, &piece);
    };
    let reason = async { given_up.wait_for(Option::is_some).await.ok()?.clone() };
    let answer = tokio::select! {
        answer = model.ask(request, &mut on_delta) => answer,
        Some(error) = reason => Err(error),
    };
    give_up.send_replace(None).map_or(answer, Err)
}
