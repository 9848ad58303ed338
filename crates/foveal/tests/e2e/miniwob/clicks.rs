//! Buttons, links and other things that take one click.

use super::agent::{Element, added, number};
use super::solve;

#[test]
fn click_button() {
    solve("click-button", |agent| {
        let [name] = agent.asked("Click on the \"{}\" button.");
        agent.click_as_spelled(name);
    });
}

/// One button may lie partly over the other.
#[test]
fn click_button_sequence() {
    solve("click-button-sequence", |agent| {
        for name in agent.asked::<2>("Click button {}, then click button {}.") {
            agent.click(name);
        }
    });
}

/// The links are spans with a listener, in the middle of a paragraph.
#[test]
fn click_link() {
    solve("click-link", |agent| {
        let [name] = agent.asked("Click on the link \"{}\".");
        agent.click_as_spelled(name);
    });
}

#[test]
fn click_widget() {
    solve("click-widget", |agent| {
        let (role, subrole) = match agent.asked("Click on a \"{}\" widget.") {
            ["button"] => ("btn", ""),
            ["checkbox"] => ("chk", ""),
            ["radio"] => ("radio", ""),
            ["text"] => ("input", ""),
            ["textarea"] => ("input", "multiline"),
            other => panic!("unknown widget {other:?}"),
        };
        agent.click_id(agent.read(role).iter().find(|it| it.subrole == subrole).unwrap().id);
    });
}

#[test]
fn focus_text_2() {
    solve("focus-text-2", |agent| {
        let [place] = agent.asked("Focus into the {} input textbox.");
        agent.run(&["click", "--roles", "input", "--nth", &number(place).to_string()]);
    });
}

/// The numbers are SVG text, and the first click turns the others into blank squares.
#[test]
fn ascending_numbers() {
    solve("ascending-numbers", |agent| {
        let mut numbers = agent.read("btn");
        numbers.sort_by_key(|it| number(&it.text));
        let squares = added(&agent.click("1"));
        for hidden in &numbers[1..] {
            let distance = |it: &&Element| (it.x - hidden.x).hypot(it.y - hidden.y) as i64;
            agent.click_id(squares.iter().min_by_key(distance).unwrap().id);
        }
    });
}

#[test]
fn odd_or_even() {
    solve("odd-or-even", |agent| {
        for (row, text) in agent.texts("txt").iter().enumerate() {
            let name = if number(text) % 2 == 0 { "Even" } else { "Odd" };
            agent.run(&["click", "--text", name, "--nth", &(row + 1).to_string()]);
        }
        agent.click("Submit");
    });
}
