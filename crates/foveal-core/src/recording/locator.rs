//! Describes an element by its role, name and row, so that another session can find it without its id.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::quoting::{QuotingRules, is_a_time};
use crate::element::Role;
use crate::matching::Needle;
use crate::resolve::{Search, Wanted, rows_around};
use crate::scene::Scene;
use crate::target::{Filter, Target};

/// A row is known by its first few words, and by more only if it has to be.
const USUAL_ROW_TEXTS: usize = 3;
const MOST_ROW_TEXTS: usize = 8;
const LONGEST_ROW_TEXT: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Locator {
    pub role: String,
    pub name: Option<String>,
    pub scope: String,
    /// Texts of its own row or card.
    pub row: Vec<String>,
    /// The text just before it, where rows have no wrappers.
    pub near: Option<String>,
    /// Its position among the matches that are still equal, counting from 1.
    pub nth: Option<usize>,
}

impl Locator {
    /// Returns a locator that finds the element in this scene, or `None` if none does, as behind a wall.
    pub fn of(scene: &Scene, index: usize, quoting: QuotingRules) -> Option<Self> {
        let (tree, element) = (&scene.tree, &scene.tree[index]);
        let name =
            Some(element.name()).filter(|it| Needle::new(it, true).is_some() && !quoting.secrets.is_in(it));
        let plain = Self {
            role: element.role.key().into(),
            name: name.map(String::from),
            scope: scene.scope_of(index).into(),
            ..Self::default()
        };
        let twins = plain.equals(scene);
        if !twins.contains(&index) {
            return None;
        }
        let rows = rows_around(tree, index);
        // A table's only row may have others beside it next time, or be a different one.
        let true_row = tree.self_and_ancestors(index).skip(1).find(|&at| tree[at].role == Role::Row);
        let true_row = true_row.map(|at| tree.subtree(at)).filter(|row| rows.contains(row));
        if twins.len() == 1 && true_row.is_none() {
            return Some(plain);
        }
        // Take the widest wrapper that holds no more equal matches than the narrowest one with text does.
        let twins_in = |row: &Range<usize>| twins.iter().filter(|at| row.contains(at)).count();
        let texts = |row: &Range<usize>| row_texts(scene, row.clone(), &twins, quoting);
        let least = rows.iter().find(|row| !texts(row).is_empty()).map(twins_in);
        let own_row = true_row.or_else(|| rows.into_iter().rfind(|row| Some(twins_in(row)) == least));
        let mut best = plain.clone();
        if let Some(row) = own_row.filter(|row| twins.len() == 1 || twins_in(row) < twins.len()) {
            let texts = texts(&row);
            let usual = texts.iter().take(USUAL_ROW_TEXTS).filter(|(is_usual, _)| *is_usual).count();
            for count in usual..=texts.len().min(MOST_ROW_TEXTS) {
                let tried = Self {
                    row: texts[..count].iter().map(|(_, it)| (*it).into()).collect(),
                    ..plain.clone()
                };
                let equals = tried.equals(scene);
                if equals.contains(&index) && equals.iter().all(|at| row.contains(at)) {
                    best = tried;
                    break;
                }
            }
        }
        let place = best.equals(scene).iter().position(|&at| at == index)?;
        let before = (index.saturating_sub(3)..index).rev().map(|at| tree[at].name());
        let beside =
            before.filter(|it| quoting.is_stable(it) && it.len() <= LONGEST_ROW_TEXT && best.row.is_empty());
        let by_neighbour = beside.take(1).map(|near| Self { near: Some(near.into()), ..plain.clone() });
        let by_position = Self { nth: Some(place + 1), ..best.clone() };
        let mut candidates = [best.clone()].into_iter().chain(by_neighbour).chain([by_position]);
        candidates.find(|it| it.find(scene) == Some(index))
    }

    /// Whether only its position tells it from equal matches.
    pub fn goes_by_position(&self) -> bool {
        self.row.is_empty() && (self.nth.is_some() || self.near.is_some())
    }

    fn equals(&self, scene: &Scene) -> Vec<usize> {
        self.search(scene, |search| search.foremost()).into_iter().flatten().map(|it| it.index).collect()
    }

    /// Returns the only match. A tie that the focus breaks is refused, since the focus may differ next time.
    pub(super) fn find(&self, scene: &Scene) -> Option<usize> {
        let found = self.search(scene, |search| search.one()).ok()?;
        found.chosen_by.is_none().then_some(found.index)
    }

    fn search<T>(&self, scene: &Scene, ask: impl FnOnce(Search) -> T) -> T {
        let filter = Filter {
            roles: vec![self.role.clone()],
            exact: self.name.is_some(),
            scope: Some(self.scope.clone()),
            row: self.row.clone(),
            near: self.near.clone(),
            nth: self.nth,
            ..Filter::default()
        };
        ask(search(scene, &self.name, &filter))
    }

    /// Returns it as a step's keys, with the name under `name_key`.
    pub fn keys(&self, name_key: &str) -> Map<String, Value> {
        set_keys([
            (name_key, json!(self.name)),
            ("roles", json!([self.role])),
            ("exact", json!(self.name.as_ref().map(|_| true))),
            ("scope", json!(self.scope)),
            ("row", json!(Some(&self.row).filter(|it| !it.is_empty()))),
            ("near", json!(self.near)),
            ("nth", json!(self.nth)),
        ])
    }
}

/// Returns the keys that are not null, as a map.
pub(super) fn set_keys<const N: usize>(keys: [(&str, Value); N]) -> Map<String, Value> {
    keys.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect()
}

pub(super) fn search<'a>(scene: &'a Scene, name: &'a Option<String>, filter: &'a Filter) -> Search<'a> {
    Search { scene, target: Target::new("--text", name, filter), wanted: Wanted::Anything, picked: None }
}

pub(super) fn name_alone(scene: &Scene, index: usize) -> Option<String> {
    let name = Some(scene.tree[index].name().to_owned()).filter(|it| Needle::new(it, true).is_some());
    let found = search(scene, &name, &Filter { exact: true, ..Filter::default() }).one().ok()?;
    name.filter(|_| found.index == index && found.chosen_by.is_none())
}

/// Returns the row's texts, each with whether it is plain words. Those come first, then ids, then the names of other
/// controls, and last figures and times, which are often only the row's number or its age.
fn row_texts<'a>(
    scene: &'a Scene,
    row: Range<usize>,
    twins: &[usize],
    quoting: QuotingRules,
) -> Vec<(bool, &'a str)> {
    let tree = &scene.tree;
    let is_apart = |&at: &usize| {
        tree[at].is_content() && twins.iter().all(|&twin| !tree.holds(twin, at) && !tree.holds(at, twin))
    };
    let rank = |at: usize| match tree[at].name() {
        name if name.split_whitespace().any(is_a_time) => 4,
        name if !name.contains(char::is_alphabetic) && name.len() > 3 => 2,
        name if !name.contains(char::is_alphabetic) => 3,
        _ if tree[at].role.is_control() && !matches!(tree[at].role, Role::Lnk | Role::Chk) => 2,
        name => u8::from(!quoting.is_stable(name)),
    };
    let may_quote = |name: &str| {
        name.contains(char::is_alphanumeric) && name.len() <= LONGEST_ROW_TEXT && !quoting.secrets.is_in(name)
    };
    let mut texts: Vec<(u8, &str)> = Vec::new();
    for at in row.filter(is_apart).filter(|&at| may_quote(tree[at].name())) {
        if texts.iter().all(|(_, name)| *name != tree[at].name()) {
            texts.push((rank(at), tree[at].name()));
        }
    }
    texts.sort_by_key(|(rank, _)| *rank);
    texts.into_iter().map(|(rank, name)| (rank == 0, name)).collect()
}
