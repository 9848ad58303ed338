//! What ends or holds a run, and what a model may not do in one.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::json;

use super::{SHOP, file, run, start, turns};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, eventually, signal};

const COUNTER: &str = "<button id=go onclick='this.nextSibling.textContent++'>Go</button><span>0</span><p id=idle>Idle</p><input>";

#[test]
fn a_run_ends_at_its_limits_or_when_the_model_gives_up() {
    let session = Session::on(COUNTER);
    let going = || ScriptedModel::saying([plan(json!([{"click": "Go"}]))]);
    let reply = run(&session, &going(), "Go --mode tree --max-turns 10");
    assert_eq!((&reply["status"], session.seen().len()), (&json!("max_turns"), 10));

    let model = going();
    let reply = run(&session, &model, "Go --mode tree --token-budget 3000");
    let spent = 550 * model.asked().len() as u64;
    assert!(reply["status"] == "token_budget" && (1..=3000).contains(&spent), "{reply}");

    let reply =
        run(&session, &ScriptedModel::saying([plan(json!([{"give_up": {"reason": "no way"}}]))]), "Go");
    assert_eq!((&reply["status"], &reply["error"]["code"]), (&json!("gave_up"), &json!("gave_up")));
}

#[test]
fn a_loop_that_changes_nothing_is_told_of_and_then_ended() {
    let session =
        Session::on(&format!("{COUNTER}<details><summary>More</summary><a href=#>Deep</a></details>"));
    for (flags, reply) in [
        ("", plan(json!([{"click": "Idle"}]))),
        ("--mode tree", plan(json!([{"click": "Absent"}]))),
        ("--mode pixels", "click(900, 900)".into()),
        ("--mode tree", "No JSON here.".into()),
    ] {
        let model = ScriptedModel::saying([&reply]);
        assert_eq!(
            run(&session, &model, &format!("Go --max-repeats 4 {flags}"))["status"],
            "stuck",
            "{reply}"
        );
        let told: Vec<bool> = model.asked().iter().map(|it| it.latest().contains("in a loop")).collect();
        assert!(told.len() <= 6 && told[..3] == [false; 3] && told[told.len() - 1], "{reply}: {told:?}");
    }
    let toggling = ScriptedModel::saying([plan(json!([{"click": "More"}]))]);
    assert_eq!(run(&session, &toggling, "Go --mode tree --max-repeats 3")["status"], "stuck");
    let watching = ScriptedModel::saying(["I wait."]);
    assert_eq!(
        run(&session, &watching, "Go --mode pixels --max-repeats 2 --max-turns 5")["status"],
        "max_turns"
    );
}

#[test]
fn a_model_is_held_to_the_policy_and_to_only() {
    let session = Session::on(COUNTER);
    let refusals = [
        (json!({"eval": "saw('eval')"}), "--allow eval"),
        (json!({"try": [{"open": "file:///"}]}), "--allow file"),
        (json!({"launch": {"program": ["true"]}}), "--allow launch"),
        (json!({"click": {"text": "Go", "desktop": true}}), "--allow desktop"),
        (json!({"screenshot": {"out": "../outside.png"}}), "--allow-dir"),
        (json!({"close": {}}), "close the session"),
        (json!({"crop": {"clear": true}}), "change the crop"),
    ];
    let steps = refusals.clone().map(|it| it.0);
    let model = ScriptedModel::with(move |number, _| {
        steps.get(number - 1).map_or(done(""), |step| plan(json!([step, {"click": "Go"}])))
    });
    run(&session, &model, "Try --mode tree");
    for (asked, (_, words)) in model.asked()[1..].iter().zip(refusals) {
        assert!(asked.latest().contains("denied") && asked.latest().contains(words), "{}", asked.latest());
    }
    assert!(session.seen().is_empty());

    let both = || {
        ScriptedModel::saying([
            plan(json!([{"eval": "saw('eval')"}, {"if-exists": "Go", "then": [{"click": "Go"}]}])),
            done(""),
        ])
    };
    for (only, seen) in
        [("--only eval,click", &["eval", "go"][..]), ("--only eval,action", &["eval"]), ("--only ''", &[])]
    {
        let model = both();
        run(&session, &model, &format!("Try --mode tree --allow eval {only}"));
        assert_eq!(session.seen(), seen, "{only}");
        assert_eq!(
            model.asked()[0].0.to_string().contains("click"),
            seen.len() == 2,
            "only what is permitted is taught"
        );
        assert_eq!(model.asked()[0].text().contains("{\"action\": "), only.contains("action"));
    }
    run(
        &session,
        &ScriptedModel::saying(["click(15, 20)\nright_click(15, 20)", "done()"]),
        "Try --mode pixels --only click --out run",
    );
    assert_eq!(
        (session.seen(), &turns(&session, "run")[0]["results"][1]["error"]["code"]),
        (vec!["go".to_owned()], &json!("denied"))
    );
}

#[test]
fn bad_usage_is_refused_before_anything_starts() {
    let mut session = Session::new();
    session.variables.push(("FOVEAL_SESSION".into(), "".into()));
    let model = ScriptedModel::saying([done("")]);
    for flags in [
        "Go",
        "' ' --url about:blank",
        "Go --url about:blank --app mousepad",
        "Go --url about:blank --only clik",
        "Go --url about:blank --mode tree --heat",
        "Go --url about:blank --max-turns 0",
        "Go --viewport 800x600 --desktop",
    ] {
        session.fails(&format!("run {flags} {}", model.flags()), "bad_input");
    }
    assert!(model.asked().is_empty() && !session.path("home").exists());
}

#[test]
fn a_paused_file_holds_the_next_action_until_it_is_gone() {
    let session = Session::on(COUNTER);
    let pause = session.path("run/PAUSED");
    let to_make = pause.clone();
    let model = ScriptedModel::with(move |_, _| {
        std::fs::write(&to_make, "").unwrap();
        plan(json!([{"click": "Go"}, {"done": {"answer": ""}}]))
    });
    let running = start(&session, &model, "Go --quiet --out run");
    eventually("the run says that it is paused", || file(&session, "log").contains("Paused"));
    assert!(session.seen().is_empty());
    std::fs::remove_file(pause).unwrap();
    assert_eq!((running.end().status, session.seen()), (0, vec!["go".to_owned()]));
}

#[test]
fn ctrl_c_leaves_a_whole_record_and_no_process() {
    let mut session = Session::with_own_browser();
    session.variables.push(("FOVEAL_SESSION".into(), "".into()));
    let url = session.site.page("/", SHOP);
    for (out, second) in [
        ("asking", None),
        ("acting", Some(plan(json!([{"click": "Check out"}, {"wait": {"text": "Never", "timeout": 99}}])))),
    ] {
        let (_release, held) = channel::<()>();
        let (held, is_acting) = (Mutex::new(held), second.is_some());
        let model = ScriptedModel::with(move |number, _| match (number, &second) {
            (1, _) => plan(json!([{"click": {"text": "Add", "near": "Tea"}}])),
            (_, Some(reply)) => reply.clone(),
            _ => format!("{:?}", held.lock().unwrap().recv()),
        });
        let running = start(&session, &model, &format!("Order --url {url} --out {out}"));
        eventually("the second turn is under way", || {
            model.asked().len() == 2 && (!is_acting || file(&session, "log").contains("Check out} → ok"))
        });
        assert_eq!(turns(&session, out).len(), 1, "each turn is flushed as it ends");
        signal("INT", running.id());
        let outcome = running.end();
        assert_eq!((outcome.status, &outcome.json()["status"]), (1, &json!("stopped")));
        let turns = turns(&session, out);
        assert_eq!((turns.len(), &turns[1]["error"]["code"]), (2, &json!("stopped")));
        assert_eq!(turns[1]["results"][0]["ok"] == true, is_acting);
        assert!(
            file(&session, &format!("{out}/run.json")).contains("\"stopped\"")
                && session.path(&format!("{out}/run.gif")).exists()
        );
        assert!(file(&session, &format!("{out}/report.html")).ends_with("</html>\n"));
        eventually("the run's session has ended", || session.processes().is_empty());
        assert_eq!(std::fs::read_dir(session.path("home/sessions")).unwrap().count(), 0);
    }
}

#[test]
fn a_run_whose_session_is_closed_does_not_end_as_done() {
    let session = Session::on(SHOP);
    let (go, wait) = channel::<()>();
    let wait = Mutex::new(wait);
    let model = ScriptedModel::with(move |_, _| {
        wait.lock().unwrap().recv().unwrap();
        done("saved")
    });
    let running = start(&session, &model, "Save --session test --mode tree --out run");
    eventually("the model is thinking", || model.asked().len() == 1);
    session.ok("close");
    go.send(()).unwrap();
    assert_eq!(running.end().status, 1);
    assert!(file(&session, "run/run.json").contains("the session test has ended"));
}

#[test]
fn a_pixels_run_with_no_readable_call_says_so() {
    let session = Session::on(SHOP);
    let model = ScriptedModel::saying(["I see a shop."]);
    let reply = run(&session, &model, "Shop --session test --mode pixels --max-turns 2");
    assert!(reply["error"]["hint"].as_str().unwrap().starts_with("no reply held an action"), "{reply}");
}
