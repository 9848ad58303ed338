//! The tool list, `help`, and calls.

use foveal_protocol::catalogue::COMMANDS;
use foveal_protocol::steps::{Script, Variables};
use serde_json::{Value, json};

use super::peer::{NEWEST, Peer, reply, text};
use crate::harness::{Session, each, eventually};

fn assert_plain(schema: &Value) {
    let known = ["type", "description", "enum", "items", "properties", "required"];
    assert!(schema.as_object().unwrap().keys().all(|key| known.contains(&key.as_str())), "{schema}");
    let kind = schema["type"].as_str().unwrap();
    assert!(["object", "array", "string", "integer", "number", "boolean"].contains(&kind), "{schema}");
    if kind == "array" {
        assert_plain(&schema["items"]);
    }
    schema["properties"].as_object().into_iter().flat_map(|it| it.values()).for_each(assert_plain);
}

#[test]
fn the_tool_list_is_small_plain_and_honest() {
    let list =
        Peer::spawn(&Session::new(), "", NEWEST, json!({})).ask("tools/list", json!({}))["result"].take();
    println!("tools/list: {} bytes", list.to_string().len());
    assert!(list.to_string().len() <= 8000);
    let names = each(&list["tools"], "name");
    assert_eq!(
        names.join(" "),
        "open read look click type select press scroll find wait ask read_image do help \
         save_applet capture_applet_screenshot test_applet"
    );
    for tool in list["tools"].as_array().unwrap() {
        assert_plain(&tool["inputSchema"]);
        assert!(tool["outputSchema"].is_null());
        let uses_a_session = !tool["name"].as_str().unwrap().contains("applet");
        assert_eq!(tool["inputSchema"]["properties"]["session"].is_object(), uses_a_session);
        let reads = ["look", "read", "find", "wait", "help", "read_image", "capture_applet_screenshot"]
            .contains(&tool["name"].as_str().unwrap());
        assert_eq!(tool["annotations"]["readOnlyHint"], reads, "{tool}");
    }
    let about_do =
        list["tools"][names.iter().position(|it| it == "do").unwrap()]["description"].as_str().unwrap();
    for name in COMMANDS.iter().map(|spec| &spec.name) {
        assert!(
            names.contains(&name.replace('-', "_")) || about_do.split(' ').any(|word| word == name),
            "{name}"
        );
    }
}

#[test]
fn help_gives_every_key_and_examples_that_parse() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "--allow eval --var CITY=Lisbon --secret PIN=hunter22");
    let overview = text(&peer.call("help", json!({}))).to_owned();
    for part in ["eval: allowed", "launch: denied", "${CITY}", "${PIN}", "not_found", "if-exists"] {
        assert!(overview.contains(part), "{part}: {overview}");
    }
    assert!(!overview.contains("hunter22") && overview.len() < 6000);
    let commands = COMMANDS.iter().map(|spec| (spec.name.as_str(), spec.keys.iter().collect()));
    for (name, keys) in
        commands.chain(["if-exists", "if-focused", "for-each", "try", "sleep"].map(|it| (it, Vec::new())))
    {
        assert!(overview.contains(&format!("\n  {name}: ")), "{name}");
        let result = peer.call("help", json!({"command": name}));
        let (about, examples) = text(&result).split_once("Examples:\n").unwrap_or_else(|| panic!("{result}"));
        assert!(keys.iter().all(|key| about.contains(&format!("\n  {} (", key.name))), "{about}");
        let steps: Vec<Value> = examples.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Script::from_model(&steps.into(), &Variables::default()).unwrap();
    }
    assert!(
        text(&peer.call("help", json!({"command": "select"}))).contains(r#""option":["Olives","Basil"]"#)
    );
    peer.fails("help", json!({"command": "fly"}), "bad_input");
}

#[test]
fn tools_take_all_of_their_commands_keys_and_refuse_others() {
    let session = Session::on(
        "<input aria-label=Name oninput='saw(value)' onkeydown='event.key == `Escape` && saw(`escape`)'>
         <select aria-label=Size onchange='saw(value)'><option>S<option>L</select>
         <button id=one>Go</button><button id=two>Go</button><p style='margin-top: 3000px'>End",
    );
    let mut peer = Peer::start(&session, "");
    peer.ok("type", json!({"target": "Name", "text": "A", "id": null}));
    peer.ok("press", json!({"keys": "Escape"}));
    peer.ok("select", json!({"target": "Size", "option": ["L"]}));
    peer.ok("click", json!({"text": "Go", "nth": 2, "session": "test"}));
    peer.ok("do", json!({"steps": r#"[{"click": {"selector": "[id=one]"}}]"#}));
    assert_eq!(peer.ok("find", json!({"text": "Go"}))["elements"].as_array().unwrap().len(), 2);
    peer.ok("scroll", json!({"direction": "down", "amount": 300}));
    assert_eq!(session.eval("scrollY"), 300);

    peer.fails("click", json!({"text": "Go"}), "ambiguous");
    assert!(peer.fails("click", json!({"txet": "Go"}), "bad_input").contains("did you mean text"));
    peer.fails("click", json!({"id": "first"}), "bad_input");
    for session in [json!("../up"), json!(7)] {
        peer.fails("read", json!({"session": session}), "bad_input");
    }
    let click = json!({"click": {"selector": "#one"}});
    for arguments in [json!({}), json!({"steps": [click], "more": 1}), json!({"steps": [click, {"fly": {}}]})]
    {
        peer.fails("do", arguments, "bad_input");
    }
    assert!(peer.fails("look", json!({"out": "a.png"}), "bad_input").contains("`do`"));
    assert!(peer.fails("wait", json!({"looks_like": "a.png", "update": true}), "bad_input").contains("`do`"));
    assert!(!session.path("a.png").exists());
    assert_eq!(session.seen(), ["A", "escape", "L", "two", "one"]);

    let hasty = Peer::start(&session, "--timeout 0.5").call("wait", json!({"text": "Never"}));
    assert!(reply(&hasty)["error"]["message"].as_str().unwrap().contains("0.5"), "{hasty}");
}

#[test]
fn calls_run_at_once_and_a_cancelled_one_stops() {
    let session = Session::on(
        "<button id=first onclick='fetch(`/first`)'>First</button><button id=late hidden>Late</button>
         <button id=show onclick='late.hidden = false'>Show</button>",
    );
    for revision in ["2025-11-25", NEWEST] {
        session.eval("late.hidden = true");
        let mut peer = Peer::spawn(&session, "--format json --timeout 50", revision, json!({}));
        peer.greet();
        let (begun, before) = (|| session.site.requests().len(), session.site.requests().len());
        let waiting = peer.begin("wait", json!({"text": "Late"}));
        let script = peer.begin("do", json!({"steps": [{"click": "First"}, {"click": "Late"}]}));
        eventually("the script has begun", || begun() > before);
        peer.notify("cancelled", json!({"requestId": script}));
        peer.ok("click", json!({"text": "Show"}));
        assert_eq!(peer.response(waiting)["result"]["isError"], false);
        peer.ok("do", json!({"steps": [{"sleep": {"ms": 400}}, {"read": {}}]}));
        assert_eq!(session.seen(), ["first", "show"]);
    }
}
