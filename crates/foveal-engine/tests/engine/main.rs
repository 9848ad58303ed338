//! The engine on a fake surface. The clock is paused, so a deadline passes at once.

mod fake;

use fake::{FakeSession, element, field};
use foveal_core::element::Role;
use foveal_core::surface::{Delivery, HitTest};
use serde_json::{Value, json};

fn save_button() -> FakeSession {
    FakeSession::showing([element(1, Role::Btn, "Save")])
}

fn code_and_acted(reply: &Value) -> Value {
    json!([reply["error"]["code"], reply["error"]["acted"]])
}

#[tokio::test(start_paused = true)]
async fn a_click_reports_its_target_and_what_appeared() {
    let session = save_button();
    session.screen().appearing.push(element(2, Role::Txt, "Saved"));
    let reply = session.run("click --text Save").await;
    assert_eq!((&reply["target"]["i"], &reply["changes"]["added"][0]["t"]), (&json!(1), &json!("Saved")));
    assert_eq!(session.screen().received, ["click 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_missing_ambiguous_or_disabled_target_gets_no_input() {
    let mut disabled = element(3, Role::Btn, "Send");
    disabled.state.disabled = true;
    let session =
        FakeSession::showing([element(1, Role::Btn, "Edit"), element(2, Role::Btn, "Edit"), disabled]);
    for (target, code) in [
        ("--text Quit", "not_found"),
        ("--text Edit", "ambiguous"),
        ("--text Send", "disabled"),
        ("--id 9", "stale"),
    ] {
        assert_eq!(code_and_acted(&session.run(&format!("click {target}")).await), json!([code, "no"]));
    }
    assert!(session.screen().received.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_cover_is_waited_for_only_while_it_moves() {
    let cover = |in_motion| HitTest::Covered { by: None, description: "a banner".into(), in_motion };
    let session = save_button();
    session.screen().hit_tests.extend([HitTest::Moving, cover(true), cover(false)]);
    assert_eq!(code_and_acted(&session.run("click --text Save").await), json!(["covered", "no"]));
    session.screen().hit_tests.extend([HitTest::Moving, cover(true)]);
    assert_eq!(session.run("click --text Save").await["ok"], true);
    assert_eq!(session.screen().received, ["click 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_press_that_clicked_nothing_is_repeated_and_one_that_may_have_is_not() {
    let session = save_button();
    session
        .screen()
        .deliveries
        .extend([Delivery::Withheld { description: "a toast".into() }, Delivery::Detached]);
    assert_eq!(session.run("click --text Save").await["ok"], true);
    session.screen().deliveries.push_back(Delivery::Lost);
    assert_eq!(code_and_acted(&session.run("click --text Save").await), json!(["covered", "unknown"]));
    assert_eq!(session.screen().received, ["click 1"]);
}

#[tokio::test(start_paused = true)]
async fn text_that_a_field_cuts_short_fails_before_the_key_that_would_send_it() {
    let session = FakeSession::showing([field(1, "Code")]);
    session.screen().longest_value = Some(3);
    let reply = session.run("type --target Code --text 12345 --key Enter").await;
    assert_eq!((code_and_acted(&reply), &reply["value"]), (json!(["value_mismatch", "yes"]), &json!("123")));
    assert_eq!(session.run("type --target Code --text 123 --key Enter").await["ok"], true);
    // An application may have lost keys, so it gets the text once more, slowly.
    assert_eq!(session.screen().received, ["click 1", "type 12345", "type 12345", "type 123", "press Enter"]);
}

#[tokio::test(start_paused = true)]
async fn a_surface_that_does_not_settle_is_reported_as_such() {
    let session = save_button();
    session.screen().is_busy = true;
    let reply = session.run("click --text Save").await;
    assert_eq!((&reply["settled"], &reply["note"]), (&json!(false), &json!("nothing has changed yet")));
}

#[tokio::test(start_paused = true)]
async fn a_check_that_never_holds_fails_at_its_deadline() {
    let session = save_button();
    assert_eq!(session.run("wait --text Saved").await["error"]["code"], "timeout");
    assert_eq!(session.run("assert --text Save --gone").await["error"]["code"], "assertion_failed");
}

#[tokio::test(start_paused = true)]
async fn a_command_is_unsupported_where_the_surface_lacks_its_capability() {
    let session = save_button();
    for line in [
        "back",
        "eval 1",
        "tab 1",
        "markdown",
        "pdf",
        "console",
        "click --selector a",
        "download --text Save",
    ] {
        assert_eq!(code_and_acted(&session.run(line).await), json!(["unsupported", "no"]), "{line}");
    }
}
