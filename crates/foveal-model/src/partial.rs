//! Collects the pieces of an answer as they arrive.

use serde_json::Value;

use crate::OnDelta;
use crate::answer::{Answer, End, Usage};
use crate::api::Api;
use crate::conversation::{Original, ProviderData, ToolCall, digest};
use crate::thinking::Splitter;

#[derive(Clone, Default)]
pub(crate) struct PartialAnswer {
    pub api: Api,
    /// The reply's blocks, items or parts, as a vendor's API gave them.
    pub blocks: Vec<Value>,
    /// Whether those hold something that the text and the calls do not.
    pub must_return_blocks: bool,
    /// Whether the words of the item under way have come in pieces.
    pub has_streamed_item: bool,
    pub splitter: Splitter,
    pub calls: Vec<PartialCall>,
    pub reasoning_details: Vec<Value>,
    /// Until the server has said how the reply ended, it is not whole.
    pub end: Option<End>,
    pub usage: Option<Usage>,
    pub is_refusal: bool,
    /// Whether anything came that has the shape of a reply.
    pub has_begun: bool,
    /// Whether the stream's last event came.
    pub is_closed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct PartialCall {
    pub index: Option<u64>,
    pub call: ToolCall,
    pub extra_content: Option<Value>,
}

impl PartialAnswer {
    /// Adds a call that has come whole.
    pub fn add_call(&mut self, id: &Value, name: &str, arguments: String) {
        let call = ToolCall { id: text_of(id).into(), name: name.into(), arguments };
        self.calls.push(PartialCall { call, ..PartialCall::default() });
    }

    /// Ends the stream. A reply that has not said how it ended then counts as complete.
    pub fn close(&mut self) {
        self.is_closed = true;
        self.end = self.end.or(self.has_begun.then_some(End::Complete));
    }

    pub fn finish(self, model: &str, on_delta: OnDelta) -> Answer {
        let (text, thinking) = self.splitter.finish(on_delta);
        let mut echo = ProviderData { reasoning_details: self.reasoning_details, ..ProviderData::default() };
        let mut calls: Vec<ToolCall> = Vec::new();
        for PartialCall { mut call, extra_content, .. } in self.calls {
            if call.id.is_empty() || calls.iter().any(|it| it.id == call.id) {
                call.id = format!("call_{:x}_{}", getrandom::u32().unwrap_or_default(), calls.len());
            }
            // In a reply that was cut off, no arguments means that they never came.
            if call.arguments.trim().is_empty() && self.end == Some(End::Complete) {
                call.arguments = "{}".into();
            }
            echo.extra_content.extend(extra_content.map(|it| (call.id.clone(), it)));
            calls.push(call);
        }
        if self.must_return_blocks {
            echo.original =
                Some(Original { api: self.api, digest: digest(&text, &calls), blocks: self.blocks });
        }
        if echo != ProviderData::default() {
            echo.model = model.into();
        }
        let end = if self.is_refusal { End::Refused } else { self.end.unwrap_or_default() };
        Answer { text, thinking, calls, echo, end, usage: self.usage }
    }
}

pub(crate) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Returns a count of tokens, which a server may leave out.
pub(crate) fn count_of(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}
