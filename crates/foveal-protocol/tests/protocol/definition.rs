//! Checks the table of commands against their flags.

use std::any::TypeId;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use foveal_protocol::catalogue::Invocation;

#[test]
fn the_table_has_each_commands_name_and_each_of_its_paths() {
    let mut grammar = Invocation::command();
    grammar.build();
    for definition in grammar.get_subcommands() {
        let is_a_path = |arg: &&clap::Arg| arg.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let given = definition.get_arguments().filter(|arg| arg.is_required_set() || is_a_path(arg));
        let words = given.map(|arg| match arg.get_long() {
            Some(flag) => format!("--{flag}=1,1"),
            None if arg.is_last_set() => "-- 1,1".into(),
            None => arg.get_possible_values().first().map_or("1,1", |it| it.get_name()).into(),
        });
        let line = Vec::from_iter([definition.get_name().into()].into_iter().chain(words)).join(" ");
        let mut command =
            Invocation::try_parse_from(line.split(' ')).unwrap_or_else(|error| panic!("{error}")).command;
        assert_eq!(command.name(), definition.get_name());
        assert_eq!(command.paths_mut().len(), definition.get_arguments().filter(is_a_path).count(), "{line}");
    }
}
