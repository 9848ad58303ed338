//! Native date and time fields, and a drawn calendar.

use super::agent::{Agent, added, blanks, number};
use super::solve;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Opens the calendar of a read-only field, and goes to a date such as 04/08/2016.
pub fn pick_date(agent: &Agent, field: &str, date: &str) {
    let [month, day, year] = blanks(date, "{}/{}/{}").unwrap().map(number);
    let shown = added(&agent.click(field)).iter().find_map(|it| {
        let [name, year] = blanks(&it.text, "{} {}")?;
        let (month, _) = (1..).zip(MONTHS).find(|&(_, month)| month == name)?;
        Some(number(year) * 12 + month)
    });
    let ahead = year * 12 + month - shown.expect("the calendar has a title");
    for _ in 0..ahead.abs() {
        agent.click(if ahead < 0 { "Prev" } else { "Next" });
    }
    agent.click(&day.to_string());
}

#[test]
fn choose_date() {
    solve("choose-date", |agent| {
        let [date] = agent.asked("Select {} as the date");
        pick_date(agent, "Date:", date);
        agent.click("Submit");
    });
}

#[test]
fn enter_date() {
    solve("enter-date", |agent| {
        let [month, day, year] = agent.asked("Enter {}/{}/{} as the date");
        agent.answer(&format!("{year}-{month}-{day}"));
    });
}

#[test]
fn enter_time() {
    solve("enter-time", |agent| {
        let [hour, minute, half] = agent.asked("Enter {}:{} {} as the time");
        let hour = number(hour) % 12 + if half == "PM" { 12 } else { 0 };
        agent.run(&["set-value", "--roles", "time", "--value", &format!("{hour:02}:{minute}")]);
        agent.click("Submit");
    });
}
