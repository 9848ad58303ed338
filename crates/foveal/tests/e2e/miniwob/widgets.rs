//! Sliders, spinners, autocomplete and scrolling.

use super::agent::{Agent, added, number};
use super::solve;

/// These sliders have no role: a handle is a nameless button, and its value is the text that goes with it.
pub fn slide(agent: &Agent, slider: usize, wanted: i64) {
    agent.click_id(agent.read("btn")[slider].id);
    let steps = wanted - number(&agent.texts("txt")[slider]);
    if steps != 0 {
        let key = if steps < 0 { "ArrowLeft" } else { "ArrowRight" };
        agent.run(&["press", &vec![key; steps.unsigned_abs() as usize].join(" ")]);
    }
}

#[test]
fn use_slider() {
    solve("use-slider", |agent| {
        let [value] = agent.asked("Select {} with the slider");
        slide(agent, 0, number(value));
        agent.click("Submit");
    });
}

#[test]
fn use_slider_2() {
    solve("use-slider-2", |agent| {
        let values: [&str; 3] = agent.asked("Set the sliders to the combination [{},{},{}]");
        for (slider, value) in values.into_iter().enumerate() {
            slide(agent, slider, number(value));
        }
        agent.click("Submit");
    });
}

#[test]
fn use_spinner() {
    solve("use-spinner", |agent| {
        let [value] = agent.asked("Select {} with the spinner");
        agent.run(&["set-value", "--text", "Select a value", "--value", value]);
        agent.click("Submit");
    });
}

/// The suggestions come after a delay, and `type` has to wait for them.
#[test]
fn use_autocomplete() {
    solve("use-autocomplete", |agent| {
        let [start] = agent.asked("Enter an item that starts with \"{}\"");
        let [end] = agent
            .maybe_asked("Enter an item that starts with \"{}\" and ends with \"{}\"")
            .map_or([""], |[_, end]| [end]);
        let suggestions = added(&agent.fill("Tags", start));
        let item = suggestions.iter().find(|it| it.text.starts_with(start) && it.text.ends_with(end));
        agent.click(&item.unwrap().text);
        agent.click("Submit");
    });
}

#[test]
fn scroll_text_2() {
    solve("scroll-text-2", |agent| {
        let [end] = agent.asked("Scroll the textarea to the {} of");
        let direction = if end == "top" { "up" } else { "down" };
        agent.run(&["scroll", direction, "--roles", "multiline", "--amount", "5000"]);
        agent.click("Submit");
    });
}
