//! The reading of replies that someone else will act on.

use foveal_agent::reply::observe;
use foveal_model::ToolCall;
use foveal_test_support::seeded;
use proptest::prelude::*;
use serde_json::{Value, json};

fn in_text(text: &str) -> Vec<Value> {
    observe(text, &[], None).steps
}

fn in_call(name: &str, arguments: Value) -> Vec<Value> {
    let call = ToolCall { id: String::new(), name: name.into(), arguments: arguments.to_string() };
    observe("", &[call], Some([7.0, 8.0])).steps
}

fn click(x: u32, y: u32) -> Value {
    json!({"click": {"x": x, "y": y}})
}

#[test]
fn a_click_is_found_in_every_syntax_of_text() {
    for text in [
        "I see it.\nclick(10, 20)",
        "1. `left_click(x=10, y=20)`",
        "```python\npyautogui.click(10, 20)\n```",
        "Thought: Open it.\nAction: click(start_box='<|box_start|>(10,20)<|box_end|>')",
        "Thought: Open it. Action: click(point='<point>10 20</point>')",
        r#"Now <tool_call>{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [10, 20]}}</tool_call>"#,
        "<tool_call>\n<function=computer_use>\n<parameter=action>left_click</parameter>\n<parameter=coordinate>[10, 20]</parameter>\n</function>\n</tool_call>",
        "Here:\n```json\n{\"thought\": \"Go.\",\n \"actions\": [{\"click\": {\"x\": 10, \"y\": 20}}]}\n```",
        r#"{"actions": [{"try": [{"click": {"coordinate": [10, 20]}}]}]}"#,
        r#"{"thought": "Go.", "action": "click(10, 20)"}"#,
        r#"Action: {"action": "click", "x": 10, "y": 20}"#,
        r#"[{"type": "tap", "position": {"x": 10, "y": 20}}]"#,
        "<think>\nclick(1, 2)\n</think>\nclick(10, 20)",
    ] {
        assert_eq!(in_text(text), [click(10, 20)], "{text}");
    }
}

#[test]
fn what_is_only_mentioned_is_no_action() {
    for text in [
        "I could click(10, 20) next.",
        "click(10, 20) did nothing last time.",
        "click(10, 20)\n</think>\nI will wait.",
        r#"The form is {"click": {"x": 10, "y": 20}}, I believe."#,
        r#"Write `<tool_call>{"name": "click", "arguments": {"x": 10, "y": 20}}</tool_call>` for that."#,
        r#"{"x": 10, "y": 20, "type": "button"}"#,
    ] {
        assert_eq!(in_text(text), [] as [Value; 0], "{text}");
    }
}

#[test]
fn an_unreadable_call_costs_no_other() {
    let tagged =
        |x| format!(r#"<tool_call>{{"name": "click", "arguments": {{"x": {x}, "y": 2}}}}</tool_call>"#);
    for text in [
        "click(1, 2)\nclick(here, there)\nclick(3, 2)".to_owned(),
        "click(1, 2); click(5); click(3, 2)".into(),
        format!("{}\n<tool_call>{{\"name\": \"click\", </tool_call>\n{}", tagged(1), tagged(3)),
        r#"{"actions": [{"click": {"x": 1, "y": 2}}, {"click": {"x": ?}}, {"click": {"x": 3, "y": 2}}]}"#
            .into(),
    ] {
        let observed = observe(&text, &[], None);
        assert_eq!((observed.steps, observed.faults.len()), (vec![click(1, 2), click(3, 2)], 1), "{text}");
    }
    assert_eq!(in_text(&"click(1, 2)\n".repeat(9)).len(), 9);
}

#[test]
fn the_common_shapes_of_tools_are_read() {
    let right = json!({"click": {"x": 1, "y": 2, "right": true}});
    let double = json!({"click": {"x": 1, "y": 2, "double": true}});
    let drag = json!({"drag": {"from": [1, 2], "to": [3, 4]}});
    for (name, arguments, step) in [
        ("click", json!({"x": "1", "y": 2, "reason": "it is the button"}), &click(1, 2)),
        ("browser_mouse_click_xy", json!({"element": "Save", "x": 1, "y": 2}), &click(1, 2)),
        ("computer", json!({"action": "left_click", "coordinate": [1, 2]}), &click(1, 2)),
        ("computer", json!({"action": "left_click"}), &click(7, 8)),
        ("click", json!({"text": "Save"}), &json!({"click": {"text": "Save"}})),
        ("click", json!({"x": 1, "y": 2, "button": "Right"}), &right),
        ("computer", json!({"action": {"type": "click", "x": 1, "y": 2, "button": "right"}}), &right),
        ("rightClick", json!({"position": [1, 2]}), &right),
        ("click", json!({"x": 1, "y": 2, "double": true}), &double),
        ("mouse", json!({"action_type": "click", "x": 1, "y": 2, "clickCount": 2}), &double),
        ("drag", json!({"start": [1, 2], "end": {"x": 3, "y": 4}}), &drag),
        ("drag", json!({"x1": 1, "y1": 2, "x2": 3, "y2": 4}), &drag),
        ("mouse_drag", json!({"startX": 1, "startY": 2, "endX": 3, "endY": 4}), &drag),
        ("drag", json!({"path": [{"x": 1, "y": 2}, {"x": 9, "y": 9}, {"x": 3, "y": 4}]}), &drag),
        ("drag_and_drop", json!({"x": 1, "y": 2, "destination_x": 3, "destination_y": 4}), &drag),
        ("mobile_use", json!({"action": "swipe", "coordinate": [1, 2], "coordinate2": [3, 4]}), &drag),
        (
            "computer",
            json!({"action": "left_click_drag", "start_coordinate": [1, 2], "coordinate": [3, 4]}),
            &drag,
        ),
        (
            "computer",
            json!({"action": "left_click_drag", "coordinate": [3, 4]}),
            &json!({"drag": {"from": [7, 8], "to": [3, 4]}}),
        ),
        ("computer", json!({"action": "type", "text": "tea"}), &json!({"type": {"text": "tea"}})),
        ("plot", json!({"x": 1, "y": 2}), &json!({"plot": {"x": 1, "y": 2}})),
    ] {
        assert_eq!(in_call(name, arguments.clone()), std::slice::from_ref(step), "{name} {arguments}");
    }
    for text in
        ["drag(1, 2, 3, 4)", "Action: drag(start_box='(1,2)', end_box='(3,4)')", "drag((1, 2), (3, 4))"]
    {
        assert_eq!(in_text(text), std::slice::from_ref(&drag), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_text_hides_a_call_that_comes_before_it(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "{", "}", "[", "]", "\"", "\n", ":", ",", "é", "“", " ", "1", "actions", "\"actions\"", "\"click\"",
            "drag(", ")", "<tool_call>", "</tool_call>", "<function=", ">", "`", "\\", "x=",
        ]), 0..40)
    ) {
        let steps = in_text(&format!("click(1, 2)\n{}", pieces.concat()));
        prop_assert_eq!(&steps[0], &click(1, 2));
    }
}
