//! `record`.

use serde_json::json;

use crate::dashboard::served::Served;
use crate::harness::Session;
use crate::mcp::peer::Peer;

const PAGE: &str = "<input id=who aria-label=Name><input type=password id=pin aria-label=Password>
    <button onclick=\"fetch('/saved?' + who.value + '&' + pin.value.length); done.hidden = false\">Save</button><p id=done hidden>Saved</p>";

fn saves(session: &Session) -> usize {
    session.site.requests().iter().filter(|it| it.target == "/saved?Ada&13").count()
}

#[test]
fn commands_from_a_shell_steps_and_a_model_make_one_record_that_is_viewed_and_replayed() {
    let mut session = Session::on(PAGE);
    session.site.page("/saved", "");
    session.ok("record start --out job --goal 'Save a name'");
    session.fails("record start", "bad_input");
    session.ok(&format!("type --id {} --text Ada", session.id_of("--text Name")));
    session.fails("click --text Missing", "not_found");
    std::fs::write(session.path("steps.yaml"), "- type: {target: Password, text: otter-9-moons}").unwrap();
    session.ok("do steps.yaml");
    Peer::start(&session, "--session test").ok("click", json!({"text": "Save"}));
    session.ok("assert --text Saved");
    let stopped = session.ok("record stop");
    assert!(stopped["path"].as_str().unwrap().ends_with("job"), "{stopped}");
    session.fails("record stop", "bad_input");

    let files = Vec::from_iter(std::fs::read_dir(session.path("job")).unwrap().map(|it| it.unwrap().path()));
    for extension in ["gif", "html"] {
        assert!(files.iter().any(|it| it.extension().is_some_and(|it| it == extension)), "{files:?}");
    }
    assert!(
        files.iter().filter_map(|it| std::fs::read_to_string(it).ok()).all(|text| !text.contains("otter"))
    );
    let viewed = Served::start(&session, "view job --no-open");
    assert_eq!(viewed.get("/state").json()["run"]["goal"], "Save a name");
    assert_eq!(viewed.get("/turn/2").json()["actions"][0]["type"]["text"], "Ada");

    session.ok("close");
    let wanted = session.fails("replay job", "bad_input")["hint"].to_string();
    assert!(wanted.contains("PASSWORD"), "{wanted}");
    session.variables.push(("PASSWORD".into(), "otter-9-moons".into()));
    session.ok("replay job --secret PASSWORD");
    assert_eq!(saves(&session), 2);
}

#[test]
fn a_record_from_before_open_keeps_its_routes_and_device_and_is_whole_after_a_close() {
    let session = Session::new();
    let page = "<script>fetch('/price').then(it => it.text()).then(it => document.body.append(`${it} on ${screen.width}`))</script><body>";
    session.ok("record start --out job");
    session.ok("route '*/price' --body 42");
    session.ok(&format!("open {} --device 'Pixel 7'", session.site.page("/", page)));
    session.ok("wait --text '42 on 412'");
    session.ok("close");
    assert!(session.path("job/report.html").is_file());
    session.ok("replay job");
    assert_eq!(session.site.requests().iter().filter(|it| it.target == "/").count(), 2);
}
