//! Compare the offers, and take the right one.

use super::agent::{Agent, blanks, number};
use super::dates::pick_date;
use super::solve;

fn book(agent: &Agent, wish: &str) {
    let mut buttons = agent.read("btn");
    buttons.retain(|it| it.text.starts_with("Book"));
    let measures: Vec<i64> = if wish.contains("cheapest") || wish.contains("expensive") {
        buttons.iter().map(|it| number(&it.text)).collect()
    } else {
        let minutes = |text: &String| {
            let [hours, minutes] = blanks(text, "{}h {}m")?;
            Some(hours.parse::<i64>().ok()? * 60 + number(minutes))
        };
        agent.texts("txt").iter().filter_map(minutes).collect()
    };
    let sign = if wish.contains("cheapest") || wish.contains("shortest") { 1 } else { -1 };
    let (button, _) = buttons.iter().zip(measures).min_by_key(|(_, measure)| sign * measure).unwrap();
    agent.click_id(button.id);
}

#[test]
fn buy_ticket() {
    solve("buy-ticket", |agent| {
        let [wish] = agent.asked("Buy the ticket with the {}.");
        book(agent, wish);
    });
}

#[test]
fn book_flight() {
    solve("book-flight", |agent| {
        let [wish, from, to, date] = agent.asked("Book the {} one-way flight from: {} to: {} on {}.");
        // A place is given by its name or by its code, and one airport may be suggested under two names.
        for (field, place) in [("From:", from), ("To:", to)] {
            agent.fill(field, place);
            agent.run(&["click", "--text", place, "--roles", "row", "--nth", "1"]);
        }
        pick_date(agent, "Departure Date", date);
        agent.click("Search");
        book(agent, wish);
    });
}

#[test]
fn order_food() {
    solve("order-food", |agent| {
        if let Some([dishes]) = agent.maybe_asked("Order one of each item: {}") {
            for dish in dishes.split(", ") {
                agent.run(&["click", "--text", "+", "--near", dish]);
            }
        } else {
            let [amount, kind] = agent.asked("Order {} items that are {}");
            for _ in 0..number(amount) {
                agent.run(&["click", "--text", "+", "--near", kind, "--nth", "1"]);
            }
        }
        agent.click("Order!");
    });
}
