//! Pausing, stepping and stopping a proxy.

use std::fs;

use super::rig::{CHAT, Rig};
use super::screens::{asking, heat_in};
use super::wire::saying;
use crate::harness::eventually;

fn wait_until_held(rig: &Rig, times: usize) {
    eventually("a request is held", || rig.log().matches("A request is held").count() == times);
    assert!(rig.try_receive().is_none());
}

#[test]
fn a_pause_holds_requests_and_a_step_lets_one_through() {
    let rig = Rig::start("");
    rig.turn(&asking("One"), "click(250, 250)");
    rig.control("POST /pause");
    let second = rig.send(CHAT, "", asking("Two").to_string());
    wait_until_held(&rig, 1);
    let _third = rig.send(CHAT, "", asking("Three").to_string());

    rig.control("POST /step");
    let mut request = rig.receive();
    assert_eq!(heat_in(&request.body()), [[250, 250]]);
    request.wire.respond(200, "", saying("click(500, 500)"));
    second.message().body();
    wait_until_held(&rig, 2);

    rig.control("POST /unpause");
    assert_eq!(heat_in(&rig.receive().body()), [[500, 500]]);
}

#[test]
fn the_pause_file_holds_a_request_until_it_is_deleted() {
    let rig = Rig::start("");
    fs::write(rig.session.path("run/PAUSED"), "").unwrap();
    let _client = rig.send(CHAT, "", "{}");
    wait_until_held(&rig, 1);
    fs::remove_file(rig.session.path("run/PAUSED")).unwrap();
    assert_eq!(rig.receive().body(), b"{}");
}

#[test]
fn the_dashboards_stop_answers_a_held_request_and_ends_the_proxy_well() {
    let mut rig = Rig::start("");
    rig.control("POST /pause");
    let client = rig.send(CHAT, "", "{}");
    wait_until_held(&rig, 1);
    rig.control("POST /stop");
    assert_eq!(client.message().status(), 503);
    let outcome = rig.outcome();
    assert_eq!((outcome.status, &outcome.json()["status"]), (0, &"stopped".into()));
    assert!(fs::exists(outcome.json()["report"].as_str().unwrap()).unwrap());
    assert!(!rig.session.path("run/PAUSED").exists());
}

#[test]
fn a_stop_answers_a_request_that_the_upstream_is_still_working_on() {
    let mut rig = Rig::start("");
    let client = rig.send(CHAT, "", asking("One").to_string());
    let _unanswered = rig.receive();
    rig.control("POST /stop");
    let mut answer = client.message();
    assert_eq!((answer.status(), &answer.json()["error"]["code"]), (503, &"proxy_stopped".into()));
    assert_eq!(rig.outcome().json()["turns"], 1);
}
