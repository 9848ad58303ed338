//! Collects a Chat Completions reply that a proxy is passing on to another client.

use serde_json::{Value, json};

use crate::answer::{Answer, End};
use crate::api_error::ApiError;
use crate::fault::Fault;
use crate::partial::PartialAnswer;
use crate::{Hear, openai};

#[derive(Default)]
pub struct StreamAccumulator(PartialAnswer);

impl StreamAccumulator {
    /// Takes an event of a stream, or a whole completion. An error says how the reply failed.
    pub fn take(&mut self, mut json: Value, hear: Hear) -> Result<(), String> {
        if let Some(api_error) = ApiError::within(&json) {
            return Err(api_error.said);
        }
        if let Some(Value::Array(choices)) = json.get_mut("choices") {
            // Of several choices an agent takes the first.
            choices.retain(|it| it["index"].as_u64().unwrap_or(0) == 0);
            choices.iter_mut().for_each(modernize);
        }
        openai::take(&json, &mut self.0, hear).map_err(|fault| match fault {
            Fault::Dropped(why) => why,
            _ => "it cannot be read".into(),
        })
    }

    /// Ends the stream. A reply that has not said how it ended then counts as complete.
    pub fn close(&mut self) {
        if self.0.has_begun {
            self.0.end.get_or_insert(End::Complete);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.0.end.is_some()
    }

    /// Returns the answer so far.
    pub fn answer(&self) -> Answer {
        self.0.clone().finish("", &mut drop)
    }
}

/// Clients that still send `functions` get a `function_call` back.
fn modernize(choice: &mut Value) {
    for key in ["delta", "message"] {
        if let Some(piece) = choice.get_mut(key)
            && piece["function_call"].is_object()
            && piece["tool_calls"].as_array().is_none_or(Vec::is_empty)
        {
            piece["tool_calls"] = json!([{"function": piece["function_call"]}]);
        }
    }
}

/// Returns the message in the body of an error response. It may repeat the API key.
pub fn error_message_in(body: &[u8]) -> String {
    ApiError::of_response(0, &Default::default(), body).said
}
