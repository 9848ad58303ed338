//! Works a date picker: finds the goal's date, and how far the month on the screen is from it.

use super::ranking::words_of;
use super::screen::{Kind, Line};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Date {
    year: i32,
    month: i32,
    day: i32,
}

fn month_named(word: &str) -> Option<i32> {
    (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|it| it.0)
}

fn year_in(word: &str) -> Option<i32> {
    word.parse().ok().filter(|_| word.len() == 4)
}

impl Date {
    /// Returns the first date in a text. With numbers alone the month comes first, unless dots part them or it is over 12.
    pub fn first_in(text: &str) -> Option<Self> {
        let number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<i32>().ok();
        words_of(text).windows(3).find_map(|words| {
            let [first, second, third] = words else { return None };
            let (year, month, day) = match (year_in(first), month_named(first), month_named(second)) {
                (Some(year), ..) => (year, number(second)?, number(third)?),
                (_, Some(month), _) => (year_in(third)?, month, number(second)?),
                (.., Some(month)) => (year_in(third)?, month, number(first)?),
                _ if number(first)? > 12 || text.contains(&words.join(".")) => {
                    (year_in(third)?, number(second)?, number(first)?)
                }
                _ => (year_in(third)?, number(first)?, number(second)?),
            };
            ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Self { year, month, day })
        })
    }

    /// Returns it as a date field holds it.
    pub fn written(self) -> String {
        format!("{}-{:02}-{:02}", self.year, self.month, self.day)
    }

    /// Returns the control of an open calendar that leads to it, and how often to click that.
    pub fn way_in(self, lines: &[Line]) -> Option<(&Line, usize)> {
        let in_front = || lines.iter().filter(|it| it.is_in_front);
        let shown = in_front().find_map(|it| match &words_of(&it.label)[..] {
            [month, year] => Some(year_in(year)? * 12 + month_named(month)?),
            _ => None,
        })?;
        let mut controls = in_front().filter(|it| it.kind != Kind::Text);
        let months = self.year * 12 + self.month - shown;
        if months != 0 {
            let leads_there = |it: &&Line| {
                let name = it.label.to_lowercase();
                name.contains(if months < 0 { "prev" } else { "next" }) && !name.contains("year")
            };
            return Some((controls.find(leads_there)?, months.unsigned_abs() as usize));
        }
        // A month's first row may begin with days of the month before.
        let is_day = |line: &Line, day: i32| {
            words_of(&line.label).iter().any(|it| it.trim_end_matches(char::is_alphabetic).parse() == Ok(day))
        };
        Some((controls.skip_while(|it| !is_day(it, 1)).find(|it| is_day(it, self.day))?, 1))
    }
}

/// Returns a time of the twelve-hour clock as a time field holds it.
pub fn time_of_day(text: &str) -> Option<String> {
    let text = text.to_lowercase().replace(['.', ' '], "");
    let (clock, added) =
        text.strip_suffix("am").map(|it| (it, 0)).or(text.strip_suffix("pm").map(|it| (it, 12)))?;
    let (hours, minutes) = clock.split_once(':').unwrap_or((clock, "00"));
    Some(format!("{:02}:{minutes}", hours.parse::<u8>().ok().filter(|it| *it <= 12)? % 12 + added))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(foveal_test_support::seeded(256))]

        #[test]
        fn a_date_is_found_in_each_usual_form(year in 1900..2100, month in 1..=12, day in 1..=31, noise in "\\PC{0,12}") {
            let name = MONTHS[month as usize - 1];
            let date = Date { year, month, day };
            let forms = [
                date.written(),
                format!("{month:02}/{day}/{year}"),
                format!("{day}.{month}.{year}"),
                format!("{name} {day}th, {year}"),
                format!("{day} {} {year}", &name[..3]),
            ];
            for form in forms {
                prop_assert_eq!(Date::first_in(&format!("Leave on {form} {noise}")), Some(date));
            }
            time_of_day(&noise);
        }
    }

    #[test]
    fn noon_and_midnight_are_told_apart() {
        let times = ["12:05 AM", "12 p.m.", "8:22pm", "13:00 PM", "08:22"].map(time_of_day);
        assert_eq!(
            times.each_ref().map(Option::as_deref),
            [Some("00:05"), Some("12:00"), Some("20:22"), None, None]
        );
    }
}
