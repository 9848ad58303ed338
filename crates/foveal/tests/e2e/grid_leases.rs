//! `--grid` where no browser comes of it, on a scripted grid. `selenium` has the real one.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Gate, Response, Session, Site, eventually};

fn answer(value: Value) -> Response {
    Response::new(200, json!({"value": value}).to_string())
}

/// It answers only under `/wd/hub`, and grants the session `s1` once the gate lets it.
fn grid_with(browser: &str, capabilities: Value, gate: Gate) -> Site {
    let (grid, slot) = (Site::start(None), json!({"stereotype": {"browserName": browser}, "session": {}}));
    let status = json!({"ready": false, "nodes": [{"availability": "UP", "slots": [slot]}]});
    grid.handle("/wd/hub/status", move |_| answer(status.clone()));
    grid.handle("/wd/hub/session", move |_| {
        gate.pass();
        answer(json!({"sessionId": "s1", "capabilities": capabilities}))
    });
    grid.handle("/wd/hub/session/s1", |_| answer(Value::Null));
    grid
}

fn times_given_back(grid: &Site) -> usize {
    grid.requests().iter().filter(|it| it.method == "DELETE" && it.target == "/wd/hub/session/s1").count()
}

#[test]
fn a_browser_that_is_granted_after_the_open_gave_up_is_given_back() {
    let (session, gate) = (Session::with_own_browser(), Gate::shut());
    let grid = grid_with("chrome", json!({}), gate.clone());
    let error = session.fails(&format!("open about:blank --grid {} --timeout 2", grid.url("")), "timeout");
    assert!(error["message"].as_str().unwrap().ends_with("its only one is in use"), "{error}");
    eventually("the daemon has ended", || session.processes().iter().all(|it| !it.1.contains(" daemon ")));
    assert_eq!(times_given_back(&grid), 0);
    gate.open();
    eventually("nothing is left", || session.processes().is_empty());
    assert_eq!(times_given_back(&grid), 1);
}

#[test]
fn a_grid_is_asked_again_after_a_setback_and_not_after_a_refusal() {
    let (session, asked) = (Session::with_own_browser(), AtomicUsize::new(0));
    let grid = grid_with("chrome", json!({}), Gate::shut());
    let reasons = [
        "New session request timed out",
        "Connection error (POST http://127.0.0.1:5555/se/grid/node/session)",
        "This version of ChromeDriver only supports Chrome version 99",
    ];
    grid.handle("/wd/hub/session", move |_| {
        let reason = reasons[asked.fetch_add(1, Ordering::Relaxed)];
        answer(json!({"error": "session not created", "message": format!("Could not start a new session. {reason}")}))
    });
    let error = session.fails(&format!("open about:blank --grid {}", grid.url("")), "unavailable");
    assert!(error["message"].as_str().unwrap().ends_with(reasons[2]), "{error}");
}

#[test]
fn jobs_do_not_queue_for_a_grid_that_has_no_node() {
    let (session, gate) = (Session::with_own_browser(), Gate::shut());
    let grid = grid_with("chrome", json!({}), gate.clone());
    grid.handle("/wd/hub/status", |_| answer(json!({"ready": false, "nodes": []})));
    std::fs::write(session.path("a.yaml"), "- open: about:blank").unwrap();
    let error =
        session.fails(&format!("do a.yaml a.yaml --jobs 2 --timeout 3 --grid {}", grid.url("")), "timeout");
    assert!(error["message"].as_str().unwrap().ends_with("it has no node that is up"), "{error}");
    gate.open();
    eventually("both are given back", || times_given_back(&grid) == 2);
}

#[test]
fn a_browser_that_cannot_be_driven_is_given_back_and_the_login_goes_to_the_grid_alone() {
    let (session, node) = (Session::with_own_browser(), Site::start(None));
    let elsewhere = json!({"se:cdp": format!("ws://127.0.0.1:{}/session/s1/se/cdp", node.port())});
    for (capabilities, code, words) in
        [(json!({}), "unsupported", "se:cdp"), (elsewhere, "unavailable", "WebSockets")]
    {
        let grid = grid_with("chrome", capabilities, Gate::opening_for(0));
        let line = format!("open about:blank --grid ada:s%40same@127.0.0.1:{}", grid.port());
        let error = session.fails(&line, code).to_string();
        assert!(error.contains(words) && !error.contains("same"), "{error}");
        eventually("it is given back", || times_given_back(&grid) == 1);
        assert!(grid.requests().iter().all(|it| it.headers["authorization"] == "Basic YWRhOnNAc2FtZQ=="));
    }
    let [asked] = &node.requests()[..] else { panic!("the node's own address is tried once") };
    assert!(!asked.headers.contains_key("authorization"));
}

#[test]
fn an_address_that_cannot_serve_is_explained() {
    let session = Session::with_own_browser();
    let (firefox, locked) = (grid_with("firefox", json!({}), Gate::shut()), Site::start(None));
    locked.handle("/status", |_| Response::new(401, ""));
    session.site.page("/status", "<p>All is well");
    let with_login = |site: &Site| format!("http://ada:sesame@127.0.0.1:{}", site.port());
    for (grid, code, words) in [
        (with_login(&session.site), "unavailable", "is not a Selenium Grid"),
        (with_login(&firefox), "unavailable", "no Chrome or Edge, only \\\"firefox"),
        (with_login(&locked), "unavailable", "refused the login"),
        (locked.url(""), "unavailable", "needs a login"),
        (format!("http://localhost:{}/sesame@hub", locked.port()), "bad_input", "percent-encoded"),
        ("ws://ada:sesame@localhost".into(), "bad_input", "not a grid's address"),
    ] {
        let error = session.fails(&format!("open about:blank --grid {grid}"), code).to_string();
        assert!(error.contains(words) && !error.contains("sesame"), "{grid}: {error}");
    }
    assert!(firefox.requests().iter().all(|it| it.method == "GET"));
}

#[test]
fn what_a_grids_browser_cannot_do_is_refused_before_the_grid_is_asked() {
    let session = Session::with_own_browser();
    let grid = session.site.url("");
    std::fs::write(session.path("page.html"), "").unwrap();
    for rest in
        ["page.html", "about:blank --profile work", "about:blank --downloads .", "about:blank --cdp 9"]
    {
        session.fails(&format!("open {rest} --grid {grid}"), "unsupported");
    }
    std::fs::write(session.path("a.yaml"), "- open: about:blank\n- try:\n  - open: page.html").unwrap();
    let error = session.fails(&format!("do a.yaml --grid {grid}"), "unsupported");
    assert!(error["message"].as_str().unwrap().starts_with("step 3"), "{error}");
    assert!(session.site.requests().is_empty());
}

#[test]
fn a_model_may_not_choose_a_grid_whatever_it_is_allowed() {
    let (session, grid) = (Session::with_own_browser(), Site::start(None));
    let step = plan(json!([{"open": {"url": "about:blank", "grid": grid.url("")}}]));
    let model = ScriptedModel::saying([step, done("")]);
    session.ok(&format!("run Look --url about:blank --mode tree --allow login,launch {}", model.flags()));
    assert!(model.asked()[1].text().contains("may not choose a --grid") && grid.requests().is_empty());
}
