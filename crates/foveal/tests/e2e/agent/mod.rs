//! `run` and `replay`, on a real browser and real applications. Only the model is scripted.

mod desktops;
mod guards;
mod modes;
mod personas;
mod records;
mod replay;
mod replies;
mod rows;

use std::process::{Child, Stdio};

use serde_json::Value;

use crate::harness::model::ScriptedModel;
use crate::harness::{Outcome, Session};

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

/// A run that a test acts beside. Its progress goes to the file `log`, and it is killed if the test fails.
struct Running(Option<Child>);

impl Running {
    fn start(session: &Session, model: &ScriptedModel, flags: &str) -> Self {
        let mut command = session.command(&line(model, flags));
        let log = std::fs::File::create(session.path("log")).unwrap();
        Self(Some(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn().unwrap()))
    }

    fn id(&self) -> i64 {
        self.0.as_ref().unwrap().id().into()
    }

    fn end(mut self) -> Outcome {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        Outcome {
            status: output.status.code().unwrap_or(-1),
            text: String::from_utf8(output.stdout).unwrap(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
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
