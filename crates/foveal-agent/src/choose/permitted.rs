//! Works out which actions a screen permits, given what has been done on it.

use serde_json::json;

use super::Chooser;
use super::offers::{Effect, Offer};
use super::ranking::Wish;
use super::screen::{Kind, Line};
use crate::observer::Observation;
use crate::prompt::PromptContext;

const MOST_CLICKS: usize = 24;
const FEWEST_TICKED_AT_ONCE: usize = 4;

impl Chooser {
    pub(super) fn offers_for(
        &self,
        wish: &Wish,
        lines: &[Line],
        pages: usize,
        seen: &Observation,
        context: &PromptContext,
    ) -> Vec<Offer> {
        let last = self.taken.last();
        let is_spent = |line: &Line| {
            let toggles =
                line.is_expanded.is_some() || !matches!(line.kind, Kind::Button | Kind::Link | Kind::Item);
            let has_just_been_used =
                last.is_some_and(|it| it.offer.subject == line.name && toggles && !it.has_failed);
            // Only other text can make a field take what it has refused.
            has_just_been_used
                || self.taken.iter().any(|it| {
                    it.offer.subject == line.name
                        && it.screen == self.screen
                        && (!it.has_failed || it.text.is_empty())
                })
        };
        // A hover may have opened nothing, and a click in a field has only prepared for typing.
        let was_only_approached = |offer: &Offer| {
            let is_an_approach = |it: &Offer| {
                it.step_name() == Some("hover") || (it.kind == Kind::Field && it.step_name() == Some("click"))
            };
            last.is_some_and(|it| {
                it.offer.subject == offer.subject && it.offer != *offer && is_an_approach(&it.offer)
            })
        };
        let keeps_selection = lines.iter().any(|line| {
            let is_wanted = line.is_an_option && line.is_on && wish.place_of(&line.label).is_some();
            is_wanted && last.is_some_and(|it| it.offer.subject == line.name)
        });
        let to_a_month =
            wish.date().and_then(|it| it.way_in(lines)).filter(|it| (2..=MOST_CLICKS).contains(&it.1));
        let mut offers = Vec::from_iter(to_a_month.map(|(line, times)| Offer::repeated_click(line, times)));
        let mut unticked =
            Vec::from_iter(lines.iter().filter(|it| {
                it.kind == Kind::Checkbox && !it.is_on && !is_spent(it) && it.context.is_empty()
            }));
        unticked.retain(|it| {
            wish.may_spell(&it.label) && wish.place_of(&it.label).is_some_and(|place| !wish.is_denied(place))
        });
        unticked.sort_by_key(|it| wish.place_of(&it.label));
        let several = unticked.split_first().filter(|_| unticked.len() >= FEWEST_TICKED_AT_ONCE);
        offers.extend(several.map(|(first, others)| Offer::checks(first, others)));
        offers.extend(lines.iter().flat_map(|line| {
            Offer::all_for(line, context.is_a_page, keeps_selection)
                .into_iter()
                .filter(|it| !is_spent(line) || was_only_approached(it))
        }));
        let has_typed = last.is_some_and(|it| it.offer.step_name() == Some("type"));
        let may_hide_more = self.page + 1 == pages && (!context.is_a_page || pages > 1);
        let others = [
            (has_typed, Offer::step("press Enter", json!({"press": {"keys": "Enter"}}))),
            (seen.read.overlay.is_some(), Offer::step("press Escape", json!({"press": {"keys": "Escape"}}))),
            (may_hide_more, Offer::step("scroll down", json!({"scroll": {"direction": "down"}}))),
            (self.has_navigated, Offer::step("back", json!({"back": {}}))),
            (last.is_some(), Offer::step("wait", json!({"sleep": {"ms": 1000}}))),
        ];
        let is_fresh =
            |offer: &Offer| self.taken.iter().all(|it| it.offer != *offer || it.screen != self.screen);
        offers.extend(others.into_iter().filter(|it| it.0 && is_fresh(&it.1)).map(|it| it.1));
        offers.retain(|it| it.step_name().is_none_or(|name| context.only.permits(name)));
        offers.extend((pages > 1).then(|| Offer::plain("more", Effect::NextPage)));
        offers.extend([Offer::plain("done", Effect::Done), Offer::plain("give_up", Effect::GiveUp)]);
        offers
    }
}
