//! Works out which action the goal's words point to. A small model reads a value from a goal well, but loses its place in one.

use std::collections::HashSet;

use super::Taken;
use super::offers::{Effect, Offer};
use super::ranking::{Wish, words_of};
use super::screen::{Kind, Line};

/// The usual names of controls that send a form, that turn a page, and that open a row's other actions.
const SENDING: [&str; 9] = ["submit", "send", "save", "ok", "search", "apply", "confirm", "continue", "done"];
const TURNING: [&str; 5] = ["next", "next page", ">", "›", "»"];
const OPENING: [&str; 5] = ["more", "menu", "actions", "options", "more options"];
/// Words that ask for the same in several places, and for switching something off.
const SEVERAL: [&str; 4] = ["all", "every", "each", "both"];
const OFF: [&str; 7] = ["uncheck", "untick", "deselect", "clear", "off", "disable", "remove"];

fn is_one_of(names: &[&str], line: &Line) -> bool {
    line.kind != Kind::Text && names.contains(&line.label.to_lowercase().as_str())
}

/// Returns the words by which people speak of a kind of control.
fn words_for(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Checkbox => &["checkbox", "check"],
        Kind::Radio => &["radio"],
        Kind::Field => &["field", "input", "textbox", "text", "textarea"],
        Kind::Button => &["button"],
        Kind::Link => &["link"],
        Kind::Tab => &["tab"],
        Kind::Item | Kind::MenuItem => &["item", "row", "option", "entry"],
        Kind::List => &["list", "dropdown"],
        Kind::Slider => &["slider"],
        Kind::Text => &[],
    }
}

pub struct Situation<'a> {
    pub wish: &'a Wish,
    pub lines: &'a [Line],
    pub offers: &'a [Offer],
    /// The actions that have succeeded.
    pub done: Vec<&'a Taken>,
}

impl<'a> Situation<'a> {
    pub fn likeliest(&self) -> Option<&'a Offer> {
        let is_a_button =
            |line: &Line| (line.kind == Kind::Button && !line.is_a_picker) || is_one_of(&SENDING, line);
        let named = self.named();
        let line = (self.completion())
            .or_else(|| Some(self.wish.date()?.way_in(self.lines)?.0))
            .or_else(|| named.iter().copied().find(|it| !is_a_button(it)))
            .or_else(|| self.field_for_a_value(!named.is_empty()))
            .or_else(|| {
                self.unused().find(|it| it.is_a_picker && it.value.is_empty() && self.wish.date().is_some())
            })
            .or_else(|| named.iter().copied().find(|it| !is_one_of(&SENDING, it)))
            .or_else(|| named.first().copied().filter(|it| !self.is_too_early_for(it)))
            .or_else(|| self.sending_button())
            .or_else(|| self.closed_part())
            .or_else(|| self.next_page());
        let of_line = line.and_then(|line| self.offers.iter().find(|it| it.subject == line.name));
        let is_finished =
            !self.done.is_empty() && self.missing_quotes().chain(self.missing_values()).next().is_none();
        let is_searching = self.missing_quotes().next().is_some();
        of_line.or_else(|| {
            self.offers.iter().find(|it| {
                (is_finished && it.effect == Effect::Done) || (is_searching && it.effect == Effect::NextPage)
            })
        })
    }

    /// Returns the text to type, if the screen has it in a row that the field's label or the goal names.
    pub fn text_for(&self, offer: &Offer) -> Option<&'a str> {
        let field =
            self.lines.iter().find(|it| it.name == offer.subject && offer.step_name() == Some("type"))?;
        let rows =
            self.lines.iter().filter(|it| it.kind == Kind::Text).filter_map(|it| it.label.split_once(" | "));
        let is_meant = |key: &str| match field.label.as_str() {
            "" => self.wish.place_of(key).is_some(),
            label => words_of(label) == words_of(key),
        };
        let source = self.counted().map(|it| it.1).find(|it| it.kind == Kind::Field && !it.value.is_empty());
        let has_its_own = self.missing_quotes().next().is_some();
        (rows.filter(|(key, value)| is_meant(key) && !value.contains(" | ")).map(|it| it.1))
            .chain(source.map(|it| it.value.as_str()))
            .find(|_| !has_its_own)
    }

    /// Whether the goal asks for something before this control, and nothing has been done yet.
    fn is_too_early_for(&self, line: &Line) -> bool {
        let follows = |word: &&str| {
            self.wish.place_of(word).is_some_and(|it| Some(it) < self.wish.place_of(&line.label))
        };
        let has_a_choice = self.unused().filter(|it| it.kind == Kind::Button).count() > 1;
        self.done.is_empty() && has_a_choice && ["then", "and"].iter().any(follows)
    }

    fn unused(&self) -> impl Iterator<Item = &'a Line> {
        let is_used = |line: &Line| self.done.iter().any(|it| it.offer.subject == line.name);
        let is_offered = |line: &Line| self.offers.iter().any(|it| it.subject == line.name);
        self.lines.iter().filter(move |it| is_offered(it) && !is_used(it))
    }

    /// Returns the goal's quotations that nothing has been done with.
    fn missing_quotes(&self) -> impl Iterator<Item = &'a str> {
        self.wish.quotations().filter(|it| !self.has_used(it))
    }

    /// Returns the goal's values that are not on the screen, and that nothing has been done with.
    fn missing_values(&self) -> impl Iterator<Item = &'a str> {
        let is_shown =
            |value: &str| self.lines.iter().any(|it| it.label.to_lowercase().contains(&value.to_lowercase()));
        self.wish.values().filter(move |it| !self.has_used(it) && !is_shown(it))
    }

    fn has_used(&self, text: &str) -> bool {
        self.done
            .iter()
            .any(|it| it.offer.written_with(&it.text).to_lowercase().contains(&text.to_lowercase()))
    }

    /// Returns the controls that the goal picks by counting, as in "the second link", with the place where it does.
    fn counted(&self) -> impl Iterator<Item = (usize, &'a Line)> {
        self.wish.ordinals().filter_map(|(place, number, words)| {
            let is_counted = |line: &&Line, word: &String| {
                line.kind != Kind::Text
                    && (words_for(line.kind).contains(&word.as_str()) || line.label.to_lowercase() == *word)
            };
            let word = words.iter().find(|word| self.lines.iter().any(|it| is_counted(&it, word)))?;
            Some((place, self.lines.iter().filter(|it| is_counted(it, word)).nth(number - 1)?))
        })
    }

    /// Returns an item that has opened under the field that was just filled.
    fn completion(&self) -> Option<&'a Line> {
        let typed = self.done.last().filter(|it| it.offer.step_name() == Some("type"))?.text.to_lowercase();
        let items = self.unused().filter(|it| {
            it.is_in_front
                && matches!(it.kind, Kind::Item | Kind::MenuItem)
                && it.label.to_lowercase().contains(&typed)
        });
        items.min_by_key(|item| self.wish.quotations().filter(|it| !item.label.contains(it)).count())
    }

    /// Returns the controls that the goal names, in the order in which to use them.
    fn named(&self) -> Vec<&'a Line> {
        let used = HashSet::<String>::from_iter(
            self.done.iter().flat_map(|it| words_of(&it.offer.subject).into_iter().chain(words_of(&it.text))),
        );
        let counted = Vec::from_iter(self.counted());
        let is_passed_over =
            |line: &Line| counted.iter().any(|it| it.1.kind == line.kind && it.1.label == line.label);
        let by_name = self
            .unused()
            .filter(|it| !is_passed_over(it))
            .filter_map(|it| Some((self.place_of_whole(it, &used)?, it)));
        let by_count = counted
            .iter()
            .copied()
            .filter(|(_, line)| line.value.is_empty() && self.unused().any(|it| it.id == line.id));
        let whole = Vec::from_iter(by_name.chain(by_count));
        let covered = HashSet::<String>::from_iter(whole.iter().flat_map(|it| words_of(&it.1.name)));
        let is_only_in = |line: &Line, word: &String| {
            self.lines.iter().all(|it| {
                it.id == line.id || it.kind == Kind::Text || !words_of(it.own_name()).contains(word)
            })
        };
        let partial = self
            .unused()
            .filter(|line| {
                !line.is_aside
                    && !line.is_on
                    && !is_passed_over(line)
                    && whole.iter().all(|it| it.1.id != line.id)
            })
            .filter_map(|line| {
                let words = words_of(line.own_name())
                    .into_iter()
                    .filter(|it| !used.contains(it) && !covered.contains(it) && is_only_in(line, it));
                Some((
                    words
                        .filter(|it| self.wish.is_telling(it))
                        .filter_map(|it| self.wish.place_of(&it))
                        .min()?,
                    line,
                ))
            });
        let mut named = Vec::from_iter(whole.iter().copied().chain(partial));
        // A name in quotes is meant, and then a word of the sentence around it that happens to be a name is not.
        let quoted_kinds = HashSet::<Kind>::from_iter(
            named.iter().filter(|it| self.wish.quotes(&it.1.label)).map(|it| it.1.kind),
        );
        let seeks_a_name =
            self.missing_quotes().next().is_some() && self.lines.iter().all(|it| it.kind != Kind::Field);
        let is_by_chance = |line: &Line| {
            quoted_kinds.contains(&line.kind)
                || (seeks_a_name && line.kind == Kind::Link && !line.label.starts_with(char::is_uppercase))
        };
        let is_as_wanted = |line: &Line| {
            line.is_on
                && (line.kind == Kind::Link || (line.kind == Kind::Checkbox && !self.wish.has_any(&OFF)))
        };
        named.retain(|(place, line)| {
            !is_as_wanted(line)
                && !self.wish.is_denied(*place)
                && (self.wish.quotes(&line.label) || !is_by_chance(line))
        });
        named.sort_by_key(|(place, line)| (!line.is_in_front, *place));
        named.into_iter().map(|it| it.1).collect()
    }

    fn place_of_whole(&self, line: &Line, used: &HashSet<String>) -> Option<usize> {
        if let Some(option) = line.options.first() {
            return self.wish.place_of(option).filter(|_| *option != line.value);
        }
        let is_new = words_of(line.own_name()).iter().any(|it| !used.contains(it))
            || self.wish.quotes(&line.label)
            || (!line.context.is_empty() && self.wish.has_any(&SEVERAL));
        let is_its_row = line.context.is_empty() || self.wish.shared_words(&line.context) > 0;
        self.wish
            .place_of(line.own_name())
            .filter(|_| is_new && is_its_row && self.wish.may_spell(&line.label))
    }

    /// Returns an empty field, if the goal has a value that is not on the screen, or if the form would otherwise be sent empty. Of a
    /// form that has been begun, it also returns a field that the goal speaks of, and the rest once most are filled.
    fn field_for_a_value(&self, would_send: bool) -> Option<&'a Line> {
        let has_a_value = self.missing_values().next().is_some();
        let is_bare = would_send && self.done.is_empty() && self.wish.quotations().next().is_none();
        let empty = Vec::from_iter(
            self.unused().filter(|it| it.kind == Kind::Field && it.value.is_empty() && !it.is_aside),
        );
        let filled = self.done.iter().filter(|it| it.offer.kind == Kind::Field).count();
        let is_counted = self.counted().any(|it| it.1.kind == Kind::Field && self.has_used(&it.1.name));
        let is_spoken_of = |it: &&&Line| filled > 0 && self.wish.shared_words(&it.label) > 0;
        let any = empty.first().filter(|_| has_a_value || is_bare || filled > empty.len());
        empty.iter().find(is_spoken_of).or(any).copied().filter(|_| !is_counted)
    }

    /// Returns a button after a control that has been filled: one with a usual name or that the goal names, or else the
    /// first. It returns none if one has been pressed since.
    fn sending_button(&self) -> Option<&'a Line> {
        let entry = self
            .done
            .iter()
            .rev()
            .take_while(|it| {
                it.offer.kind != Kind::Button && !SENDING.contains(&it.offer.subject.to_lowercase().as_str())
            })
            .find(|it| matches!(it.offer.kind, Kind::Field | Kind::List | Kind::Checkbox | Kind::Radio))?;
        let after = self.lines.iter().skip_while(|it| it.name != entry.offer.subject);
        let buttons = after.filter(|it| it.kind == Kind::Button && !it.is_a_picker);
        let is_the_goals = |it: &&Line| self.wish.place_of(&it.label).is_some();
        let likely = buttons.clone().filter(|it| is_one_of(&SENDING, it) || is_the_goals(it));
        (likely.chain(buttons).chain(self.lines.iter().filter(|it| is_one_of(&SENDING, it))))
            .find(|line| self.offers.iter().any(|it| it.subject == line.name))
    }

    /// Returns a row's menu, a tab, a section or a submenu that may hide what the goal quotes.
    fn closed_part(&self) -> Option<&'a Line> {
        self.missing_quotes().next()?;
        let is_its_rows_menu =
            |it: &&Line| is_one_of(&OPENING, it) && self.wish.shared_words(&it.context) > 0;
        let is_closed = |it: &&Line| {
            it.is_expanded == Some(false) || (it.kind == Kind::Tab && !it.is_on && it.is_expanded.is_none())
        };
        self.unused().find(is_its_rows_menu).or_else(|| self.unused().find(is_closed))
    }

    /// Returns the control that turns a list's page, while something that the goal names has not been seen.
    fn next_page(&self) -> Option<&'a Line> {
        self.missing_values().next()?;
        self.lines.iter().find(|it| is_one_of(&TURNING, it))
    }
}
