//! `--mode choose`: foveal works out the actions that the screen permits, and the model picks one.
//!
//! A small model's time goes into the tokens that its server has not cached. So the instructions and the examples never
//! change, and a turn's text has what changes least first.

mod calendar;
mod offers;
mod permitted;
mod ranking;
mod screen;
mod suggestion;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use foveal_core::error::Result;
use foveal_core::short_ids::ShortId;
use foveal_core::text::{one_line, quoted, shortened};
use foveal_model::{Answer, Image, Message, Model, Part, Request};
use foveal_protocol::command::Command;
use foveal_protocol::results::ActionResult;

use calendar::{Date, time_of_day};
use offers::{Effect, Offer};
use ranking::Wish;
use screen::{Kind, Line};
use suggestion::Situation;

use crate::observer::Observation;
use crate::prompt::{Feedback, Prompt, PromptContext, instructions, tokens};
use crate::reply::{Plan, require_whole};
use crate::session::RunSession;

/// Each is a turn's text and its reply, with a line of `>` between them and one of `---` after them.
const EXAMPLES: &str = include_str!("examples.txt");
/// In characters.
const PAGE_SIZE: usize = 700;
const MOST_ACTIONS_TOLD: usize = 12;
const MOST_OPTIONS: usize = 40;
const MOST_OPTIONS_TOLD: usize = 5;
const LONGEST_OUTCOME: usize = 160;
const USUAL_HEIGHT: i64 = 900;

/// An action that the model has picked.
struct Taken {
    offer: Offer,
    text: String,
    /// The fingerprint of the screen on which it was picked.
    screen: u64,
    /// What came of it, if that is worth telling.
    outcome: String,
    has_failed: bool,
}

pub struct Chooser {
    goal: String,
    page_size: usize,
    takes_grammars: Option<bool>,
    taken: Vec<Taken>,
    /// Whether the last of them has yet to get its outcome.
    awaits_an_outcome: bool,
    lines: Vec<Line>,
    offers: Vec<Offer>,
    screen: u64,
    page: usize,
    known: HashSet<ShortId>,
    has_navigated: bool,
}

impl Chooser {
    /// `window` is in tokens.
    pub fn new(goal: &str, window: Option<u64>) -> Self {
        let room = window
            .map_or(u64::MAX, |it| it.saturating_sub(tokens::estimate(EXAMPLES) + tokens::estimate(goal)));
        let (takes_grammars, taken, awaits_an_outcome, offers, screen, page, known, has_navigated) =
            Default::default();
        let page_size = room.clamp(PAGE_SIZE as u64 / 4, PAGE_SIZE as u64) as usize;
        Self {
            goal: one_line(goal),
            page_size,
            takes_grammars,
            taken,
            awaits_an_outcome,
            lines: Vec::new(),
            offers,
            screen,
            page,
            known,
            has_navigated,
        }
    }

    /// It also gives `seen` the screen's text.
    pub async fn compose(
        &mut self,
        context: &PromptContext<'_>,
        feedback: &Feedback,
        seen: &mut Observation,
        session: &RunSession,
        model: &Model,
    ) -> Prompt {
        self.note_outcome(feedback);
        let hints =
            Vec::from_iter(feedback.earlier_hints.iter().chain(&feedback.hints).map(|it| one_line(it)));
        let wish = Wish::new([std::slice::from_ref(&self.goal), &hints].concat().join(" "));
        let (mut lines, pages) = self.turn_to_a_page(&wish, seen);
        for list in lines.iter_mut().filter(|it| it.kind == Kind::List) {
            let choices = session.send(Command::Choices(list.id)).await.ok();
            list.options = choices.and_then(|it| it.take::<ActionResult>().options).unwrap_or_default();
            list.options.sort_by_cached_key(|it| {
                (wish.place_of(it).is_none(), std::cmp::Reverse(wish.shared_words(it)))
            });
            list.options.truncate(MOST_OPTIONS);
        }
        self.offers = self.offers_for(&wish, &lines, pages, seen, context);
        seen.text = String::from_iter(lines.iter().map(|it| written_with_options(it) + "\n"));
        if pages > 1 {
            seen.text += &format!("(page {} of {pages}: `more` shows the next)\n", self.page + 1);
        }
        let story = self.story();
        let said = String::from_iter(hints.iter().map(|it| format!("The user says: {it}\n")));
        let fault = feedback.fault.iter().map(|it| &it.message);
        let notices = String::from_iter(fault.chain(&feedback.notices).map(|it| format!("Note: {it}\n")));
        let text = format!(
            "Goal: {}\n{said}Screen:\n{}Done so far:{story}\n{notices}{}",
            self.goal,
            seen.text,
            self.suggestion(&wish, &lines)
        );
        self.lines = lines;
        let takes_grammars = match self.takes_grammars {
            Some(known) => known,
            None => *self.takes_grammars.insert(model.takes_grammars().await),
        };
        let request = self.request(instructions(context), text.trim_end(), seen, takes_grammars);
        let tokens = [&request.system, EXAMPLES, &text].map(tokens::estimate).iter().sum();
        Prompt { request, story: String::new(), text, tokens }
    }

    fn request(&self, system: String, text: &str, seen: &Observation, takes_grammars: bool) -> Request {
        let examples =
            EXAMPLES.split("\n---\n").filter_map(|it| it.split_once("\n>\n")).flat_map(|(asked, reply)| {
                [
                    Message::user(asked),
                    Message::assistant(if takes_grammars {
                        reply.trim().into()
                    } else {
                        offers::as_json(reply.trim())
                    }),
                ]
            });
        let picture = seen.picture.iter().map(|(_, bytes)| Part::Image(Image { bytes: bytes.clone() }));
        Request {
            system,
            messages: examples
                .chain([Message::User(picture.chain([Part::Text(text.into())]).collect())])
                .collect(),
            grammar: takes_grammars.then(|| offers::grammar(&self.offers)),
            schema: (!takes_grammars).then(|| offers::schema(&self.offers)),
            ..Request::default()
        }
    }

    /// Returns the lines of the page to show, and how many pages there are.
    fn turn_to_a_page(&mut self, wish: &Wish, seen: &Observation) -> (Vec<Line>, usize) {
        let lines = screen::lines_of(&seen.read, USUAL_HEIGHT, |text| wish.is(text));
        let mut hasher = DefaultHasher::new();
        lines.iter().for_each(|it| (it.kind, &it.name).hash(&mut hasher));
        self.screen = hasher.finish();
        if self.taken.last().is_none_or(|it| it.offer.effect != Effect::NextPage) {
            self.page = 0;
        }
        let ids = HashSet::from_iter(lines.iter().map(|it| it.id));
        let mut pages = wish.pages(lines, |it| !self.known.contains(&it.id), self.page_size);
        // The ranking must stay the same while the model pages through it.
        if self.page == 0 && pages.len() == 1
            || self
                .taken
                .last()
                .is_some_and(|it| it.screen == self.screen && it.offer.effect != Effect::NextPage)
        {
            self.known = ids;
        }
        let count = pages.len();
        self.page %= count;
        (pages.swap_remove(self.page), count)
    }

    fn note_outcome(&mut self, feedback: &Feedback) {
        let awaited = self.taken.last_mut().filter(|_| std::mem::take(&mut self.awaits_an_outcome));
        let Some((taken, (_, result))) = awaited.zip(feedback.results.first()) else { return };
        let (changes, text) = (&result["changes"], |value: &serde_json::Value| {
            value.as_str().map(|it| one_line(&shortened(it, LONGEST_OUTCOME)))
        });
        taken.has_failed = result["ok"] != true;
        self.has_navigated |= changes["url"].is_string();
        let messages = result["flashed"]
            .as_array()
            .and_then(|it| text(it.first()?))
            .map(|it| format!("it said {}", quoted(&it)));
        // Only the hint for a value is of use, since the others speak of flags.
        let advice = text(&result["error"]["hint"]).filter(|_| result["error"]["code"] == "bad_input");
        let advice = advice.map(|it| format!("; {it}")).unwrap_or_default();
        let outcome = [
            text(&result["error"]["message"]).map(|why| format!("failed: {why}{advice}")),
            messages,
            changes["url"].is_string().then(|| "a new page opened".into()),
            (changes["overlay"] == "none").then(|| "it closed".into()),
        ];
        taken.outcome = outcome.into_iter().flatten().next().unwrap_or_default();
    }

    fn story(&self) -> String {
        let told = Vec::from_iter(self.taken.iter().filter(|it| it.offer.effect != Effect::NextPage));
        let line = |it: &&Taken| {
            let outcome = if it.outcome.is_empty() { String::new() } else { format!(" ({})", it.outcome) };
            format!("\n{}{outcome}", shortened(&it.offer.written_with(&it.text), LONGEST_OUTCOME))
        };
        match String::from_iter(told[told.len().saturating_sub(MOST_ACTIONS_TOLD)..].iter().map(line)) {
            nothing if nothing.is_empty() => " nothing".into(),
            story => story,
        }
    }

    fn suggestion(&self, wish: &Wish, lines: &[Line]) -> String {
        let done =
            self.taken.iter().filter(|it| !it.has_failed && it.offer.effect != Effect::NextPage).collect();
        let situation = Situation { wish, lines, offers: &self.offers, done };
        let written =
            |it: &Offer| format!("Perhaps: {}", it.written_with(situation.text_for(it).unwrap_or_default()));
        situation.likeliest().map(written).unwrap_or_default()
    }

    pub fn read(&mut self, answer: &Answer) -> Result<Plan> {
        require_whole(answer)?;
        let (offer, text) = offers::pick(&self.offers, &answer.text)?;
        self.page += usize::from(offer.effect == Effect::NextPage);
        if !matches!(offer.effect, Effect::Done | Effect::GiveUp) {
            self.taken.push(Taken {
                offer: offer.clone(),
                text: text.clone(),
                screen: self.screen,
                outcome: String::new(),
                has_failed: false,
            });
            self.awaits_an_outcome = true;
        }
        Ok(offer.plan_with(self.meant_by(offer, &text).unwrap_or(text)))
    }

    /// Returns what a text stands for: a date or a time as its field holds it, or all of a value that was shown in short.
    fn meant_by(&self, offer: &Offer, text: &str) -> Option<String> {
        let field = self.lines.iter().find(|it| it.kind == Kind::Field && it.name == offer.subject)?;
        match field.subrole.as_str() {
            "date" => Date::first_in(text).map(Date::written),
            "time" => time_of_day(text),
            // A page's text must not bring in a variable.
            _ => Some(&self.lines.iter().find(|it| it.value == text)?.whole_value)
                .filter(|it| !it.contains("${"))
                .cloned(),
        }
    }
}

fn written_with_options(line: &Line) -> String {
    let options = Vec::from_iter(
        line.options.iter().take(MOST_OPTIONS_TOLD).map(|it| quoted(&shortened(it, LONGEST_OUTCOME))),
    );
    if options.is_empty() {
        line.written()
    } else {
        format!("{} options {}", line.written(), options.join(", "))
    }
}
