//! The built-in applets on the real chat page.

use serde_json::json;

use super::{Chat, User, calling, png, saved_state, saying, write_applet};
use crate::harness::model::{ScriptedModel, streamed};
use crate::harness::{Response, Session, eventually, installed};

fn opening(name: &str, session: &Session, model: &ScriptedModel) -> (Chat, User) {
    let chat = Chat::start(session, &model.flags());
    let user = User::of(&chat, "");
    user.press(&format!("Open {name}"));
    (chat, user)
}

#[test]
fn the_sketch_pad_keeps_the_strokes_of_two_tabs_and_a_double_click_sends_once() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["A roof."]));
    let (chat, user) = opening("Sketch pad", &session, &model);
    user.open_tab(&chat);
    user.press("Open Sketch pad");
    let strokes = || saved_state(&session, "sketch-pad")["strokes"].as_array().map_or(0, Vec::len);
    for (tab, y, count) in [(1, 400, 1), (2, 500, 2), (1, 600, 3)] {
        user.0.ok(&format!("tab {tab}"));
        user.finds("Paper");
        user.0.ok(&format!("drag --from 1000,{y} --to 1200,{y}"));
        eventually("the stroke is saved with the others", || strokes() == count);
    }
    user.press("Undo");
    user.press("Undo");
    eventually("only the other tab's stroke is left", || strokes() == 1);
    assert_eq!(user.text_of("#conflict"), "");

    user.0.ok("click --text 'Send to chat' --double");
    user.sees(".prose", "A roof.");
    user.0.ok("type --selector '#prompt' --text Thanks --key Enter");
    user.sees(".prose", "A roof.|A roof.");
    assert_eq!(user.text_of(".prompt .said"), "Here is my sketch. What do you see?|Thanks");
}

#[test]
fn a_double_click_sends_one_prompt_from_any_applet() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Noted."]));
    write_applet(
        &session,
        "ask",
        "<button id=go>Go</button><p id=out>",
        "go.onclick = async () => out.append(await promptAgent('Hi'))",
    );
    let (_chat, user) = opening("ask", &session, &model);
    user.finds("Go");
    user.0.ok("click --text Go --exact --double");
    user.finds("Noted.Noted.");
    assert_eq!(model.asked().len(), 1);
}

#[test]
fn camera_ocr_vouches_only_for_a_whole_reply_to_a_picture_that_was_seen() {
    let model = ScriptedModel::responding(|number, asked| match number {
        1 => streamed("Dear Ada, the", "length"),
        _ if asked.pictures().is_empty() => saying("I see no picture."),
        _ => Response::new(400, r#"{"error": {"message": "image input is not supported"}}"#),
    });
    let session = Session::new();
    let (_chat, user) = opening("Camera OCR", &session, &model);
    std::fs::write(user.0.path("page.png"), png(300, 200, [200, 200, 200, 255])).unwrap();
    let read_a_page = || {
        user.finds("Choose picture");
        user.0.ok("upload page.png --target 'Choose picture'");
        user.finds("right way up");
        user.0.ok("assert --text 'Recognised text' --value ''");
        user.press("Read text");
    };
    read_a_page();
    user.finds("only the start of the text");
    user.0.ok("type --target 'Recognised text' --append --text ' tea'");
    eventually("the edit is saved", || saved_state(&session, "camera-ocr")["text"] == "Dear Ada, the tea");
    user.0.ok("reload");
    user.0.ok("wait --text 'Recognised text' --value 'Dear Ada, the tea'");

    read_a_page();
    user.finds("Choose one that does");
    user.0.ok("assert --text 'Recognised text' --value ''");
    user.0.eval("location.hash = 'next'");
    user.0.ok("upload page.png --target 'Add image'");
    user.send("What is this?");
    user.sees(".callout.warn", "takes no pictures");
}

#[test]
fn camera_ocr_reads_a_tilted_page_with_foveals_own_ocr_and_asks_no_model() {
    let (mut session, model) = (Session::new(), ScriptedModel::saying(["Unused."]));
    session.variables.push(("FOVEAL_OCR_DIR".into(), installed("rapidocr/rapidocr/models").into()));
    let (_chat, user) = opening("Camera OCR", &session, &model);
    let text = "Dear Ada,\n\nYour order of 12 teas has left our shop.\nIt will reach you on Friday.";
    session.show(&format!("<body style='background: linear-gradient(#ddd, #ba9)'><pre style='font: 34px/1.3 serif; margin: 90px; rotate: 4deg'>{text}</pre>"));
    session.ok(&format!("screenshot --out {}", user.0.path("page.png").display()));
    user.finds("Choose picture");
    user.0.ok("upload page.png --target 'Choose picture'");
    user.finds("right way up");
    user.press("Read text");
    eventually("the text is saved", || {
        saved_state(&session, "camera-ocr")["text"].as_str().is_some_and(|it| !it.is_empty())
    });
    assert_eq!((saved_state(&session, "camera-ocr")["text"].clone(), model.asked().len()), (json!(text), 0));
}

#[test]
fn visual_diff_compares_two_large_photographs_and_shows_a_tall_picture_at_full_width() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Unused."]));
    let (_chat, user) = opening("Visual diff", &session, &model);
    // Noise does not compress, so as PNGs these would be 48 MB each.
    let photographs = "const pen = new OffscreenCanvas(4896, 3264).getContext('2d'), tile = pen.createImageData(816, 816);
        tile.data.forEach((_, at) => tile.data[at] = at % 4 == 3 ? 255 : 100 + Math.random() * 40);
        for (let at = 0; at < 24; at++) pen.putImageData(tile, at % 6 * 816, Math.floor(at / 6) * 816);
        const save = async (name) => Object.assign(document.body.appendChild(document.createElement('a')),
          {download: name, textContent: name, href: URL.createObjectURL(await pen.canvas.convertToBlob({type: 'image/jpeg', quality: 0.8}))});
        save('a.jpg').then(() => pen.fillRect(1600, 1600, 160, 160)).then(() => save('b.jpg'))";
    session.show(&format!("<body><script>{photographs}</script>"));
    let choose = |file: &str, side: &str| {
        user.0.ok(&format!("upload {file} --target 'Choose the picture {side}' --timeout 60"))
    };
    user.finds("Try an example");
    for (name, side) in [("a.jpg", "before"), ("b.jpg", "after")] {
        session.ok(&format!("wait --text {name} --timeout 60"));
        session.ok(&format!("download --text {name} --out {}", user.0.path(name).display()));
        choose(name, side);
    }
    user.0.ok("wait --text '1 region changed' --timeout 120");

    std::fs::write(user.0.path("tall.png"), png(400, 4000, [0, 128, 0, 255])).unwrap();
    std::fs::write(user.0.path("taller.png"), png(400, 4100, [0, 128, 0, 255])).unwrap();
    user.press("Reload");
    user.finds("The earlier picture");
    choose("tall.png", "before");
    choose("taller.png", "after");
    user.finds("40,000 pixels");
    let width = || user.0.ok("inspect --selector '#before img'")["box"][2].as_f64().unwrap();
    assert!(width() > 250.0);
    user.0.ok("select --target Zoom --option 200%");
    assert_eq!(width(), 800.0);
}

#[test]
fn the_harness_keeps_its_results_while_the_agent_opens_an_applet_to_mend_it() {
    let model = ScriptedModel::responding(|number, _| match number {
        1 => calling("load_applet", json!({"slug": "broken"})),
        _ => saying("I have looked."),
    });
    let session = Session::new();
    write_applet(&session, "broken", "Broken", "nope()");
    write_applet(&session, "fine", "Fine", "");
    let (_chat, user) = opening("Test harness", &session, &model);
    for (name, summary) in [("fine", "1 passed, 0 failed"), ("broken", "1 passed, 1 failed")] {
        user.0.ok(&format!("wait --text 'Run {name}'"));
        user.0.ok(&format!("click --text 'Run {name}'"));
        user.0.ok(&format!("wait --text '{summary}' --timeout 90"));
    }
    user.press("Ask the agent to fix it");
    user.sees("#applet-title", "broken");
    user.press("All applets");
    user.press("Open Test harness");
    user.finds("1 passed, 1 failed");
    user.finds("nope is not defined");
}
