//! A replay fails on what the elements that it checks do not show: an alarm, a lost file, a missing page.

use serde_json::json;

use super::{file, run};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};

const EDITOR: &str =
    "<button onclick='editor.showModal()'>Edit</button> <a id=bill href='data:,bill' download=bill.txt>Bill</a>
    <a id=terms href=/editor target=_blank>Terms</a> <button id=mark>Mark</button>
    <dialog id=editor><p>Your note</p><button id=save>Save</button></dialog>
    <dialog id=trouble role=alertdialog>Could not save</dialog>
    <script>
      const fault = location.search.slice(1);
      if (fault == 'no-file') bill.onclick = () => false;
      if (fault == 'lost-file') bill.href = '/absent';
      if (fault == 'no-tab') terms.onclick = () => false;
      if (fault != 'no-title') mark.onclick = () => document.title = 'Marked at ' + new Date().toISOString();
      save.onclick = () => {
        editor.close();
        if (fault == 'dialog') trouble.showModal();
        if (fault == 'alert') document.body.insertAdjacentHTML('beforeend', '<p role=alert>Disk full</p>');
      };
    </script>";

#[test]
fn a_new_alarm_and_a_missing_file_tab_or_title_fail_a_replay_and_its_export() {
    let session = Session::new();
    let url = session.site.page("/editor", EDITOR);
    let clicks = ["Bill", "Terms", "Mark", "Edit", "Save"].map(|name| json!({"click": name}));
    run(
        &session,
        &ScriptedModel::saying([plan(json!(clicks)), done("")]),
        &format!("Save --url {url} --out run"),
    );
    let host = url.trim_end_matches("/editor");
    assert!(session.ok(&format!("replay run --url {host}"))["warnings"].is_null());
    session.ok("replay run --export whole.yaml");
    session.ok("do whole.yaml");
    for (fault, words) in [
        ("dialog", "opened a dialog, \"Could not save"),
        ("alert", "raised an alert, \"Disk full"),
        ("no-file", "downloaded nothing"),
        ("lost-file", "downloaded nothing"),
        ("no-tab", "opened no tab"),
        ("no-title", "a title like \"Marked at *\""),
    ] {
        let replay = format!("replay run --url '{url}?{fault}'");
        session.ok(&format!("{replay} --export broken.yaml"));
        for command in [&replay, "do broken.yaml"] {
            let error = session.fails(&format!("{command} --timeout 3"), "assertion_failed");
            assert!(error["message"].as_str().unwrap().contains(words), "{command}: {error}");
        }
    }
}

#[test]
fn assert_checks_a_title_and_what_the_last_action_brought() {
    let session = Session::new();
    session.ok(&format!("open {}", session.site.page("/editor", EDITOR)));
    Session::new().fails("assert --not-brought alert", "no_surface");
    session.ok("click --text Bill");
    session.ok("read");
    session.ok("assert --brought download --not-brought dialog,alert,tab --text Bill");
    session.fails("assert --brought download --text Absent --timeout 0", "assertion_failed");
    session.fails("assert --not-brought download", "assertion_failed");
    session.ok("click --text Mark");
    session.fails("assert --brought download", "assertion_failed");
    assert!(session.ok("wait --title 'Marked at *'")["title"].as_str().unwrap().ends_with('Z'));
    session.fails("assert --title Marked --timeout 0", "assertion_failed");
    for wrong in [
        "wait --brought tab",
        "assert --brought tab --not-brought tab",
        "assert --brought cake",
        "wait --title ' '",
    ] {
        session.fails(wrong, "bad_input");
    }
}

#[test]
fn a_run_in_an_open_session_keeps_its_viewport_and_checks_the_pages_that_it_opens() {
    let session = Session::new();
    let (start, next) = (session.site.page("/", "Start"), session.site.page("/next", "<h1>Report</h1>"));
    session.ok(&format!("open {start} --viewport 800x500"));
    let model = ScriptedModel::saying([plan(json!([{"open": next}])), done("")]);
    run(&session, &model, "Open --session test --mode tree --out run");
    let about: serde_json::Value = serde_json::from_str(&file(&session, "run/run.json")).unwrap();
    assert_eq!(about["open"]["viewport"], json!(foveal_core::geometry::Size { width: 800, height: 500 }));
    assert_eq!(session.ok("replay run")["checked"], 2);
    session.site.page("/next", "<h1>Not found</h1>");
    session.fails("replay run --timeout 2", "assertion_failed");
}
