//! Finds the elements that nearly matched a target, and says why each was refused.

use super::{Search, Wanted};
use crate::matching::{Needle, PartialMatch};

const MOST_REFUSALS: usize = 3;

impl Search<'_> {
    /// Returns the indices of the first few elements that have the name in them but did not match, with the reasons.
    pub(super) fn refusals(&self) -> Vec<(usize, &'static str)> {
        let (scene, Some(name)) = (self.scene, self.target.name) else { return Vec::new() };
        let needles = [PartialMatch::Any, PartialMatch::Opposites, PartialMatch::Parts]
            .map(|it| Needle::with(name, it));
        let ([Some(loosest), Some(same_number), Some(same_sense)], Some(asked)) = (needles, self.needle())
        else {
            return Vec::new();
        };
        let why = |at: usize| match &scene.tree[at] {
            it if same_number.quality(it.name()).is_none() && !name.contains(char::is_numeric) => {
                "has it only inside a word"
            }
            it if same_number.quality(it.name()).is_none() => "has another number",
            it if same_sense.quality(it.name()).is_none() => "says the opposite",
            it if asked.score(it).is_none() && self.target.filter.exact => {
                "has more words, and --exact was given"
            }
            it if asked.score(it).is_none() => "has it only as a part that would not mean the same",
            it if !self.wanted.admits(it) && self.wanted == Wanted::Chooser => "is not a list",
            it if !self.wanted.admits(it) => "is not a field",
            _ if !self.has_role(at) => "has another role",
            _ => "is outside the scope",
        };
        let is_near = |&at: &usize| loosest.quality(scene.tree[at].name()).is_some() && scene.is_listed(at);
        let mut near = Vec::from_iter(scene.tree.indices().filter(is_near));
        near.sort_by_key(|&at| (scene.list_rank(at), scene.tree[at].name().len()));
        near.into_iter().take(MOST_REFUSALS).map(|at| (at, why(at))).collect()
    }
}
