//! The answer has to be read off the page: from tables, long texts and feedback.

use super::agent::{Agent, added, blanks, changed, index, number};
use super::solve;

fn cell_beside(agent: &Agent, key: &str) -> String {
    let cells = agent.texts("cell");
    cells.chunks(2).find(|row| row[0] == key).unwrap()[1].clone()
}

#[test]
fn read_table() {
    solve("read-table", |agent| {
        let [key] = agent.asked("Enter the value of {} into");
        agent.answer(&cell_beside(agent, key));
    });
}

#[test]
fn read_table_2() {
    solve("read-table-2", |agent| {
        for field in agent.read("input") {
            agent.fill(&field.label, &cell_beside(agent, field.label.trim_end_matches(':')));
        }
        agent.click("Submit");
    });
}

#[test]
fn find_word() {
    solve("find-word", |agent| {
        let [place] = agent.asked("Find the {} word");
        let paragraph = agent.texts("txt").join(" ");
        let words: Vec<&str> = paragraph.split(' ').collect();
        agent.answer(words[if place == "last" { words.len() - 1 } else { index(place) }]);
    });
}

#[test]
fn scroll_text() {
    solve("scroll-text", |agent| {
        let fields = agent.read("input");
        agent.fill_id(fields[1].id, fields[0].value.split_whitespace().last().unwrap());
        agent.click("Submit");
    });
}

#[test]
fn simple_arithmetic() {
    solve("simple-arithmetic", |agent| {
        let problem = agent.texts("txt").remove(0);
        let result = match blanks(&problem, "{} {} {} =").unwrap() {
            [a, "+", b] => number(a) + number(b),
            [a, "-", b] => number(a) - number(b),
            [a, "x", b] => number(a) * number(b),
            other => panic!("unknown operation {other:?}"),
        };
        agent.answer(&result.to_string());
    });
}

/// Steered by `changes` alone.
#[test]
fn guess_number() {
    solve("guess-number", |agent| {
        let (mut low, mut high) = (0, 9);
        while low <= high {
            let guess = (low + high) / 2;
            agent.run(&["type", "--roles", "input", "--text", &guess.to_string()]);
            let reply = agent.click("Submit");
            let says =
                |words: &str| added(&reply).iter().chain(&changed(&reply)).any(|it| it.text.contains(words));
            match (says("lower than"), says("higher than")) {
                (true, _) => high = guess - 1,
                (_, true) => low = guess + 1,
                _ => break,
            }
        }
    });
}
