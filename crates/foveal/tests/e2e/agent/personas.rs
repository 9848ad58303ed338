//! Runs with `--persona`.

use serde_json::json;

use super::{file, line};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};

#[test]
fn each_goal_is_tried_afresh_as_the_persona_and_the_snags_are_reported() {
    let mut session = Session::new();
    let page = "<h1 id=who></h1><button onclick='document.cookie = \"user=nobody\"'>Sign out</button>
        <script>who.textContent = `${document.cookie} at ${innerWidth}`</script>";
    let url = session.site.page("/", page);
    session.ok(&format!("open {url}"));
    session.eval("document.cookie = 'user=ada'");
    std::fs::create_dir(session.path("people")).unwrap();
    session.ok("save-state people/login.json");
    session.variables.push(("FOVEAL_SESSION".into(), "".into()));
    let text = format!(
        "\u{feff}persona:\r\n  name: A first-time buyer\r\n  background: Uses a phone.\r\n  jobs_to_be_done: [Buy a gift]\r\nurl: {url}\r\n\
         auth: login.json\r\noptions: {{mode: tree, max_turns: 3, viewport: 390x844, focus: no}}\r\ngoals:\r\n- Sign out\r\n- Find the prices\r\n"
    );
    std::fs::write(session.path("people/buyer.yaml"), text).unwrap();
    let model = ScriptedModel::saying([
        plan(json!([{"click": "Sign out"}])),
        done("out"),
        json!({"thought": "Where are they?", "stuck": "No prices anywhere", "actions": [{"click": "Prices"}]}).to_string(),
        plan(json!([{"give_up": {"reason": "I would leave"}}])),
    ]);
    let outcome = session.run(&line(&model, "--persona people/buyer.yaml --out visit"));
    let reply = outcome.json();
    assert_eq!(
        (outcome.status, &reply["goals"][0]["status"], &reply["goals"][1]["status"]),
        (1, &json!("done"), &json!("gave_up"))
    );
    let stuck = &reply["goals"][1]["stuck"];
    assert_eq!(
        stuck[0],
        json!({"turn": 1, "at": url, "why": "No prices anywhere", "thought": "Where are they?"})
    );
    assert!(
        stuck[1]["why"].as_str().unwrap().contains("Prices")
            && stuck[2]["why"].as_str().unwrap().contains("I would leave")
    );
    for first in [0, 2].map(|at| model.asked()[at].text()) {
        for words in
            ["You are A first-time buyer", "Uses a phone.", "- Buy a gift", "Think aloud", "user=ada at 390"]
        {
            assert!(first.contains(words), "{words}: {first}");
        }
    }
    assert!(
        file(&session, "visit/report.html").contains("No prices anywhere")
            && session.path("visit/goal-2/turns.jsonl").exists()
    );
    assert_eq!(session.ok("replay visit/goal-1")["repeated"], 1);
}

#[test]
fn a_faulty_persona_file_is_refused_with_its_line() {
    let (session, model) = (Session::new(), ScriptedModel::saying([done("")]));
    for (rest, words) in [
        ("goal: [Look]", "did you mean goals?"),
        ("goals: []", "no goals"),
        ("goals:\n- Cancel order #1234 today", "cut short"),
        ("goals:\n- Find: prices", "line 4"),
        ("goals: [Look]\nauth: absent.json", "no saved login"),
        ("goals: [Look]\noptions: {max_turns: many}", "max_turns cannot be"),
        ("goals: [Look]\noptions: {allow: eval}", "is not a key here"),
        ("goals: [Look]\nversion: 2", "version"),
    ] {
        std::fs::write(
            session.path("p.yaml"),
            format!("persona: {{name: Visitor}}\nurl: about:blank\n{rest}"),
        )
        .unwrap();
        let error = session.fails(&format!("run --persona p.yaml {}", model.flags()), "bad_input");
        assert!(error.to_string().contains(words), "{rest}: {error}");
    }
    assert!(model.asked().is_empty());
}

#[test]
fn a_password_that_one_goal_types_leaves_the_records_of_all() {
    let session = Session::on("<input type=password aria-label=Key>");
    let text = "persona: {name: Visitor}\ngoals: [Look round with hunter22, Sign in with hunter22]";
    std::fs::write(session.path("p.yaml"), text).unwrap();
    let typing = plan(json!([{"type": {"target": "Key", "text": "hunter22"}}]));
    let model = ScriptedModel::saying([done("hunter22"), typing, done("")]);
    let reply = session.ok(&format!("run --persona p.yaml --mode tree --out visit {}", model.flags()));
    let names = ["report.html", "goal-1/run.json", "goal-1/turns.jsonl", "goal-1/report.html"];
    let all = names.map(|name| file(&session, &format!("visit/{name}"))).concat() + &reply.to_string();
    assert!(!all.contains("hunter22") && all.contains("Look round with ${PASSWORD}"));
}
