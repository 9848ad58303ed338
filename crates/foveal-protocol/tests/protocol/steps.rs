//! Scripts: what is read from them, and what is refused where.

use foveal_core::error::{Code, Error};
use foveal_protocol::catalogue::{COMMANDS, Invocation};
use foveal_protocol::command::Command;
use foveal_protocol::steps::{Script, StepKind, Variables};
use foveal_test_support::seeded;
use proptest::prelude::*;
use serde_json::json;

fn given() -> Variables {
    let mut variables = Variables::default();
    variables.set("WHO", "Ada ${PIN}".into(), false).unwrap();
    variables.set("PIN", "4711".into(), true).unwrap();
    variables
}

fn first(script: Result<Script, Error>) -> Invocation {
    match script.unwrap().steps.remove(0).kind {
        StepKind::Run(invocation) => *invocation,
        other => panic!("{other:?}"),
    }
}

fn typed(script: Result<Script, Error>) -> String {
    match first(script).command {
        Command::Type(typing) => typing.text,
        Command::Eval(eval) => eval.js,
        other => panic!("{other:?}"),
    }
}

#[test]
fn text_is_taken_as_it_was_written() {
    for written in ["007", "1.50", "no", "true", "1e3", "0x1F", "2027-03-01", "12:30", "-5", "--help"] {
        assert_eq!(typed(Script::parse(&format!("- type:\n    text: {written}"), &given())), written);
    }
    let from_python = "[\n\t{\"type\": {\"text\": \"\\u00e9\\ud83d\\ude42\\/\"}}\n]";
    assert_eq!(typed(Script::parse(from_python, &given())), "é🙂/");
    assert_eq!(typed(Script::from_model(&json!([{"type": {"text": 42, "target": null}}]), &given())), "42");
}

#[test]
fn variables_are_filled_in_once_and_given_ones_win() {
    let script = "vars: {WHO: Bob, A: '${WHO}!'}\nsteps:\n- type: {text: '${A} ${PIN} $${A} $5 ${ x }'}";
    assert_eq!(typed(Script::parse(script, &given())), "Ada ${PIN}! 4711 ${A} $5 ${ x }");
    assert_eq!(typed(Script::parse("- eval: '`${n}`'", &given())), "`${n}`");
    let invocation = first(Script::parse(
        "vars: {T: 2.5}\nsteps: [{click: {text: Go, timeout: '${T}', app: pad}}]",
        &given(),
    ));
    assert_eq!((invocation.timeout.unwrap().as_secs_f64(), invocation.on.app.unwrap()), (2.5, "pad".into()));
}

#[test]
fn a_model_gets_only_the_given_names_and_a_secret_only_at_the_keyboard() {
    let from_model = |step| Script::from_model(&json!([step]), &given());
    assert_eq!(typed(from_model(json!({"type": {"text": "${PIN} ${PATH}"}}))), "4711 ${PATH}");
    for step in [
        json!({"open": {"url": "http://a.test/${PIN}"}}),
        json!({"eval": {"js": "'${PIN}'"}}),
        json!({"type": {"target": "${PIN}", "text": "x"}}),
        json!({"try": [{"if-exists": "${PIN}", "then": []}]}),
        json!({"clipboard": {"set": "${PIN}"}}),
    ] {
        let error = from_model(step).unwrap_err();
        assert!(error.code == Code::Denied && !error.message.contains("4711"), "{error:?}");
    }
}

#[test]
fn an_error_names_its_line_its_cause_and_the_way_out() {
    for (script, line, cause, hint) in [
        ("- look\n- clik: Save", 2, "\"clik\" is not a step", "did you mean click?"),
        ("- click:\n    text: Save\n    exat: true", 3, "no key \"exat\"", "did you mean exact?"),
        ("- look\n- click:\n  text: Save", 3, "both \"click\" and \"text\"", "indentation"),
        ("- click:\n    text: A\n    nth: first", 3, "nth cannot be \"first\"", "whole number"),
        ("- click:\n    text: A\n    button: big", 3, "button cannot be", "left, right, middle"),
        ("- click:\n    text: A\n    text: B", 3, "given twice", "once"),
        ("- look\n- click:\n    selector: #go", 3, "selector has no value", "quotes"),
        ("- look\n- type: {target: To}", 2, "needs the key text", "What to type"),
        ("- look\n- press: Ctrl+", 2, "not a key chord", "Enter"),
        ("- look\n- click: {}", 2, "no target", "name one"),
        ("- try:\n  - if-exists: A\n    then:\n    - type: ${NOPE}", 4, "NOPE has no value", "--var"),
        ("- if-exists: A\n  than: []", 2, "\"than\" is not a key", "then"),
        ("- sleep: {ms: -1}", 1, "not a time", "ms: 500"),
        ("- look\n- screenshot: {clip: [1, 2, 3]}", 2, "clip cannot be", "X,Y,WIDTH"),
        ("- look\n- do: []", 2, "not a step", ""),
        ("- look\n- observe", 2, "needs a timeout", "wait"),
        ("future: 1\nversion: 2", 2, "version is \"2\"", "later"),
        ("- look\n---\n- look", 3, "second document", "file"),
        ("- look\n- click: {text: 'A}", 2, "", "YAML or JSON"),
        ("# nothing", 1, "no steps", "list"),
    ] {
        let error = Script::parse(script, &given()).unwrap_err();
        let is_right = error.message.starts_with(&format!("line {line}: ")) && error.message.contains(cause);
        assert!(is_right && error.hint.contains(hint) && error.code == Code::BadInput, "{script}: {error:?}");
    }
    let nested = json!([{"look": {}}, {"try": [{"click": {"txt": "A"}}]}]);
    assert!(
        Script::from_model(&nested, &given()).unwrap_err().message.starts_with("step 3: click has no key")
    );
}

#[test]
fn aliases_work_within_a_limit() {
    assert_eq!(Script::parse("- &go {click: Go}\n- *go", &given()).unwrap().steps.len(), 2);
    let doubling: String = (1..40).map(|n| format!("- &a{n} {{try: [*a{0}, *a{0}]}}\n", n - 1)).collect();
    let growing: String = (1..40).map(|n| format!("  V{n}: ${{V{0}}}${{V{0}}}\n", n - 1)).collect();
    for script in [
        format!("- &a0 look\n{doubling}"),
        format!("vars:\n  V0: text\n{growing}steps: [look]"),
        "- {sleep: {ms: 0}}\n".repeat(10_001),
        format!("{}look{}", "[{try: ".repeat(40), "}]".repeat(40)),
    ] {
        assert_eq!(Script::parse(&script, &given()).unwrap_err().code, Code::TooLarge);
    }
}

#[test]
fn every_key_says_what_it_is_for() {
    for spec in COMMANDS.iter() {
        assert!(
            spec.all_keys().all(|key| !key.help.is_empty()) && !spec.examples.is_empty(),
            "{}",
            spec.name
        );
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_text_reaches_its_command_whole(text in "[^$]*") {
        let step = json!([{"type": {"text": text}}]);
        prop_assert_eq!(typed(Script::from_model(&step, &given())), text.clone());
        prop_assert_eq!(typed(Script::parse(&step.to_string(), &given())), text);
    }
}
