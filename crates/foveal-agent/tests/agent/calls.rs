use foveal_agent::reply::{Ending, read_calls};
use serde_json::json;

use crate::{done, names, steps};

#[test]
fn each_call_becomes_its_step() {
    let text = "I begin.\nclick(1, 2)\nright_click(x=1.5, y=-2)\ndouble_click(y=2, x=1)\ndrag(1, 2, 3, 4)\n\
        write(\"a\\n\")\npress(\"ctrl+s\")\nscroll(5, 6, -3)\nremember('b')\nSo far.\ndone(\"c\")";
    let plan = read_calls(text).unwrap();
    assert_eq!(
        steps(&plan),
        json!([
            {"click": {"x": 1, "y": 2}},
            {"click": {"x": 1.5, "y": -2, "right": true}},
            {"click": {"x": 1, "y": 2, "double": true}},
            {"drag": {"from": [1, 2], "to": [3, 4]}},
            {"type": {"text": "a", "key": "Enter"}},
            {"press": {"keys": "ctrl+s"}},
            {"scroll": {"x": 5, "y": 6, "direction": "up", "amount": 300}},
            {"remember": {"text": "b"}},
        ])
    );
    assert_eq!(names(&plan).join(" "), "click right_click double_click drag write press scroll remember");
    assert_eq!((plan.thought.as_str(), plan.ending), ("I begin.\nSo far.", done("c")));
    let plan = read_calls("recall()\ngive_up('no')").unwrap();
    assert_eq!(
        (steps(&plan), plan.ending),
        (json!([{"recall": {}}]), Some(Ending::GiveUp { reason: "no".into() }))
    );
}

#[test]
fn a_call_may_be_decorated() {
    for text in [
        "- click(1, 2)",
        "3. `click(1,2)`",
        "2) **click(1, 2)**.",
        "```python\nclick(1, 2);\n```",
        "**Action:** click(1, 2)",
        "Action:\n  Click (1, 2) # the (red) one\r\n",
        "click([1, 2])",
    ] {
        let plan = read_calls(text).expect(text);
        assert_eq!(
            (steps(&plan), plan.thought.as_str()),
            (json!([{"click": {"x": 1, "y": 2}}]), ""),
            "{text}"
        );
    }
}

#[test]
fn mentions_prose_and_quoted_code_are_not_run() {
    for text in [
        "I will click(1, 2)",
        "click(1, 2) would open it",
        "click(x, y) is the form (I think)",
        "Done (for now)",
        "print(\"hi\")",
        "button.click()",
        "> click(1, 2)",
        "Last turn: click(1, 2)",
        "f(1, 2)",
        "Qwen writes `<tool_call>` tags.",
        "",
    ] {
        let plan = read_calls(text).expect(text);
        assert_eq!((plan.actions, plan.ending, plan.thought.as_str()), (vec![], None, text));
    }
}

#[test]
fn nothing_in_thinking_is_run() {
    for text in ["<think>\nclick(1, 2)\n</think>", "click(1, 2)\n</think>", "<think>\nclick(1, 2)\ndone()"] {
        assert_eq!(read_calls(text).unwrap(), Default::default());
    }
    assert_eq!(names(&read_calls("<think>click(x)</think>recall()").unwrap()), ["recall"]);
}

#[test]
fn one_bad_call_refuses_the_reply_and_says_how_to_write_it() {
    for (line, message, hint) in [
        ("click(x, y)", "plain numbers", "click(412, 230)"),
        ("click(100+5, 3)", "100+5", "click(412, 230)"),
        ("click(1)", "missing", "click(412, 230)"),
        ("click()", "missing", "click(412, 230)"),
        ("click(1, 2, 3)", "too many", "click(412, 230)"),
        ("click(inf, nan)", "plain numbers", "click(412, 230)"),
        ("click(1, 2", "not closed", "click(412, 230)"),
        ("drag(1, 2)", "two points", "drag("),
        ("write(\"a) b", "not closed", "write("),
        ("write(\"a\" + \"b\")", "plain numbers and quoted text", "write("),
        ("press(\"hello\")", "not a key", "press("),
        ("scroll(1, 2, 0)", "is 0", "1 to 50"),
        ("scroll(1, 2, 51)", "over 50", "1 to 50"),
        ("tap(1, 2)", "not an action", "click"),
        ("clik(1, 2)", "not an action", "click"),
        ("click(1, 2); click(3, 4)", "more than one", "line of its own"),
        ("done()\nclick(1, 2)", "after", "last"),
        (&"recall()\n".repeat(8), "more than 8", "next turn"),
    ] {
        let error = read_calls(&format!("click(5, 5)\n{line}")).expect_err(line);
        assert!(error.message.contains(message) && error.hint.contains(hint), "{line}: {error:?}");
    }
}

#[test]
fn strings_take_any_quotes_and_the_usual_escapes() {
    for (written, text) in [
        (r#""a \"b\" # c) \\ \t""#, "a \"b\" # c) \\ \t"),
        ("'it's \\'so\\''", "it's 'so'"),
        ("“café”", "café"),
        (r#""\u00e9\ud83d\ude00 C:\users\dan""#, "é😀 C:\\users\\dan"),
        ("text=\"<tool_call>{}\"", "<tool_call>{}"),
    ] {
        assert_eq!(
            steps(&read_calls(&format!("write({written})")).unwrap()),
            json!([{"type": {"text": text}}])
        );
    }
}

#[test]
fn keys_are_respelled_for_press() {
    for (written, keys) in [
        ("'Ctrl + S'", "Ctrl+S"),
        ("'ctrl-a'", "ctrl+a"),
        ("'ctrl', 'shift', 't'", "ctrl+shift+t"),
        ("'Tab Tab'", "Tab Tab"),
        ("'page down'", "pagedown"),
        ("'Control_L+KP_Enter'", "Control+Enter"),
        ("['winleft']", "win"),
        ("'ctrl++'", "ctrl++"),
        ("' '", "space"),
    ] {
        assert_eq!(
            steps(&read_calls(&format!("press({written})")).unwrap()),
            json!([{"press": {"keys": keys}}])
        );
    }
}
