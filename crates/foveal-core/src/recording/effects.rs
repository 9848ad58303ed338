//! Turns an action's effects into `assert` steps that fail before the action and pass after it.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::{Value, json};

use super::locator::{Locator, search, set_keys};
use super::quoting::QuotingRules;
use crate::changes::Difference;
use crate::element::{Element, Role};
use crate::matching::Needle;
use crate::scene::Scene;
use crate::target::Filter;
use crate::text::fits_glob;

const MOST_SHOWN: usize = 6;
/// Much of a new page may be other content next time, so only its headings and first words count.
/// The same goes for a desktop's dialog, which may list files or printers.
const MOST_SHOWN_ON_A_NEW_PAGE: usize = 2;
const MOST_GONE: usize = 2;
const MOST_REORDERED: usize = 2;
/// Limits the candidates for each effect, since each one takes a search of both scenes.
const TRIES_FOR_EACH: usize = 3;
const LONGEST_TEXT: usize = 2000;
const DIALOGS: [&str; 3] = ["dialog", "alertdialog", "sheet"];

/// Returns the keys of an `assert` step for each effect. `earlier` is a scene from some time before the input: what
/// differs between it and `before` changes by itself. New content may be temporary unless `settled`.
pub fn effects(
    earlier: Option<&Scene>,
    before: &Scene,
    after: &Scene,
    settled: bool,
    quoting: QuotingRules,
) -> Vec<Value> {
    let (old, new) = (&before.tree.document, &after.tree.document);
    // An application that has ended cannot be asked anything.
    if after.tree.elements().is_empty() {
        return Vec::new();
    }
    let is_new_page = old.serial != new.serial;
    let mut effects = Vec::new();
    if old.url != new.url && new.url.len() <= LONGEST_TEXT {
        effects.extend(quoting.url(&new.url).map(|url| json!({"url": url})));
    }
    let difference = match is_new_page {
        true => Difference { added: after.tree.indices().collect(), ..Difference::default() },
        false => Difference::of(before, after),
    };
    let changes_by_itself = |element: &Element| {
        let then = earlier.and_then(|it| it.tree.get(element.id)).zip(before.tree.get(element.id));
        then.is_some_and(|(a, b)| (a.name(), &a.value) != (b.name(), &b.value))
    };
    let checks = CheckBuilder { before, after, quoting };
    let mut gather =
        |scene: &Scene, mut indices: Vec<usize>, most: usize, check: &dyn Fn(usize) -> Option<Value>| {
            indices.retain(|&at| {
                scene.is_listed(at) && !changes_by_itself(&scene.tree[at]) && !is_a_completion(scene, at)
            });
            indices.sort_by_key(|&at| (evidence_rank(&scene.tree[at]), scene.list_rank(at)));
            let most = effects.len() + most;
            for effect in indices.into_iter().take(most * TRIES_FOR_EACH).filter_map(check) {
                if effects.len() < most && !effects.contains(&effect) {
                    effects.push(effect);
                }
            }
        };
    let is_lasting = |index: usize| settled && !shows_progress(&after.tree[index]);
    let shown = |index| {
        checks.state(index).or_else(|| checks.presence(&after.tree[index]).filter(|_| is_lasting(index)))
    };
    let replaced = difference.changed.iter().filter_map(|&at| before.tree.index_of(after.tree[at].id));
    let gone = difference.removed.iter().copied().chain(replaced).collect();
    gather(after, difference.changed, MOST_SHOWN, &shown);
    let is_all_new = is_new_page || difference.added.iter().any(|&at| is_a_native_dialog(&after.tree[at]));
    gather(after, difference.added, if is_all_new { MOST_SHOWN_ON_A_NEW_PAGE } else { MOST_SHOWN }, &shown);
    if !new.has_gaps {
        gather(before, gone, MOST_GONE, &|index| checks.presence(&before.tree[index]));
    }
    if settled && !is_new_page && !new.has_gaps {
        effects.extend(checks.last_dialog_closed());
    }
    if difference.moved > 0 {
        effects.extend(checks.reorderings());
    }
    // A save may show only in the title. If there are other effects, it would only make the replay more brittle.
    if effects.is_empty() && settled && earlier.is_some_and(|it| it.tree.document.title == old.title) {
        effects.extend(checks.title());
    }
    effects
}

fn is_a_native_dialog(element: &Element) -> bool {
    element.layer.native && DIALOGS.contains(&element.subrole.as_str())
}

/// Completions come from an application's files and history, which the run itself may change.
fn is_a_completion(scene: &Scene, index: usize) -> bool {
    scene.layers.containing_overlay(index).is_some_and(|it| scene.lists_completions(it))
        && scene.tree.focused().is_some_and(|at| scene.tree[at].is_typable())
}

/// Returns a sort key, which is lower for elements that say more about what happened.
fn evidence_rank(element: &Element) -> u8 {
    match element.subrole.as_str() {
        "alert" | "status" | "heading" => 0,
        _ if element.role == Role::Txt => 1,
        _ if element.is_content() => 2,
        _ => 3,
    }
}

/// "Saving…" is not shown at all where saving is quick.
fn shows_progress(element: &Element) -> bool {
    element.subrole == "progress" || is_a_progress_note(element.name(), element.is_operable())
}

fn is_a_progress_note(text: &str, is_on_a_control: bool) -> bool {
    let text = text.to_lowercase();
    let trails_off = text.ends_with('…') || text.ends_with("...");
    ["loading", "please wait"].iter().any(|words| text.starts_with(words))
        || (trails_off && text.split([' ', '…', '.']).next().is_some_and(|word| word.ends_with("ing")))
        || (trails_off && !is_on_a_control && text.split(' ').count() <= 4)
}

struct CheckBuilder<'a> {
    before: &'a Scene,
    after: &'a Scene,
    quoting: QuotingRules<'a>,
}

impl CheckBuilder<'_> {
    /// Returns a check of an element's new value, or of its new checked or enabled state.
    fn state(&self, index: usize) -> Option<Value> {
        let now = &self.after.tree[index];
        if (now.value.is_none() && !now.is_operable()) || shows_progress(now) {
            return None;
        }
        let locator = Locator::of(self.after, index, self.quoting).filter(|it| !it.goes_by_position())?;
        let was =
            self.before.tree.get(now.id).or_else(|| Some(&self.before.tree[locator.find(self.before)?]))?;
        // What was entered or picked is the same next time, even if it looks like an id or a date.
        let is_entered = now.state.focused || was.state.focused || !now.is_typable();
        let may_quote = |value: &&String| {
            let mut masked = (*value).clone();
            self.quoting.secrets.mask_value(now.short_id(), now.name(), &mut masked);
            let is_secret = now.state.secret || masked != **value;
            !is_secret
                && value.len() <= LONGEST_TEXT
                && (is_entered || value.is_empty() || self.quoting.is_stable(value))
        };
        let value = now.value.as_ref().filter(may_quote).filter(|_| was.value != now.value);
        let checked = now.state.selected.filter(|_| was.state.selected != now.state.selected);
        let enabled = (was.state.disabled != now.state.disabled).then_some(!now.state.disabled);
        let gained =
            set_keys([("value", json!(value)), ("checked", json!(checked)), ("enabled", json!(enabled))]);
        (!gained.is_empty()).then(|| locator.keys("text").into_iter().chain(gained).collect())
    }

    /// Returns a check that there are now more, or fewer, elements like this one.
    fn presence(&self, element: &Element) -> Option<Value> {
        let name = element.name();
        let pattern = self.quoting.pattern(name);
        let pattern = pattern.filter(|it| it.len() <= LONGEST_TEXT && Needle::new(it, true).is_some())?;
        let exact = self.quoting.is_stable(name);
        let (name, like) = if exact { (Some(name.to_owned()), None) } else { (None, Some(pattern)) };
        let filter = Filter { roles: vec![element.role.key().into()], exact, like, ..Filter::default() };
        let mut keys = match &filter.like {
            Some(like) => json!({"like": like, "roles": filter.roles}),
            None => json!({"text": name, "roles": filter.roles, "exact": true}),
        };
        let count = |scene| search(scene, &name, &filter).all().map_or(0, |all| all.len());
        match (count(self.before), count(self.after)) {
            (was, now) if was == now => return None,
            (0, _) => {}
            (_, 0) => keys["gone"] = true.into(),
            (_, now) => keys["count"] = now.into(),
        }
        Some(keys)
    }

    fn title(&self) -> Option<Value> {
        let (was, now) = (&self.before.tree.document.title, &self.after.tree.document.title);
        let pattern = self.quoting.pattern(now).filter(|it| it.len() <= LONGEST_TEXT)?;
        let glob =
            Vec::from_iter(pattern.split(' ').map(|word| if word == "#" { "*" } else { word })).join(" ");
        let tells = fits_glob(&glob, now) && !fits_glob(&glob, was) && !is_a_progress_note(now, false);
        tells.then(|| json!({"title": glob}))
    }

    /// Returns a check that no dialog is left, since a dialog that fails also closes, and opens another.
    fn last_dialog_closed(&self) -> Option<Value> {
        let filter = Filter { roles: DIALOGS.map(String::from).into(), ..Filter::default() };
        let has_one = |scene| search(scene, &None, &filter).all().is_ok_and(|all| !all.is_empty());
        let had_one = self.before.layers.reachable().any(|it| it.kind.is_dialog()) && has_one(self.before);
        (had_one && !has_one(self.after)).then(|| json!({"roles": DIALOGS, "gone": true}))
    }

    /// Returns checks for neighbours that changed their order, the most closely grouped first.
    fn reorderings(&self) -> Vec<Value> {
        let (was, now) = (unique_names(self.before), unique_names(self.after));
        let mut named: Vec<(usize, &str)> =
            now.iter().filter_map(|(name, at)| Some(((*at)?, *name))).collect();
        named.retain(|(_, name)| was.get(name).is_some_and(Option::is_some) && self.quoting.is_stable(name));
        named.sort_unstable();
        let mut swapped: Vec<_> = named.windows(2).filter(|pair| was[pair[0].1] > was[pair[1].1]).collect();
        let tree = &self.after.tree;
        swapped
            .sort_by_key(|pair| Reverse((pair[0].0 + 1..=pair[1].0).map(|at| tree[at].branch_depth).min()));
        let check = |pair: &[(usize, &str)]| json!({"text": pair[0].1, "exact": true, "before": pair[1].1});
        swapped.into_iter().take(MOST_REORDERED).map(check).collect()
    }
}

/// Maps each name to its element, or to `None` if several have it.
fn unique_names(scene: &Scene) -> HashMap<&str, Option<usize>> {
    let mut names = HashMap::new();
    for at in scene.tree.indices().filter(|&at| scene.tree[at].is_content() && scene.is_listed(at)) {
        names.entry(scene.tree[at].name()).and_modify(|it| *it = None).or_insert(Some(at));
    }
    names
}
