//! The `help` tool: what the tool list leaves out.

use clap::ValueEnum;
use foveal_applets::{Applets, ToolReply};
use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::catalogue::{COMMANDS, Key, Kind, SHARED_KEYS, Spec};
use foveal_protocol::permissions::Permission;
use foveal_protocol::steps::{Variables, invocation_from_model};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::Server;
use crate::call::{only_key, optional_text};

/// Each control step's name, description and example.
const CONTROL_STEPS: [(&str, &str, &str); 5] = [
    (
        "if-exists",
        "Choose steps by whether a target, with the keys of `find`, is shown",
        r#"{"if-exists":{"text":"Accept"},"then":[{"click":{"text":"Accept"}}],"else":[]}"#,
    ),
    (
        "if-focused",
        "The same, by whether it has the focus",
        r#"{"if-focused":{"text":"Search"},"then":[{"press":{"keys":"Enter"}}]}"#,
    ),
    (
        "for-each",
        "Run steps for each match; names are looked for in its row or card, or in a dialog that a step opened",
        r#"{"for-each":{"text":"Draft"},"steps":[{"click":{"text":"Edit"}},{"click":{"text":"Send"}}]}"#,
    ),
    (
        "try",
        "Run steps whose failure does not end the rest",
        r#"{"try":[{"click":{"text":"Dismiss","timeout":1}}]}"#,
    ),
    ("sleep", "Pause; `wait` is surer", r#"{"sleep":{"ms":500}}"#),
];

const ERRORS: &str = "Error codes. Each error has a hint, and `acted` says whether the surface got any input:
  not_found, ambiguous: take an id from `candidates`, or narrow with near, nth or roles
  covered, disabled, readonly: deal with what is in the way first
  stale: `read` or `look` again
  value_mismatch, assertion_failed, script_error, navigation_failed: it did not turn out as asked
  timeout: see what happened, then give a longer `timeout`
  gone, no_surface: `open` or `launch`
  denied: only the user can allow it, with the flag that is named
  bad_input, too_large, unsupported, unavailable, io: the same call will fail again";

pub fn answer(server: &Server, arguments: JsonObject) -> Result<ToolReply> {
    let text = match optional_text("command", only_key("help", "command", arguments)?)? {
        Some(name) if !name.is_empty() => help_on(&name)?,
        _ => overview(server),
    };
    Ok(ToolReply { text, ..ToolReply::default() })
}

fn overview(server: &Server) -> String {
    let mut lines = vec![
        r#"Commands. Each is a step of `do`, as {"NAME":{KEYS}}; help {"command":NAME} gives its keys:"#
            .to_owned(),
    ];
    lines.extend(COMMANDS.iter().map(|spec| format!("  {}: {}", spec.name, spec.about)));
    lines.push("Keys that every command takes:".into());
    lines.extend(SHARED_KEYS.iter().map(|key| format!("  {}: {}", key.name, key.help)));
    lines.push("Control steps:".into());
    lines.extend(CONTROL_STEPS.map(|(name, about, example)| format!("  {name}: {about}: {example}")));
    lines.push(ERRORS.into());
    lines.push("What the user allows, with --allow:".into());
    for permission in Permission::value_variants() {
        let Some(value) = permission.to_possible_value() else { continue };
        let status = if server.permissions.allow.contains(permission) { "allowed" } else { "denied" };
        let about = value.get_help().map(ToString::to_string).unwrap_or_default();
        lines.push(format!("  {}: {status} ({about})", value.get_name()));
    }
    let folders: String =
        server.permissions.allow_dir.iter().map(|it| format!(", {}", it.display())).collect();
    let working = if server.has_a_working_folder { "the working folder, " } else { "" };
    lines.push(format!("Files: under {working}the client's roots, foveal's pictures{folders}"));
    if !server.permissions.allow_domain.is_empty() {
        lines.push(format!("Domains: only {}", server.permissions.allow_domain.join(", ")));
    }
    let shown =
        |(name, is_secret)| format!("${{{name}}}{}", if is_secret { " (secret: only to type)" } else { "" });
    let names: Vec<_> = server.variables.names().map(shown).collect();
    lines.push(format!("Variables: {}", if names.is_empty() { "none".into() } else { names.join(", ") }));
    lines.push(match server.is_session_named || server.has_a_working_folder {
        true => format!("The default session: {}", server.sessions.own.dir().name()),
        false => "The default session: that of the client's first root; `open` names it".into(),
    });
    lines.join("\n")
}

fn help_on(name: &str) -> Result<String> {
    let control = |(name, about, example)| format!("{name}: {about}\nExamples:\n  {example}");
    if let Some(step) = CONTROL_STEPS.into_iter().find(|it| it.0 == name.replace('_', "-")) {
        return Ok(control(step));
    }
    if let Some(tool) = Applets::mcp_tools().into_iter().find(|tool| tool.name == name) {
        let keys = &tool.parameters["properties"];
        return Ok(format!("{name}: {}\nKeys: {keys}", tool.description));
    }
    match (name, Spec::named(name)) {
        (_, Some(spec)) => Ok(help_on_command(spec)),
        ("do", _) => Ok(format!(
            "do: Run `steps`, a list. All are checked before any runs, each waits for its target until its \
             `timeout`, and the first failure ends them. A step is any command, or one of these.\n{}",
            CONTROL_STEPS.map(control).join("\n")
        )),
        ("help", _) => Ok("help: With `command`, its keys and examples; without, all commands".into()),
        _ => Err(Error::bad_input(
            format!("there is no command {}", excerpt(name)),
            "`help` with no argument lists them",
        )),
    }
}

fn help_on_command(spec: &Spec) -> String {
    let mut lines = vec![format!("{}: {}", spec.name, spec.about), "Keys:".into()];
    for key in &spec.keys {
        let kind = match &key.form {
            Some(form) => form.clone(),
            None if key.choices.is_empty() => key.kind.name().into(),
            None => key.choices.join("|"),
        };
        let list = if key.repeats { ", or a list" } else { "" };
        let required = if key.is_required { ", required" } else { "" };
        lines.push(format!("  {} ({kind}{list}{required}): {}", key.name, key.help));
    }
    lines.push("Examples:".into());
    let examples = spec.examples.iter().filter_map(|line| as_keys(spec, line));
    // Some command lines make no step, such as an `observe` with no end.
    let steps =
        examples.filter(|keys| invocation_from_model(&spec.name, keys, &Variables::default()).is_ok());
    lines.extend(steps.map(|keys| format!("  {}", json!({&spec.name: keys}))));
    lines.dedup();
    lines.join("\n")
}

/// Converts an example command line to a step's keys, dropping flags that only the command line has.
fn as_keys(spec: &Spec, line: &str) -> Option<Value> {
    let mut words = shlex::split(line)?.into_iter().skip(2).peekable();
    let mut positionals = spec.keys.iter().filter(|key| key.flag.is_none()).peekable();
    let (mut keys, mut has_flags) = (JsonObject::new(), true);
    while let Some(word) = words.next() {
        match word.strip_prefix("--").filter(|_| has_flags) {
            Some("") => has_flags = false,
            Some(flag) => match spec.all_keys().find(|key| key.flag.as_deref() == Some(flag)) {
                Some(key) if matches!(key.kind, Kind::Switch | Kind::Bool) => {
                    let word = words.next_if(|next| next.parse::<bool>().is_ok());
                    add(&mut keys, key, word.unwrap_or("true".into()));
                }
                Some(key) => add(&mut keys, key, words.next()?),
                None => drop(words.next()),
            },
            None => {
                add(&mut keys, positionals.peek()?, word);
                positionals.next_if(|key| !key.repeats);
            }
        }
    }
    Some(keys.into())
}

fn add(keys: &mut JsonObject, key: &Key, word: String) {
    let value = match key.kind {
        Kind::Text => None,
        Kind::Numbers => serde_json::from_str(&format!("[{word}]")).ok(),
        _ => serde_json::from_str(&word).ok(),
    };
    let value = value.unwrap_or(Value::String(word));
    match keys.entry(&key.name).or_insert(json!([])) {
        Value::Array(items) if key.repeats => items.push(value),
        slot => *slot = value,
    }
}
