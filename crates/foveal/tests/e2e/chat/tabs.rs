//! The chat in several tabs and conversations, and with a config file that changes.

use serde_json::json;

use super::{Chat, User, calling, saved_state, saying, write_applet};
use crate::harness::model::ScriptedModel;
use crate::harness::{Response, Session, eventually};

impl User {
    pub fn open_tab(&self, chat: &Chat) {
        self.0.ok(&format!("open {} --new-tab", chat.0.url));
    }
}

#[test]
fn try_again_uses_the_model_that_the_config_file_names_now() {
    let model = ScriptedModel::responding(|_, asked| match asked.0["model"] == "right" {
        true => saying("Here I am."),
        false => Response::new(404, r#"{"error": {"message": "no such model"}}"#),
    });
    let session = Session::new();
    std::fs::create_dir_all(session.path("home")).unwrap();
    let configure = |name: &str| {
        std::fs::write(
            session.path("home/config.yaml"),
            format!("base_url: {}\nmodel: {name}\n", model.0.url("/v1")),
        )
        .unwrap()
    };
    configure("wrong");
    let chat = Chat::start(&session, "");
    let user = User::of(&chat, "");
    user.send("Hello");
    user.sees(".failure", "no such model");
    configure("right");
    user.0.ok("click --text 'Try again' --double");
    user.sees(".prose", "Here I am.");
    assert_eq!(
        (user.text_of("#model"), user.text_of(".prompt .said")),
        ("right".into(), "Hello|Hello".into())
    );
}

#[test]
fn with_eight_tabs_open_a_message_is_answered_and_no_tab_overwrites_a_state_unseen() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Here I am."]));
    let script =
        "note.value = await loadState() ?? ''; note.oninput = () => saveState(note.value).catch(() => {})";
    write_applet(&session, "pad", "<input id=note aria-label=Note>", script);
    let chat = Chat::start(&session, &model.flags());
    let user = User::of(&chat, "");
    user.press("Open pad");
    user.finds("Note");
    (2..=8).for_each(|_| user.open_tab(&chat));
    user.send("Hello");
    user.sees(".prose", "Here I am.");
    user.press("Open pad");
    let write = |text: &str| {
        user.finds("Note");
        user.0.ok(&format!("type --target Note --text {text}"));
    };
    let is_saved = |text: &str| eventually("the state is saved", || saved_state(&session, "pad") == text);
    write("eighth");
    is_saved("eighth");

    user.0.ok("tab 1");
    write("first");
    user.sees("#conflict", "Another tab has saved");
    assert_eq!(saved_state(&session, "pad"), "eighth");
    user.0.ok("click --text \"Keep this tab's\"");
    is_saved("first");
    user.0.ok("tab 8");
    write("again");
    user.sees("#conflict", "Another tab has saved");
    user.0.ok("click --text \"Load the other tab's\"");
    user.0.ok("wait --text Note --value first");
}

#[test]
fn a_looping_applet_writes_into_no_other_conversation_and_a_refusal_or_a_stop_ends_it() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Noted."]));
    let script = "for (let n = 0; ; n++) await promptAgent('tick').catch(() => out.textContent = `Turned down at ${n}`)";
    write_applet(&session, "loop", "<p id=out>", script);
    let chat = Chat::start(&session, &model.flags());
    chat.all(&chat.send(json!({"prompt": "Old", "conversationId": "old"})));
    let prompts_in = |id: &str| {
        let entries = chat.0.get(&format!("/api/conversations/{id}")).json()["entries"].clone();
        entries.as_array().unwrap().iter().filter(|it| it["type"] == "prompt").count()
    };
    let user = User::of(&chat, "");
    let go_to = |id: &str| user.0.eval(&format!("location.hash = '{id}'"));
    let is_silenced = || {
        user.sees("#silenced", "prompts are off");
        assert_eq!(user.text_of("#question"), "");
    };
    go_to("new");
    user.press("Open loop");
    user.sees("#question", "tick");
    go_to("old");
    is_silenced();
    user.0.ok("reload");
    is_silenced();
    assert_eq!((prompts_in("new"), prompts_in("old")), (5, 1));

    go_to("new");
    user.press("Refuse");
    is_silenced();
    user.press("Reload");
    user.sees("#question", "tick");

    let gate = crate::harness::Gate::shut();
    let held = gate.clone();
    model.0.handle("/v1/chat/completions", move |_| {
        held.pass();
        saying("Late.")
    });
    go_to("third");
    user.press("Reload");
    user.press("Stop");
    is_silenced();
    gate.open();
    assert_eq!(prompts_in("third"), 1);
}

#[test]
fn a_turn_in_another_conversation_leaves_the_open_applet_alone() {
    let model = ScriptedModel::responding(|number, _| match number {
        1 => calling("create_applet", json!({"name": "Other", "html": "Other"})),
        _ => saying("Made."),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &model.flags());
    let user = User::of(&chat, "");
    user.press("Open Sketch pad");
    user.finds("Draw here");
    chat.all(&chat.send(json!({"prompt": "Make one", "conversationId": "elsewhere"})));
    eventually("the page knows the new applet", || {
        user.0.eval("document.getElementById('applet-list').textContent.includes('Other')") == true
    });
    assert_eq!(user.text_of("#applet-title"), "Sketch pad");
}
