use foveal_agent::reply::{MOST_ACTIONS, read_calls, read_json};
use foveal_core::error::Code;
use foveal_test_support::seeded;
use proptest::prelude::*;
use serde_json::json;

use crate::steps;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "{", "}", "[", "]", "(", ")", "\"", "'", "“", "”", "\\", "\\u", ",", ":", " ", "\n", "é", "İ", "1", "-", "+", "1e999",
    "//", "`", "=", "a", "<think>", "</think>", "<tool_call>", "</tool_call>", "<function=", "<parameter=", ">",
    "{\"actions\":[", "{\"try\":[", "\"done\"", "\"back\"", "{\"click\":{\"box_2d\":", "{\"a\":1}", "[]", "Action:",
    "Thought:", "click(", "click(1, 2)\n", "press(\"", "write('", "scroll(", "drag(", "\")\n", "ctrl ",
    "{\"name\":\"computer_use\",\"arguments\":{\"action\":\"screenshot\"}}",
];

fn jumble() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(PIECES).prop_map(String::from), 1 => ".{0,3}"];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn check(text: &str) {
    for read in [read_json(text), read_calls(text)] {
        match read {
            Ok(plan) => assert!(
                plan.actions.len() <= MOST_ACTIONS && plan.actions.iter().all(|it| it.step.is_object())
            ),
            Err(error) => {
                assert!(error.code == Code::BadInput && !error.hint.is_empty() && error.message.len() < 1500)
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_gives_a_bounded_plan_or_a_short_refusal(text in jumble()) {
        check(&text);
    }

    #[test]
    fn no_thinking_changes_the_plan(thinking in jumble()) {
        let thinking = thinking.replace("</think>", " ");
        let plan = read_calls(&format!("<think>{thinking}</think>\nrecall()")).unwrap();
        prop_assert_eq!(steps(&plan), json!([{"recall": {}}]));
    }

    #[test]
    fn any_text_can_be_typed_through_json(text in jumble()) {
        let typed = json!([{"type": {"text": text}}]);
        prop_assert_eq!(steps(&read_json(&json!({"actions": typed}).to_string()).unwrap()), typed);
    }
}

/// Work that grew with the square of the length would take minutes here.
#[test]
fn very_long_repetitive_replies_are_read() {
    for piece in PIECES {
        for start in ["", "press(\"", "{\"actions\":["] {
            check(&format!("{start}{}\")", piece.repeat(60_000 / piece.len())));
        }
    }
}
