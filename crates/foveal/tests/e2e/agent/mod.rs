//! `run` and `replay`, on a real browser and real applications. Only the model is scripted.

mod choosing;
mod desktops;
mod guards;
mod healing;
mod modes;
mod native;
mod personas;
mod records;
mod replay;
mod replies;
mod rows;
mod triggers;
mod vendors;

use serde_json::Value;

use crate::harness::model::ScriptedModel;
use crate::harness::vendor::ScriptedVendor;
use crate::harness::{Background, Session};

/// A shop with twins in its rows and behind its dialog. With `?shuffle` it has another layout and order.
const SHOP: &str = include_str!("shop.html");

fn line(model: &ScriptedModel, flags: &str) -> String {
    format!("run --format json {} {flags}", model.flags())
}

/// The reply of a run, whose exit status must be 0 just if it is done.
#[track_caller]
fn run(session: &Session, model: &ScriptedModel, flags: &str) -> Value {
    let outcome = session.run(&line(model, flags));
    let reply = outcome.json();
    assert_eq!(
        (outcome.status == 0, reply["ok"] == true),
        (reply["status"] == "done", reply["status"] == "done"),
        "{reply}"
    );
    reply
}

/// The reply of a run with a vendor's API.
fn run_with(session: &Session, vendor: &ScriptedVendor, flags: &str) -> Value {
    session.run(&format!("run --format json {} {flags}", vendor.flags())).json()
}

fn start(session: &Session, model: &ScriptedModel, flags: &str) -> Background {
    Background::start(session, &line(model, flags))
}

fn file(session: &Session, name: &str) -> String {
    std::fs::read_to_string(session.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn turns(session: &Session, folder: &str) -> Vec<Value> {
    file(session, &format!("{folder}/turns.jsonl"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
