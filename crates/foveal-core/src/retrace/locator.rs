//! A target that picks one element by what it is, and not by its id or its place.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::steady::is_steady;
use crate::command::{Narrow, Target};
use crate::matching::Needle;
use crate::resolve::{Match, Search, Wanted};
use crate::scene::Scene;
use crate::secrets::Secrets;

/// How many elements on each side may tell twins apart, and how many of those are tried.
const NEIGHBOURS: usize = 40;
const MOST_ANCHORS: usize = 10;
const LONGEST_ANCHOR: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Locator {
    pub role: String,
    pub name: Option<String>,
    pub scope: String,
    /// Text that tells it from its twins.
    pub near: Option<String>,
    /// Its place among them, where no text does.
    pub nth: Option<usize>,
}

impl Locator {
    /// It has been tried on the scene. `None` for what no search reaches, such as what is behind a wall.
    pub fn of(scene: &Scene, index: usize, secrets: &Secrets) -> Option<Self> {
        let element = &scene.tree[index];
        let name = Some(element.name()).filter(|it| Needle::new(it, true).is_some() && !secrets.is_in(it));
        let plain = Self {
            role: element.role.key().into(),
            name: name.map(String::from),
            scope: scene.scope_of(index).into(),
            ..Self::default()
        };
        let finds_it = |locator: &Self| locator.find(scene) == Some(index);
        if finds_it(&plain) {
            return Some(plain);
        }
        let twins = plain.search(scene, |search| search.foremost()).ok()?;
        let place = twins.iter().position(|it| it.index == index)?;
        let anchors = anchors(scene, index, &twins).filter(|it| !secrets.is_in(it)).take(MOST_ANCHORS);
        anchors
            .map(|near| Self { near: Some(near.into()), ..plain.clone() })
            .chain([Self { nth: Some(place + 1), ..plain.clone() }])
            .find(finds_it)
    }

    /// The focus may be elsewhere next time, so a tie that it breaks is still a tie.
    pub(super) fn find(&self, scene: &Scene) -> Option<usize> {
        let found = self.search(scene, |search| search.one()).ok()?;
        found.chosen_by.is_none().then_some(found.index)
    }

    fn search<T>(&self, scene: &Scene, ask: impl FnOnce(Search) -> T) -> T {
        let narrow = Narrow {
            roles: vec![self.role.clone()],
            exact: self.name.is_some(),
            scope: Some(self.scope.clone()),
            near: self.near.clone(),
            nth: self.nth,
            ..Narrow::default()
        };
        ask(search(scene, &self.name, &narrow))
    }

    /// As a step's keys, where `name_key` is the one that takes the name.
    pub fn keys(&self, name_key: &str) -> Map<String, Value> {
        let keys = [
            (name_key, json!(self.name)),
            ("roles", json!([self.role])),
            ("exact", json!(self.name.as_ref().map(|_| true))),
            ("scope", json!(self.scope)),
            ("near", json!(self.near)),
            ("nth", json!(self.nth)),
        ];
        keys.into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.into(), value))
            .collect()
    }
}

pub(super) fn search<'a>(scene: &'a Scene, name: &'a Option<String>, narrow: &'a Narrow) -> Search<'a> {
    Search { scene, target: Target::new("--text", name, narrow), wanted: Wanted::Anything, picked: None }
}

pub(super) fn name_alone(scene: &Scene, index: usize) -> Option<String> {
    let name = Some(scene.tree[index].name().to_owned()).filter(|it| Needle::new(it, true).is_some());
    let found = search(scene, &name, &Narrow { exact: true, ..Narrow::default() }).one().ok()?;
    name.filter(|_| found.index == index && found.chosen_by.is_none())
}

/// The names around an element, its closest kin first: a row's own text moves with it, and a neighbour's
/// does not. Of equal kin, words come before figures.
fn anchors<'a>(scene: &'a Scene, index: usize, twins: &[Match]) -> impl Iterator<Item = &'a str> {
    let tree = &scene.tree;
    let kinship = |other: usize| {
        (index.min(other) + 1..=index.max(other)).map(|at| tree[at].branch_depth).min().unwrap_or(u32::MAX)
    };
    let around = index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS).min(tree.elements().len());
    let is_usable = |&at: &usize| {
        let name = tree[at].name();
        twins.iter().all(|it| it.index != at)
            && !tree[at].role.is_realm()
            && name.contains(char::is_alphanumeric)
            && name.len() <= LONGEST_ANCHOR
            && is_steady(name)
    };
    let is_unique = |at: usize| tree.elements().iter().filter(|it| it.name() == tree[at].name()).count() == 1;
    let mut anchors: Vec<usize> = around.filter(is_usable).collect();
    anchors.sort_by_cached_key(|&at| {
        let is_figure = !tree[at].name().contains(char::is_alphabetic);
        (!is_unique(at), Reverse(kinship(at)), is_figure, tree[at].is_operable(), at)
    });
    anchors.into_iter().map(|at| tree[at].name())
}
