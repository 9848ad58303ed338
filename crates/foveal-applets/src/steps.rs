//! Parses and runs a test's steps, refusing those that would reach outside the applet.

use std::path::PathBuf;
use std::time::Duration;

use foveal_client::{Client, Settings};
use foveal_core::error::{Code, Error, Result};
use foveal_protocol::command::Command;
use foveal_protocol::permissions::{Permission, Permissions};
use foveal_protocol::steps::{Script, StepKind, Variables};
use serde_json::Value;

use crate::headless::TestOutcome;

/// Short, since an applet has no network to wait for.
const STEP_TIMEOUT: Duration = Duration::from_secs(5);
const MOST_FAILURES: usize = 4;

/// Parses steps from a list, or from YAML or JSON in a string.
pub fn read(steps: &Value) -> Result<Script> {
    let none = Variables::default();
    let mut script = match steps {
        Value::String(text) if text.trim().is_empty() => Script::default(),
        Value::Array(list) if list.is_empty() => Script::default(),
        Value::String(text) => Script::parse(text, &none)?,
        Value::Object(file) if file.contains_key("steps") => Script::parse(&steps.to_string(), &none)?,
        Value::Object(_) => Script::from_model(&Value::Array(vec![steps.clone()]), &none)?,
        _ => Script::from_model(steps, &none)?,
    };
    script.try_for_each(|step| {
        let (StepKind::Run(invocation)
        | StepKind::If { test: invocation, .. }
        | StepKind::ForEach { test: invocation, .. }) = &mut step.kind
        else {
            return Ok(());
        };
        let name = invocation.command.name();
        if invocation.on.is_given() || leaves_the_applet(&invocation.command) {
            let error = Error::new(Code::Denied, format!("this `{name}` reaches outside the applet"))
                .hint("the applet is open already: click, type, press, assert, eval or reload in it");
            return Err(step.locate(error));
        }
        if let Command::Eval(eval) = &mut invocation.command {
            eval.js = format!("tester.evaluate({})", Value::from(eval.js.as_str()));
        }
        Ok(())
    })?;
    Ok(script)
}

fn leaves_the_applet(command: &Command) -> bool {
    use Command::*;
    command.chooses_the_surface()
        || matches!(command, Back {} | Forward {} | List {} | Menu(_) | Clipboard(_) | Observe(_) | Crop(_))
        || matches!(command, SaveState(_) | LoadState(_) | Download(_) | Window(_))
}

/// A model's default permissions plus `eval`, which `read` has turned into a message to the applet.
pub fn settings(folders: &[PathBuf]) -> Settings {
    let permissions =
        Permissions { allow: vec![Permission::Eval], allow_dir: folders.into(), ..Permissions::default() };
    Settings { permissions: Some(permissions), timeout: Some(STEP_TIMEOUT), ..Settings::default() }
}

/// A failed `assert` changes nothing, so the steps after it still run. Any other failure ends them.
pub async fn play(client: &Client, script: &Script, folders: &[PathBuf], outcome: &mut TestOutcome) {
    let is_an_assertion =
        |kind: &StepKind| matches!(kind, StepKind::Run(it) if matches!(it.command, Command::Assert(_)));
    let mut rest = &script.steps[..];
    while !rest.is_empty() && outcome.failures.len() < MOST_FAILURES {
        let reply = client.play(&Script { steps: rest.into() }, &settings(folders)).await;
        outcome.steps.extend_from_slice(reply.steps());
        let Some(error) = reply.error else { return };
        outcome.failures.push(error);
        let failed = outcome.steps.last().and_then(|it| it.step);
        match rest.iter().position(|step| Some(step.number) == failed && is_an_assertion(&step.kind)) {
            Some(at) => rest = &rest[at + 1..],
            None => return,
        }
    }
}
