//! Runs on applications. To a session that did not start it, a virtual desktop is a user's real one.

use serde_json::json;

use super::{file, run, start, turns};
use crate::desktop::desk::{Desk, fixture, twins};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, eventually};

#[test]
fn a_run_on_a_virtual_desktop_starts_at_once_and_replays_after_its_program_has_ended() {
    let zenity = "sh -c 'zenity --entry --text Name >> answers'";
    let desk = Desk::with(zenity);
    let model = ScriptedModel::with(|number, asked| match number {
        1 => plan(
            json!([{"type": {"id": asked.id("input", 0), "text": "Ada"}}, {"click": {"id": asked.id("\"OK\"", 0)}}]),
        ),
        _ => done("answered"),
    });
    run(&desk, &model, "Answer --app zenity --out run");
    assert!(model.asked()[1].latest().contains("nothing to show you"), "{}", model.asked()[1].latest());
    desk.launch(zenity);
    assert_eq!(desk.ok("replay run")["repeated"], 2);
    eventually("zenity has answered twice", || desk.file("answers") == "Ada\nAda\n");
    desk.launch(zenity);
    desk.ok("replay run --export");
    desk.ok("do run/steps.yaml");
    eventually("the exported steps have answered too", || desk.file("answers") == "Ada\n".repeat(3));
}

#[test]
fn a_save_is_replayed_in_a_folder_with_other_files_and_checked_to_its_end() {
    let desk = Desk::with("mousepad");
    let [note, others @ ..] = ["note", "note.old", "notes"].map(|name| desk.path(name));
    others.iter().for_each(|other| std::fs::write(other, "").unwrap());
    let steps = json!([
        {"type": {"text": "Tea"}},
        {"menu": "File > Save As"},
        {"type": {"target": "Name", "text": note}},
        {"click": "Save"},
    ]);
    run(&desk, &ScriptedModel::saying([plan(steps), done("")]), "Save --app mousepad --out run");
    assert_eq!(turns(&desk, "run")[0]["results"][3]["changes"]["overlay"], "none");
    desk.ok("close");
    others.iter().chain([&note]).for_each(|file| std::fs::remove_file(file).unwrap());
    assert_eq!(desk.run("launch --virtual -- mousepad").status, 0);
    assert!(desk.ok("replay run")["warnings"].is_null());
    eventually("it is saved again", || desk.file("note") == "Tea");
}

#[test]
fn a_button_that_flashes_is_no_effect_of_its_step() {
    let desk = Desk::with(&fixture("gtk3_files"));
    run(
        &desk,
        &ScriptedModel::saying([plan(json!([{"click": "Count"}])), done("")]),
        "Count --app gtk3_files --out run",
    );
    let expected = turns(&desk, "run")[0]["replay"][0]["expect"].to_string();
    assert!(expected.contains("Counted") && !expected.contains("enabled"), "{expected}");
}

#[test]
fn on_a_real_desktop_a_run_starts_paused_and_the_user_can_pause_it() {
    let desk = Desk::with(&twins("gtk3"));
    let (mut user, title) = (Session::new(), desk.hands().1);
    user.variables = desk.address();
    user.variables.push(("FOVEAL_SESSION".into(), "".into()));
    let (go, wait) = std::sync::mpsc::channel::<()>();
    let wait = std::sync::Mutex::new(wait);
    let model = ScriptedModel::with(move |number, _| {
        wait.lock().unwrap().recv().unwrap();
        match number {
            1 => plan(json!([{"click": "Name"}, {"type": {"text": "A"}}])),
            2 | 3 => plan(json!([{"type": {"text": "d"}}])),
            _ => plan(json!([{"click": "Save"}, {"done": {"answer": ""}}])),
        }
    });
    let running = start(&user, &model, "Type --desktop --out run");
    let pauses = |count: usize| {
        eventually(&format!("it has paused {count} times"), || {
            file(&user, "log").matches("Paused:").count() == count
        })
    };
    let resume = || std::fs::remove_file(user.path("run/PAUSED")).unwrap();
    pauses(1);
    assert!(model.asked().is_empty());
    resume();
    go.send(()).unwrap();
    for (turn, signal) in [(2, "xdotool mousemove 0 0"), (3, "xdotool key Pause")] {
        eventually("the model is thinking", || model.asked().len() == turn);
        desk.outside(signal);
        eventually("the signal is heard", || user.path("run/PAUSED").exists());
        go.send(()).unwrap();
        pauses(turn);
        desk.launch(&format!("xterm -geometry 10x2-0-0 -T Other{turn}"));
        assert_ne!(desk.hands().1, title);
        resume();
    }
    go.send(()).unwrap();
    assert_eq!(running.end().status, 0, "{}", file(&user, "log"));
    desk.saw(&["main save Add"]);

    let model = ScriptedModel::saying([
        plan(json!([{"press": {"keys": "a", "window": "Other2"}}])),
        plan(json!([{"clipboard": {}}])),
        done(""),
    ]);
    run(&user, &model, &format!("Stray --pid {} --yes --out stray", desk.pid()));
    let errors: Vec<_> =
        turns(&user, "stray").iter().map(|it| it["results"][0]["error"]["code"].clone()).collect();
    assert_eq!(
        errors,
        [json!("not_found"), json!("denied"), json!(null)],
        "a model keeps to the application that it was given"
    );
}
