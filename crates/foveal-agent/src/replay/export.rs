//! Exports a run as a `do` file or a Playwright test, with its recorded effects as assertions.

use std::fmt::Write;
use std::path::Path;

use foveal_core::error::{Error, Result};
use foveal_core::render::{Format, inline};
use foveal_core::text::{inert, one_line, shortened};
use foveal_os::write_whole;
use foveal_protocol::steps::FORMAT_VERSION;
use serde_json::{Map, Value, json};

use super::Replay;
use super::plan::ReplayPlan;
use crate::record::OWN_FILES;
use crate::start::{keys_of, recordable_keys};
use crate::summary::Summary;

const USUAL_FILE: &str = "steps.yaml";

impl Replay {
    /// Writes the steps to `file`, or by default into the run's folder.
    pub fn export(&self, file: Option<&Path>) -> Result<Summary> {
        let (run, config) = (&self.recorded.run, &self.task.config);
        let is_named = file.is_some();
        let file = file
            .map_or(self.recorded.folder.join(USUAL_FILE), |it| std::path::absolute(it).unwrap_or_default());
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if OWN_FILES.contains(&&*name) || name.ends_with(".png") || file.is_dir() {
            return Err(Error::bad_input(
                format!("{} cannot be the name of a step file", file.display()),
                "give one such as checkout.yaml",
            ));
        }
        let plan = ReplayPlan::of(&self.recorded, config.open.as_ref())?;
        if [".ts", ".js", ".mjs"].iter().any(|ending| name.ends_with(ending)) {
            let (text, warnings) = super::playwright::test_for(run, config.open.as_ref(), &plan)?;
            write_whole(&file, text.as_bytes())?;
            return Ok(Summary { ok: true, path: Some(file), warnings, ..Summary::default() });
        }
        let comment = |text: &str| format!("# {}\n", inert(&shortened(&one_line(text), 200)));
        let mut text = comment(&format!("Goal: {}", run.goal));
        let mut warnings = plan.warnings(&self.recorded);
        if self.lacks_its_application() {
            let warning =
                format!("the steps start no application: add a `launch` for {}", self.first_window());
            text += &comment(&format!("Take care: {warning}."));
            warnings.push(warning);
        }
        let _ = writeln!(text, "version: {FORMAT_VERSION}");
        let secrets = plan.secrets(&self.recorded);
        if !run.vars.is_empty() || !secrets.is_empty() {
            text += "vars:\n";
            for (name, value) in &run.vars {
                let value = inline(&value.replace("${", "$${"), Format::Yaml);
                let _ = writeln!(text, "  {}: {value}", inline(name, Format::Yaml));
            }
            for name in secrets {
                let advice = comment(&format!("give it with --secret {name}"));
                let _ = write!(text, "  {}: {advice}", inline(name, Format::Yaml));
            }
        }
        text += "steps:\n";
        let on = keys_of(&config.on);
        let line = |step: &Value| {
            let (name, keys) =
                step.as_object().and_then(|it| it.iter().next()).map_or(("", step), |it| (it.0, it.1));
            let keys = inline(&with_desktop_keys(name, keys, &on), Format::Yaml);
            format!("  - {}: {keys}\n", inline(&name, Format::Yaml))
        };
        let open = config.open.as_ref().map(|open| recordable_keys(open).map(|keys| json!({"open": keys})));
        let crop = self.task.options.crop.map(|region| json!({"crop": {"region": region}}));
        text.extend(open.transpose()?.iter().chain(&crop).map(line));
        for planned in &plan.0 {
            text.extend(planned.preconditions().iter().map(|keys| line(&json!({"assert": keys}))));
            if let Some(warning) = &planned.recorded.warning {
                text += &format!("  {}", comment(&format!("Take care: {warning}.")));
            }
            text += &line(&planned.recorded.step);
            let (required, forbidden) = plan.triggers(planned);
            let lists =
                [("brought", required), ("not_brought", forbidden)].into_iter().filter(|it| !it.1.is_empty());
            let triggers: Map<_, _> = lists.map(|(key, list)| (key.into(), json!(list))).collect();
            if !triggers.is_empty() {
                text += &line(&json!({"assert": triggers}));
            }
            text.extend(planned.recorded.expect.iter().map(|keys| line(&json!({"assert": keys}))));
        }
        // Normalizing a URL escapes the braces of a placeholder in it.
        let text = run
            .secrets
            .iter()
            .fold(text, |text, name| text.replace(&format!("$%7B{name}%7D"), &format!("${{{name}}}")));
        if !is_named && std::fs::read(&file).is_ok_and(|earlier| earlier != text.as_bytes()) {
            return Err(Error::bad_input(
                format!("{} is there already, and may hold your edits", file.display()),
                "name a file after --export, which is then replaced",
            ));
        }
        write_whole(&file, text.as_bytes())?;
        Ok(Summary { ok: true, path: Some(file), warnings, ..Summary::default() })
    }
}

/// Adds the part of the desktop that the run was on to a step's keys, unless the step names its own.
fn with_desktop_keys(name: &str, keys: &Value, on: &Map<String, Value>) -> Value {
    match keys {
        Value::Array(steps) if name == "try" => {
            let inner = steps.iter().filter_map(Value::as_object).flatten();
            inner.map(|(name, keys)| json!({name: with_desktop_keys(name, keys, on)})).collect()
        }
        Value::Object(own) if !matches!(name, "sleep" | "launch" | "open") => {
            let has_its_own = ["app", "pid", "desktop"].iter().any(|key| own.contains_key(*key));
            let added = on.iter().filter(|(key, _)| !has_its_own && !own.contains_key(*key));
            own.iter().chain(added).map(|(key, value)| (key.clone(), value.clone())).collect()
        }
        _ => keys.clone(),
    }
}
