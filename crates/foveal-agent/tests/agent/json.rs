use foveal_agent::reply::{Ending, read_json};
use foveal_core::error::Code;
use serde_json::json;

use crate::{done, names, steps};

const PLAN: &str = r#"{"thought": "Save it", "actions": [{"click": {"text": "Save"}}]}"#;

#[track_caller]
fn refusal(text: &str) -> String {
    let error = read_json(text).expect_err(text);
    assert_eq!(error.code, Code::BadInput);
    error.message
}

#[test]
fn a_plan_is_found_in_fences_prose_and_after_thinking() {
    for text in [
        PLAN.to_owned(),
        format!("```json\n{PLAN}\n```"),
        format!("I see [33] and {{name}} and a lone {{ here. It's: {PLAN} That's all."),
        format!("I could use {{\"back\": {{}}}} but will not.\n{PLAN}"),
        format!("<think>{{\"actions\": [\"back\"]}}</think>{PLAN}"),
        format!("{{\"actions\": [\"back\"]}} no</think>\n{PLAN}"),
        format!("{PLAN}\n\n{PLAN}"),
        format!("{PLAN}}}"),
        format!("[{PLAN}]"),
    ] {
        let plan = read_json(&text).expect(&text);
        assert_eq!((plan.thought.as_str(), steps(&plan)), ("Save it", json!([{"click": {"text": "Save"}}])));
    }
}

#[test]
fn slips_whose_meaning_is_sure_are_forgiven() {
    for text in [
        r#"{"actions": [{"click": {"text": "Save",},},],}"#,
        r#"{'thought': 'a "b"', 'actions': [{'click': {'text': 'Save'}}], 'done': False}"#,
        "{ // why not\n thought: \"two\nlines\", actions: [{click: {text: \"Save\"}}]}",
        r#"[{"click": {"text": "Save"}}]"#,
        "My step:\n```json\n{\"click\": {\"text\": \"Save\"}}\n```",
        r#"{"thought": "", "action": {"click": {"text": "Save"}}}"#,
        r#"{"actions": {"click": {"text": "Save"}}, "done": "", "give_up": null, "stuck": "no"}"#,
        r#"{"actions": [{"action": "click", "text": "Save"}]}"#,
        r#"{"thought": "x", "click": {"text": "Save"}}"#,
    ] {
        let plan = read_json(text).expect(text);
        assert_eq!(
            (steps(&plan), plan.ending, plan.stuck),
            (json!([{"click": {"text": "Save"}}]), None, None)
        );
    }
}

#[test]
fn braces_and_tags_in_strings_are_text() {
    let typed = json!([{"type": {"text": "} ] </think> {\"actions\": [\"back\"]} // <think>"}}]);
    assert_eq!(steps(&read_json(&json!({"actions": typed}).to_string()).unwrap()), typed);
}

#[test]
fn no_prefix_of_a_plan_is_a_plan() {
    let full = r#"{"thought": "a",
"actions": [
{"click": {"id": 1}}
,
{"done": {"answer": "b"}}
]
}"#;
    assert_eq!(read_json(full).unwrap().ending, done("b"));
    (0..full.len()).for_each(|end| drop(refusal(&full[..end])));
}

#[test]
fn the_inside_of_a_broken_object_is_not_the_reply() {
    for text in [
        "{\"thought\": \"say \"hi} now\", \"actions\":\n[{\"click\": {\"id\": 1}}]\n}",
        "\"thought\": \"x\", \"actions\": [\n{\"click\": {\"id\": 1}}\n]}",
        "\"actions\": [{\"click\": {\"id\": 1}}]",
        r#"{"reply": {"actions": ["back"]}, oops}"#,
        r#"{"actions": [{"click": {"x": 1 2, "y": 3}}]}"#,
    ] {
        refusal(text);
    }
    assert!(refusal(r#"{"actions": [{"click": {"id": 1}, "click": {"id": 2}}]}"#).contains("twice"));
}

#[test]
fn two_different_plans_are_refused() {
    let call = r#"<tool_call>{"name": "computer_use", "arguments": {"action": "wait"}}</tool_call>"#;
    for other in [r#"{"actions": ["back"]}"#, r#"{"done": "yes"}"#, call] {
        assert!(refusal(&format!("{PLAN}\n{other}")).contains("two different plans"));
    }
}

#[test]
fn thinking_alone_is_no_plan() {
    assert!(refusal(&format!("<think>{PLAN}")).contains("no JSON"));
    assert!(refusal(&format!("<think>{PLAN}</think> Hm.")).contains("no JSON"));
}

#[test]
fn an_ending_takes_many_forms() {
    for (text, answer) in [
        (r#"{"actions": [{"done": {"answer": "42"}}]}"#, "42"),
        (r#"{"actions": [{"done": {"answer": 42}}], "done": true}"#, "42"),
        (r#"{"actions": [{"done": {"answer": ["a"]}}]}"#, r#"["a"]"#),
        (r#"{"actions": ["done"]}"#, ""),
        (r#"{"done": "no"}"#, "no"),
        (r#"{"thought": "x", "actions": [], "done": true, "answer": "42"}"#, "42"),
        (r#"{"action": "done", "answer": "42"}"#, "42"),
    ] {
        assert_eq!(read_json(text).expect(text).ending, done(answer), "{text}");
    }
    let plan = read_json(r#"{"stuck": "Which one?", "give_up": {"reason": "lost"}}"#).unwrap();
    assert_eq!(plan.ending, Some(Ending::GiveUp { reason: "lost".into() }));
    assert_eq!(plan.stuck.as_deref(), Some("Which one?"));
}

#[test]
fn eight_steps_and_an_ending_are_the_most() {
    let read = |actions: String| read_json(&format!(r#"{{"actions": [{actions}]}}"#));
    let backs = |count| r#""back","#.repeat(count);
    assert_eq!(read(backs(8) + r#""done""#).unwrap().actions.len(), 8);
    assert!(read(backs(9)).unwrap_err().message.contains("more than 8"));
    assert!(
        read(format!(r#"{{"try": [{}]}}, "back""#, backs(7))).unwrap_err().message.contains("more than 8")
    );
    assert!(read(r#""done", "back""#.into()).unwrap_err().message.contains("after"));
    let nested = r#"{"if-exists": {"text": "a"}, "then": ["done"]}"#;
    assert!(read(nested.into()).unwrap_err().message.contains("inside a branch"));
    assert_eq!(read(String::new()).unwrap(), Default::default());
}

#[test]
fn steps_are_named_with_hyphens() {
    let text = r#"["back", {"set_value": {"id": 1, "value": "a"}}, {"then": "reload", "if_exists": {"id": 2}},
        {"action": {"id": 3, "action": "expand"}}]"#;
    let plan = read_json(text).unwrap();
    assert_eq!(names(&plan), ["back", "set-value", "if-exists", "action"]);
    assert_eq!(plan.actions[0].step, json!({"back": {}}));
    assert_eq!(plan.actions[2].step, json!({"if-exists": {"id": 2}, "then": [{"reload": {}}]}));
}

#[test]
fn boxes_and_points_become_x_and_y() {
    for point in [
        r#""box_2d": [10, 100, 30, 201]"#,
        r#""bbox_2d": [100, 10, 201, 30]"#,
        r#""point_2d": [150.5, 20]"#,
        r#""coordinate": [150.5, 20]"#,
    ] {
        let plan = read_json(&format!(r#"[{{"try": [{{"click": {{{point}}}}}]}}]"#)).unwrap();
        assert_eq!(steps(&plan), json!([{"try": [{"click": {"x": 150.5, "y": 20}}]}]));
    }
    let plan =
        read_json(r#"[{"drag": {"from": {"x": 1, "y": 2}, "to": {"box_2d": [0, 10, 2, 20]}}}]"#).unwrap();
    assert_eq!(steps(&plan), json!([{"drag": {"from": [1, 2], "to": [15, 1]}}]));
    assert!(refusal(r#"[{"click": {"box_2d": [1, 2, 3]}}]"#).contains("not a point"));
}

#[test]
fn native_syntax_stands_in_for_json_under_the_names_of_steps() {
    let plan = read_json("Thought: Go.\nAction: left_double(start_box='(1,2)')\ntype(content='a')").unwrap();
    assert_eq!((names(&plan), plan.thought.as_str()), (vec!["click", "type"], "Go."));
    let call = r#"{"name": "computer_use", "arguments": {"action": "right_click", "coordinate": [1, 2]}}"#;
    let bare = r#"{"action": "right_click", "coordinate": [1, 2]}"#;
    for text in [&format!("<tool_call>\n{call}\n</tool_call>"), call, bare] {
        assert_eq!(names(&read_json(text).expect(text)), ["click"]);
    }
}
