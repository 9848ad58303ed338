//! The commands and their keys as data, read off their definitions. Steps, tool schemas and help come from it.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::Duration;

use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Subcommand};
use serde_json::{Map, Value, json};

use crate::command::{Command, DesktopArgs, ReplyArgs};
use foveal_core::geometry::{Point, Rect, Size};
use foveal_core::lock;
use foveal_core::short_ids::ShortId;
use foveal_core::target::RowKey;

const LONGEST_TIMEOUT: f64 = 24.0 * 3600.0;

/// A command with the settings that may differ from one to the next.
#[derive(Debug, Clone, PartialEq, clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
pub struct Invocation {
    #[command(subcommand)]
    pub command: Command,
    /// The deadline in seconds [default: 10; 30 to load a page or launch]
    #[arg(long, global = true, value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub reply: ReplyArgs,
    #[command(flatten)]
    pub on: DesktopArgs,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_TIMEOUT).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("expected seconds, from 0 to {LONGEST_TIMEOUT}"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// True or false, where false is the same as leaving it out.
    Switch,
    Bool,
    Integer,
    Number,
    Text,
    /// A point or a rectangle: a list of numbers, or those as text with commas.
    Numbers,
}

#[derive(Debug, Clone)]
pub struct Key {
    pub name: String,
    /// `None` for a positional argument.
    pub flag: Option<String>,
    pub aliases: Vec<String>,
    pub kind: Kind,
    /// It takes a list of values too.
    pub repeats: bool,
    pub is_required: bool,
    pub is_a_path: bool,
    pub choices: Vec<String>,
    /// How a value of several parts is written, such as `WxH`.
    pub form: Option<String>,
    pub help: String,
}

#[derive(Debug, Clone)]
pub struct Spec {
    pub name: String,
    pub about: String,
    /// Example command lines, from its help.
    pub examples: Vec<String>,
    pub keys: Vec<Key>,
}

static WHOLE_GRAMMAR: LazyLock<clap::Command> = LazyLock::new(Invocation::command);
/// The grammar of each command that a step has named.
static GRAMMARS: Mutex<BTreeMap<String, clap::Command>> = Mutex::new(BTreeMap::new());
/// Each command's definition, and its spec once that is asked for. They are made without `Invocation`, or clap would add its
/// shared flags to each.
static DEFINITIONS: LazyLock<Vec<(clap::Command, OnceLock<Spec>)>> = LazyLock::new(|| {
    let all = Command::augment_subcommands(clap::Command::new("foveal"));
    all.get_subcommands().map(|it| (it.clone(), OnceLock::new())).collect()
});
pub static COMMANDS: LazyLock<Vec<&Spec>> =
    LazyLock::new(|| DEFINITIONS.iter().filter_map(|(it, _)| Spec::named(it.get_name())).collect());
/// The keys that every command takes.
pub static SHARED_KEYS: LazyLock<Vec<Key>> =
    LazyLock::new(|| WHOLE_GRAMMAR.get_arguments().map(Key::of).collect());

/// Returns a grammar with the shared flags and at most the one command. clap copies those flags into each command
/// before it parses, which with all of them takes most of a millisecond.
pub fn with_one_command(whole: &clap::Command, name: &str) -> clap::Command {
    clap::Command::new("foveal")
        .no_binary_name(whole.is_no_binary_name_set())
        .disable_help_flag(true)
        .disable_help_subcommand(true)
        .subcommand_required(true)
        .args(whole.get_arguments())
        .groups(whole.get_groups().cloned())
        .subcommands(whole.find_subcommand(name).cloned())
}

impl Key {
    fn of(arg: &Arg) -> Self {
        let is = |types: &[TypeId]| types.iter().any(|&it| arg.get_value_parser().type_id() == it);
        let integers = [
            TypeId::of::<u8>(),
            TypeId::of::<u32>(),
            TypeId::of::<u64>(),
            TypeId::of::<usize>(),
            TypeId::of::<ShortId>(),
        ];
        let kind = match arg.get_action() {
            ArgAction::SetTrue => Kind::Switch,
            _ if is(&[TypeId::of::<bool>()]) => Kind::Bool,
            _ if is(&integers) => Kind::Integer,
            _ if is(&[TypeId::of::<f64>(), TypeId::of::<Duration>()]) => Kind::Number,
            _ if is(&[TypeId::of::<Point>(), TypeId::of::<Rect>()]) => Kind::Numbers,
            _ => Kind::Text,
        };
        let choices = arg.get_value_parser().possible_values().filter(|_| kind == Kind::Text);
        let has_parts = kind == Kind::Numbers || is(&[TypeId::of::<Size>()]);
        Self {
            name: arg.get_id().to_string(),
            flag: arg.get_long().map(String::from),
            aliases: arg.get_all_aliases().into_iter().flatten().map(|it| it.replace('-', "_")).collect(),
            kind,
            repeats: matches!(arg.get_action(), ArgAction::Append),
            is_required: arg.is_required_set(),
            is_a_path: is(&[TypeId::of::<PathBuf>()]),
            choices: choices.into_iter().flatten().map(|it| it.get_name().into()).collect(),
            form: arg.get_value_names().and_then(<[_]>::first).filter(|_| has_parts).map(ToString::to_string),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
        }
    }
}

impl Spec {
    fn of(definition: &clap::Command) -> Self {
        let mut command = definition.clone().disable_help_flag(true);
        command.build();
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        Self {
            name: command.get_name().into(),
            about: command.get_about().map(ToString::to_string).unwrap_or_default(),
            examples: examples.lines().skip(1).map(|line| line.trim().into()).collect(),
            keys: command.get_arguments().map(Key::of).collect(),
        }
    }

    /// An underscore may stand for a hyphen, as in `set_value`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.replace('_', "-");
        let (definition, spec) = DEFINITIONS.iter().find(|(it, _)| it.get_name() == name)?;
        Some(spec.get_or_init(|| Self::of(definition)))
    }

    pub fn all_keys(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().chain(SHARED_KEYS.iter())
    }

    pub fn key(&self, name: &str) -> Option<&Key> {
        self.all_keys().find(|key| key.name == name || key.aliases.iter().any(|alias| alias == name))
    }

    /// The key that a bare value stands for, as in `press: Enter` or `click: Save`.
    pub fn main_key(&self) -> Option<&Key> {
        let positional = self.keys.iter().find(|key| key.flag.is_none());
        let text = self.keys.iter().find(|key| key.name == "text");
        positional.filter(|key| key.name != "point").or(text).or(positional)
    }
}

impl Invocation {
    pub fn new(command: Command) -> Self {
        Self { command, timeout: None, reply: ReplyArgs::default(), on: DesktopArgs::default() }
    }

    /// Returns the step that means this command, with only the keys that it gives. An internal command has none.
    pub fn step_for(command: &Command, on: &DesktopArgs) -> Option<Value> {
        let (whole, on) = (json!(command), json!(on));
        let (name, fields) = whole.as_object()?.iter().next()?;
        let given = |key: &Key| {
            let value = fields.get(&key.name).or(on.get(&key.name))?;
            let is_unset =
                value.is_null() || *value == json!([]) || (key.kind == Kind::Switch && *value == false);
            (!is_unset).then(|| (key.name.clone(), value.clone()))
        };
        Some(json!({name: Map::from_iter(Spec::named(name)?.all_keys().filter_map(given))}))
    }

    /// Returns a copy whose target is limited to the row of a `for-each` step, if there is one.
    pub fn limited_to(&self, row: Option<&RowKey>) -> Self {
        let mut limited = self.clone();
        row.into_iter().for_each(|row| limited.command.limit_to(row));
        limited
    }

    /// The first word is the command's name.
    pub(crate) fn from_words(words: Vec<String>) -> Result<Self, clap::Error> {
        let mut grammars = lock(&GRAMMARS);
        let grammar = grammars
            .entry(words[0].clone())
            .or_insert_with_key(|name| with_one_command(&WHOLE_GRAMMAR, name));
        Self::from_arg_matches_mut(&mut grammar.try_get_matches_from_mut(words)?)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::steps::{Variables, invocation_from_model};

    #[test]
    fn the_step_for_each_example_means_the_same_command() {
        let lines = COMMANDS.iter().filter(|it| it.name != "observe").flat_map(|it| &it.examples);
        let parsed = lines.filter_map(|line| Invocation::try_parse_from(&shlex::split(line)?[1..]).ok());
        for Invocation { command, on, .. } in parsed {
            let step = Invocation::step_for(&command, &on).unwrap();
            let again = invocation_from_model(command.name(), &step[command.name()], &Variables::default());
            assert_eq!(again.map(|it| (it.command, it.on)), Ok((command, on)), "{step}");
        }
    }
}
