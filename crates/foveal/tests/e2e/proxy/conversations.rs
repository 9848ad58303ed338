//! Whose heat it is, and what a repeated request gets.

use serde_json::{Value, json};

use super::rig::Rig;
use super::screens::{NONE, asking, heat_in};
use super::wire::saying;

#[test]
fn conversations_that_overlap_keep_their_own_heat() {
    let mut rig = Rig::start("");
    let agents = [
        ("X-Foveal-Conversation: red\r\n", Some("ada"), [250, 250]),
        ("", Some("ada"), [500, 500]),
        ("", Some("grace"), [750, 750]),
        ("", None, [250, 750]),
    ];
    let body = |text, user: Option<&str>| {
        let mut body = asking(text);
        body["user"] = json!(user);
        body
    };
    let open = agents.map(|(headers, user, at)| (rig.open(headers, &body("One", user)), at));
    for ((client, mut upstream, _), [x, y]) in open.into_iter().rev() {
        upstream.respond(200, "", saying(&format!("click({x}, {y})")));
        client.message().body();
    }
    for (headers, user, at) in agents {
        assert_eq!(heat_in(&rig.exchange(headers, &body("Two", user), 200, &saying(""))), [at]);
    }
    let names: Value = rig.interrupt()[4..].iter().map(|it| it["conversation"].clone()).collect();
    assert_eq!(names, json!(["red", "ada", "grace", null]));
}

#[test]
fn a_request_that_is_retried_after_an_error_keeps_its_heat() {
    let rig = Rig::start("");
    rig.turn(&asking("One"), "click(250, 250)");
    let first = rig.exchange("", &asking("Two"), 500, "{}");
    assert_eq!(heat_in(&first), [[250, 250]]);
    assert_eq!(rig.exchange("", &asking("Two"), 429, "{}"), first);
    assert_eq!(rig.turn(&asking("Two"), "click(750, 750)"), first);
    assert_eq!(heat_in(&rig.turn(&asking("Three"), "")), [[750, 750]]);
}

#[test]
fn a_request_that_is_sent_again_does_not_get_the_heat_of_its_own_reply() {
    let mut with_history = asking("Two");
    with_history["messages"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"role": "assistant", "content": "Before"}));
    for (headers, body) in [("", with_history), ("X-Stainless-Retry-Count: 1\r\n", asking("Two"))] {
        let rig = Rig::start("");
        rig.turn(&asking("One"), "click(250, 250)");
        for reply in ["click(500, 500)", "click(500, 250)", "click(750, 750)"] {
            assert_eq!(heat_in(&rig.exchange(headers, &body, 200, &saying(reply))), [[250, 250]]);
        }
        assert_eq!(heat_in(&rig.turn(&asking("Three"), "")), [[750, 750]]);
    }
}

#[test]
fn an_agent_with_no_history_sees_its_misses_on_a_screen_that_does_not_change() {
    let rig = Rig::start("");
    assert_eq!(heat_in(&rig.turn(&asking("Same"), "click(250, 250)")), NONE);
    assert_eq!(heat_in(&rig.turn(&asking("Same"), "click(500, 500)")), [[250, 250]]);
    assert_eq!(heat_in(&rig.turn(&asking("Same"), "click(750, 750)")), [[500, 500]]);

    // A request that had heat is taken for a retry, but only the first time that it comes again.
    assert_eq!(heat_in(&rig.turn(&asking("Changed"), "click(250, 500)")), [[750, 750]]);
    assert_eq!(heat_in(&rig.turn(&asking("Changed"), "click(250, 750)")), [[750, 750]]);
    assert_eq!(heat_in(&rig.turn(&asking("Changed"), "")), [[250, 750]]);
}
