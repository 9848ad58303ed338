//! Checkboxes, radio buttons and lists.

use super::agent::Agent;
use super::solve;

fn tick_and_submit(agent: &Agent) {
    let [names] = agent.asked("Select {} and click Submit.");
    for name in names.split(", ").filter(|&name| name != "nothing") {
        agent.click_as_spelled(name);
    }
    agent.click("Submit");
}

#[test]
fn click_checkboxes() {
    solve("click-checkboxes", tick_and_submit);
}

#[test]
fn click_checkboxes_large() {
    solve("click-checkboxes-large", tick_and_submit);
}

#[test]
fn click_option() {
    solve("click-option", tick_and_submit);
}

#[test]
fn choose_list() {
    solve("choose-list", |agent| {
        let [option] = agent.asked("Select {} from the list");
        agent.run(&["select", "--roles", "select", "--option", option]);
        agent.click("Submit");
    });
}

#[test]
fn click_scroll_list() {
    solve("click-scroll-list", |agent| {
        let [options] = agent.asked("Select {} from the scroll list");
        let mut command = vec!["select", "--roles", "listbox"];
        command.extend(options.split(", ").flat_map(|option| ["--option", option]));
        agent.run(&command);
        agent.click("Submit");
    });
}
