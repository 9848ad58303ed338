//! `replay --heal` passes only if foveal itself finds the run's end state, whatever the model says.

use serde_json::{Value, json};

use super::{file, run};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, junit};

/// With a query, the first button has another name, and the query may break one more thing.
const NOTES: &str =
    "<button id=start onclick='state.textContent = `Editing`'>Edit</button> <button id=save>Save</button>
    <a href='data:,bill' download=bill.txt>Bill</a> <a href=/ target=_blank>Terms</a> <button>Ping</button>
    <p id=state>Idle</p>
    <script>
      const fault = location.search.slice(1);
      if (fault && fault != 'alert') start.textContent = 'Change';
      save.onclick = () => {
        if (fault != 'unsaved') state.textContent = 'Saved';
        if (fault == 'alert') document.body.insertAdjacentHTML('beforeend', '<p role=alert>Disk full</p>');
      };
    </script>";

fn clicking(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| json!({"click": name})).collect()
}

fn taking(steps: &[Value]) -> ScriptedModel {
    match steps {
        [] => ScriptedModel::saying([done("all is well")]),
        steps => ScriptedModel::saying([plan(json!(steps)), done("all is well")]),
    }
}

fn record(session: &Session, steps: &[Value], folder: &str) {
    let url = session.site.page("/", NOTES);
    assert_eq!(
        run(session, &taking(steps), &format!("Write --mode tree --url {url} --out {folder}"))["ok"],
        true
    );
}

/// The reply, whose exit status must be 0 just if it is `ok`.
#[track_caller]
fn heal(session: &Session, flags: &str, fault: &str, steps: &[Value]) -> Value {
    let (url, model) = (session.site.url(&format!("/?{fault}")), taking(steps));
    let outcome = session
        .run(&format!("replay {flags} --heal --url '{url}' --timeout 2 --format json {}", model.flags()));
    assert_eq!(outcome.status, i32::from(outcome.json()["ok"] != true), "{}", outcome.text);
    outcome.json()
}

#[track_caller]
fn assert_failed(reply: &Value, words: &str) {
    assert_eq!((&reply["ok"], &reply["status"]), (&json!(false), &json!("failed")), "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(words), "{reply}");
}

#[test]
fn a_heal_without_the_end_state_fails_in_the_reply_the_record_and_junit() {
    let session = Session::new();
    record(&session, &clicking(&["Edit", "Save"]), "run");
    let original = ["run/run.json", "run/turns.jsonl"].map(|name| file(&session, name));
    let steps = clicking(&["Change", "Save"]);

    let reply = heal(&session, "run --out broken --junit one.xml", "unsaved", &steps);
    assert_failed(&reply, "does not end as the run did");
    assert!(reply["answer"].is_null() && reply["picture"].is_string(), "{reply}");
    assert_eq!(junit::verdicts(&session.path("one.xml")), ["failure"]);
    assert!(file(&session, "one.xml").contains("failures=\"1\""));
    let saved: Value = serde_json::from_str(&file(&session, "broken/run.json")).unwrap();
    assert_eq!((&saved["status"], &saved["error"]), (&json!("failed"), &reply["error"]));
    let report = file(&session, "broken/report.html");
    assert!(report.contains("does not end as the run did") && !report.contains("Healed"));
    session.fails("replay broken", "bad_input");

    let several = heal(&session, "run --jobs 1 --junit many.xml", "unsaved", &steps);
    assert_eq!(several["ok"], false);
    assert_failed(&several["replays"][0], "does not end as the run did");
    assert_eq!(junit::verdicts(&session.path("many.xml")), ["failure"]);

    session.fails(&format!("replay run --heal --out run {}", taking(&steps).flags()), "bad_input");
    assert_eq!(["run/run.json", "run/turns.jsonl"].map(|name| file(&session, name)), original);
    assert_eq!(heal(&session, "run --out good", "renamed", &steps)["status"], "healed");

    // A stored record may say `healed` beside what was missing.
    let doubted = file(&session, "good/run.json").replacen('{', "{\"doubt\": \"it was not saved\",", 1);
    std::fs::write(session.path("good/run.json"), doubted).unwrap();
    let error = session.fails("replay good", "bad_input");
    assert!(error["message"].as_str().unwrap().contains("did not pass"), "{error}");
}

#[test]
fn a_heal_needs_the_download_the_tab_and_the_assertion_that_ended_the_run() {
    let session = Session::new();
    for (folder, last, words) in [
        ("download", json!({"click": "Bill"}), "was not downloaded"),
        ("tab", json!({"click": "Terms"}), "was not opened"),
    ] {
        record(&session, &[json!({"click": "Edit"}), last.clone()], folder);
        assert_failed(&heal(&session, folder, "renamed", &clicking(&["Change"])), words);
        assert_eq!(
            heal(&session, folder, "renamed", &[json!({"click": "Change"}), last])["status"],
            "healed"
        );
    }

    // A page may take its time, and then only the wait shows the result.
    record(&session, &[json!({"click": "Edit"}), json!({"click": "Save"}), json!({"wait": "Saved"})], "wait");
    let mut turns = super::turns(&session, "wait");
    turns[0]["replay"][1]["expect"] = json!([]);
    std::fs::write(
        session.path("wait/turns.jsonl"),
        turns.iter().map(|it| format!("{it}\n")).collect::<String>(),
    )
    .unwrap();
    let steps = clicking(&["Change", "Save"]);
    assert_failed(&heal(&session, "wait", "unsaved", &steps), "Saved");
    assert_eq!(heal(&session, "wait", "renamed", &steps)["status"], "healed");
}

#[test]
fn a_model_that_takes_no_step_heals_neither_an_alert_nor_an_unchecked_step() {
    let session = Session::new();
    record(&session, &clicking(&["Save"]), "saving");
    assert_failed(&heal(&session, "saving", "alert", &[]), "Disk full");

    record(&session, &clicking(&["Ping"]), "pinging");
    session.site.page("/", "Nothing to press");
    assert_failed(&heal(&session, "pinging", "", &[]), "but took no step");
}

#[test]
fn a_message_that_went_away_in_the_run_counts_only_if_the_model_brought_it_up() {
    let session = Session::new();
    record(&session, &clicking(&["Edit", "Save"]), "run");
    let mut turns = super::turns(&session, "run");
    let shown = turns[0]["replay"][1]["expect"].as_array().unwrap().iter().find(|it| it["text"] == "Saved");
    let (shown, mut gone) = (shown.unwrap().clone(), shown.unwrap().clone());
    gone["gone"] = true.into();
    turns[0]["replay"][1]["expect"] = json!([shown]);
    turns[1]["replay"] = json!([{"step": {"wait": gone}, "late": true}]);
    std::fs::write(
        session.path("run/turns.jsonl"),
        turns.iter().map(|it| format!("{it}\n")).collect::<String>(),
    )
    .unwrap();

    assert_failed(&heal(&session, "run", "renamed", &clicking(&["Change"])), "Saved");
    assert_eq!(
        heal(&session, "run", "renamed", &clicking(&["Change", "Save", "Change"]))["status"],
        "healed"
    );
}

#[test]
fn a_heal_that_skips_a_step_fails_although_the_last_step_has_its_effect() {
    let session = Session::new();
    let url = session.site.page(
        "/",
        "<button id=buy onclick='order.textContent = `Order placed`'>Buy</button><p id=order></p>
         <button onclick='list.textContent = `Menu open`'>Menu</button><p id=list></p>
         <script>if (location.search) buy.textContent = 'Pay'</script>",
    );
    run(&session, &taking(&clicking(&["Buy", "Menu"])), &format!("Order --mode tree --url {url} --out run"));
    assert_failed(&heal(&session, "run", "renamed", &clicking(&["Menu"])), "Order placed");
    assert_eq!(heal(&session, "run", "renamed", &clicking(&["Pay", "Menu"]))["status"], "healed");
}
