//! `--jobs` on the grid.

use std::fs::write;

use serde_json::json;

use super::grid::Grid;
use crate::harness::junit::verdicts;
use crate::harness::model::{ScriptedModel, done};
use crate::harness::{Background, Gate, Response, Session, each, eventually};

#[test]
fn a_node_that_stops_fails_its_job_and_the_others_finish() {
    let (mut grid, session, gate) = (Grid::take(), Session::new(), Gate::shut());
    let held = gate.clone();
    session.site.handle("/order", move |_| {
        held.pass();
        Response::new(200, "Ordered")
    });
    let page =
        "<button onclick='fetch(`/order`).then(it => it.text()).then(it => this.after(it))'>Buy</button>";
    let url = session.site.page("/", page);
    let names = ["a.yaml", "b.yaml", "c.yaml", "d.yaml"];
    for name in names {
        write(
            session.path(name),
            format!("- open: {url}\n- click: Buy\n- wait: {{text: Ordered, timeout: 80}}"),
        )
        .unwrap();
    }
    let line =
        format!("do {} --jobs 3 --grid {} --junit report.xml --format json", names.join(" "), grid.url());
    let batch = Background::start(&session, &line);
    eventually("each node has a job under way", || gate.arrivals() == 2);
    grid.kill_a_node();
    gate.open();
    let outcome = batch.end();
    let (reply, verdicts) = (outcome.json(), verdicts(&session.path("report.xml")));
    assert_eq!((outcome.status, each(&reply["files"], "file")), (1, names.map(String::from).into()));
    assert!(reply["error"]["message"].as_str().unwrap().starts_with("1 of 4 files failed"), "{reply}");
    assert!(reply["error"]["code"] == "gone" && reply["error"].to_string().contains("its node"), "{reply}");
    for (file, verdict) in reply["files"].as_array().unwrap().iter().zip(verdicts) {
        assert_eq!(verdict, if file["ok"] == true { "ok" } else { "failure" });
    }
    assert_eq!(gate.arrivals(), 4);
    grid.await_all_back();
}

#[test]
fn a_dead_node_that_the_hub_still_offers_fails_no_job() {
    let (mut grid, session) = (Grid::take(), Session::new());
    write(session.path("a.yaml"), "- open: about:blank").unwrap();
    grid.kill_a_node();
    session.ok(&format!("do a.yaml a.yaml --jobs 2 --grid {}", grid.url()));
    grid.await_all_back();
}

#[test]
fn goals_wait_their_turn_on_the_personas_grid_and_one_whose_node_stops_is_not_met() {
    let (mut grid, mut session, gate) = (Grid::take(), Session::new(), Gate::shut());
    session.variables.push(("FOVEAL_BROWSER".into(), "none-on-this-machine".into()));
    let held = gate.clone();
    let model = ScriptedModel::with(move |_, _| {
        held.pass();
        done("seen")
    });
    let options = json!({"grid": grid.url(), "mode": "tree"});
    let persona = format!("persona: {{name: Ada}}\nurl: about:blank\ngoals: [A, B, C]\noptions: {options}");
    write(session.path("p.yaml"), persona).unwrap();
    let line = format!("run --persona p.yaml --jobs 3 --junit report.xml --format json {}", model.flags());
    let batch = Background::start(&session, &line);
    eventually("each node has a goal under way", || gate.arrivals() == 2);
    grid.kill_a_node();
    gate.open();
    let (reply, mut verdicts) = (batch.end().json(), verdicts(&session.path("report.xml")));
    verdicts.sort();
    assert_eq!(verdicts, ["failure", "ok", "ok"], "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().ends_with("or its node"), "{reply}");
    grid.await_all_back();
}
