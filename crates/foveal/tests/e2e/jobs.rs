//! `--jobs` and `--junit` on this machine's browsers. A gate at the server shows that jobs overlap.

use std::fs::{read_to_string, write};

use serde_json::json;

use crate::harness::junit::{cases, verdicts};
use crate::harness::model::{ScriptedModel, done, plan, streamed};
use crate::harness::{Background, Gate, Response, Session, each, eventually, signal};

const BUTTON: &str = "<button onclick='this.textContent = `Bought ${localStorage.n = +(localStorage.n ?? 0) + 1}`'>Buy</button>";

fn behind(gate: &Gate, session: &Session, path: &str) -> String {
    let gate = gate.clone();
    session.site.handle(path, move |_| {
        gate.pass();
        Response::html(BUTTON)
    });
    session.site.url(path)
}

#[test]
fn files_run_at_once_and_are_summed_up_in_their_order() {
    let session = Session::with_own_browser();
    // The first file cannot end before the last has begun, which takes the place of the two that fail.
    let (met, free) = (behind(&Gate::opening_for(2), &session, "/met"), session.site.page("/", BUTTON));
    let buying = format!("- open: {met}\n- click: Buy\n- assert: Bought 1");
    let failing = format!("- open: {free}\n- assert: {{text: Nope, timeout: 0}}");
    let names = ["first.yaml", "broken.yaml", "failing.yaml", "last.yaml"];
    for (name, script) in names.into_iter().zip([&buying, "- clik: A", &failing, &buying]) {
        write(session.path(name), script).unwrap();
    }
    let line = format!("do {} --jobs 2 --junit report.xml --timeout 80 --format json", names.join(" "));
    let outcome = Background::start(&session, &line).end();
    let reply = outcome.json();
    assert_eq!((outcome.status, each(&reply["files"], "file")), (1, names.map(String::from).into()));
    assert!(reply["error"]["message"].as_str().unwrap().starts_with("2 of 4 files failed"), "{reply}");
    assert_eq!(verdicts(&session.path("report.xml")), ["ok", "error", "failure", "ok"]);
    assert!(session.path("foveal-failures/failing.png").exists());
    let log = read_to_string(session.path("log")).unwrap();
    let place = |words: &str| log.find(words).unwrap_or_else(|| panic!("no {words} in {log}"));
    assert!(place("[failing.yaml] FAILED") < place("[last.yaml] started"), "never more than two: {log}");
    assert!(place("[last.yaml] started") < place("[first.yaml] ok") && place("4 of 4 ended") > 0);
    assert_eq!(session.processes(), []);
}

#[test]
fn files_of_one_name_keep_their_own_evidence_and_any_text_stays_text_in_the_report() {
    let session = Session::new();
    let url = session.site.page("/", r"<script>console.error('\0\x1b[31m\ufffe\ud800 ]]> <&')</script>");
    let failing =
        format!(r#"[{{open: "{url}"}}, {{assert: {{text: "]]></failure>&\x01\uffff", timeout: 0}}}}]"#);
    let names = ["a <&\"\u{1}/test.yaml", "b/test.yaml"];
    for path in names.map(|name| session.path(name)) {
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        write(path, &failing).unwrap();
    }
    let reply =
        session.run(&format!("do '{}' --jobs 2 --junit report.xml --format json", names.join("' '"))).json();
    let expected = ["a <&\"\\u0001/test.yaml", "b/test.yaml"].map(|name| (name.into(), "failure".into()));
    assert_eq!(cases(&session.path("report.xml")), expected);
    let pictures = each(&reply["files"], "picture");
    assert!(pictures[0] != pictures[1] && pictures.iter().all(|it| session.path(it).is_file()), "{reply}");
    assert_eq!(each(&session.ok("do b/test.yaml --jobs 2 --check")["files"], "file"), ["b/test.yaml"]);
}

#[test]
fn goals_and_then_their_replays_run_at_once() {
    let session = Session::with_own_browser();
    let url = behind(&Gate::opening_for(2), &session, "/");
    let goals = "[Buy with sesame, Refused, Buy again]";
    write(session.path("p.yaml"), format!("persona: {{name: Ada}}\nurl: {url}\ngoals: {goals}")).unwrap();
    let model = ScriptedModel::responding(|_, asked| {
        let reply = match asked.text() {
            text if text.contains("Refused") => return Response::new(400, "no"),
            text if text.contains("Bought 1") => done("bought"),
            _ => plan(json!([{"click": "Buy"}])),
        };
        streamed(&reply, "stop")
    });
    let shared = "--jobs 2 --junit report.xml --secret KEY=sesame --format json";
    let outcome =
        session.run(&format!("run --persona p.yaml --mode tree --out visit {shared} {}", model.flags()));
    assert_eq!(each(&outcome.json()["goals"], "status"), ["done", "error", "done"], "{}", outcome.text);
    assert_eq!((outcome.status, &outcome.json()["junit"]), (1, &json!("report.xml")));
    let expected =
        [("goal-1: Buy with ${KEY}", "ok"), ("goal-2: Refused", "failure"), ("goal-3: Buy again", "ok")];
    assert_eq!(
        cases(&session.path("report.xml")),
        expected.map(|(name, verdict)| (name.into(), verdict.into()))
    );
    assert!(read_to_string(session.path("visit/report.html")).unwrap().contains("goal-3/report.html"));

    behind(&Gate::opening_for(2), &session, "/");
    let outcome = session.run(&format!("replay visit/goal-1 absent visit/goal-3 --out again {shared}"));
    let replays = &outcome.json()["replays"];
    assert_eq!(each(replays, "run"), ["visit/goal-1", "absent", "visit/goal-3"]);
    assert_eq!(
        (outcome.status, each(replays, "status")),
        (1, ["passed", "", "passed"].map(String::from).into())
    );
    assert_eq!(verdicts(&session.path("report.xml")), ["ok", "error", "ok"]);
    assert!(replays[2]["repeated"] == 1 && session.path("again/replay-3/run.json").exists());

    session.site.page("/", "<p>Sold out");
    assert_eq!(session.processes(), []);
    let outcome = session.run("replay visit/goal-1 --junit report.xml --format json");
    assert_eq!((outcome.status, &outcome.json()["status"]), (1, &json!("failed")));
    assert_eq!(verdicts(&session.path("report.xml")), ["failure"]);
}

#[test]
fn an_interrupted_batch_is_summed_up_whole_and_leaves_no_browser() {
    let (session, model) = (Session::with_own_browser(), ScriptedModel::saying([done("")]));
    let url = session.site.page("/", BUTTON);
    session.ok(&format!("run Look --url {url} --mode tree --out record {}", model.flags()));
    session.ok("close");
    write(session.path("a.yaml"), format!("- open: {url}")).unwrap();
    write(session.path("p.yaml"), format!("persona: {{name: Ada}}\nurl: {url}\ngoals: [A, B, C]")).unwrap();
    for (line, key, name) in [
        ("do a.yaml a.yaml a.yaml".into(), "files", "INT"),
        (format!("run --persona p.yaml {}", model.flags()), "goals", "INT"),
        ("replay record record record".into(), "replays", "TERM"),
    ] {
        let gate = Gate::shut();
        behind(&gate, &session, "/");
        let batch = Background::start(&session, &format!("{line} --jobs 2 --junit report.xml --format json"));
        eventually("two jobs are under way", || gate.arrivals() == 2);
        signal(name, batch.id());
        let outcome = batch.end();
        let jobs = outcome.json()[key].as_array().unwrap().clone();
        let is_interrupted =
            |job: &serde_json::Value| job["error"]["message"].to_string().contains("interrupted");
        assert!(
            outcome.status == 1 && jobs.len() == 3 && jobs.iter().all(is_interrupted),
            "{}",
            outcome.text
        );
        assert_eq!(verdicts(&session.path("report.xml")), ["error"; 3]);
        assert_eq!((gate.arrivals(), session.processes()), (2, vec![]));
        gate.open();
    }
}

#[test]
fn what_cannot_run_at_once_is_refused_before_anything_starts() {
    let (session, model) = (Session::new(), ScriptedModel::saying([done("")]));
    let url = session.site.page("/", BUTTON);
    write(session.path("a.yaml"), format!("- open: {url}\n- read")).unwrap();
    write(session.path("app.yaml"), "- launch: mousepad").unwrap();
    write(session.path("login.yaml"), format!("- open: {{url: '{url}', profile: work}}")).unwrap();
    write(
        session.path("virtual.yaml"),
        "- launch: {program: mousepad, virtual: true}\n- read: {app: mousepad}",
    )
    .unwrap();
    write(session.path("p.yaml"), format!("persona: {{name: Ada}}\nurl: {url}\ngoals: [A, B]")).unwrap();
    let persona = format!("run --persona p.yaml {} --jobs 2", model.flags());
    for (line, words) in [
        ("do a.yaml --jobs 0".into(), "from 1 to"),
        ("do a.yaml a.yaml --jobs 2 --session work".into(), "leave out --session"),
        ("--session work replay a b --jobs 2".into(), "leave out --session"),
        ("do a.yaml app.yaml --jobs 2".into(), "real desktop"),
        ("do a.yaml a.yaml --jobs 2 --app mousepad".into(), "real desktop"),
        ("do login.yaml login.yaml --jobs 2".into(), "one browser at a time"),
        (format!("{persona} --session work"), "leave out --session"),
        (format!("{persona} --desktop"), "real desktop"),
        (format!("{persona} --allow desktop"), "real desktop"),
        (format!("{persona} --dashboard --no-open"), "leave out --dashboard"),
        (format!("{persona} --profile work"), "one browser at a time"),
        (format!("{persona} --junit p.yaml"), "the persona's file"),
        (format!("run Look --url {url} --jobs 2"), "--persona"),
        ("replay a b --export".into(), "one run"),
    ] {
        let error = session.fails(&line, "bad_input");
        assert!(error.to_string().contains(words), "{line}: {error}");
    }
    session.ok("do virtual.yaml virtual.yaml --jobs 2 --check");
    assert!(session.site.requests().is_empty() && !session.path("home/sessions").exists());
}
