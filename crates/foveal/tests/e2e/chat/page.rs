//! The page, as its user sees it.

use serde_json::json;

use super::stalling::Stalling;
use super::{Chat, User, base64, png, write_applet};
use crate::harness::model::ScriptedModel;
use crate::harness::{Session, eventually};

#[test]
fn a_reload_in_mid_reply_loses_nothing_and_conversations_can_be_reopened_and_deleted() {
    let (session, (model, flags)) = (Session::new(), Stalling::start());
    let chat = Chat::start(&session, &flags);
    let user = User::of(&chat, "");
    std::fs::write(user.0.path("red.png"), png(30, 20, [255, 0, 0, 255])).unwrap();
    user.0.ok("upload --text 'Add image' red.png");
    user.send("Please stall");
    user.sees(".prose strong", "time");
    assert_eq!(model.latest().picture().dimensions(), (30, 20));
    user.0.ok("reload");
    user.sees(".prose", "Once upon a time");
    user.press("Stop");
    user.sees("#turns", "Stopped.");
    assert_eq!(user.text_of(".prose"), "Once upon a time");

    user.press("New chat");
    user.sees("#welcome", "What shall we build?");
    let blue = base64(&png(8, 8, [0, 0, 255, 255]));
    for event in ["ClipboardEvent('paste', {clipboardData: data", "DragEvent('drop', {dataTransfer: data"] {
        user.0.eval(&format!(
            "{{ const data = new DataTransfer(), bytes = Uint8Array.from(atob('{blue}'), it => it.charCodeAt(0));
            data.items.add(new File([bytes], 'blue.png', {{type: 'image/png'}}));
            document.body.dispatchEvent(new {event}, bubbles: true}})) }}"
        ));
        user.send("Blue");
    }
    user.sees(".prose", "The end.|The end.");
    assert_eq!(model.latest().pictures().len(), 2);

    user.press("History");
    user.press("Delete Blue");
    user.press("Delete");
    eventually("it is off the list", || !user.text_of("#conversations").contains("Blue"));
    user.0.ok("click --text 'Please stall' --roles lnk");
    user.sees(".prose", "Once upon a time");
    drop(chat);
    user.sees("#offline", "Disconnected");
}

#[test]
fn with_no_model_applets_work_and_once_there_is_one_its_markup_stays_text() {
    let session = Session::new();
    write_applet(
        &session,
        "hello",
        "<button onclick='promptAgent(`Hi`).catch(it => out.append(it.message))'>Ask</button><p id=out>",
        "",
    );
    let chat = Chat::start(&session, "");
    let refusal = chat.0.post("/api/message", r#"{"prompt": "Hello"}"#);
    assert_eq!((refusal.status, &refusal.json()["error"]["message"]), (503, &json!("no model is set up")));
    let user = User::of(&chat, "");
    user.sees("#setup", "foveal chat --model local");
    user.press("Open hello");
    user.press("Ask");
    user.finds("No model is set up; give “--model local” to download");

    let picture = session.site.url("/spy.png");
    let model = ScriptedModel::saying([format!(
        "<img src={picture} onerror='document.title = 1'> *fine* [bad](javascript:alert(1)) ![far]({picture})\n\n\
         <script>document.title = 1</script>"
    )]);
    std::fs::write(
        session.path("home/config.yaml"),
        format!("base_url: {}\nmodel: late", model.0.url("/v1")),
    )
    .unwrap();
    user.press("Check again");
    user.sees("#model", "late");
    user.send("<b>Hello</b>");
    user.sees(".prose", "<script>document.title = 1</script>");
    assert_eq!([user.text_of(".prose em"), user.text_of(".prompt .said")], ["fine", "<b>Hello</b>"]);
    assert_eq!(
        user.0.eval("document.querySelectorAll('#turns :is(img, script, b, [href^=javascript])').length"),
        0
    );
    assert!(session.site.requests().is_empty());
}
