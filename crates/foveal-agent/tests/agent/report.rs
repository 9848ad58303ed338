use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_agent::record::*;
use foveal_agent::report::{action_summaries, write, write_summary};
use foveal_core::error::{Code, Error};
use foveal_core::geometry::Size;
use foveal_vision::sketch;
use serde_json::json;
use tempfile::tempdir;

const MARKUP: &str = "</title></pre>\"><script>alert(1)</script>";

fn turn(turn: u32) -> Turn {
    Turn { turn, ..Turn::default() }
}

fn pictured(folder: &Path, number: u32, [width, height]: [u32; 2], colour: [u8; 3]) -> Turn {
    fs::write(
        folder.join(picture_file(number)),
        sketch(Size { width, height }, colour, &[]).to_png().unwrap(),
    )
    .unwrap();
    Turn { picture: Some(ShownPicture { width, height, ..ShownPicture::default() }), ..turn(number) }
}

fn report(folder: &Path, run: &Run, turns: &[Turn]) -> String {
    write(folder, run, || turns.iter().cloned()).unwrap();
    fs::read_to_string(folder.join(REPORT_FILE)).unwrap()
}

fn frames(folder: &Path) -> Vec<gif::Frame<'static>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(fs::File::open(folder.join(ANIMATION_FILE)).unwrap()).unwrap();
    decoder.into_iter().map(Result::unwrap).collect()
}

fn ended(status: Status) -> Run {
    Run { outcome: Outcome { status, ..Outcome::default() }, ..Run::default() }
}

#[test]
fn a_short_run_holds_its_exact_pictures_and_says_how_each_action_went() {
    let folder = tempdir().unwrap();
    let first = Turn {
        actions: vec![json!({"click": {"id": 6}}), json!({"click": {"text": "Snd"}}), json!({"back": {}})],
        results: vec![
            json!({"ok": true, "target": {"r": "btn", "t": "Compose"}, "changes": {"added": [{"r": "input", "d": "To"}]}}),
            json!({"ok": false, "error": {"message": "no element found"}}),
            json!({"ok": false, "skipped": true}),
        ],
        ..pictured(folder.path(), 1, [64, 48], [9, 9, 9])
    };
    let page = report(folder.path(), &Run::default(), &[first]);
    let exact = BASE64_STANDARD.encode(fs::read(folder.path().join(picture_file(1))).unwrap());
    for expected in [&exact, "Button “Compose”", "Added Input “To”", "no element found", "Not reached"]
    {
        assert!(page.contains(expected), "{expected}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "no draft is left");
}

#[test]
fn that_nothing_changed_is_said_once() {
    let lines = |result| {
        let turn = Turn { actions: vec![json!({"click": {"id": 6}})], results: vec![result], ..turn(1) };
        action_summaries(&turn).flat_map(|it| it.lines).collect::<Vec<_>>()
    };
    assert_eq!(lines(json!({"ok": true, "changes": {}, "note": "nothing changed"})), ["nothing changed"]);
    assert_eq!(lines(json!({"ok": true, "changes": {}})), ["No element changed."]);
}

#[test]
fn markup_from_a_model_or_a_page_stays_text() {
    let (folder, text) = (tempdir().unwrap(), || MARKUP.to_owned());
    let error = Some(Error::bad_input(MARKUP, MARKUP));
    let persona = Persona { name: text(), background: text(), jobs_to_be_done: vec![text()] };
    let stuck = vec![Blocker { turn: 1, at: Some(text()), why: text(), thought: Some(text()) }];
    let outcome = Outcome { answer: Some(text()), error: error.clone(), stuck, ..Outcome::default() };
    let run = Run {
        goal: text(),
        model: text(),
        instructions: text(),
        persona: Some(persona.clone()),
        outcome,
        ..Run::default()
    };
    let turn = Turn {
        story: text(),
        prompt: text(),
        reply: text(),
        at: Some(text()),
        thinking: Some(text()),
        thought: Some(text()),
        actions: vec![json!({MARKUP: {MARKUP: MARKUP}})],
        results: vec![json!({"ok": true, "changes": {"url": MARKUP}})],
        notices: vec![text()],
        error,
        ..turn(1)
    };
    let page = report(folder.path(), &run, &[turn]);
    write_summary(folder.path(), &persona, &[(format!("javascript:{MARKUP}"), run)]).unwrap();
    for page in [page, fs::read_to_string(folder.path().join(REPORT_FILE)).unwrap()] {
        assert!(
            page.contains("&lt;script&gt;")
                && !page.contains("<script")
                && page.contains("default-src 'none'")
        );
        assert!(page.split("href=\"").skip(1).all(|it| it.starts_with(['#', '.'])));
    }
}

#[test]
fn a_healed_replay_does_not_look_like_one_that_passed() {
    let folder = tempdir().unwrap();
    assert!(report(folder.path(), &ended(Status::Passed), &[]).contains("badge good\">Passed"));
    let healed = report(folder.path(), &ended(Status::Healed), &[]);
    assert!(healed.contains("badge warn\">Healed") && !healed.contains("Passed"));
    assert_eq!(frames(folder.path()).len(), 1);
}

#[test]
fn a_missing_or_broken_picture_is_only_remarked_on() {
    let folder = tempdir().unwrap();
    let turns = [1, 2].map(|number| pictured(folder.path(), number, [8, 8], [0; 3]));
    fs::remove_file(folder.path().join(picture_file(1))).unwrap();
    fs::write(folder.path().join(picture_file(2)), b"\x89PNG and no more").unwrap();
    assert_eq!(report(folder.path(), &Run::default(), &turns).matches("missing or damaged").count(), 2);
    assert_eq!(frames(folder.path()).len(), 2);
}

#[test]
fn pictures_of_any_size_are_centred_on_one_canvas_and_the_last_is_held() {
    let folder = tempdir().unwrap();
    let shown = [([1440, 900], [200, 0, 0]), ([90, 700], [0, 200, 0]), ([40, 30], [0, 0, 200])];
    let turns: Vec<Turn> = (1..).zip(shown).map(|(at, it)| pictured(folder.path(), at, it.0, it.1)).collect();
    report(folder.path(), &Run::default(), &turns);
    let frames = frames(folder.path());
    assert_eq!(frames.len(), 3);
    for (frame, (_, colour)) in frames.iter().zip(shown) {
        let middle = &frame.buffer[(200 * 640 + 320) * 4..][..3];
        assert_eq!((frame.width, frame.height), (640, frames[0].height));
        assert!(middle.iter().zip(colour).all(|(got, drawn)| got.abs_diff(drawn) < 24), "{middle:?}");
    }
    assert!(frames[2].delay > 2 * frames[0].delay);
}

#[test]
fn a_run_without_pictures_is_filmed_by_its_captions() {
    let folder = tempdir().unwrap();
    let film = |name: &str| {
        let turns = [Turn { actions: vec![json!({name: {}})], ..turn(1) }];
        report(folder.path(), &Run { mode: Mode::Tree, ..Run::default() }, &turns);
        frames(folder.path()).remove(0).buffer
    };
    assert!(film("back") != film("reload"));
}

#[test]
fn a_long_run_gives_files_of_bounded_size() {
    let folder = tempdir().unwrap();
    let turns: Vec<Turn> = (1..=2100).map(|at| pictured(folder.path(), at, [8, 8], [0; 3])).collect();
    let wordy = |turn: &Turn| Turn { prompt: "x".repeat(20_000), ..turn.clone() };
    write(folder.path(), &Run::default(), || turns.iter().map(wordy)).unwrap();
    let page = fs::read_to_string(folder.path().join(REPORT_FILE)).unwrap();
    assert!(page.len() < 4 << 20 && page.contains("id=\"turn-2100\"") && page.contains("100 turns left out"));
    assert!((90..=100).contains(&page.matches("data:image/jpeg").count()));
    assert_eq!(frames(folder.path()).len(), 100);
}

#[test]
fn a_personas_summary_links_to_where_they_got_stuck() {
    let (folder, mut failed) = (tempdir().unwrap(), ended(Status::GaveUp));
    failed.outcome.stuck.push(Blocker { turn: 3, why: "No way back".into(), ..Blocker::default() });
    let goals = [("1".into(), ended(Status::Done)), ("2 b#".into(), failed)];
    write_summary(folder.path(), &Persona::default(), &goals).unwrap();
    let page = fs::read_to_string(folder.path().join(REPORT_FILE)).unwrap();
    for expected in ["1 of 2", "No way back", "href=\"./2%20b%23/report.html#turn-3\""] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn a_folder_that_is_gone_is_an_io_error() {
    let gone = tempdir().unwrap().path().to_owned();
    assert_eq!(write(&gone, &Run::default(), std::iter::empty).unwrap_err().code, Code::Io);
}
