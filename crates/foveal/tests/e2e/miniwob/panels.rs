//! Tabs, collapsibles, trees and pages: the target is hidden until the right part is opened.

use super::agent::{Agent, added, index};
use super::solve;

#[test]
fn click_tab() {
    solve("click-tab", |agent| {
        let [tab] = agent.asked("Click on {}.");
        agent.click(tab);
    });
}

fn look_through_tabs(agent: &Agent, link: &str) {
    for tab in agent.texts("tab") {
        agent.click(&tab);
        if agent.find(&["--text", link, "--roles", "btn"]).iter().any(|it| it.text == link) {
            return agent.click_as_spelled(link);
        }
    }
    panic!("no tab shows the link");
}

#[test]
fn click_tab_2_hard() {
    solve("click-tab-2-hard", |agent| {
        let [link] = agent.asked("Switch between the tabs to find and click on the link \"{}\".");
        look_through_tabs(agent, link);
    });
}

/// The button slides down while the section opens.
#[test]
fn click_collapsible() {
    solve("click-collapsible", |agent| {
        agent.click("Section");
        agent.click("Submit");
    });
}

#[test]
fn click_collapsible_2() {
    solve("click-collapsible-2", |agent| {
        let [link] = agent.asked("Expand the sections below, to find and click on the link \"{}\".");
        look_through_tabs(agent, link);
    });
}

#[test]
fn navigate_tree() {
    solve("navigate-tree", |agent| {
        let [name] =
            agent.asked("Navigate through the file tree. Find and click on the folder or file named \"{}\".");
        // A folder has a nameless button to unfold it; a click on its name would be an answer.
        let mut folded = agent.read("btn");
        while agent.find(&["--text", name, "--exact"]).is_empty() {
            folded.retain(|it| it.text.is_empty());
            let reply = agent.click_id(folded.pop().expect("a folder is left").id);
            folded.extend(added(&reply).into_iter().filter(|it| it.role == "btn"));
        }
        agent.click(name);
    });
}

#[test]
fn phone_book() {
    solve("phone-book", |agent| {
        let [name, detail] = agent.asked("Find {} in the contact book and click on their {}.");
        while agent.find(&["--text", name, "--exact"]).is_empty() {
            agent.click(">");
        }
        let caption = format!("{}:", detail.trim_end_matches(" number"));
        let line = agent.find(&["--text", &caption]).remove(0).text;
        agent.click(line.split_once(": ").unwrap().1);
    });
}

#[test]
fn search_engine() {
    const RESULTS_PER_PAGE: usize = 3;
    solve("search-engine", |agent| {
        let [query, place] = agent
            .asked("Use the textbox to enter \"{}\" and press \"Search\", then find and click the {} search");
        agent.run(&["type", "--roles", "input", "--text", query]);
        agent.click("Search");
        agent.click(&(index(place) / RESULTS_PER_PAGE + 1).to_string());
        agent.click_id(agent.read("lnk")[index(place) % RESULTS_PER_PAGE].id);
    });
}
