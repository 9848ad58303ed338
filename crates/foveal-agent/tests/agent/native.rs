use foveal_agent::reply::{Ending, read_calls, read_tool_call};
use serde_json::{Value, json};

use crate::{done, names, steps};

fn qwen(arguments: &Value) -> String {
    format!("<tool_call>\n{}\n</tool_call>", json!({"name": "computer_use", "arguments": arguments}))
}

#[test]
fn qwens_actions_read_the_same_in_text_and_as_tool_calls() {
    let at = |action| json!({"action": action, "coordinate": [1, 2]});
    for (arguments, name, step) in [
        (at("left_click"), "click", json!({"click": {"x": 1, "y": 2}})),
        (at("middle_click"), "click", json!({"click": {"x": 1, "y": 2, "button": "middle"}})),
        (at("triple_click"), "double_click", json!({"click": {"x": 1, "y": 2, "double": true}})),
        (at("long_press"), "right_click", json!({"click": {"x": 1, "y": 2, "right": true}})),
        (at("mouse_move"), "hover", json!({"hover": {"x": 1, "y": 2}})),
        (at("left_click_drag"), "drag", json!({"drag": {"to": [1, 2]}})),
        (
            json!({"action": "left_click_drag", "start_coordinate": [3, 4], "coordinate": [1, 2]}),
            "drag",
            json!({"drag": {"from": [3, 4], "to": [1, 2]}}),
        ),
        (
            json!({"action": "swipe", "coordinate": [3, 4], "coordinate2": [1, 2]}),
            "drag",
            json!({"drag": {"from": [3, 4], "to": [1, 2]}}),
        ),
        (
            json!({"action": "scroll", "pixels": -300}),
            "scroll",
            json!({"scroll": {"direction": "down", "amount": 300}}),
        ),
        (
            json!({"action": "scroll", "pixels": 5}),
            "scroll",
            json!({"scroll": {"direction": "up", "amount": 500}}),
        ),
        (
            json!({"action": "hscroll", "pixels": 90}),
            "scroll",
            json!({"scroll": {"direction": "right", "amount": 90}}),
        ),
        (json!({"action": "key", "keys": ["ctrl", "c"]}), "press", json!({"press": {"keys": "ctrl+c"}})),
        (json!({"action": "system_button", "button": "Back"}), "press", json!({"back": {}})),
        (json!({"action": "type", "text": "a"}), "write", json!({"type": {"text": "a"}})),
        (json!({"action": "wait", "time": 60}), "sleep", json!({"sleep": {"ms": 5000}})),
    ] {
        let plan = read_calls(&qwen(&arguments)).unwrap();
        assert_eq!((names(&plan), steps(&plan)), (vec![name], json!([step])));
        assert_eq!(read_tool_call("computer_use", &arguments).unwrap(), plan);
        assert_eq!(read_tool_call("mobile_use", &arguments.to_string().into()).unwrap(), plan);
    }
}

#[test]
fn a_qwen_drag_starts_at_the_point_before_it() {
    let moved = qwen(&json!({"action": "mouse_move", "coordinate": [1, 2]}));
    let dragged = qwen(&json!({"action": "left_click_drag", "coordinate": [3, 4]}));
    let plan = read_calls(&format!("Slide it.{moved}{dragged}")).unwrap();
    assert_eq!(plan.actions[1].step, json!({"drag": {"from": [1, 2], "to": [3, 4]}}));
    assert_eq!(plan.thought, "Slide it.");
}

#[test]
fn qwen_ends_with_an_answer_or_a_status() {
    let terminate = |status| qwen(&json!({"action": "terminate", "status": status}));
    let answer = qwen(&json!({"action": "answer", "text": "7"}));
    assert_eq!(read_calls(&(answer + &terminate("success"))).unwrap().ending, done("7"));
    assert!(matches!(read_calls(&terminate("failure")).unwrap().ending, Some(Ending::GiveUp { .. })));
    assert!(read_calls(&terminate("perhaps")).is_err());
}

#[test]
fn qwens_parameter_tags_are_read() {
    let text = "<tool_call>\n<function=computer_use>\n<parameter=action>\nleft_click\n</parameter>\n\
        <parameter=coordinate>\n[1, 2]\n</parameter>\n</function>\n</tool_call>";
    assert_eq!(steps(&read_calls(text).unwrap()), json!([{"click": {"x": 1, "y": 2}}]));
}

#[test]
fn a_broken_or_unknown_tool_call_is_refused() {
    let whole = qwen(&json!({"action": "left_click", "coordinate": [1, 22]}));
    assert!(
        read_calls(&whole[..whole.find("22").unwrap() + 1]).unwrap_err().message.contains("never closed")
    );
    assert!(
        read_calls(&qwen(&json!({"action": "open", "text": "Mail"}))).unwrap_err().message.contains("open")
    );
    assert!(read_tool_call("bash", &json!({})).unwrap_err().message.contains("not an action"));
    assert_eq!(names(&read_tool_call("click", &json!({"x": 1, "y": 2})).unwrap()), ["click"]);
}

#[test]
fn ui_tars_actions_become_steps() {
    let click = json!({"click": {"x": 10, "y": 20}});
    for (call, step) in [
        ("click(start_box='(10,20)')", click.clone()),
        ("click(start_box='<|box_start|>(10,20)<|box_end|>')", click.clone()),
        ("click(start_box='[0, 10, 20, 30]')", click.clone()),
        ("click(point='<point>10 20</point>')", click),
        ("right_single(start_box='(1,2)')", json!({"click": {"x": 1, "y": 2, "right": true}})),
        (
            "drag(start_point='<point>1 2</point>', end_point='<point>3 4</point>')",
            json!({"drag": {"from": [1, 2], "to": [3, 4]}}),
        ),
        ("hotkey(key='ctrl c')", json!({"press": {"keys": "ctrl+c"}})),
        ("type(content='tea\\n')", json!({"type": {"text": "tea", "key": "Enter"}})),
        (
            "scroll(start_box='(1,2)', direction='left')",
            json!({"scroll": {"x": 1, "y": 2, "direction": "left"}}),
        ),
        ("wait()", json!({"sleep": {"ms": 5000}})),
    ] {
        for gap in ["\n", " "] {
            let plan = read_calls(&format!("Thought: Next.{gap}Action: {call}")).expect(call);
            assert_eq!((steps(&plan), plan.thought.as_str()), (json!([step]), "Next."));
        }
    }
    assert_eq!(read_calls("Action: finished(content='ok')").unwrap().ending, done("ok"));
    assert!(matches!(read_calls("Action: call_user()").unwrap().ending, Some(Ending::GiveUp { .. })));
}
