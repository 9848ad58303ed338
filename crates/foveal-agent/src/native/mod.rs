//! `--mode native`: the model calls the tool that its vendor trained it on. Each call becomes ordinary steps, which go
//! through the executor as in any mode.

mod anthropic;
mod gemini;
mod openai;
mod results;
mod steps;

use std::collections::HashSet;

use foveal_core::error::{Code, Error, Result};
use foveal_model::{Answer, Api, Image, Message, Part, ToolCall};
use serde_json::{Value, json};

use steps::{Call, Input, Wanted};

use crate::executor::{Executor, PointMapper};
use crate::reply::{Ending, Plan, require_whole};

/// How a model begins its last reply if it has not met the goal.
pub const GIVING_UP: &str = "I give up:";

pub struct ComputerTool {
    api: Api,
    input: Input,
    /// The ids of the tabs that the model has been told of.
    known_tabs: Option<HashSet<u64>>,
    results: Vec<Message>,
}

impl ComputerTool {
    pub fn new(api: Api) -> Self {
        Self { api, input: Input::default(), known_tabs: None, results: Vec::new() }
    }

    /// Returns a plan with no actions. A reply with no calls is the model's last.
    pub fn read(answer: &Answer) -> Result<Plan> {
        require_whole(answer)?;
        let text = answer.text.trim();
        if !answer.calls.is_empty() {
            return Ok(Plan { thought: text.into(), ..Plan::default() });
        }
        let ending = match text.split_once(GIVING_UP) {
            Some((_, reason)) => Ending::GiveUp { reason: reason.trim_start_matches('*').trim().into() },
            None if text.is_empty() => {
                return Err(Error::new(Code::ModelError, "the reply is empty")
                    .hint("make a call, or give the result"));
            }
            None => Ending::Done { answer: text.into() },
        };
        Ok(Plan { ending: Some(ending), ..Plan::default() })
    }

    pub fn take_results(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.results)
    }

    /// Runs the calls in order until one fails, and keeps a result for each. An error ends the run.
    pub async fn run(
        &mut self,
        calls: &[ToolCall],
        executor: &mut Executor<'_>,
        mapper: &mut PointMapper,
    ) -> Result<()> {
        let session = executor.supervised.session.clone();
        let tabs = if session.is_a_page && !calls.is_empty() { session.tabs().await } else { Vec::new() };
        self.known_tabs.get_or_insert_with(|| tabs.iter().map(|it| it.id).collect());
        self.input.tab = tabs.iter().find(|it| it.active).map(|it| it.id);
        let translated = Vec::from_iter(calls.iter().map(|call| self.translate(call)));
        executor.unreached =
            translated.iter().flatten().flat_map(|it| &it.actions).map(|it| it.step.clone()).collect();
        let mut has_failed = false;
        for (at, (call, translated)) in calls.iter().zip(translated).enumerate() {
            let mut parts = Vec::new();
            if let Ok(Call { warning: Some(warning), actions, .. }) = &translated
                && !has_failed
            {
                let step = actions.first().map_or_else(|| json!({&call.name: {}}), |it| it.step.clone());
                executor.supervised.confirm(warning, &step, executor.turn, executor.record).await?;
                parts.push(Part::Consent);
            }
            let wants_only_tabs = translated.as_ref().is_ok_and(|it| it.wanted == Wanted::Tabs);
            let outcome = match translated {
                _ if has_failed => {
                    Err(results::not_executed(self.api, session.is_a_page && call.name != "computer").into())
                }
                Ok(translated) => self.perform(translated, at + 1 == calls.len(), executor, mapper).await?,
                Err(fault) => Err(results::refuse(executor, call, fault)),
            };
            has_failed = outcome.is_err();
            match outcome {
                Ok(_) if wants_only_tabs => {}
                outcome => parts.extend(outcome.unwrap_or_else(|why| vec![Part::Text(why)])),
            }
            if session.is_a_page {
                let tabs = session.tabs().await;
                let known = self.known_tabs.get_or_insert_default();
                let opened =
                    tabs.iter().map(|it| it.id).filter(|&id| !has_failed && known.insert(id)).collect();
                parts.extend((!tabs.is_empty()).then_some(Part::Tabs { tabs, opened }));
            }
            self.results.push(Message::ToolResult { id: call.id.clone(), parts, is_error: has_failed });
        }
        if has_failed {
            self.input.release();
        }
        Ok(())
    }

    fn translate(&mut self, call: &ToolCall) -> Result<Call> {
        let arguments: Value = serde_json::from_str(&call.arguments).map_err(|error| {
            Error::bad_input(format!("the call's arguments are not JSON: {error}"), "make the call again")
        })?;
        let translate = match self.api {
            Api::Anthropic => anthropic::translate,
            Api::Gemini => gemini::translate,
            _ => openai::translate,
        };
        let outcome = translate(&mut self.input, &call.name, &arguments);
        let call = std::mem::take(&mut self.input.call);
        outcome.map(|()| call)
    }

    /// Returns the result's parts, or the text of a failure.
    async fn perform(
        &self,
        call: Call,
        is_last: bool,
        executor: &mut Executor<'_>,
        mapper: &mut PointMapper,
    ) -> Result<Result<Vec<Part>, String>> {
        let (first, count) = (executor.turn.results.len(), call.actions.len());
        let own = Vec::from_iter(executor.unreached.drain(..count));
        let has_succeeded =
            executor.carry_out(&Plan { actions: call.actions, ..Plan::default() }, mapper).await?;
        if let Some(fault) = executor.turn.error.take() {
            return Ok(Err(results::refuse_steps(executor, own, fault)));
        }
        let has_refs = self.api == Api::Anthropic && executor.supervised.session.is_a_page;
        let text = results::describe(&executor.turn.results[first..], count, has_refs);
        if !has_succeeded {
            return Ok(Err(text));
        }
        let session = &executor.supervised.session;
        let picture = |region| results::picture(session, mapper, region);
        let part = match call.wanted {
            // The next turn's picture is added to the last result.
            Wanted::Picture if is_last => Ok(Part::Text("This is the screen now.".into())),
            Wanted::Picture => picture(None).await,
            Wanted::Region(region) => picture(Some(region)).await,
            Wanted::Matches(query) => Ok(Part::Text(results::best_lines(&text, &query))),
            Wanted::Text(text) => Ok(Part::Text(text)),
            Wanted::Changes | Wanted::Tabs => Ok(Part::Text(results::within_limit(&text))),
        };
        Ok(part.map(|it| vec![it]).map_err(|error| error.to_string()))
    }
}

/// Adds the turn's picture to the last result, or else after the results.
pub fn add_picture(messages: &mut Vec<Message>, picture: Image, api: Api) {
    let last = messages.iter_mut().rev().find_map(|message| match message {
        Message::ToolResult { parts, is_error, .. } => Some((parts, *is_error)),
        _ => None,
    });
    // Anthropic's errors hold only text, and the result of a call about tabs only the tabs.
    let may_have_one = |parts: &[Part], is_error: bool| {
        api != Api::Anthropic
            || !(is_error
                || matches!(parts, [Part::Tabs { .. }])
                || parts.iter().any(|it| matches!(it, Part::Image(_))))
    };
    match last {
        Some((parts, is_error)) if may_have_one(parts, is_error) => {
            parts.insert(parts.len().min(1), Part::Image(picture))
        }
        _ => messages.push(Message::User(vec![Part::Image(picture)])),
    }
}
