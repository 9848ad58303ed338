//! What an action brought about, as checks that did not hold before it and do after.

use serde_json::{Map, Value, json};

use super::locator::{Locator, search};
use super::steady::{is_steady, steady_part, steady_url};
use crate::changes::Difference;
use crate::command::Narrow;
use crate::element::{Element, Role};
use crate::matching::Needle;
use crate::scene::Scene;
use crate::secrets::Secrets;

const MOST_SHOWN: usize = 6;
/// Much of a new page may be other content next time, so only its headings and first words count.
const MOST_SHOWN_ON_A_NEW_PAGE: usize = 2;
const MOST_GONE: usize = 2;
/// Each try searches both scenes.
const TRIES_FOR_EACH: usize = 3;
const LONGEST_TEXT: usize = 2000;

/// The keys of an `assert` step for each. `earlier` is a scene from some time before the input: what differs
/// between it and `before` changes by itself. What a surface shows until it has `settled` may be passing.
pub fn effects(
    earlier: Option<&Scene>,
    before: &Scene,
    after: &Scene,
    settled: bool,
    secrets: &Secrets,
) -> Vec<Value> {
    let (old, new) = (&before.tree.document, &after.tree.document);
    // An application that has ended cannot be asked anything.
    if after.tree.elements().is_empty() {
        return Vec::new();
    }
    let is_new_page = old.serial != new.serial;
    let mut effects = Vec::new();
    if old.url != new.url && new.url.len() <= LONGEST_TEXT && !secrets.is_in(&new.url) {
        effects.extend(steady_url(&new.url).map(|url| json!({"url": url})));
    }
    let difference = match is_new_page {
        true => Difference { added: after.tree.indices().collect(), ..Difference::default() },
        false => Difference::of(before, after),
    };
    let is_restless = |element: &Element| {
        let then = earlier.and_then(|it| it.tree.get(element.id)).zip(before.tree.get(element.id));
        then.is_some_and(|(a, b)| (a.name(), &a.value) != (b.name(), &b.value))
    };
    let witness = Witness { before, after, secrets };
    let mut gather =
        |scene: &Scene, mut indices: Vec<usize>, most: usize, check: &dyn Fn(usize) -> Option<Value>| {
            indices.retain(|&at| scene.is_listed(at) && !is_restless(&scene.tree[at]));
            indices.sort_by_key(|&at| (telling(&scene.tree[at]), scene.prominence(at)));
            let most = effects.len() + most;
            for effect in indices.into_iter().take(most * TRIES_FOR_EACH).filter_map(check) {
                if effects.len() < most && !effects.contains(&effect) {
                    effects.push(effect);
                }
            }
        };
    let shown =
        |index| witness.state(index).or_else(|| witness.presence(&after.tree[index]).filter(|_| settled));
    gather(after, difference.changed, MOST_SHOWN, &shown);
    gather(after, difference.added, if is_new_page { MOST_SHOWN_ON_A_NEW_PAGE } else { MOST_SHOWN }, &shown);
    if !new.has_gaps {
        gather(before, difference.removed, MOST_GONE, &|index| witness.presence(&before.tree[index]));
    }
    effects
}

/// Lower says more about what happened.
fn telling(element: &Element) -> u8 {
    match element.subrole.as_str() {
        "alert" | "status" | "heading" => 0,
        _ if element.role == Role::Txt => 1,
        _ if element.is_content() => 2,
        _ => 3,
    }
}

struct Witness<'a> {
    before: &'a Scene,
    after: &'a Scene,
    secrets: &'a Secrets,
}

impl Witness<'_> {
    fn may_quote(&self, text: &str) -> bool {
        text.len() <= LONGEST_TEXT && !self.secrets.is_in(text)
    }

    /// The value, tick or enabling that an element of the later scene has gained.
    fn state(&self, index: usize) -> Option<Value> {
        let now = &self.after.tree[index];
        if now.value.is_none() && !now.is_operable() {
            return None;
        }
        let locator = Locator::of(self.after, index, self.secrets)?;
        let was =
            self.before.tree.get(now.id).or_else(|| Some(&self.before.tree[locator.find(self.before)?]))?;
        // What was entered is the same next time, even if it looks like an id or a date.
        let is_entered = now.state.focused || was.state.focused || !now.is_typable();
        let is_plain =
            |value: &&String| !now.state.secret && self.may_quote(value) && (is_entered || is_steady(value));
        let states = [
            (
                "value",
                now.value.as_ref().filter(is_plain).filter(|_| was.value != now.value).map(|it| json!(it)),
            ),
            (
                "checked",
                now.state.selected.filter(|_| was.state.selected != now.state.selected).map(Value::from),
            ),
            ("enabled", (was.state.disabled != now.state.disabled).then(|| json!(!now.state.disabled))),
        ];
        let gained: Map<String, Value> =
            states.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
        // By its place among twins it might be another one next time.
        (!gained.is_empty() && locator.nth.is_none())
            .then(|| locator.keys("text").into_iter().chain(gained).collect())
    }

    /// That there are now more, or fewer, like this element.
    fn presence(&self, element: &Element) -> Option<Value> {
        let exact = is_steady(element.name());
        let name = if exact { Some(element.name().to_owned()) } else { steady_part(element.name()) };
        let name = name.filter(|it| Needle::new(it, exact).is_some() && self.may_quote(it));
        let narrow = Narrow { roles: vec![element.role.key().into()], exact, ..Narrow::default() };
        let mut keys = json!({"text": name.as_ref()?, "roles": narrow.roles});
        if exact {
            keys["exact"] = true.into();
        }
        let count = |scene| search(scene, &name, &narrow).all().map_or(0, |all| all.len());
        match (count(self.before), count(self.after)) {
            (was, now) if was == now => return None,
            (0, _) => {}
            (_, 0) => keys["gone"] = true.into(),
            (_, now) => keys["count"] = now.into(),
        }
        Some(keys)
    }
}
