//! What a run leaves, and what it keeps out of that.

use serde_json::json;

use super::{SHOP, file, line, run, turns};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};

#[test]
fn a_run_is_recorded_whole_and_never_overwritten() {
    let session = Session::on("<button onclick='textContent = \"<img src=x onerror=saw(1)>\"'>Go</button>");
    let markup = "</pre><script>document.title = 'run'</script>\u{1b}[2J";
    let model = ScriptedModel::saying([
        json!({"thought": markup, "actions": [{"click": "Go"}]}).to_string(),
        done(markup),
    ]);
    let output = session.command(&line(&model, "Go --out run")).output().unwrap();
    assert!(output.status.success() && !output.stderr.contains(&0x1b) && !output.stdout.contains(&0x1b));
    let [first, _] = &turns(&session, "run")[..] else { panic!("a line a turn") };
    assert_eq!(
        (&first["version"], &first["actions"], &first["usage"]["input"]),
        (&json!(1), &json!([{"click": {"text": "Go"}}]), &json!(500))
    );
    assert!(
        first["story"].is_string()
            && first["reply"].is_string()
            && first["timings"]["total_ms"].as_f64() > Some(0.0)
    );
    assert_eq!(first["results"][0]["changes"]["changed"][0]["t"], "<img src=x onerror=saw(1)>");
    assert!(std::fs::read(session.path("run/run.gif")).unwrap().starts_with(b"GIF89a"));

    let before = file(&session, "run/turns.jsonl");
    assert!(
        session.fails(&format!("run Go --out run {}", model.flags()), "bad_input")["message"]
            .as_str()
            .unwrap()
            .contains("never overwritten")
    );
    assert_eq!((file(&session, "run/turns.jsonl"), model.asked().len()), (before, 2));

    std::fs::rename(session.path("run/report.html"), session.path("alone.html")).unwrap();
    session.ok("open ./alone.html");
    assert_ne!(session.ok("read")["title"], "run");
    session.ok("assert --text \"<script>document.title = 'run'</script>\"");
    assert_eq!(
        session.eval("[...document.images].map((it) => it.src.slice(0, 11))"),
        json!(["data:image/", "data:image/"])
    );

    let elsewhere = run(&session, &ScriptedModel::saying([done("")]), "Go");
    assert!(elsewhere["path"].as_str().unwrap().starts_with(session.path("home/runs").to_str().unwrap()));
}

fn all_text(session: &Session, folder: &str) -> String {
    ["run.json", "turns.jsonl", "report.html"].map(|name| file(session, &format!("{folder}/{name}"))).concat()
}

#[test]
fn a_secret_reaches_the_field_and_neither_the_model_nor_the_record() {
    let session = Session::new();
    let url = session.site.page("/", SHOP);
    let typing = json!([{"click": "Check out"}, {"type": {"target": "Password", "text": "${PIN}"}}, {"type": {"target": "Name", "text": "${PIN}"}}]);
    let model =
        ScriptedModel::saying([plan(typing), plan(json!([{"open": format!("{url}?${{PIN}}")}])), done("")]);
    run(&session, &model, &format!("'Sign in with tr0ub4dor' --secret PIN=tr0ub4dor --url {url} --out run"));
    assert_eq!(session.eval("password.value === 'tr0ub' + '4dor'"), true);
    let sent: String = model.asked().iter().map(|it| it.text()).collect();
    assert!(sent.contains("Sign in with ${PIN}") && sent.contains("only at the keyboard"));
    assert!(!(sent + &all_text(&session, "run")).contains("tr0ub4dor"));
}

#[test]
fn a_password_from_the_goal_becomes_a_placeholder_in_all_of_the_record() {
    let session = Session::new();
    let url = session.site.page("/", SHOP);
    let password = "correct \"horse\"";
    let model = ScriptedModel::with(move |number, asked| match number {
        1 => json!({"thought": format!("I will need {password}."), "actions": [{"click": "Check out"}]})
            .to_string(),
        2 => plan(json!([{"type": {"id": asked.id("Password", 0), "text": password}}, {"click": "Save"}])),
        _ => done(password),
    });
    let reply = run(&session, &model, &format!("'Order with {password}' --url {url} --out run"));
    let record = all_text(&session, "run") + &reply.to_string();
    assert!(!record.contains("horse") && record.contains("Order with ${PASSWORD}"), "{record}");
    assert_eq!(turns(&session, "run")[1]["actions"][0]["type"]["text"], "${PASSWORD}");

    assert!(session.fails("replay run", "bad_input")["hint"].as_str().unwrap().contains("--secret PASSWORD"));
    session.ok("replay run --secret PASSWORD=seven77");
    assert!(session.seen().contains(&"ordered  for  with 7 and false".to_owned()));
}

#[test]
fn a_password_that_is_also_the_users_name_is_a_placeholder_only_in_its_own_field() {
    let session = Session::new();
    let url = session.site.page(
        "/admin/login",
        "<form onsubmit='event.preventDefault(); fetch(`/login?u=${u.value}&p=${p.value}`); hidden = true; app.hidden = false'>
         <label>User <input id=u></label><label>Password <input type=password id=p></label><button>Log in</button></form>
         <div id=app hidden><p>Welcome, administrator</p><button onclick='remove()'>admin panel</button></div>",
    );
    let model = ScriptedModel::saying([
        plan(json!([{"type": {"target": "User", "text": "admin"}}])),
        plan(
            json!([{"type": {"target": "Password", "text": "admin", "key": "Enter"}}, {"click": "admin panel"}]),
        ),
        done("Opened the admin panel"),
    ]);
    run(&session, &model, &format!("'Log in as admin with password admin' --url {url} --out run"));
    let (recorded, turns): (serde_json::Value, _) =
        (serde_json::from_str(&file(&session, "run/run.json")).unwrap(), turns(&session, "run"));
    assert_eq!(recorded["goal"], "Log in as admin with password ${PASSWORD}");
    assert_eq!(
        (&recorded["open"]["url"], &recorded["answer"]),
        (&json!(url), &json!("Opened the admin panel"))
    );
    assert!(!turns[0].to_string().contains("${PASSWORD}"), "{}", turns[0]);
    assert_eq!(turns[1]["actions"][0]["type"]["text"], "${PASSWORD}");

    let last_login =
        || session.site.requests().into_iter().rfind(|it| it.target.starts_with("/login")).unwrap().target;
    session.ok("replay run --secret PASSWORD=admin --out again");
    for folder in ["run", "again"] {
        session.ok(&format!("replay {folder} --secret PASSWORD=new-{folder}"));
        assert_eq!(last_login(), format!("/login?u=admin&p=new-{folder}"));
    }
}
