//! A persona's file: who they are, where they start, and what they try.

use std::fs::File;
use std::path::Path;

use clap::{Args, FromArgMatches};
use foveal_client::home;
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{closest, excerpt};
use foveal_core::text_file::read_text;
use foveal_protocol::command::Open;
use foveal_protocol::steps::{Node, Shape};

use crate::options::Options;
use crate::record::Persona;

const FORMAT_VERSION: u64 = 1;
const LARGEST_FILE: usize = 1 << 20;
const MOST_GOALS: usize = 100;
const FORM: &str = "write `persona: {name, background, jobs_to_be_done}`, `url` and a list of `goals`";
/// The flags of `open` that `options` accepts.
const PAGE_OPTIONS: [&str; 8] =
    ["viewport", "scale", "locale", "timezone", "color_scheme", "headed", "allow_domain", "grid"];

#[derive(Debug, Clone)]
pub struct PersonaFile {
    pub persona: Persona,
    pub goals: Vec<String>,
    /// Its URL is empty if the file has none.
    pub open: Open,
    pub options: Options,
}

impl PersonaFile {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = read_text(File::open(path), &name, LARGEST_FILE)?;
        let folder =
            std::path::absolute(path).ok().and_then(|it| Some(it.parent()?.to_owned())).unwrap_or_default();
        Self::parse(&text, &folder).map_err(|error| error.prefixed(&name))
    }

    /// Parses the file's text. Paths in it are relative to `folder`.
    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let root = Node::parse(text)?;
        root.require_version(FORMAT_VERSION)?;
        require_keys(&root, "the file", &["version", "persona", "url", "goals", "auth", "options"])?;
        let who = root.get("persona").ok_or_else(|| root.error("there is no `persona`", FORM))?;
        require_keys(who, "persona", &["name", "background", "jobs_to_be_done"])?;
        let persona = Persona {
            name: text_of(who, "name")?.ok_or_else(|| who.error("the persona has no `name`", FORM))?,
            background: text_of(who, "background")?.unwrap_or_default(),
            jobs_to_be_done: texts_of(who, "jobs_to_be_done")?,
        };
        let goals = texts_of(&root, "goals")?;
        // To YAML, the number in "Cancel order #1234" begins a comment.
        let is_cut = |goal: &&String| {
            let rests = text.split(goal.as_str()).skip(1).filter_map(|rest| rest.strip_prefix(" #"));
            rests.into_iter().any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let is_quoted_elsewhere =
            |goal: &&String| goals.iter().any(|it| it.starts_with(&format!("{goal} #")));
        if let Some(goal) = goals.iter().find(is_cut).filter(|goal| !is_quoted_elsewhere(goal)) {
            let message = format!("the goal {} is cut short at a `#`", excerpt(goal));
            return Err(Error::bad_input(message, "put it in quotes"));
        }
        if goals.len() > MOST_GOALS {
            return Err(Error::new(Code::TooLarge, format!("there are over {MOST_GOALS} goals"))
                .hint("split the file"));
        }
        let (mut open, options) = options(root.get_set("options"))?;
        open.url = text_of(&root, "url")?.unwrap_or_default();
        if folder.join(&open.url).is_file() {
            open.url = folder.join(&open.url).display().to_string();
        }
        if let Some((node, login)) = root.get("auth").zip(text_of(&root, "auth")?) {
            if folder.join(&login).is_file() {
                open.state = Some(folder.join(login));
            } else if !login.contains(std::path::is_separator)
                && home()?.join("profiles").join(&login).is_dir()
            {
                open.profile = Some(login);
            } else {
                let hint =
                    "give a file from `foveal save-state`, by its path from this file, or a profile's name";
                return Err(node.error("`auth` names no saved login", hint));
            }
        }
        Ok(Self { persona, goals, open, options })
    }
}

fn require_keys(map: &Node, what: &str, known: &[&str]) -> Result<()> {
    if !matches!(map.shape, Shape::Map(_)) {
        return Err(map.error(format!("{what} must be a map of keys"), FORM));
    }
    let mut given = map.entries().iter().filter_map(|(key, _)| key.text());
    let typo = given.find(|key| !known.contains(key)).and_then(|key| closest(key, known.iter().copied()));
    map.require_keys(known, &typo.unwrap_or_else(|| format!("the keys of {what} are: {}", known.join(", "))))
}

fn plain(node: &Node, key: &str) -> Result<String> {
    let text = node.text().map(str::trim).filter(|text| !text.is_empty());
    text.map(String::from).ok_or_else(|| {
        node.error(
            format!("{key} takes plain text"),
            "put text that has `: ` or ` #` in it, or begins with `[` or `{`, in quotes",
        )
    })
}

fn text_of(map: &Node, key: &str) -> Result<Option<String>> {
    map.get_set(key).map(|node| plain(node, key)).transpose()
}

/// Returns the texts under a key that holds a list or a single text.
fn texts_of(map: &Node, key: &str) -> Result<Vec<String>> {
    match map.get(key).map(|node| &node.shape) {
        Some(Shape::List(items)) => items.iter().map(|item| plain(item, key)).collect(),
        _ => Ok(Vec::from_iter(text_of(map, key)?)),
    }
}

/// Parses `options`. Each key is a flag's name with underscores, and is parsed as that flag.
fn options(map: Option<&Node>) -> Result<(Open, Options)> {
    let mut grammar =
        Open::augment_args(Options::augment_args(clap::Command::new("options").no_binary_name(true)));
    let own = Options::augment_args(clap::Command::new("options"));
    let own: Vec<&str> = own.get_arguments().map(|it| it.get_id().as_str()).collect();
    let mut words = vec![String::new()];
    map.map(|map| require_keys(map, "options", &[&own[..], &["focus"], &PAGE_OPTIONS].concat()))
        .transpose()?;
    for (key, value) in map.into_iter().flat_map(Node::entries) {
        let name = key.text().unwrap_or_default();
        let flag = format!("--{}", name.replace('_', "-"));
        let is_switch =
            grammar.get_arguments().all(|it| it.get_id() != name || !it.get_action().takes_values());
        let text = match &value.shape {
            Shape::List(items) => {
                items.iter().map(|item| plain(item, name)).collect::<Result<Vec<_>>>()?.join(",")
            }
            _ if name == "only" && value.text() == Some("") => String::new(),
            _ => plain(value, name)?,
        };
        let word = match (is_switch.then(|| value.to_bool(name, &text)).transpose()?, name) {
            (None, _) => Some(format!("{flag}={text}")),
            (Some(true), _) => (name != "focus").then_some(flag),
            (Some(false), "focus" | "heat") => Some(format!("--no-{name}")),
            (Some(false), _) => None,
        };
        words.extend(word.filter(|word| !words.contains(word)));
        if grammar.try_get_matches_from_mut(&words).is_err() {
            let hint = format!("it takes what --{} does: see `foveal run --help`", name.replace('_', "-"));
            return Err(value.error(format!("{name} cannot be {}", excerpt(&text)), hint));
        }
    }
    let parsed = grammar
        .try_get_matches_from(words)
        .and_then(|it| Ok((Open::from_arg_matches(&it)?, Options::from_arg_matches(&it)?)));
    parsed.map_err(|error| Error::bad_input(error.to_string(), FORM))
}
