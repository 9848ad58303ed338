//! Parses a step by turning its keys into a command line, so that a step always means what its flags do.

use clap::error::{ContextKind, ErrorKind};

use super::node::{Node, Shape};
use super::variables::{Author, Destination, Variables};
use crate::catalogue::{COMMANDS, Invocation, Key, Kind, Spec};
use crate::command::Command;
use foveal_core::error::{Error, Result};
use foveal_core::text::{closest, excerpt};

const CONTROL_STEPS: [&str; 5] = ["if-exists", "if-focused", "for-each", "try", "sleep"];

pub fn read(name: &Node, keys: &Node, variables: &Variables, author: Author) -> Result<Invocation> {
    let spec = spec_of(name)?;
    let given: Vec<(&Key, &Node)> = match (&keys.shape, spec.main_key()) {
        (Shape::Null, _) => Vec::new(),
        (Shape::Map(entries), _) => {
            entries.iter().map(|(key, value)| Ok((key_of(spec, key)?, value))).collect::<Result<_>>()?
        }
        (_, Some(key)) => vec![(key, keys)],
        (_, None) => {
            return Err(keys.error(format!("{} takes keys, not a bare value", spec.name), keys_hint(spec)));
        }
    };
    // In YAML a `#` begins a comment, so an empty value is usually a mistake.
    if let Some((key, value)) = given.iter().find(|(_, value)| value.is_null() && author == Author::User) {
        return Err(value.error(
            format!("{} has no value", key.name),
            "give one, in quotes if it is empty or begins with `#`",
        ));
    }
    let value_of =
        |key: &Key| given.iter().find(|(it, value)| it.name == key.name && !value.is_null()).map(|it| it.1);
    let (mut flags, mut positionals) = (vec![spec.name.clone()], vec!["--".to_owned()]);
    for key in spec.all_keys() {
        let Some(value) = value_of(key) else {
            if key.is_required {
                return Err(name.error(
                    format!("{} needs the key {}", spec.name, key.name),
                    format!("{}: {}", key.name, key.help),
                ));
            }
            continue;
        };
        for text in texts(spec, key, value, variables, author)? {
            match (&key.flag, key.kind) {
                (Some(flag), Kind::Switch) => {
                    flags.extend(value.to_bool(&key.name, &text)?.then(|| format!("--{flag}")))
                }
                (Some(flag), Kind::Bool) => {
                    flags.push(format!("--{flag}={}", value.to_bool(&key.name, &text)?))
                }
                (Some(flag), _) => flags.push(format!("--{flag}={text}")),
                // As flags, a point needs no other positional argument before it.
                (None, Kind::Numbers) if key.name == "point" && text.matches(',').count() == 1 => flags
                    .extend(
                        ["x", "y"]
                            .iter()
                            .zip(text.split(','))
                            .map(|(axis, it)| format!("--{axis}={}", it.trim())),
                    ),
                (None, _) => positionals.push(text),
            }
        }
    }
    flags.append(&mut positionals);
    let invocation = Invocation::from_words(flags).map_err(|error| explain(&error, spec, &given, name))?;
    if matches!(invocation.command, Command::Observe(_)) && invocation.timeout.is_none() {
        return Err(
            name.error("in a script, observe needs a timeout", "give `timeout` in seconds, or use `wait`")
        );
    }
    invocation.command.validate().and(invocation.on.validate()).map_err(|error| name.locate(error))?;
    Ok(invocation)
}

fn spec_of(name: &Node) -> Result<&'static Spec> {
    let text = name.text().unwrap_or_default();
    Spec::named(text).ok_or_else(|| {
        let names = || COMMANDS.iter().map(|it| it.name.as_str()).chain(CONTROL_STEPS);
        let hint = closest(text, names())
            .unwrap_or_else(|| format!("the steps are: {}", names().collect::<Vec<_>>().join(", ")));
        name.error(format!("{} is not a step", excerpt(text)), hint)
    })
}

fn key_of(spec: &'static Spec, key: &Node) -> Result<&'static Key> {
    let text = key.text().unwrap_or_default();
    spec.key(text).ok_or_else(|| {
        let pause =
            (spec.name == "wait" && text == "ms").then(|| "to pause, write `sleep: {ms: 500}`".into());
        let hint = pause
            .or_else(|| closest(text, spec.all_keys().map(|it| it.name.as_str())))
            .unwrap_or_else(|| keys_hint(spec));
        key.error(format!("{} has no key {}", spec.name, excerpt(text)), hint)
    })
}

fn keys_hint(spec: &Spec) -> String {
    format!("its keys are: {}", spec.all_keys().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "))
}

/// The key's values as the command line would have them.
fn texts(spec: &Spec, key: &Key, value: &Node, variables: &Variables, author: Author) -> Result<Vec<String>> {
    let destination = match (spec.name.as_str(), key.name.as_str()) {
        ("type", "text") | ("set-value", "value") => Destination::Typed,
        (_, "js") => Destination::Script,
        _ => Destination::Plain,
    };
    let scalar = |node: &Node| match node.text() {
        Some(_) => {
            let text = variables.fill_in(node, author, destination)?;
            // JSON has one kind of number, so a model may write 3.0 for 3.
            Ok(if key.kind == Kind::Integer { text.trim_end_matches(".0").to_owned() } else { text })
        }
        None if author == Author::Program => {
            let form = key.form.iter().map(|form| format!(", as {form}")).collect::<String>();
            Err(node.error(
                format!("{} takes one plain value", key.name),
                format!("give one string{form}: {}", key.help),
            ))
        }
        None => Err(node
            .error(format!("{} takes one plain value", key.name), "quote text that begins with `[` or `{`")),
    };
    let one = |node: &Node| match &node.shape {
        Shape::List(numbers) if key.kind == Kind::Numbers => {
            Ok(numbers.iter().map(scalar).collect::<Result<Vec<_>>>()?.join(","))
        }
        _ => scalar(node),
    };
    let is_one_rectangle = |items: &[Node]| {
        key.kind == Kind::Numbers && items.iter().all(|it| it.text().is_some_and(|it| !it.contains(',')))
    };
    match &value.shape {
        Shape::List(items) if key.repeats && (items.is_empty() || !is_one_rectangle(items)) => {
            items.iter().map(one).collect()
        }
        _ => Ok(vec![one(value)?]),
    }
}

/// Rewords clap's error in terms of the step's keys.
fn explain(error: &clap::Error, spec: &Spec, given: &[(&Key, &Node)], name: &Node) -> Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (argument, value) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let flag = argument.strip_prefix("--").and_then(|it| it.split([' ', '[']).next());
    let culprit = given.iter().find(|(key, _)| key.flag.as_deref() == flag);
    let Some((key, node)) =
        culprit.filter(|_| matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation))
    else {
        return name.error(format!("{} cannot take these values", spec.name), keys_hint(spec));
    };
    let hint = match (key.kind, std::error::Error::source(error)) {
        _ if !key.choices.is_empty() => format!("give one of: {}", key.choices.join(", ")),
        (Kind::Integer, _) => "give a whole number, from 0".into(),
        (Kind::Number, _) if key.name != "timeout" => "give a number".into(),
        (_, cause) => cause.map_or_else(|| key.help.clone(), ToString::to_string),
    };
    node.error(format!("{} cannot be {}", key.name, excerpt(&value)), hint)
}
