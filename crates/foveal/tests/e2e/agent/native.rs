//! `--mode native`: each vendor's tool, on a real page and a real application.

use serde_json::{Value, json};

use super::{run_with, turns};
use crate::dashboard::served::Served;
use crate::desktop::desk::Desk;
use crate::harness::vendor::{SIGNATURE, ScriptedVendor, calling, messages_in, pictures_in, saying};
use crate::harness::{Session, eventually};

/// Its field, button, canvas and link have their middles at x 200, and y 100, 200, 400 and 500.
const FORM: &str = include_str!("form.html");
const CLAUDE: &str = "claude-sonnet-5-6";

fn on_the_form(session: &Session) -> String {
    session.site.page("/other", "<title>Help</title>");
    format!("Go --mode native --out run --viewport 1000x700 --url {}", session.site.page("/", FORM))
}

fn at(x: u32, y: u32) -> Value {
    json!({"type": "coordinate", "x": x, "y": y})
}

fn last_content(body: &Value) -> &Value {
    &messages_in(body).last().unwrap()["content"]
}

/// The first ref that the results have given to an element with these words.
fn reference(body: &Value, words: &str) -> String {
    let text = body.to_string().replace("\\\"", "\"");
    text.split_once(&format!("] {words}")).unwrap().0.rsplit_once('[').unwrap().1.into()
}

fn has_seen(session: &Session, event: &str) -> bool {
    session.site.requests().iter().any(|it| it.target.replace("%20", " ").contains(event))
}

#[test]
fn anthropics_browser_toolset_fills_a_form_and_the_run_replays() {
    let session = Session::new();
    let claude = ScriptedVendor::with("anthropic", CLAUDE, |number, body| match number {
        1 => calling([
            ("triple_click", json!({"target": at(120, 100)})),
            ("type", json!({"text": "Ada"})),
            ("zoom", json!({"region": [100, 380, 300, 420]})),
            ("find", json!({"query": "the send button and the name"})),
        ]),
        2 => calling([
            ("left_click", json!({"target": {"type": "ref", "ref": reference(body, "button \"Send\"")}})),
            ("left_mouse_down", json!({"target": at(150, 400)})),
            ("left_mouse_up", json!({"target": at(250, 400)})),
            ("left_click", json!({"target": at(120, 490)})),
            ("list_tabs", json!({})),
        ]),
        3 => calling([("left_click", json!({"target": at(5000, 5)})), ("key", json!({"text": "Return"}))]),
        4 => calling([
            ("new_tab", json!({})),
            (
                "form_input",
                json!({"tab_id": "1", "target": {"type": "ref", "ref": reference(body, "input \"Name\"")}, "value": "Eve"}),
            ),
            ("read_page", json!({"filter": "interactive"})),
            ("close_tab", json!({"tab_id": "3"})),
        ]),
        _ => saying("It is sent."),
    });
    let reply = run_with(&session, &claude, &on_the_form(&session));
    assert_eq!(
        (&reply["answer"], &reply["usage"]),
        (&json!("It is sent."), &json!({"input": 2500, "output": 250, "cached": 2000}))
    );
    assert!(has_seen(&session, "sent Ada") && has_seen(&session, "drawn 10 false"));

    let bodies = claude.checked();
    assert_eq!(bodies[0]["tools"][0]["type"], "browser_toolset_20260801");
    assert_eq!(
        messages_in(&bodies[1])[1]["content"][0],
        json!({"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE})
    );
    let zoomed = &pictures_in(&last_content(&bodies[1])[2])[0];
    assert_eq!((zoomed.dimensions(), zoomed[(500, 100)].0), ((1000, 200), [0, 160, 0]));
    let results = last_content(&bodies[2]);
    assert!(
        results[0]["toolset_name"] == "browser" && results[0].to_string().contains("Thanks, Ada"),
        "{}",
        results[0]
    );
    assert!(results.to_string().contains("tab_opened"));
    let [tabs] = &results[4]["content"].as_array().unwrap()[..] else { panic!("{}", results[4]) };
    assert_eq!(tabs["tabs"].as_array().unwrap().len(), 2);
    let results = last_content(&bodies[3]);
    assert!(results[0]["is_error"] == true && results[0].to_string().contains("out of range"));
    assert_eq!(
        results[1]["content"],
        json!([{"type": "text", "text": "Not executed: an earlier action in this turn failed."}])
    );
    assert_eq!(turns(&session, "run")[2]["results"][1], json!({"ok": false, "skipped": true}));
    let results = last_content(&bodies[4]);
    assert!(results[2].to_string().contains("Eve") && results[3]["is_error"] == false, "{}", results[2]);
    session.ok("close");
    assert_eq!(session.ok("replay run")["status"], "passed");
}

#[test]
fn anthropics_computer_tools_work_on_a_desktop_and_for_older_models() {
    let desk = Desk::with("sh -c 'zenity --entry --text Name > answer'");
    let typing = calling([
        ("type", json!({"text": "Ada"})),
        ("key", json!({"text": "BackSpace", "repeat": 2})),
        ("key", json!({"text": "Return"})),
    ]);
    let claude = ScriptedVendor::giving("anthropic", CLAUDE, [typing, saying("Done.")]);
    assert_eq!(run_with(&desk, &claude, "Answer --app zenity --mode native")["status"], "done");
    eventually("zenity has answered", || desk.file("answer") == "A\n");
    assert_eq!(claude.checked()[0]["tools"][0]["type"], "computer_toolset_20260801");

    let session = Session::new();
    let click = calling([("computer", json!({"action": "left_click", "coordinate": [200, 200]}))]);
    let older = ScriptedVendor::giving(
        "anthropic",
        "claude-haiku-4-5",
        [click, saying("I give up: it is the wrong name.")],
    );
    let reply = run_with(&session, &older, &on_the_form(&session));
    assert!(reply["status"] == "gave_up" && has_seen(&session, "sent old text"), "{reply}");
    let tool = json!({"type": "computer_20250124", "name": "computer", "display_width_px": 1000, "display_height_px": 700});
    assert_eq!(older.checked()[0]["tools"], json!([tool]));
    assert_eq!(older.site.requests()[0].headers["anthropic-beta"], "computer-use-2025-01-24");
}

#[test]
fn openais_computer_tool_runs_a_batch_under_the_policy_and_gets_heat() {
    let session = Session::new();
    let batch = |actions: Value| calling([("computer", json!({"actions": actions}))]);
    let first = batch(json!([
        {"type": "click", "x": 200, "y": 100, "button": "left"},
        {"type": "keypress", "keys": ["CTRL", "A"]},
        {"type": "type", "text": "Bo"},
        {"type": "click", "x": 200, "y": 200, "button": "left"},
        {"type": "drag", "path": [{"x": 120, "y": 400}, {"x": 280, "y": 410}, {"x": 170, "y": 400}], "keys": ["SHIFT"]},
    ]));
    let second = batch(json!([{"type": "move", "x": 9, "y": 9}, {"type": "type", "text": "never"}]));
    let gpt = ScriptedVendor::giving("responses", "gpt-6-astra", [first, second, saying("Sent.")]);
    let reply =
        run_with(&session, &gpt, &format!("{} --heat --only click,press,type,drag", on_the_form(&session)));
    assert!(
        reply["status"] == "done" && has_seen(&session, "sent Bo") && has_seen(&session, "drawn 5 true"),
        "{reply}"
    );

    let bodies = gpt.checked();
    assert_eq!((&bodies[0]["tools"], &bodies[0]["store"]), (&json!([{"type": "computer"}]), &json!(false)));
    let [_, reasoning, said, _, output, words] = messages_in(&bodies[1]) else {
        panic!("{:?}", messages_in(&bodies[1]).len())
    };
    assert_eq!((&reasoning["encrypted_content"], &said["phase"]), (&json!(SIGNATURE), &json!("commentary")));
    let [red, _, blue] = pictures_in(output)[0][(208, 208)].0;
    assert!(
        red > blue.saturating_add(30) && words.to_string().contains("Thanks, Bo"),
        "{red} {blue} {words}"
    );
    let refusal = last_content(&bodies[2]).to_string();
    assert!(refusal.contains("has not permitted hover") && refusal.contains("were not run"), "{refusal}");
}

#[test]
fn geminis_computer_tool_takes_both_sets_of_functions() {
    let session = Session::new();
    let older = calling([
        ("type_text_at", json!({"x": 200, "y": 143, "text": "Cy", "press_enter": false})),
        ("click_at", json!({"x": 200, "y": 286})),
    ]);
    let newer = calling([
        ("key_down", json!({"key": "Shift", "intent": "Hold it"})),
        ("drag_and_drop", json!({"start_x": 120, "start_y": 571, "end_x": 200, "end_y": 571})),
        ("key_up", json!({"key": "Shift"})),
        ("navigate", json!({"url": "file:///etc/hostname"})),
    ]);
    let gemini = ScriptedVendor::giving("gemini", "gemini-3.8-flash", [older, newer, saying("Sent.")]);
    let reply = run_with(&session, &gemini, &on_the_form(&session));
    assert!(
        reply["status"] == "done" && has_seen(&session, "sent Cy") && has_seen(&session, "drawn 8 true"),
        "{reply}"
    );

    let bodies = gemini.checked();
    let [_, said, results] = messages_in(&bodies[1]) else { panic!() };
    assert_eq!(said["parts"][2]["thoughtSignature"], SIGNATURE);
    let result = &results["parts"][1]["functionResponse"];
    assert_eq!(
        (&result["name"], &result["response"]["url"], pictures_in(result).len()),
        (&json!("click_at"), &json!(session.site.url("/")), 1)
    );
    let refusal = &messages_in(&bodies[2])[4]["parts"][3]["functionResponse"]["response"]["error"];
    assert!(refusal.as_str().unwrap().contains("denied"), "{refusal}");
}

fn asking_for_confirmation(api: &'static str) -> ScriptedVendor {
    let call = match api {
        "gemini" => (
            "click",
            json!({"x": 200, "y": 286, "safety_decision": {"decision": "require_confirmation", "explanation": "It sends data."}}),
        ),
        _ => {
            let click = json!({"type": "click", "x": 200, "y": 200, "button": "left"});
            (
                "computer",
                json!({"actions": [click], "pending_safety_checks": [{"id": "check", "message": "It sends data."}]}),
            )
        }
    };
    ScriptedVendor::giving(api, "some-model", [calling([call]), saying("Sent.")])
}

#[test]
fn a_safety_check_ends_a_run_that_no_one_attends() {
    for api in ["responses", "gemini"] {
        let (session, vendor) = (Session::new(), asking_for_confirmation(api));
        let reply = run_with(&session, &vendor, &format!("{} --yes", on_the_form(&session)));
        assert!(
            reply["error"]["code"] == "denied"
                && reply["error"]["message"].as_str().unwrap().contains("It sends data."),
            "{reply}"
        );
        assert!(!has_seen(&session, "sent") && vendor.bodies().len() == 1);
    }
}

#[test]
fn a_safety_check_is_acknowledged_only_after_the_users_yes() {
    for (api, approves, mark) in [
        ("responses", true, "acknowledged_safety_checks"),
        ("gemini", true, "safety_acknowledgement"),
        ("gemini", false, ""),
    ] {
        let (session, vendor) = (Session::new(), asking_for_confirmation(api));
        let served = Served::start(
            &session,
            &format!("run {} {} --dashboard --no-open", vendor.flags(), on_the_form(&session)),
        );
        served.post("/unpause", "");
        served.once("it asks", |state| state.to_string().contains(r#""warning":"It sends data.""#));
        served.post("/approve", r#"{"each": false}"#);
        assert!(!has_seen(&session, "sent"));
        served.post("/approve", &json!({"approve": approves}).to_string());
        eventually("the run ends", || {
            session.path("run/report.html").exists()
                && !super::file(&session, "run/run.json").contains("\"running\"")
        });
        assert_eq!(
            (has_seen(&session, "sent"), vendor.bodies().len()),
            (approves, 1 + usize::from(approves))
        );
        assert!(vendor.checked().last().unwrap().to_string().contains(mark));
    }
}

#[test]
fn a_server_with_no_such_tool_is_refused_before_anything_starts() {
    let error =
        Session::new().fails("run Go --mode native --provider lmstudio --url about:blank", "bad_input");
    assert!(error.to_string().contains("--api anthropic, responses or gemini"), "{error}");
}
