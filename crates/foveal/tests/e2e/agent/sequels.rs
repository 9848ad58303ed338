//! A replay fails on what the elements that it checks do not show: an alarm, a lost file, a missing page.

use serde_json::json;

use super::{file, run};
use crate::harness::Session;
use crate::harness::model::{ScriptedModel, done, plan};

const EDITOR: &str =
    "<button onclick='editor.showModal()'>Edit</button> <a id=bill href='data:,bill' download=bill.txt>Bill</a>
    <dialog id=editor><p>Your note</p><button id=save>Save</button></dialog>
    <dialog id=trouble role=alertdialog>Could not save</dialog>
    <script>
      const fault = location.search.slice(1);
      if (fault == 'no-file') bill.onclick = () => false;
      save.onclick = () => {
        editor.close();
        if (fault == 'dialog') trouble.showModal();
        if (fault == 'alert') document.body.insertAdjacentHTML('beforeend', '<p role=alert>Disk full</p>');
      };
    </script>";

#[test]
fn a_new_dialog_or_alert_and_a_missing_download_fail_a_replay() {
    let session = Session::new();
    let url = session.site.page("/editor", EDITOR);
    let steps = plan(json!([{"click": "Bill"}, {"click": "Edit"}, {"click": "Save"}]));
    run(&session, &ScriptedModel::saying([steps, done("")]), &format!("Save --url {url} --out run"));
    let host = url.trim_end_matches("/editor");
    assert!(session.ok(&format!("replay run --url {host}"))["warnings"].is_null());
    for (fault, words) in
        [("dialog", "Could not save"), ("alert", "Disk full"), ("no-file", "downloaded nothing")]
    {
        let error = session.fails(&format!("replay run --url '{url}?{fault}'"), "assertion_failed");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
    session.ok(&format!("replay run --export broken.yaml --url '{url}?dialog'"));
    let error = session.fails("do broken.yaml --timeout 2", "assertion_failed");
    assert!(error["message"].as_str().unwrap().contains("alertdialog"), "{error}");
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
