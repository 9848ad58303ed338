//! `replay`: on a page that has been shuffled, broken or renamed since.

use serde_json::{Value, json};

use super::{SHOP, file, run, turns};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};

const ORDERED: &str = "ordered Tea for Ada with 0 and true";

/// By ids and a point, as a model does it.
fn with_an_order() -> (Session, String) {
    let session = Session::new();
    let url = session
        .site
        .page("/", &format!("{SHOP}<style>#checkout {{ background: #00a000; padding: 20px }}</style>"));
    let model = ScriptedModel::with(|number, asked| match number {
        1 => {
            let (x, y) = asked.norm_of([0, 160, 0]);
            plan(
                json!([{"click": {"id": asked.id("\"Add\"", 1)}}, {"find": "Tea"}, {"click": {"x": x, "y": y}}]),
            )
        }
        2 => plan(json!([{"click": "Absent"}])),
        3 => plan(json!([
            {"type": {"id": asked.id("\"Name\"", 0), "text": "${WHO}"}},
            {"click": {"id": asked.id("\"Gift\"", 0)}},
            {"click": {"id": asked.id("\"Save\"", 0)}},
        ])),
        _ => done("ordered"),
    });
    run(&session, &model, &format!("'Order tea' --url {url} --var WHO=Ada --out run"));
    assert!(session.seen().contains(&ORDERED.to_owned()));
    (session, url)
}

#[track_caller]
fn failed(session: &Session, flags: &str) -> Value {
    let outcome = session.run(&format!("replay run --format json --timeout 2 {flags}"));
    assert_eq!((outcome.status, &outcome.json()["status"]), (1, &json!("failed")), "{}", outcome.text);
    outcome.json()
}

#[test]
fn a_run_is_repeated_and_exported_after_its_page_is_shuffled() {
    let (session, url) = with_an_order();
    let order = ["add-Tea", "checkout", "name", "gift", ORDERED, "save"];
    let reply = session.ok(&format!("replay run --url '{url}?shuffle'"));
    assert_eq!(
        (&reply["status"], &reply["repeated"], &reply["warnings"]),
        (&json!("passed"), &json!(5), &json!(null))
    );
    assert_eq!(session.seen(), order);
    session.ok("replay run --var WHO=Grace");
    assert!(session.seen().contains(&ORDERED.replace("Ada", "Grace")));

    session.ok(&format!("replay run --export order.yaml --url '{url}?shuffle'"));
    assert!(session.seen().is_empty());
    session.ok("do order.yaml");
    assert_eq!(session.seen(), order);
    std::fs::write(session.path("wrong.yaml"), file(&session, "order.yaml").replace("?shuffle", "?wrong"))
        .unwrap();
    session.fails("do wrong.yaml --timeout 2", "assertion_failed");
    session.fails("replay run --export run/turns.jsonl", "bad_input");
    std::fs::write(session.path("run/steps.yaml"), "# mine").unwrap();
    session.fails("replay run --export", "bad_input");
    assert_eq!(file(&session, "run/steps.yaml"), "# mine");
}

#[test]
fn a_replay_stops_at_the_first_step_without_its_effect_or_its_target() {
    let (session, url) = with_an_order();
    let reply = failed(&session, &format!("--url '{url}?wrong'"));
    assert!(
        reply["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("step 1 (turn 1): it did not have its recorded effect"),
        "{reply}"
    );
    assert_eq!(session.seen(), ["add-Tea"]);
    assert!(std::path::Path::new(reply["picture"].as_str().unwrap()).exists());
    assert_eq!(failed(&session, &format!("--url '{url}?renamed'"))["error"]["code"], "not_found");

    // With the dialog's own steps and checks gone, only its scope keeps Save from the twin on the page.
    let mut turns = turns(&session, "run");
    turns[0]["replay"][1]["expect"] = json!([]);
    turns[2]["replay"] = json!([turns[2]["replay"][2]]);
    std::fs::write(
        session.path("run/turns.jsonl"),
        turns.iter().map(|it| format!("{it}\n")).collect::<String>(),
    )
    .unwrap();
    assert_eq!(failed(&session, &format!("--url '{url}?no-dialog'"))["repeated"], 2);
    assert_eq!(session.seen(), ["add-Tea", "checkout"]);
}

#[test]
fn a_healed_run_is_not_a_passed_one_and_replays_in_its_turn() {
    let (session, url) = with_an_order();
    let rest = json!([{"click": "Pay"}, {"type": {"target": "Name", "text": "${WHO}"}}, {"click": "Gift"}, {"click": "Save"}]);
    let model = ScriptedModel::saying([plan(rest), done("ordered")]);
    assert_eq!(session.ok(&format!("replay run --heal {}", model.flags()))["status"], "passed");
    assert!(model.asked().is_empty());

    let idle = ScriptedModel::saying([done("ordered")]);
    let claimed = failed(&session, &format!("--heal --url '{url}?renamed' {}", idle.flags()));
    assert!(claimed["error"]["message"].as_str().unwrap().ends_with("but took no step"), "{claimed}");
    let hasty = ScriptedModel::saying([plan(json!([{"click": "Pay"}])), done("ordered")]);
    let claimed = failed(&session, &format!("--heal --url '{url}?renamed' {}", hasty.flags()));
    assert!(
        claimed["error"]["message"].as_str().unwrap().contains("does not end as the run did"),
        "{claimed}"
    );

    let before = file(&session, "run/turns.jsonl");
    let reply = session
        .ok(&format!("replay run --heal --url '{url}?renamed' --timeout 2 --out healed {}", model.flags()));
    assert_eq!(
        (&reply["status"], &reply["failed_step"]["click"]["text"]),
        (&json!("healed"), &json!("Check out"))
    );
    assert!(reply["warnings"].is_null(), "{reply}");
    let first = model.asked()[0].text();
    assert!(
        first.contains("Goal: Order tea")
            && first.contains("step 2 (turn 1)")
            && first.contains("\"row\":[\"Tea\"]"),
        "{first}"
    );
    assert!(session.seen().contains(&ORDERED.to_owned()) && file(&session, "run/turns.jsonl") == before);
    assert_eq!(session.ok("replay healed")["status"], "passed");
    assert!(session.seen().contains(&ORDERED.to_owned()));
}

#[test]
fn a_pixels_run_is_repeated_by_its_points_with_a_warning() {
    let session = Session::new();
    let page = "<button id=go style='position: fixed; left: 0; top: 0; width: 300px; height: 300px' onclick='textContent = \"Gone\"'>Go</button>
        <script>if (location.search) go.style.left = '600px'</script>";
    let url = session.site.page("/", page);
    run(
        &session,
        &ScriptedModel::saying(["click(100, 100)", "done()"]),
        &format!("Go --mode pixels --url {url} --out run"),
    );
    assert!(session.ok("replay run")["warnings"][0].as_str().unwrap().contains("by its points"));
    assert_eq!(session.seen(), ["go"]);
    assert_eq!(failed(&session, &format!("--url '{url}?moved'"))["error"]["code"], "assertion_failed");
}

#[test]
fn a_canvas_takes_typing_and_a_point_that_misses_it_fails_the_replay() {
    let session = Session::new();
    let page = "<canvas id=board style='position: fixed; left: 0; top: 0'></canvas>
        <script>if (location.search) board.style.left = '600px'; onkeydown = (event) => saw(event.key)</script>";
    let url = session.site.page("/", page);
    let model = ScriptedModel::saying(["click(100, 100)\nwrite(\"hi\")\ndone()"]);
    run(&session, &model, &format!("Greet --mode pixels --url {url} --out run"));
    assert_eq!(session.seen(), ["board", "h", "i"]);
    assert!(session.ok("replay run")["warnings"][1].as_str().unwrap().contains("not checked"));
    let message = failed(&session, &format!("--url '{url}?moved'"))["error"]["message"].to_string();
    assert!(message.contains("fell on nothing, and in the run on canvas"), "{message}");
}

#[test]
fn a_record_opens_as_people_keep_it_and_a_damaged_one_is_refused() {
    let (session, _) = with_an_order();
    let [whole, about] = ["run/turns.jsonl", "run/run.json"].map(|name| file(&session, name));
    let keep = |name: &str, text: &str| std::fs::write(session.path(name), text).unwrap();
    keep("run/turns.jsonl", &format!("\u{feff}{}\r\n{{\"version\": 1, \"tu", whole.replace('\n', "\r\n")));
    assert_eq!(session.ok("replay run/turns.jsonl")["repeated"], 5);
    session.seen();
    let with_a_script =
        whole.replacen("\"step\":{\"click\":", "\"step\":{\"eval\":\"saw(1)\"},\"was\":{\"click\":", 1);
    for (turns, code) in [
        (whole.replacen("\"version\":1", "\"version\":2", 1), "bad_input"),
        (whole.replacen('{', "{{", 1), "bad_input"),
        (whole.lines().next().unwrap().to_owned(), "bad_input"),
        (with_a_script, "denied"),
    ] {
        keep("run/turns.jsonl", &turns);
        session.fails("replay run", code);
    }
    keep("run/run.json", &about.replacen("\"version\": 1", "\"version\": 7", 1));
    assert!(session.fails("replay run", "bad_input")["message"].as_str().unwrap().contains("version 7"));
    session.fails("replay nowhere", "bad_input");
    assert!(session.seen().is_empty());
}

#[test]
fn a_run_that_failed_before_its_first_step_is_not_replayed_as_passed() {
    let session = Session::new();
    let url = session.site.page("/", SHOP);
    let model = ScriptedModel::with(|_, _| plan(json!([{"click": "Absent"}])));
    run(&session, &model, &format!("'Order tea' --url {url} --max-turns 1 --out run"));
    assert!(session.fails("replay run", "bad_input")["message"].as_str().unwrap().contains("took no step"));
}
