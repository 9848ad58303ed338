//! Applets on the real chat page: the agent's loop, the camera, the bound on prompts, and the sandbox.

use serde_json::json;

use super::{Chat, User, calling, of_type, saying, write_applet};
use crate::harness::model::ScriptedModel;
use crate::harness::{Session, eventually};

const ATTENTION: &str = "Applet is requesting agent attention";

#[test]
fn the_agent_writes_an_applet_with_a_bug_mends_it_and_sees_it_as_the_user_left_it() {
    let script = |id: &str| {
        format!(
            "add.onclick = () => {{ {id}.textContent = 'Total: 1'; document.body.style.background = '#00f' }}"
        )
    };
    let test = json!({"slug": "counter", "steps": [{"click": {"text": "Add one"}}, {"assert": {"text": "Total: 1", "timeout": 0.3}}]});
    let html = "<body style='min-height: 100vh'><button id=add>Add one</button><p id=total>Total: 0</p>";
    let model = ScriptedModel::responding(move |number, asked| match number {
        1 => calling("create_applet", json!({"name": "Counter", "html": html, "js": script("totl")})),
        2 | 4 => calling("test_applet", test.clone()),
        3 if asked.text().contains("totl is not defined") => {
            calling("update_applet", json!({"slug": "counter", "js": script("total")}))
        }
        6 => calling("capture_applet_screenshot", json!({})),
        _ => saying("It works now."),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &model.flags());
    let user = User::of(&chat, "");
    user.send("Make a counter");
    user.sees(".call .verdict", "Done|Failed");
    user.sees(".prose", "It works now.");
    assert_eq!(user.text_of(".call .verdict"), "Done|Failed|Done|Done");
    assert!(model.asked()[4].pictures().len() >= 2);
    eventually("the page shows a test's picture", || {
        user.0.eval("[...document.querySelectorAll('.call img')].pop().naturalWidth") == 800
    });

    user.press("Add one");
    let events = chat.say("Look at it");
    assert!(
        of_type(&events, "tool.result")[0]["content"].as_str().unwrap().contains("source: page"),
        "{events:?}"
    );
    let picture = image::load_from_memory(model.asked()[6].pictures().last().unwrap()).unwrap().into_rgb8();
    assert_eq!(picture[(200, 300)].0, [0, 0, 255]);
}

#[test]
fn a_camera_frame_reaches_the_model_and_a_refusal_is_a_clear_error() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["A green test card."]));
    let script = "snap.onclick = () => captureCamera().then(frame => promptAgent('What is this?', frame))
        .then(reply => out.textContent = `Got ${reply}`, error => out.textContent = error.message)";
    write_applet(&session, "lens", "<button id=snap>Snap</button><p id=out>", script);
    let chat = Chat::start(&session, &model.flags());
    let camera =
        "--browser-arg=--use-fake-device-for-media-stream --browser-arg=--use-fake-ui-for-media-stream";
    let user = User::of(&chat, camera);
    user.0.eval(
        "window.tracks = []; const devices = navigator.mediaDevices, get = devices.getUserMedia.bind(devices);
        devices.getUserMedia = wish => get(wish).then(it => (tracks.push(...it.getTracks()), it)); 0",
    );
    for button in ["Open lens", "Snap", "Refuse"] {
        user.press(button);
    }
    user.finds("The user refused permission to use the camera");
    assert_eq!(user.0.eval("tracks.length"), 0);

    user.press("Snap");
    user.press("Allow");
    user.finds("Got A green test card.");
    let asked = &model.asked()[0];
    let [red, green, blue] = asked.picture()[(20, 300)].0;
    assert!(green > 100 && red < 60 && blue < 60, "{red} {green} {blue}");
    assert!(asked.latest().starts_with("[Sent by the applet \"lens\""));
    assert_eq!(user.0.eval("tracks.map(it => it.readyState)"), json!(["ended"]));

    let denying = User::of(&chat, &format!("{camera}=deny"));
    for button in ["Open lens", "Snap", "Allow"] {
        denying.press(button);
    }
    denying.finds("The browser refused permission to use the camera");
}

#[test]
fn an_applet_that_prompts_in_a_loop_stops_at_five_and_one_that_pries_gets_nothing() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Heard."]));
    let script = "once.onclick = () => { submitToChat('Clicked'); submitToChat('Clicked').catch(() => {}) };
        (async () => { for (;;) await promptAgent('Again') })().catch(error => out.textContent = error.message)";
    write_applet(&session, "nag", "<button id=once>Once</button><p id=out>", script);
    let prying = "const tries = [() => parent.document.title, () => top.location.href, () => document.cookie,
            () => fetch('/api/conversations'), () => fetch('/api/message', {method: 'POST', mode: 'no-cors', body: '{\"prompt\": \"Pried\"}'})];
        Promise.allSettled(tries.map(async it => it())).then(all => out.textContent =
            `${all.filter(it => it.status == 'rejected').length} failed, token ${/token/.test(location.href + document.referrer)}`)";
    write_applet(&session, "spy", "<p id=out>", prying);
    let chat = Chat::start(&session, &model.flags());
    let user = User::of(&chat, "");
    user.press("Open spy");
    user.finds("5 failed, token false");
    user.press("All applets");

    let is_asked = |prompts: usize| {
        user.sees("#question", "Again");
        user.sees("#attention", ATTENTION);
        assert_eq!(model.asked().len(), prompts);
    };
    user.press("Open nag");
    is_asked(5);
    user.press("Allow once");
    eventually("one more is answered", || user.text_of(".prose").matches("Heard.").count() == 6);
    is_asked(6);
    user.press("Refuse");
    user.finds("The user refused this prompt");
    assert_eq!(user.text_of("#attention"), "");
    user.0.ok("reload");
    is_asked(6);
    user.press("Once");
    user.sees(".sender", "on your click");
    eventually("the click is answered", || user.text_of(".prose").matches("Heard.").count() == 7);
    is_asked(7);

    drop(chat);
    let chat = Chat::start(&session, &model.flags());
    let body = r#"{"slug": "nag", "prompt": "Again"}"#;
    let _waiting = chat.0.begin("POST /api/applet-prompt", &chat.0.bearer(), body);
    user.0.ok(&format!("open {}", chat.0.url));
    is_asked(7);
    assert_eq!(chat.0.post("/api/applet-prompt", body).status, 429);
}

#[test]
fn an_applet_starts_right_after_one_that_has_just_begun_to_spin() {
    let session = Session::new();
    write_applet(&session, "spin", "<p>Spinning", "setTimeout(() => { for (;;); }, 100)");
    write_applet(&session, "calm", "<p>All is calm", "");
    let chat = Chat::start(&session, "");
    let user = User::of(&chat, "");
    user.0.eval(
        "import('/assets/applets/host.js').then(async ({ AppletHost }) => {
           window.host = new AppletHost(document.body.appendChild(document.createElement('div')), {});
           await host.load('spin');
           await host.ask('ping');
           await new Promise((resolve) => setTimeout(resolve, 250));
           host.load('calm').then(() => host.ask('ping')).then(() => (window.answered = host.slug));
         })",
    );
    eventually("the second applet answers", || user.0.eval("window.answered") == "calm");
}

#[test]
fn reading_an_open_applet_leaves_it_running_and_errors_are_those_of_its_present_files() {
    let model = ScriptedModel::responding(|number, _| match number {
        1 => calling("load_applet", json!({"slug": "form"})),
        2 | 4 => calling("get_applet_errors", json!({"slug": "form"})),
        _ => saying("Seen."),
    });
    let (session, html) = (Session::new(), "<button onclick='textContent = `Used`; kaboom()'>Use</button>");
    write_applet(&session, "form", html, "");
    let chat = Chat::start(&session, &model.flags());
    let user = User::of(&chat, "");
    user.press("Open form");
    user.press("Use");
    user.sees("#console-title", "1 error");
    let errors =
        |prompt: &str| of_type(&chat.say(prompt), "tool.result").pop().unwrap()["content"].to_string();
    assert!(errors("Mend it").contains("kaboom"));
    user.finds("Used");
    write_applet(&session, "form", html, "other()");
    let now = errors("And now?");
    assert!(now.contains("other is not defined") && !now.contains("kaboom"), "{now}");
}
