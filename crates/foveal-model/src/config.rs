//! The config file. Each key is parsed as the flag of that name, so the two cannot differ.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{Args, FromArgMatches};
use foveal_core::error::{Error, Result};
use foveal_core::text::{closest, excerpt, inert, one_line};
use foveal_core::text_file::read_text;
use serde_json::Value;

use crate::choice::Choice;

pub(crate) const NAME: &str = "config.yaml";
const VERSION: u64 = 1;
const LARGEST: usize = 1 << 20;
const SHAPE: &str = "write one `key: value` on each line, such as `provider: ollama`";

/// Reads the given file or the default one. Only the default file may be missing.
pub(crate) fn read(given: Option<&Path>, home: &Path) -> Result<Choice> {
    let path = given.map_or_else(|| home.join(NAME), Path::to_owned);
    let name = path.display().to_string();
    let text = match File::open(&path) {
        Err(error) if given.is_none() && error.kind() == ErrorKind::NotFound => return Ok(Choice::default()),
        file => read_text(file, &name, LARGEST)?,
    };
    let choice = parse(&text).map_err(|error| error.prefixed(&name))?;
    Ok(Choice { model_dir: choice.model_dir.as_deref().map(|dir| resolved(dir, &path)), ..choice })
}

fn resolved(dir: &Path, file: &Path) -> PathBuf {
    match (dir.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => file.parent().unwrap_or(file).join(dir),
    }
}

fn parse(text: &str) -> Result<Choice> {
    let entries = match serde_saphyr::from_str(text) {
        Ok(Value::Object(entries)) => entries,
        Ok(Value::Null) => return Ok(Choice::default()),
        Ok(_) => return Err(Error::bad_input("it holds no keys", SHAPE)),
        // A snippet could show a password in a URL.
        Err(error) => return Err(Error::bad_input(inert(&error.without_snippet().to_string()), SHAPE)),
    };
    if let Some(version) = entries.get("version").filter(|it| !is_known_version(it)) {
        let message = format!("it is of version {version}, and this foveal reads version {VERSION}");
        return Err(Error::bad_input(message, "update foveal, or write `version: 1`"));
    }
    let command = Choice::augment_args(clap::Command::new("config").no_binary_name(true));
    let keys: Vec<&str> =
        command.get_arguments().map(|it| it.get_id().as_str()).filter(|&it| it != "config").collect();
    let mut words = Vec::new();
    for (written, value) in entries.iter().filter(|(key, _)| *key != "version") {
        let key = written.replace('-', "_");
        if !keys.contains(&key.as_str()) {
            return Err(unknown(written, &keys));
        }
        let value = match value {
            Value::Null => continue,
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return Err(Error::bad_input(format!("{written} takes one value"), SHAPE)),
        };
        words.push(format!("--{}={value}", key.replace('_', "-")));
    }
    let matches = command.clone().try_get_matches_from(words);
    matches.and_then(|it| Choice::from_arg_matches(&it)).map_err(|error| {
        let said = error.to_string();
        let said = said.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::bad_input(inert(&one_line(said)), "each key takes what the flag of that name takes")
    })
}

fn is_known_version(version: &Value) -> bool {
    version.as_f64().or_else(|| version.as_str()?.parse().ok()) == Some(VERSION as f64)
}

fn unknown(key: &str, keys: &[&str]) -> Error {
    let hint = match closest(key, keys.iter().copied().chain(["version"])) {
        _ if key.to_lowercase().ends_with("key") => {
            "keys are not kept in this file: set FOVEAL_API_KEY instead".into()
        }
        Some(hint) => hint,
        None => format!("its keys are: version, {}", keys.join(", ")),
    };
    Error::bad_input(format!("{} is not a key", excerpt(key)), hint)
}
