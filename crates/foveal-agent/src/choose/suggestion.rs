//! Works out which action the goal's words point to. A small model reads a value from a goal well, but loses its place in one.

use std::collections::HashSet;

use super::Taken;
use super::offers::{Effect, Offer};
use super::ranking::{Wish, words_of};
use super::screen::{Kind, Line};

pub struct Situation<'a> {
    pub wish: &'a Wish,
    pub lines: &'a [Line],
    pub offers: &'a [Offer],
    /// The actions that have succeeded.
    pub done: Vec<&'a Taken>,
}

impl<'a> Situation<'a> {
    pub fn likeliest(&self) -> Option<&'a Offer> {
        let is_a_button = |line: &Line| line.kind == Kind::Button && !line.is_a_picker;
        let named = self.named();
        let line = (self.completion())
            .or_else(|| named.iter().copied().find(|it| !is_a_button(it)))
            .or_else(|| self.field_for_a_value(!named.is_empty()))
            .or_else(|| named.first().copied())
            .or_else(|| self.sending_button())
            .or_else(|| self.closed_part());
        let of_line = line.and_then(|line| self.offers.iter().find(|it| it.subject == line.name));
        let is_finished = !self.done.is_empty() && self.missing_quotes().next().is_none();
        let is_searching = self.missing_quotes().next().is_some();
        of_line.or_else(|| {
            self.offers.iter().find(|it| {
                (is_finished && it.effect == Effect::Done) || (is_searching && it.effect == Effect::NextPage)
            })
        })
    }

    fn unused(&self) -> impl Iterator<Item = &'a Line> {
        let is_used = |line: &Line| self.done.iter().any(|it| it.offer.subject == line.name);
        let is_offered = |line: &Line| self.offers.iter().any(|it| it.subject == line.name);
        self.lines.iter().filter(move |it| is_offered(it) && !is_used(it))
    }

    /// Returns the goal's quotations that nothing has been done with.
    fn missing_quotes(&self) -> impl Iterator<Item = &'a str> {
        let is_used = |quote: &str| {
            self.done
                .iter()
                .any(|it| it.offer.written_with(&it.text).to_lowercase().contains(&quote.to_lowercase()))
        };
        self.wish.quotations().filter(move |it| !is_used(it))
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
        let whole =
            Vec::from_iter(self.unused().filter_map(|it| Some((self.place_of_whole(it, &used)?, it))));
        let covered = HashSet::<String>::from_iter(whole.iter().flat_map(|it| words_of(&it.1.name)));
        let is_only_in = |line: &Line, word: &String| {
            self.lines.iter().all(|it| {
                it.id == line.id || it.kind == Kind::Text || !words_of(it.own_name()).contains(word)
            })
        };
        let partial = self
            .unused()
            .filter(|line| !line.is_aside && !line.is_on && whole.iter().all(|it| it.1.id != line.id))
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
        named.retain(|(place, line)| {
            !self.wish.is_denied(*place) && (self.wish.quotes(&line.label) || !is_by_chance(line))
        });
        named.sort_by_key(|(place, line)| (!line.is_in_front, *place));
        named.into_iter().map(|it| it.1).collect()
    }

    fn place_of_whole(&self, line: &Line, used: &HashSet<String>) -> Option<usize> {
        if let Some(option) = line.options.first() {
            return self.wish.place_of(option).filter(|_| *option != line.value);
        }
        let is_new =
            words_of(line.own_name()).iter().any(|it| !used.contains(it)) || self.wish.quotes(&line.label);
        let is_its_row = line.context.is_empty() || self.wish.shared_words(&line.context) > 0;
        self.wish
            .place_of(line.own_name())
            .filter(|_| is_new && is_its_row && self.wish.may_spell(&line.label))
    }

    /// Returns an empty field, if the goal has a value that is not on the screen, if the form would else be sent empty, or if
    /// the form has been begun and the goal speaks of that field too.
    fn field_for_a_value(&self, would_send: bool) -> Option<&'a Line> {
        let has_a_value =
            self.missing_quotes().any(|quote| self.lines.iter().all(|it| !it.label.contains(quote)));
        let is_bare = would_send && self.done.is_empty() && self.wish.quotations().next().is_none();
        let mut empty =
            self.unused().filter(|it| it.kind == Kind::Field && it.value.is_empty() && !it.is_aside);
        let has_begun = self.done.iter().any(|it| it.offer.kind == Kind::Field);
        empty.find(|it| has_a_value || is_bare || (has_begun && self.wish.shared_words(&it.label) > 0))
    }

    /// Returns the first button after a control that has been filled, unless one has been pressed since.
    fn sending_button(&self) -> Option<&'a Line> {
        let entry =
            self.done.iter().rev().take_while(|it| it.offer.kind != Kind::Button).find(|it| {
                matches!(it.offer.kind, Kind::Field | Kind::List | Kind::Checkbox | Kind::Radio)
            })?;
        let after = self.lines.iter().skip_while(|it| it.name != entry.offer.subject);
        after
            .filter(|it| it.kind == Kind::Button && !it.is_a_picker)
            .find(|line| self.offers.iter().any(|it| it.subject == line.name))
    }

    /// Returns a tab, a section or a submenu that may hide what the goal quotes.
    fn closed_part(&self) -> Option<&'a Line> {
        self.missing_quotes().next()?;
        self.unused().find(|it| {
            it.is_expanded == Some(false) || (it.kind == Kind::Tab && !it.is_on && it.is_expanded.is_none())
        })
    }
}
