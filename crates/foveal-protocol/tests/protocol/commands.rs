//! Commands as data: the flags are the keys.

use clap::Parser;
use foveal_core::error::{Code, Error};
use foveal_protocol::command::{Click, Command};
use foveal_protocol::reply::Reply;
use foveal_protocol::steps::{Script, StepKind, Variables};
use serde_json::{Value, json};

#[derive(Parser)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

fn step(value: Value) -> Result<Command, Error> {
    match Script::from_model(&json!([value]), &Variables::default())?.steps.remove(0).kind {
        StepKind::Run(invocation) => Ok(invocation.command),
        other => panic!("{other:?}"),
    }
}

/// Each command line with the step that says the same.
fn pairs() -> Vec<(&'static str, Value)> {
    vec![
        ("open site.test --viewport 390x844", json!({"open": {"url": "site.test", "viewport": "390x844"}})),
        ("close", json!({"close": {}})),
        ("list", json!({"list": {}})),
        ("read --all --scope-id 4", json!({"read": {"all": true, "scope_id": 4}})),
        ("find --roles btn,lnk", json!({"find": {"roles": ["btn", "lnk"]}})),
        ("find --roles btn,lnk", json!({"find": {"roles": "btn,lnk"}})),
        ("click --text Go --no-auto-scope", json!({"click": {"text": "Go", "no_auto_scope": true}})),
        ("click --x 5 --y 6.5 --space norm", json!({"click": {"x": 5, "y": 6.5, "space": "norm"}})),
        ("hover --test-id menu --nth 2", json!({"hover": {"test_id": "menu", "nth": 2}})),
        ("type --id 3 --text hi --key Enter", json!({"type": {"id": 3, "text": "hi", "key": "Enter"}})),
        ("set-value --text To --value Ann", json!({"set-value": {"text": "To", "value": "Ann"}})),
        ("action --text Send", json!({"action": {"text": "Send"}})),
        ("select --target Size --option S,M", json!({"select": {"target": "Size", "option": "S,M"}})),
        ("select --id 3 --option S --option M", json!({"select": {"id": 3, "option": ["S", "M"]}})),
        ("press Mod+S", json!({"press": {"keys": "Mod+S"}})),
        ("scroll up --amount 30", json!({"scroll": {"direction": "up", "amount": 30}})),
        ("wait --text Busy --gone", json!({"wait": {"text": "Busy", "gone": true}})),
        ("assert --text Agree --checked", json!({"assert": {"text": "Agree", "checked": true}})),
        ("eval 1+1", json!({"eval": {"js": "1+1"}})),
        ("screenshot --clip 1,2,30,40", json!({"screenshot": {"clip": [1, 2, 30, 40]}})),
        ("screenshot --clip 1,2,30,40", json!({"screenshot": {"clip": "1,2,30,40"}})),
        ("look --no-focus --out a.png", json!({"look": {"no_focus": true, "out": "a.png"}})),
    ]
}

#[test]
fn a_step_is_a_command_as_data() {
    let click = Command::Click(Click { text: Some("Save".into()), ..Click::default() });
    assert_eq!(step(json!({"click": {"text": "Save"}})).unwrap(), click);
    assert_eq!(step(json!({"click": "Save"})).unwrap(), click);
}

#[test]
fn a_step_means_the_same_as_its_command_line() {
    for (line, data) in pairs() {
        let typed = CommandLine::parse_from(["foveal"].into_iter().chain(line.split(' '))).command;
        assert_eq!(step(data.clone()).map_err(|error| error.to_string()), Ok(typed.clone()), "{data}");
        assert_eq!(
            serde_json::from_value::<Command>(json!(typed)).unwrap(),
            typed,
            "it crosses the socket whole"
        );
        assert_eq!((typed.validate(), line.split(' ').next()), (Ok(()), Some(typed.name())));
    }
}

#[test]
fn an_unknown_key_is_an_error_that_names_it() {
    for (line, mut data) in pairs() {
        data[line.split(' ').next().unwrap()]["txet"] = json!("Save");
        assert!(step(data).unwrap_err().to_string().contains("txet"), "{line}");
    }
}

#[test]
fn a_malformed_step_is_an_error() {
    for data in [
        json!({"clack": {"text": "Save"}}),
        json!({"click": {"text": "Save"}, "hover": {"text": "Save"}}),
        json!({"click": {"scope-id": 3, "text": "Save"}}),
        json!({"click": {"id": "Save"}}),
        json!({"type": {"target": "To"}}),
        json!({"screenshot": {"clip": "1,2,3"}}),
        json!({}),
    ] {
        assert!(step(data.clone()).is_err(), "{data}");
    }
}

#[test]
fn a_step_that_no_surface_could_carry_out_is_bad_usage() {
    for data in [
        json!({"click": {}}),
        json!({"click": {"text": " "}}),
        json!({"click": {"x": 1}}),
        json!({"click": {"text": "Save", "x": 1, "y": 2}}),
        json!({"click": {"text": "Save", "id": 3}}),
        json!({"click": {"text": "Save", "nth": 0}}),
        json!({"press": {"keys": "Ctrl+"}}),
        json!({"wait": {"text": "Save", "gone": true, "count": 2}}),
        json!({"screenshot": {"clip": [0, 0, -5, 10]}}),
    ] {
        let error = step(data.clone()).unwrap_err();
        assert_eq!((error.code, Reply::from(error).exit_status()), (Code::BadInput, 2), "{data}");
    }
}
