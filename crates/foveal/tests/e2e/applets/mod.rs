//! Applets: their files, their sandbox and their tests, from a shell and over MCP.

mod built_in;
mod files;
mod sandbox;
mod testing;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::Session;

fn folder(session: &Session, slug: &str) -> PathBuf {
    session.path("home/applets").join(slug)
}

/// Writes an applet's files directly, as a user would with an editor.
fn write_by_hand(session: &Session, slug: &str, files: &[(&str, &str)]) {
    let folder = folder(session, slug);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in [("meta.json", r#"{"name": "By hand"}"#)].iter().chain(files) {
        fs::write(folder.join(name), text).unwrap();
    }
}

#[track_caller]
fn run_test(session: &Session, arguments: &str, status: i32) -> Value {
    let outcome = session.run(&format!("applet test {arguments} --format json"));
    assert_eq!(outcome.status, status, "{}", outcome.text);
    outcome.json()
}

/// Returns the results of the `eval` steps, in order.
fn results(verdict: &Value) -> Vec<Value> {
    let steps = verdict["steps"].as_array().unwrap().iter();
    steps.filter(|step| step["action"] == "eval").map(|step| step["result"].clone()).collect()
}
