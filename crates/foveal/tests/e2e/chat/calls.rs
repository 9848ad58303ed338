//! How tools are called: natively or in text, within the window, and under the policy.

use serde_json::json;

use super::{
    Chat, assert_each_call_has_its_result, base64, calling, of_type, png, saying, text_of, writing_calls,
};
use crate::harness::model::ScriptedModel;
use crate::harness::{Response, Session, eventually};

#[test]
fn a_server_that_refuses_tools_gets_calls_in_text_from_then_on() {
    let create = json!({"name": "create_applet", "arguments": {"name": "Note", "html": "<p>Hi</p>"}});
    let delete = json!({"name": "delete_applet", "arguments": {"slug": "note"}});
    let model = ScriptedModel::responding(move |number, asked| match number {
        _ if asked.0.get("tools").is_some() => {
            Response::new(400, r#"{"error": "tiny does not support tools"}"#)
        }
        2 => saying(&format!("On it.\n<tool_call>\n{create}\n</tool_call>")),
        3 => saying("```json\n{\"name\": \"list_applets\", \"arguments\": {}}\n```"),
        _ => saying(&format!("To remove it, I would write:\n```json\n{delete}\n```")),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &model.flags());
    let events = chat.say("Make a note");
    let names: Vec<_> = of_type(&events, "tool.result").iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["create_applet", "list_applets"]);
    assert!(session.path("home/applets/note/content.html").exists());
    chat.say("Thanks");
    let asked = model.asked();
    assert_eq!(asked.iter().filter(|it| it.0.get("tools").is_some()).count(), 1);
    assert!(
        asked[1].text().contains(r#""name":"test_applet""#) && asked[3].latest().contains("<tool_response>")
    );
    assert!(asked[4].messages().iter().all(|it| it["role"] != "tool" && it.get("tool_calls").is_none()));

    drop(chat);
    Chat::start(&session, &format!("{} --text-tools", model.flags())).say("Again");
    assert!(model.asked()[5].0.get("tools").is_none());
}

#[test]
fn a_cut_off_or_broken_reply_runs_nothing_and_a_turn_has_an_end() {
    let whole = r#"{"name": "Note", "html": "<p>Hi</p>"}"#;
    let model = ScriptedModel::responding(move |number, _| match number {
        1 => writing_calls(&[("create_applet", whole)], "length"),
        2 => writing_calls(&[("create_applet", whole), ("create_applet", r#"{"name": "#)], "tool_calls"),
        3 => calling("teleport", json!({})),
        _ => calling("list_applets", json!({})),
    });
    let session = Session::new();
    let events = Chat::start(&session, &model.flags()).say("Make a note");
    let asked = model.asked();
    for (asked, words) in
        asked[1..].iter().zip(["cut off", "not a valid JSON object", "no tool \"teleport\""])
    {
        assert!(asked.latest().contains(words), "{}", asked.latest());
    }
    assert!(!session.path("home/applets/note").exists());
    assert_eq!((asked.len(), &events.last().unwrap()["code"]), (25, &json!("limit_reached")));
}

#[test]
fn old_pictures_and_results_give_way_to_the_window() {
    let model = ScriptedModel::responding(|number, _| match number % 2 {
        1 => calling("help", json!({})),
        _ => saying("Noted."),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &format!("{} --context 8192", model.flags()));
    for n in 0..5 {
        let image = base64(&png(800, 600, [n * 50, 0, 0, 255]));
        chat.all(&chat.send(json!({"prompt": format!("Picture {n}"), "imageData": image})));
    }
    let asked = &model.asked()[8];
    assert!((1..5).contains(&asked.pictures().len()));
    assert_eq!(
        image::load_from_memory(asked.pictures().last().unwrap()).unwrap().into_rgb8()[(0, 0)].0,
        [200, 0, 0]
    );
    assert!(asked.text().contains("Picture 0") && asked.text().contains("left out, for room"));

    chat.say(&"word ".repeat(50_000));
    for asked in model.asked() {
        assert!(asked.text().len() + asked.0["tools"].to_string().len() < 8192 * 4);
        assert_each_call_has_its_result(&asked);
    }
}

#[test]
fn a_request_that_the_server_cannot_take_is_made_smaller() {
    let model = ScriptedModel::responding(|_, asked| match () {
        () if !asked.pictures().is_empty() => {
            Response::new(400, r#"{"error": "this model does not support images"}"#)
        }
        () if asked.text().len() > 30_000 => Response::new(400, r#"{"error": "over the context length"}"#),
        () => saying("Fine."),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &model.flags());
    let message = json!({"prompt": "word ".repeat(10_000), "imageData": base64(&png(9, 9, [255; 4]))});
    assert_eq!(text_of(&chat.all(&chat.send(message)), "assistant.message"), "Fine.");
    assert!(model.asked().last().unwrap().latest().contains("you take no pictures"));
}

#[test]
fn the_model_browses_and_compares_under_the_policy_and_its_browser_ends_with_the_chat() {
    let mut session = Session::with_own_browser();
    let token = "a-token-that-the-model-has-guessed";
    session.variables.push(("FOVEAL_TOKEN".into(), token.into()));
    std::fs::write(session.path("blue.png"), png(60, 40, [0, 0, 255, 255])).unwrap();
    // The prompt is the call to make.
    let model = ScriptedModel::responding(|number, asked| match asked.latest().split_once(' ') {
        Some((name, rest)) if number % 2 == 1 => {
            writing_calls(&[(name, &rest.replace("GUESS", token))], "tool_calls")
        }
        _ => saying("Done."),
    });
    let chat = Chat::start(&session, &model.flags());
    let run =
        |name: &str, arguments| of_type(&chat.say(&format!("{name} {arguments}")), "tool.result")[0].clone();
    let says = |result: &serde_json::Value, words| {
        assert!(result["content"].as_str().unwrap().contains(words), "{result}")
    };

    let page = session.site.page("/", &format!("<body style='background: #0f0'><button>{token}</button>"));
    let seen = run("do", json!({"steps": [{"open": {"url": page}}, {"look": {}}]}));
    assert_eq!(model.asked()[1].picture()[(700, 500)].0, [0, 255, 0]);
    let url = seen["images"][0]["url"].as_str().unwrap();
    assert_eq!(chat.0.get(url).body, model.asked()[1].pictures()[0]);
    assert!(!model.asked()[1].text().contains(token));
    says(&run("do", json!({"steps": [{"eval": {"js": "1"}}]})), "--allow eval");
    says(&run("read_image", json!({"path": "home/chats/any.png"})), "denied");
    says(&run("open", json!({"url": format!("http://{}/?token=GUESS", chat.0.host)})), "denied");
    let api = format!("http://{}/api/conversations", chat.0.host);
    let locked = run("do", json!({"steps": [{"open": {"url": api}}, {"read": {}}]}));
    assert!(!locked.to_string().contains("updatedAt"), "{locked}");

    let (width, height) = model.asked()[1].picture().dimensions();
    std::fs::write(session.path("red.png"), png(width, height, [255, 0, 0, 255])).unwrap();
    let diff = run("diff", json!({"a": url.rsplit('/').next(), "b": "red.png"}));
    says(&diff, r#""same":false"#);
    assert_eq!(diff["images"].as_array().unwrap().len(), 1);
    assert_eq!(run("read_image", json!({"path": "blue.png"}))["images"][0]["width"], 60);

    assert!(!session.processes().is_empty());
    chat.0.interrupt();
    assert_eq!(chat.0.end().0, 0);
    eventually("its browser has ended", || session.processes().is_empty());
}

#[test]
fn allow_domain_binds_the_chats_browser() {
    let (session, outside) = (Session::new(), crate::harness::Site::start(None));
    let away = outside.page("/", "<p>Away");
    let home = session.site.page("/", &format!("<a href={away}>Leave</a>"));
    let model = ScriptedModel::responding(move |number, _| match number {
        1 => calling("open", json!({"url": away})),
        2 => calling("open", json!({"url": home})),
        3 => calling("click", json!({"text": "Leave"})),
        _ => saying("Done."),
    });
    let chat = Chat::start(&session, &format!("{} --allow-domain {}", model.flags(), session.site.url("")));
    let events = chat.say("Go");
    let results = of_type(&events, "tool.result");
    let denied = results.iter().map(|it| it["content"].as_str().unwrap().contains(r#""code":"denied""#));
    assert_eq!(Vec::from_iter(denied), [true, false, true], "{results:?}");
    assert!(outside.requests().is_empty());
}
