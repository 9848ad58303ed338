//! Finds the element that a target means, taking overlays into account, or explains why there is none.

mod each;
mod near;
mod refusals;
mod reuse;
mod rows;
mod ties;

use std::cmp::Reverse;

use crate::element::{Element, ElementId, Entry, Role};
use crate::error::{Code, Error, Result};
use crate::listing;
use crate::matching::{Needle, PartialMatch, Quality, Score, is_like, normalized};
use crate::overlay::Placement;
use crate::scene::Scene;
use crate::target::Target;
use crate::text::excerpt;

pub use each::MatchingRows;
pub use reuse::reused_elements;
pub(crate) use rows::rows_around;

const MOST_SUGGESTIONS: usize = 5;
const LEAST_SIMILARITY: f64 = 0.6;

/// Which elements a command can use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    /// What takes typed text or a choice.
    Field,
    /// A field, or something that can be checked.
    Settable,
    /// A field, or something that opens or is a list of options.
    Chooser,
    /// Anything, but a file field first.
    Upload,
}

impl Wanted {
    pub fn admits(self, element: &Element) -> bool {
        match self {
            Wanted::Anything | Wanted::Upload => true,
            Wanted::Field => element.takes_value() || element.subrole == "terminal",
            Wanted::Settable => element.takes_value() || element.role.is_checkable(),
            Wanted::Chooser => {
                element.takes_value()
                    || (element.role == Role::Btn && element.state.expanded.is_some())
                    || element.has_options()
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub index: usize,
    pub score: Score,
}

#[derive(Debug, Clone)]
pub struct Resolved {
    pub index: usize,
    pub quality: Quality,
    /// The overlay that decided the search, if one did.
    pub auto_scoped: Option<String>,
    /// How a tie was broken, if there was one.
    pub chosen_by: Option<&'static str>,
}

/// One search of one scene.
pub struct Search<'a> {
    pub scene: &'a Scene,
    pub target: Target<'a>,
    pub wanted: Wanted,
    /// What the target's id or selector picked, if it has either.
    pub picked: Option<&'a [ElementId]>,
}

impl Search<'_> {
    /// Every match on the surface: the front layer first, and within a layer the best first.
    pub fn all(&self) -> Result<Vec<Match>> {
        let mut matches = self.matches()?;
        let filter = self.target.filter;
        if filter.near.is_some() || filter.nth.is_some() || !filter.row.is_empty() {
            matches = self.narrowed(ties::best(matches))?;
        }
        matches.sort_by_key(|it| (self.placement(it).depth(), Reverse(it.score), it.index));
        Ok(matches)
    }

    /// Returns the best matches, for a check. Those behind a wall count only if there are no others.
    pub fn foremost(&self) -> Result<Vec<Match>> {
        let (behind, front): (Vec<_>, Vec<_>) =
            self.all()?.into_iter().partition(|it| self.placement(it).is_behind());
        Ok(ties::frontmost(self.scene, ties::best(if front.is_empty() { behind } else { front })))
    }

    /// Returns the rows that a `for-each` step goes through, and how well they match.
    pub fn rows(&self) -> Result<(MatchingRows, Option<Quality>)> {
        Ok(each::matching_rows(self.scene, self.all()?))
    }

    /// Returns the one element to act on.
    pub fn one(&self) -> Result<Resolved> {
        let (scene, filter) = (self.scene, self.target.filter);
        let auto_scope = !filter.no_auto_scope && filter.scope_id.is_none() && filter.id.is_none();
        let (mut matches, mut behind) = (self.matches()?, Vec::new());
        match self.wanted {
            Wanted::Chooser => ties::prefer(scene, &mut matches, Element::has_options),
            Wanted::Upload => ties::prefer(scene, &mut matches, |it| it.subrole == "file"),
            _ => {}
        }
        if auto_scope {
            let exact = ties::exact_in_plain_view(scene, &matches);
            (behind, matches) = matches.into_iter().partition(|it| self.placement(it).is_behind());
            if matches.iter().any(|it| self.placement(it) != Placement::OverWall) {
                matches.retain(|it| self.placement(it) != Placement::OverWall);
            }
            let is_partial_in_an_overlay = |it: &Match| {
                it.score.quality != Quality::Exact && scene.layers.overlay_of(it.index).is_some()
            };
            if !exact.is_empty()
                && matches.iter().max_by_key(|it| it.score).is_some_and(is_partial_in_an_overlay)
            {
                matches = exact;
            }
        }
        self.drop_parts_of_readings(&mut matches)?;
        if matches.is_empty() {
            return Err(self.miss(auto_scope, &behind));
        }
        let mut tied = ties::best(matches);
        if auto_scope && filter.near.is_none() {
            tied = ties::frontmost(scene, tied);
        }
        let count = tied.len();
        tied = self.narrowed(tied)?;
        if auto_scope {
            tied = ties::frontmost(scene, tied);
        }
        let winner = if tied.len() > 1 { ties::by_focus(&scene.tree, &tied) } else { None };
        let chosen = match (winner, tied.as_slice()) {
            (Some((chosen, _)), _) | (None, &[chosen]) => chosen,
            (None, []) => {
                let message = format!("--nth is past the end: {} has {count} equal match(es)", self.target);
                return Err(
                    Error::new(Code::NotFound, message).hint(format!("--nth counts from 1 to {count}"))
                );
            }
            (None, _) => return Err(self.ambiguous(&tied)),
        };
        self.require_certain(chosen.index)?;
        let decisive = scene.layers.overlay_of(chosen.index).filter(|_| {
            auto_scope && scene.layers.outranks(scene.layers.placement(chosen.index), Placement::Page)
        });
        Ok(Resolved {
            index: chosen.index,
            quality: chosen.score.quality,
            auto_scoped: decisive.map(|overlay| scene.title_of(overlay)),
            chosen_by: winner.map(|(_, how)| how),
        })
    }

    /// OCR may be wrong about what a text belongs to, so while the name is shown as such, no longer label stands for it.
    fn drop_parts_of_readings(&self, matches: &mut Vec<Match>) -> Result<()> {
        let (tree, Some(needle)) = (&self.scene.tree, self.needle()) else { return Ok(()) };
        let is_partial = |it: &Match| tree[it.index].state.ocr && it.score.quality < Quality::Misread;
        let shows_the_name = |at: usize| {
            let mut texts = tree[at].value.iter().chain([&tree[at].text]);
            tree[at].state.ocr
                && !self.scene.layers.is_behind(at)
                && texts.any(|it| needle.quality(it) == Some(Quality::Exact))
        };
        if matches.iter().any(is_partial) && tree.indices().any(shows_the_name) {
            let is_named = |it: &Match| it.score.is_exact_name_of(&tree[it.index]);
            if self.wanted == Wanted::Anything && matches.len() > 1 && !matches.iter().any(is_named) {
                return Err(self.ambiguous(matches));
            }
            matches.retain(|it| !is_partial(it));
        }
        Ok(())
    }

    /// Refuses a match that rests on a word which OCR is unsure of.
    pub fn require_certain(&self, index: usize) -> Result<()> {
        let element = &self.scene.tree[index];
        let Some(word) = self.needle().and_then(|it| it.doubtful_word(element)) else { return Ok(()) };
        let others = self.suggestions().into_iter().filter(|&at| at != index);
        Err(Error::new(
            Code::Ambiguous,
            format!("{element} may be misread: {} is hard to make out", excerpt(word)),
        )
        .hint("`look` at it, and then give its --id")
        .candidates(listing::candidates(self.scene, [index].into_iter().chain(others))))
    }

    fn placement(&self, found: &Match) -> Placement {
        self.scene.layers.placement(found.index)
    }

    fn needle(&self) -> Option<Needle> {
        let Target { name, filter, partial, .. } = self.target;
        Needle::with(name?, if filter.exact { PartialMatch::None } else { partial })
    }

    fn range(&self) -> Result<std::ops::Range<usize>> {
        let tree = &self.scene.tree;
        let Some(id) = self.target.filter.scope_id else { return Ok(tree.indices()) };
        tree.index_of_short(id).map(|index| tree.subtree(index)).ok_or_else(|| Error::stale(id))
    }

    fn has_role(&self, index: usize) -> bool {
        let (roles, role) = (&self.target.filter.roles, self.scene.tree[index].role);
        let names =
            [role.key(), role.word(), self.scene.subrole(index), &self.scene.tree[index].system_subrole];
        roles.is_empty()
            || roles.iter().any(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it.trim())))
    }

    fn matches(&self) -> Result<Vec<Match>> {
        let matches = self.matches_anywhere()?;
        Ok(match &self.target.filter.each {
            Some(key) if !matches.is_empty() => each::within(self.scene, matches, key),
            _ => matches,
        })
    }

    /// Returns the application's dialogs whose title has the text. A title shows, but is nothing to act on.
    pub fn dialog_titles(&self) -> Vec<Match> {
        let (tree, needle) = (&self.scene.tree, self.needle().filter(|_| self.picked.is_none()));
        let has_it = |&at: &usize| {
            let is_a_dialog = tree[at].role == Role::Window && tree[at].layer.floating && self.has_role(at);
            is_a_dialog && needle.as_ref().is_some_and(|it| it.quality(&tree[at].text).is_some())
        };
        self.range()
            .into_iter()
            .flatten()
            .filter(has_it)
            .map(|index| Match { index, score: Score::PICKED })
            .collect()
    }

    fn matches_anywhere(&self) -> Result<Vec<Match>> {
        let (tree, needle, range) = (&self.scene.tree, self.needle(), self.range()?);
        // A cell that is empty or out of view is not listed, but its address finds it.
        let is_findable =
            |it: &Element| !it.state.incidental || (it.entry == Entry::Cell && needle.is_some());
        let is_usable = |&at: &usize| self.wanted.admits(&tree[at]) && is_findable(&tree[at]);
        let mut candidates: Vec<usize> = match self.picked {
            Some(ids) => ids.iter().filter_map(|&id| self.usable(tree.index_of(id)?)).collect(),
            None => range.clone().filter(is_usable).collect(),
        };
        candidates.sort_unstable();
        candidates.dedup();
        let is_in_scope =
            |at| self.target.filter.scope.as_ref().is_none_or(|it| it == self.scene.scope_of(at));
        candidates.retain(|&at| range.contains(&at) && self.has_role(at) && is_in_scope(at));
        if let Some(pattern) = &self.target.filter.like {
            let pattern = normalized(pattern);
            candidates.retain(|&at| is_like(&pattern, tree[at].name()) && self.scene.is_listed(at));
        }
        let Some(needle) = needle else {
            return Ok(candidates.into_iter().map(|index| Match { index, score: Score::PICKED }).collect());
        };
        // A text inside a button must not match unless the button does, as with "Save" in "Don't Save".
        let is_in_another_name = |index: usize| {
            let mut around = tree.self_and_ancestors(index).skip(1).take(3).map(|at| &tree[at]);
            let (part, button) = (&tree[index], around.find(|it| it.role == Role::Btn));
            let holds_it = |it: &Element| !part.name().is_empty() && it.text.contains(part.name());
            !part.is_operable() && button.is_some_and(|it| holds_it(it) && needle.score(it).is_none())
        };
        // B2 is no part of B20.
        let is_part_of_an_address = |found: &Match| {
            let cell = Some(&tree[found.index]).filter(|it| it.entry == Entry::Cell);
            found.score.quality != Quality::Exact
                && cell.is_some_and(|it| it.value.as_ref().and_then(|value| needle.quality(value)).is_none())
        };
        let scored = candidates
            .into_iter()
            .filter_map(|index| Some(Match { index, score: needle.score(&tree[index])? }))
            .filter(|it| {
                self.picked.is_some() || !(is_in_another_name(it.index) || is_part_of_an_address(it))
            });
        let mut matches = ties::unnested(tree, scored.collect());
        ties::level_rows(tree, &mut matches);
        Ok(if self.wanted == Wanted::Anything { ties::without_row_selectors(tree, matches) } else { matches })
    }

    /// Returns the picked element, or the only field in it, since test ids are often on a field's wrapper.
    fn usable(&self, index: usize) -> Option<usize> {
        let tree = &self.scene.tree;
        let mut inside = tree.subtree(index).filter(|&at| self.wanted.admits(&tree[at]));
        match inside.next() {
            Some(only) if only == index || inside.next().is_none() => Some(only),
            // Anything clickable may open a list, so the element that the user picked is accepted.
            _ => (self.wanted == Wanted::Chooser).then_some(index),
        }
    }

    /// Applies `--row`, then `--near`, then `--nth`.
    fn narrowed(&self, mut tied: Vec<Match>) -> Result<Vec<Match>> {
        let row = &self.target.filter.row;
        if !row.is_empty() {
            tied = rows::holding(&self.scene.tree, tied, row);
            if tied.is_empty() {
                let texts: Vec<String> = row.iter().map(|text| excerpt(text)).collect();
                let message = format!("no match of {} is in a row with {}", self.target, texts.join(" and "));
                return Err(Error::new(Code::NotFound, message)
                    .hint("--row takes whole texts; --near takes some of their words"));
            }
        }
        if let Some(near) = &self.target.filter.near {
            tied = near::nearest(self.scene, tied, near)?;
        }
        if let Some(nth) = self.target.filter.nth {
            tied = tied.get(nth.saturating_sub(1)).copied().into_iter().collect();
        }
        Ok(tied)
    }

    pub fn ambiguous(&self, tied: &[Match]) -> Error {
        let mut hint =
            "choose one with --id N, --row TEXT, --near TEXT or --nth N (from 1), or narrow with --roles"
                .to_owned();
        let candidates = listing::candidates(self.scene, tied.iter().map(|it| it.index));
        if let Some(names) = rows::names_of(&self.scene.tree, &tied[..candidates.len()]) {
            hint += &format!("; their rows have {}", names.join(", "));
        }
        Error::new(Code::Ambiguous, format!("{} elements match {} equally well", tied.len(), self.target))
            .hint(hint)
            .candidates(candidates)
    }

    /// The error for a search that found nothing that it may use.
    pub fn miss(&self, auto_scope: bool, behind: &[Match]) -> Error {
        let (scene, target) = (self.scene, &self.target);
        if let Some(error) = self.picked_but_unusable().filter(|_| behind.is_empty()) {
            return error;
        }
        let mut message = format!("no element found matching {target}");
        let mut hint = match self.wanted {
            Wanted::Anything | Wanted::Upload => {
                "`read` lists what is shown; `wait` waits for what is still to come"
            }
            _ => "only fields are considered here; `read` lists them, and --id N picks one",
        }
        .to_owned();
        let is_in_a_frame = |root| {
            scene.tree.self_and_ancestors(root).filter(|&at| scene.tree[at].role.is_modal_root()).count() > 1
        };
        let covers_the_search =
            |root: usize| !behind.is_empty() || scene.tree[root].layer.native || !is_in_a_frame(root);
        if let Some(wall) = scene.layers.wall().filter(|wall| auto_scope && covers_the_search(wall.root)) {
            message.push_str(" in dialog scope — try --no-auto-scope to search entire window");
            let front = scene.title_of(wall);
            hint = match behind.len() {
                0 => format!("{front} is in front, and nothing behind it matches either; {hint}"),
                _ if wall.floor.is_some() && scene.tree[wall.root].layer.native => {
                    format!(
                        "the candidates are behind {front}: answer it first, or close it with `press Escape`"
                    )
                }
                _ => format!("the candidates are behind {front}: close it first, or pass --no-auto-scope"),
            };
        }
        if target.filter.each.is_some() {
            message.push_str(" in this row");
        }
        let refusals = if behind.is_empty() { self.refusals() } else { Vec::new() };
        for (index, why) in &refusals {
            hint += &format!("; {} {why}", scene.tree[*index]);
        }
        let mut candidates =
            if behind.is_empty() { self.suggestions() } else { behind.iter().map(|it| it.index).collect() };
        let others = Vec::from_iter(refusals.iter().map(|it| it.0).filter(|it| !candidates.contains(it)));
        candidates.extend(others);
        Error::new(Code::NotFound, message).hint(hint).candidates(listing::candidates(scene, candidates))
    }

    fn picked_but_unusable(&self) -> Option<Error> {
        let tree = &self.scene.tree;
        let id = self.target.filter.id?;
        let Some(index) = tree.index_of_short(id) else { return Some(Error::stale(id)) };
        let message = format!("{} takes no value", tree[index]);
        let error = Error::bad_input(message, "pick a field: `find --roles input,select,slider` lists them");
        self.usable(index).is_none().then_some(error)
    }

    /// Elements with a name close to the one that was missed.
    fn suggestions(&self) -> Vec<usize> {
        let by_pattern = || Needle::new(self.target.filter.like.as_ref()?, false);
        let (tree, Some(needle)) = (&self.scene.tree, self.needle().or_else(by_pattern)) else {
            return Vec::new();
        };
        let named = tree.indices().filter(|&at| tree[at].is_content() && self.scene.is_listed(at));
        let mut close: Vec<(f64, usize)> = named.map(|at| (needle.similarity(tree[at].name()), at)).collect();
        close.retain(|(similarity, _)| *similarity >= LEAST_SIMILARITY);
        close.sort_by(|a, b| b.0.total_cmp(&a.0));
        close.into_iter().take(MOST_SUGGESTIONS).map(|(_, at)| at).collect()
    }
}
