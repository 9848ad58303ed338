//! The dashboard of real runs, on a real browser that foveal itself drives. Only the model is scripted.

mod approving;
mod reporting;
mod routes;
pub mod served;
mod steering;
mod taking_over;
mod watching;

use serde_json::Value;

use crate::harness::{Session, eventually};
use served::Served;

/// The page under the agent. Its boxes are at known places in a viewport of 1440x900.
pub const DESK: &str =
    "<style>body { height: 3000px } button, input { position: fixed; width: 200px; height: 100px }</style>
    <button id=add style='left: 400px; top: 300px' onclick='count.textContent++'>Add</button>
    <button id=wipe style='left: 700px; top: 300px'>Wipe</button>
    <input id=pin type=password aria-label=Password style='left: 1100px; top: 700px' onchange='saw([...value].join())'>
    <p id=count style='position: fixed; left: 400px; top: 450px'>0</p>";

/// The user's browser, on a dashboard.
pub struct Viewer(pub Session);

impl Viewer {
    pub fn of(served: &Served) -> Self {
        let viewer = Self(Session::new());
        viewer.visit(served);
        viewer
    }

    fn visit(&self, served: &Served) {
        self.0.ok(&format!("open {}", served.url));
    }

    #[track_caller]
    pub fn press(&self, button: &str) {
        self.0.ok(&format!("click --exact --text '{button}'"));
    }

    fn text_of(&self, selector: &str) -> String {
        let text = self.0.eval(&format!("document.querySelector('{selector}')?.innerText"));
        text.as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) {
        eventually(&format!("{selector} says {words}"), || self.text_of(selector).contains(words));
    }

    /// Where on the dashboard the preview shows this point of the surface.
    pub fn on_the_preview(&self, x: f64, y: f64) -> (f64, f64) {
        let measure = || self.0.eval("document.getElementById('screen').getBoundingClientRect().toJSON()");
        eventually("the preview is there", || measure()["width"] != 0);
        let [left, top, width] = {
            let shown = measure();
            ["x", "y", "width"].map(|key| shown[key].as_f64().unwrap())
        };
        (left + x * width / 1440.0, top + y * width / 1440.0)
    }

    fn click_on_the_preview(&self, x: f64, y: f64) {
        let (x, y) = self.on_the_preview(x, y);
        self.0.ok(&format!("click --x {x} --y {y}"));
    }

    /// The bytes of the picture in the fourth pane, once that is this turn's.
    fn picture(&self, turn: u32) -> Vec<u8> {
        let image = "document.querySelector('iframe[src=\"/canvas\"]').contentDocument.querySelector('img')";
        eventually("the frame has the picture", || {
            self.0.eval(&format!("{image}?.naturalWidth && +{image}.dataset.turn")) == turn
        });
        let bytes = self.0.eval(&format!(
            "fetch({image}.src).then(it => it.arrayBuffer()).then(it => [...new Uint8Array(it)])"
        ));
        serde_json::from_value(bytes).unwrap()
    }
}

fn turns_of(session: &Session) -> Vec<Value> {
    std::fs::read_to_string(session.path("run/turns.jsonl"))
        .unwrap()
        .lines()
        .map(|it| it.parse().unwrap())
        .collect()
}

fn json_file(session: &Session, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(session.path(name)).unwrap()).unwrap()
}
