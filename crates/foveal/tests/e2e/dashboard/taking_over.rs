//! The preview, and the user's own input on it.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{DESK, Served, Viewer, turns_of};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, eventually};

const LIST_OVER_A_BUTTON: &str = "<style>select, button, input { position: absolute; left: 100px; width: 300px; font-size: 20px }</style>
    <select id=tenant aria-label=Tenant style='top: 100px; height: 40px' onchange='saw(value)'><option>Personal<option>Work<option>School</select>
    <button id=delete style='top: 160px; height: 60px'>Delete account</button>";

#[test]
fn previews_at_another_scale_disturb_no_click_and_close_no_list() {
    let session = Session::new();
    session.ok(&format!("open {} --scale 2", session.site.page("/", &format!("{DESK}{LIST_OVER_A_BUTTON}"))));
    let served = Served::start(&session, "watch --no-open");
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                served.get("/preview");
            }
        });
        let statuses = Vec::from_iter((0..12).map(|_| session.run("click --text Wipe").status));
        is_over.store(true, Ordering::Relaxed);
        assert_eq!(statuses, [0; 12]);
    });
    assert_eq!(session.seen(), ["wipe"; 12]);
    session.ok("click 200,120");
    assert_eq!(served.get("/preview").header("x-foveal-clip"), "0,0,1440,900");
    assert_eq!(session.eval("tenant.matches(':open')"), true);
}

#[test]
fn a_click_on_an_option_of_a_native_list_chooses_it_and_not_what_lies_beneath() {
    let session = Session::on(LIST_OVER_A_BUTTON);
    let served = Served::run(&session, &ScriptedModel::saying([done("")]), "Wait");
    let viewer = Viewer::of(&served);
    viewer.click_on_the_preview(200.0, 120.0);
    eventually("the list is open", || session.eval("tenant.matches(':open')") == true);
    viewer.click_on_the_preview(200.0, 187.0);
    eventually("the option is chosen", || session.eval("tenant.value") == "Work");
    assert_eq!(session.seen(), ["tenant", "Work"]);
}

#[test]
fn a_long_list_a_list_with_groups_and_a_date_picker_let_no_click_through() {
    let options =
        String::from_iter((0..60).map(|n| format!("<option {}>{n}", if n == 40 { "selected" } else { "" })));
    let teas = String::from_iter((0..60).map(|n| format!("<option>Tea {n}")));
    let session = Session::on(&format!(
        "<style>select, input {{ position: absolute; top: 10px; width: 150px; height: 30px }}</style>
         <div id=page style='position: absolute; inset: 50px 0 0; border: 1px solid gray'></div>
         <select id=long style='left: 10px'>{options}</select>
         <select id=groups style='left: 200px'><option disabled selected>Choose<optgroup label=Tea><option>Sencha<option>Assam</select>
         <select id=unset style='left: 600px'><option hidden selected>Choose{teas}</select>
         <input id=day type=date style='left: 400px'>"
    ));
    // A row is 24 pixels high, and the selected one of a long list is at its bottom.
    let row = |n: u32| 53 + 24 * n;
    for (x, y, id, value) in
        [(50, row(17), "long", "39"), (650, row(17), "unset", "Tea 17"), (250, row(3), "groups", "Assam")]
    {
        session.ok(&format!("click {x},25"));
        assert_eq!(session.ok(&format!("click {x},{y}"))["value"], value);
        assert_eq!(session.eval(&format!("{id}.value")), value);
    }
    session.ok("click 250,25");
    session.fails(&format!("click 250,{}", row(1)), "disabled");
    session.ok("click 542,26");
    session.fails("click 450,150", "covered");
    assert_eq!(session.seen(), ["long", "unset", "groups", "groups", "day"]);
    session.ok("click 250,25");
    session.ok("click 900,500");
    assert_eq!(session.seen(), ["groups", "page"]);
}

#[test]
fn the_preview_follows_a_popup_and_the_model_is_told_of_the_tabs() {
    let big = "style='position: fixed; inset: 0; width: 100%; height: 100%'";
    let session = Session::new();
    session.site.page("/login", &format!("<title>Login</title><button {big} onclick=\"opener.saw('signed in'); window.close()\">Allow</button>"));
    session.show(&format!("<title>Shop</title><button {big} onclick=\"window.open('/login', '', 'width=500,height=500')\">Sign in</button>"));
    let model = ScriptedModel::saying([done("")]);
    let served = Served::run(&session, &model, "Buy --mode tree --out run");
    let viewer = Viewer::of(&served);
    let shown = || viewer.text_of("#tabs [aria-pressed=true]");
    viewer.click_on_the_preview(700.0, 400.0);
    eventually("the popup is shown", || shown() == "Login");
    viewer.click_on_the_preview(700.0, 400.0);
    eventually("the popup has closed", || viewer.0.eval("tabs.hidden") == true);
    assert_eq!(session.seen(), ["signed in"]);

    viewer.click_on_the_preview(700.0, 400.0);
    eventually("the second popup is shown", || shown() == "Login");
    viewer.press("Shop");
    eventually("the opener is shown", || shown() == "Shop");
    viewer.press("Resume");
    assert_eq!(served.end().0, 0);
    let told = model.asked()[0].latest();
    assert!(told.contains("tab 1 \"Shop\"") && told.contains("which you are on; tab 3 \"Login\""), "{told}");
}

#[test]
fn a_take_over_before_the_first_turn_is_recorded_and_explains_a_failed_replay_but_a_crop_is_none() {
    let session = Session::on(&format!(
        "{DESK}<button id=pay hidden>Pay</button><script>add.onclick = () => pay.hidden = false</script>"
    ));
    let model = ScriptedModel::saying([plan(json!([{"click": {"text": "Pay"}}])), done("")]);
    let served = Served::run(&session, &model, "Pay --mode tree --out run");
    assert_eq!(served.post("/input", r#"{"click": {"x": 500, "y": 350}}"#).status, 200);
    served.post("/step", "");
    served.once("the step is over", |state| state["held"] == true && model.asked().len() == 1);
    assert_eq!(served.post("/crop", "[0, 0, 1000, 800]").status, 200);
    served.post("/unpause", "");
    assert_eq!(served.end().0, 0);
    assert_eq!(Vec::from_iter(turns_of(&session).iter().map(|it| it["taken_over"] == true)), [true, false]);
    assert!(!model.asked()[1].text().contains("took over"));
    assert!(std::fs::read_to_string(session.path("run/report.html")).unwrap().contains("Take-over:"));
    let hint = session.fails("replay run --timeout 1", "not_found")["hint"].to_string();
    assert!(hint.contains("took over before turn 1"), "{hint}");
}
