//! Forms with several kinds of control.

use super::agent::{index, number};
use super::solve;
use super::widgets::slide;

#[test]
fn form_sequence() {
    solve("form-sequence", |agent| {
        let [value, place] = agent.asked("Select {} with the slider, click the {} checkbox");
        slide(agent, 0, number(value));
        agent.run(&["click", "--roles", "chk", "--nth", &number(place).to_string()]);
        agent.click("Submit");
    });
}

#[test]
fn form_sequence_2() {
    solve("form-sequence-2", |agent| {
        let [radio, text, field] =
            agent.asked("Check the {} radio button and enter the number \"{}\" into the {} textbox.");
        agent.click_id(agent.read("radio")[index(radio)].id);
        agent.fill_id(agent.read("input")[index(field)].id, text);
        agent.click("Submit");
    });
}

/// The list is drawn without any role, and most of its options are scrolled out of view.
#[test]
fn form_sequence_3() {
    solve("form-sequence-3", |agent| {
        let [option, button] =
            agent.asked("Choose {} from the dropdown, then click the button labeled \"{}\".");
        agent.click("▾");
        agent.click(option);
        agent.click(button);
    });
}

/// The fields are named only by the table headers beside them.
#[test]
fn multi_orderings() {
    solve("multi-orderings", |agent| {
        let [genre, director, year] = agent.asked("Search for {} movies directed by {} from year {}.");
        agent.fill("Genre", genre);
        agent.fill("Director", director);
        agent.fill("Year", year);
        agent.click("Submit");
    });
}

/// The name field is disabled until the agreement has been scrolled to its end.
#[test]
fn sign_agreement() {
    solve("sign-agreement", |agent| {
        let signing = agent
            .maybe_asked("Scroll to the bottom of the textarea, enter the name \"{}\" then press \"{}\"");
        if let Some([name, button]) = signing {
            agent.run(&["scroll", "down", "--roles", "multiline", "--amount", "5000"]);
            agent.fill("Name", name);
            agent.click(button);
        } else {
            let [button] = agent.asked("Click the {} button.");
            agent.click(button);
        }
    });
}
