//! Parses a tool's arguments into a command or a script, and runs it.

use foveal_client::{Client, Settings};
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Look, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_protocol::steps::{Script, StepKind, Variables, invocation_from_model};
use rmcp::model::JsonObject;
use serde_json::Value;

pub enum Call {
    One(Box<Invocation>),
    Steps(Script),
}

impl Call {
    pub fn read(tool: &str, arguments: JsonObject, variables: &Variables) -> Result<Self> {
        if tool != "do" {
            let mut invocation = invocation_from_model(tool, &arguments.into(), variables)?;
            refuse_writing(&invocation.command)?;
            size_for_a_model(&mut invocation.command);
            return Ok(Self::One(Box::new(invocation)));
        }
        let steps = match only_key(tool, "steps", arguments)? {
            // Some models write a nested value as JSON in a string.
            Value::String(text) => serde_json::from_str(&text).unwrap_or(text.into()),
            steps => steps,
        };
        let mut script = Script::from_model(&steps, variables)?;
        script.try_for_each(|step| {
            if let StepKind::Run(invocation) = &mut step.kind {
                size_for_a_model(&mut invocation.command);
            }
            Ok(())
        })?;
        Ok(Self::Steps(script))
    }

    /// Whether allowing more folders would change the permission check's result.
    pub fn needs_folders(&self, client: &Client, settings: &Settings) -> bool {
        let precheck = |settings: &Settings| match self {
            Self::One(invocation) => {
                client.precheck(&invocation.command, &settings.for_invocation(invocation))
            }
            Self::Steps(script) => client.precheck_script(script, settings),
        };
        let mut anywhere = settings.clone();
        anywhere.permissions.iter_mut().for_each(|permissions| permissions.allow_dir.push("/".into()));
        // Windows has no folder that holds all others.
        let is_worth_asking = |error: &Error| cfg!(windows) && error.code == Code::Denied;
        precheck(settings).is_err_and(|error| is_worth_asking(&error) || precheck(&anywhere) != Err(error))
    }

    pub async fn run(&self, client: &Client, settings: &Settings) -> Reply {
        match self {
            Self::One(invocation) => {
                client.send(invocation.command.clone(), &settings.for_invocation(invocation)).await
            }
            Self::Steps(script) => client.play(script, settings).await,
        }
    }
}

pub fn only_key(tool: &str, key: &str, mut arguments: JsonObject) -> Result<Value> {
    let value = arguments.remove(key).unwrap_or_default();
    match arguments.keys().next() {
        Some(other) => Err(Error::bad_input(
            format!("{tool} has no key {}", excerpt(other)),
            format!("its keys are: {key}, session"),
        )),
        None => Ok(value),
    }
}

pub fn optional_text(key: &str, value: Value) -> Result<Option<String>> {
    serde_json::from_value(value)
        .map_err(|_| Error::bad_input(format!("{key} must be a name"), "give a string, or leave it out"))
}

/// Clients run a read-only tool without asking their user.
fn refuse_writing(command: &Command) -> Result<()> {
    let key = match command {
        Command::Look(look) if look.output.out.is_some() => "out",
        Command::Wait(wait) if wait.update => "update",
        _ => return Ok(()),
    };
    let name = command.name();
    Err(Error::bad_input(
        format!("the tool {name} is read-only, and `{key}` writes a file"),
        format!("give the same keys to a step of `do`: {{\"steps\": [{{\"{name}\": {{…}}}}]}}"),
    ))
}

fn size_for_a_model(command: &mut Command) {
    match command {
        Command::Look(Look { output, .. }) | Command::Screenshot(Screenshot { output, .. }) => {
            output.for_model = true
        }
        Command::ReadImage(read) => read.for_model = true,
        _ => {}
    }
}
