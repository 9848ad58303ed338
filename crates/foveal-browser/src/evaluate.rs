//! Runs the user's script in the page's own world.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::shortened;
use serde_json::{Value, json};

use crate::bundle;
use crate::tab::Tab;
use crate::world::{Evaluated, RemoteValue};

const OBJECT_GROUP: &str = "foveal-eval";
const LARGEST_RESULT: usize = 8 << 20;

impl Tab {
    pub async fn evaluate(&self, script: &str) -> Result<Value> {
        let script = script.trim();
        let mut outcome = None;
        // As a console does: braces are an object if they can be, and `return` is allowed.
        if script.starts_with('{') && script.ends_with('}') {
            outcome = Some(self.run_script(&format!("({script}\n)")).await?)
                .filter(|it| !is_unparsed(it, "SyntaxError"));
        }
        let mut outcome = match outcome {
            Some(outcome) => outcome,
            None => self.run_script(script).await?,
        };
        if is_unparsed(&outcome, "SyntaxError: Illegal return") {
            outcome = self.run_script(&format!("(async () => {{{script}\n}})()")).await?;
        }
        let value = self.export(outcome).await;
        self.connection.post(
            &self.session,
            "Runtime.releaseObjectGroup",
            json!({"objectGroup": OBJECT_GROUP}),
        );
        value
    }

    async fn run_script(&self, script: &str) -> Result<Evaluated> {
        self.state().requests.note_input();
        let params =
            json!({"expression": script, "replMode": true, "userGesture": true, "objectGroup": OBJECT_GROUP});
        Ok(self
            .connection
            .call(&self.session, "Runtime.evaluate", params)
            .await
            .map_err(|it| self.classify(it))?)
    }

    async fn export(&self, outcome: Evaluated) -> Result<Value> {
        let result = result_or_error(outcome)?;
        let Some(object) = result.object_id else {
            // NaN, Infinity and big integers have no JSON value, only a description.
            check_size(result.value.as_ref().and_then(Value::as_str).unwrap_or_default())?;
            return Ok(result.value.or(result.description.map(Value::from)).unwrap_or_default());
        };
        let params = json!({
            "functionDeclaration": *bundle::EXPORT_VALUE,
            "objectId": object,
            "arguments": [{"objectId": object}],
            "awaitPromise": true,
        });
        let exported = self.connection.call(&self.session, "Runtime.callFunctionOn", params).await;
        let exported = result_or_error(exported.map_err(|it| self.classify(it))?)?.value.unwrap_or_default();
        let json = exported.as_str().unwrap_or("null");
        check_size(json)?;
        crate::json::parse(json).map_err(|error| {
            Error::new(Code::TooLarge, format!("the result cannot be returned: {error}"))
                .hint("return a flatter value")
        })
    }
}

/// Whether the script failed to compile, so that none of it ran. An error thrown while running has a stack.
fn is_unparsed(outcome: &Evaluated, error: &str) -> bool {
    let description = outcome.result.description.as_deref().unwrap_or_default();
    outcome.exception_details.is_some()
        && description.starts_with(error)
        && !description.contains("\n    at ")
}

fn result_or_error(outcome: Evaluated) -> Result<RemoteValue> {
    match outcome.exception_details {
        None => Ok(outcome.result),
        Some(thrown) => Err(Error::new(
            Code::ScriptError,
            format!("the script threw {}", shortened(&thrown.message(), 500)),
        )
        .hint("mend the script; it runs in the page's own world, and its last value is the result")),
    }
}

fn check_size(result: &str) -> Result<()> {
    if result.len() <= LARGEST_RESULT {
        return Ok(());
    }
    let message = format!("the result is {} bytes long", result.len());
    Err(Error::new(Code::TooLarge, message).hint(format!("return at most {LARGEST_RESULT} bytes")))
}
