//! Tests that the examples in the docs, the skill file and the help are accepted by the real parsers.

use std::path::Path;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use foveal_protocol::steps::{Script, Variables};

use crate::cli::{Cli, TopCommand};

fn documents() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let all = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain(["README.md", "SKILL.md"].map(|it| root.join(it)));
    all.map(|path| {
        (path.file_name().unwrap().to_string_lossy().into(), std::fs::read_to_string(&path).unwrap())
    })
    .collect()
}

/// The text of each fenced block, with its language, and of each span in backticks.
fn code_of(document: &str) -> Vec<(&str, &str)> {
    let parts = document.split("```").enumerate();
    let code = parts.flat_map(|(position, part)| match position % 2 {
        1 => vec![part.split_once('\n').unwrap()],
        _ => part.split('`').skip(1).step_by(2).map(|span| ("", span)).collect(),
    });
    code.collect()
}

/// Returns the foveal command in a line, even if it is in a comment or follows another program's `--`.
fn command_in(line: &str) -> Option<Vec<String>> {
    let line = line.trim().trim_start_matches("# ");
    let start = if line.starts_with("foveal ") { 0 } else { line.find(" -- foveal ")? + 4 };
    let words = shlex::split(&line[start..]).unwrap_or_else(|| panic!("bad quoting: {line}"));
    Some(words.into_iter().take_while(|word| ![">", "|", "<"].contains(&word.as_str())).collect())
}

#[track_caller]
fn check(words: &[String], source: &str) {
    let words: Vec<&str> = words.iter().map(|word| if word == "COMMAND" { "click" } else { word }).collect();
    match Cli::try_parse_from(&words) {
        Ok(Cli { command: TopCommand::Command(command), .. }) => {
            assert_eq!(command.validate(), Ok(()), "{source}: {words:?}")
        }
        Ok(_) => {}
        Err(error) => assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{source}: {words:?}: {error}"),
    }
}

#[test]
fn every_command_in_the_docs_parses() {
    for (name, document) in documents() {
        let lines =
            code_of(&document).into_iter().filter(|it| it.0 != "text").flat_map(|(_, code)| code.lines());
        let count = lines.filter_map(command_in).map(|words| check(&words, &name)).count();
        assert!(
            count >= 8 || !["README.md", "SKILL.md"].contains(&name.as_str()),
            "{name} has {count} examples"
        );
    }
}

#[test]
fn every_script_in_the_docs_parses() {
    let mut variables = Variables::default();
    variables.set("PASSWORD", "hunter22".into(), true).unwrap();
    let mut count = 0;
    for (name, document) in documents() {
        let is_a_script = |(language, code): &(&str, &str)| {
            *language == "yaml" && (code.starts_with("- ") || code.contains("\nsteps:"))
        };
        for (_, script) in code_of(&document).into_iter().filter(is_a_script) {
            Script::parse(script, &variables).unwrap_or_else(|error| panic!("{name}: {error}"));
            count += 1;
        }
    }
    assert!(count >= 2);
}

#[test]
fn every_example_in_the_help_parses() {
    let cli = Cli::command();
    for command in cli.get_subcommands().filter(|it| !it.is_hide_set()).chain([&cli]) {
        let help = command.get_after_help().unwrap().to_string();
        let count =
            help.lines().filter_map(command_in).map(|words| check(&words, command.get_name())).count();
        assert!(count > 0, "{} has no example", command.get_name());
    }
}

#[test]
fn a_commands_own_help_begins_as_the_list_of_commands_has_it() {
    let (listed, mut built) = (Cli::command(), Cli::command());
    built.build();
    for command in listed.get_subcommands() {
        let own = built.find_subcommand(command.get_name()).unwrap();
        assert_eq!(
            (own.get_about(), own.get_long_about()),
            (command.get_about(), None),
            "{}",
            own.get_name()
        );
    }
}

#[test]
fn the_skill_says_what_to_do_on_each_error_code() {
    let source = include_str!("../../foveal-core/src/error.rs");
    let variants = source.split("pub enum Code {").nth(1).unwrap().split('}').next().unwrap();
    let table = crate::SKILL.replace('_', "");
    for variant in variants.split(',').map(str::trim).filter(|it| !it.is_empty()) {
        assert!(table.contains(&format!("| `{}` |", variant.to_lowercase())), "{variant}");
    }
}
