//! From the first crop to the finished run.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::json;

use super::{DESK, Served, Viewer, json_file};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, eventually};

const MARKUP: &str = "<img src=x onerror=document.title='owned'><b>bold</b>";

#[test]
fn a_run_is_cropped_watched_paused_reloaded_and_viewed_again() {
    let session = Session::on(DESK);
    let (release, held) = channel::<()>();
    let held = Mutex::new(held);
    let model = ScriptedModel::with(move |number, _| match number {
        1 | 2 => json!({"thought": MARKUP, "actions": [{"click": "Add"}]}).to_string(),
        3 => held.lock().unwrap().recv().map(|()| plan(json!([{"click": "Wipe"}]))).unwrap_or_default(),
        _ => done(MARKUP),
    });
    let served = Served::run(&session, &model, "Count --yes --no-focus --out run");
    let viewer = Viewer::of(&served);
    viewer.sees("#status", "Paused");
    let page = viewer.0.eval("[location.href, document.cookie, document.title]");
    assert_eq!(page, json!([format!("http://{}/", served.host), "", "Paused · foveal dashboard"]));

    let [(x1, y1), (x2, y2)] = [(300.0, 200.0), (1000.0, 600.0)].map(|(x, y)| viewer.on_the_preview(x, y));
    viewer.0.ok(&format!("drag --from {x1},{y1} --to {x2},{y2}"));
    let crop = served.once("there is a crop", |state| !state["crop"].is_null())["crop"].clone();
    let sides: [i64; 4] = serde_json::from_value(crop.clone()).unwrap();
    assert!(sides.iter().zip([300, 200, 700, 400]).all(|(side, meant)| (side - meant).abs() <= 4), "{crop}");
    assert_eq!(served.get("/preview").header("x-foveal-clip"), "0,0,1440,900");
    assert!(model.asked().is_empty());

    viewer.press("Resume");
    viewer.sees("#turns", "Turn 3");
    eventually("the model has the third request", || model.asked().len() == 3);
    assert_eq!(model.asked()[2].picture().dimensions(), (sides[2] as u32, sides[3] as u32));
    assert_eq!(viewer.picture(3), model.asked()[2].pictures()[0]);

    viewer.press("Pause");
    viewer.sees("#status", "Paused");
    release.send(()).unwrap();
    served.once("the run waits at its gate", |state| state["held"] == true);
    assert_eq!(session.seen(), ["add", "add"]);

    viewer.0.ok("reload");
    viewer.sees("#reply", "Wipe");
    viewer.sees("#actions", "click “Wipe”");
    viewer.sees("#actions", "Held by the pause.");
    viewer.sees("#turns", "Turn 1");
    viewer.0.ok("click --text 'Turn 2'");
    viewer.0.ok("press Up");
    viewer.sees("#turn-title", "Turn 1");
    viewer.sees("#reply", MARKUP);
    viewer.sees("#actions", "click “Add”");
    let rows = "new Set([...document.querySelectorAll('#cost dt')].map(it => it.offsetTop)).size";
    assert_eq!(viewer.0.eval(rows), 1, "the figures leave the pane to the actions");
    assert_eq!(viewer.picture(1), model.asked()[0].pictures()[0]);

    std::fs::remove_file(session.path("run/PAUSED")).unwrap();
    assert_eq!((served.end().0, session.seen()), (0, vec!["wipe".to_owned()]));
    viewer.sees("#banner", "foveal view");
    assert_eq!([viewer.text_of("#status"), viewer.text_of("#message")], ["Done", MARKUP]);
    assert_eq!(viewer.0.eval("document.querySelectorAll('b, img[src=x]').length"), 0);
    viewer.0.ok("click --text 'Turn 3'");
    viewer.sees("#actions", "click “Wipe”");
    assert!(!viewer.text_of("#actions").contains("Held"));
    assert_eq!(json_file(&session, "run/run.json")["options"]["crop"], json!(sides.map(|it| it as f64)));
    assert_eq!(std::fs::read_dir(session.path("home/sessions/test/pictures")).unwrap().count(), 0);

    let served = Served::start(&session, "view run --no-open");
    viewer.visit(&served);
    viewer.sees("#totals", "4 turns");
    assert_eq!(viewer.picture(4), model.asked()[3].pictures()[0]);
    assert_eq!(
        [viewer.text_of("#status"), viewer.0.eval("window['run-controls'].hidden").to_string()],
        ["Done", "true"]
    );
    assert_eq!(served.post("/unpause", "").status, 409);
    served.interrupt();
    assert_eq!(served.end().0, 0);

    for (flags, expected) in [("", crop), ("--crop 0,0,500,500", json!([0, 0, 500, 500]))] {
        let served = Served::run(&session, &model, &format!("Again {flags}"));
        assert_eq!(served.once("it has begun", |state| state["held"] == true)["crop"], expected);
        served.post("/unpause", "");
        assert_eq!(served.end().0, 0);
        assert_eq!(model.asked().last().unwrap().picture().width(), expected[2]);
    }

    let served = Served::run(&session, &model, "Again");
    viewer.visit(&served);
    viewer.sees("#notices", "is kept from an earlier run");
    viewer.on_the_preview(0.0, 0.0);
    viewer.press("Clear");
    eventually("the notice has gone with the crop", || viewer.text_of("#notices").is_empty());
    assert_eq!(served.get("/state").json()["notices"], json!([]));
    viewer.press("Resume");
    assert_eq!(served.end().0, 0);
}
