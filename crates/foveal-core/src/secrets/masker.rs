//! A session's passwords, and which places in a page's text came from them.
//!
//! A place is masked if it holds a password as a whole value, and the page did not have it there before the
//! password was entered.

use std::ops::Range;
use std::sync::Arc;

use super::echo::{PageDistance, PageTracker};
use super::{Contexts, MASK, Secret, replace};
use crate::element::{Element, ElementId};
use crate::short_ids::ShortId;
use crate::tree::Tree;

const MOST_PASSWORDS: usize = 200;

/// What the surface held before a password was entered.
#[derive(Default)]
pub struct BeforeEntry {
    pub trees: Vec<Arc<Tree>>,
    /// Console lines, and texts of the page that are not on show.
    pub texts: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Password {
    pub secret: Secret,
    /// It was given with `--secret`, so a model must not see it in any field.
    pub is_declared: bool,
    /// Where the same text appeared before the password was entered. It is `None` until then.
    pub earlier: Option<Contexts>,
    /// The ids and names of ordinary fields that happen to hold the same value.
    fields: Vec<(ShortId, String)>,
    /// It is `None` for a `--secret` that has not been entered in a password field.
    pages: Option<PageTracker>,
}

impl Password {
    /// The places in a page's text that echo it.
    pub fn ranges_in(&self, text: &str) -> Vec<Range<usize>> {
        self.ranges_at(self.pages.as_ref().map(|it| it.distance).unwrap_or_default(), text)
    }

    /// The same for a console line or a request, which may date from the moment of the entry.
    pub fn ranges_in_log(&self, line: &str) -> Vec<Range<usize>> {
        self.ranges_at(PageDistance::AtTheForm, line)
    }

    fn ranges_at(&self, distance: PageDistance, text: &str) -> Vec<Range<usize>> {
        // A page shows the user's name everywhere, and to mask that would tell that it is the password too.
        let distance = if self.fields.is_empty() { distance } else { PageDistance::Later };
        let is_an_echo = |range: &Range<usize>| match self.pages {
            _ if !self.secret.is_common() => true,
            Some(_) => distance.is_an_echo(text, range),
            None => self.earlier.is_some() || !text[..range.start].ends_with('/'),
        };
        let was_there = |range: &Range<usize>| self.earlier.as_ref().is_some_and(|it| it.cover(text, range));
        let mut ranges = self.secret.whole_in(text);
        ranges.retain(|range| is_an_echo(range) && !was_there(range));
        ranges
    }

    /// Like `ranges_in`, but the password by itself also counts wherever it may have been copied from its field.
    pub fn ranges_in_value(&self, text: &str) -> Vec<Range<usize>> {
        let has_left = |it: &PageTracker| it.has_left_the_field && it.distance != PageDistance::AtTheForm;
        let is_out_of_reach = self.pages.as_ref().is_some_and(has_left);
        let may_be_a_copy = self.is_declared || !self.secret.is_common() || !is_out_of_reach;
        let is_all = |range: &Range<usize>| text[range.clone()] == *text.trim();
        let mut ranges = self.ranges_in(text);
        ranges
            .extend(self.secret.anywhere_in(text).into_iter().filter(|range| may_be_a_copy && is_all(range)));
        ranges
    }

    fn note_field(&mut self, field: &Element, value: &str) {
        if self.is_declared || field.state.secret || self.secret.whole_in(value).is_empty() {
            return;
        }
        self.fields.push((field.short_id(), field.name().into()));
        if let Some(earlier) = self.earlier.as_mut().filter(|_| !field.name().is_empty()) {
            earlier.add(&self.secret, &format!("{} {value}", field.name()));
        }
    }
}

#[derive(Debug, Default)]
pub struct Masker {
    pub(super) passwords: Vec<Password>,
    /// The fields that a `--secret` was entered in. Any value of theirs that contains it is a secret too.
    secret_fields: Vec<ElementId>,
}

impl Masker {
    /// Masks the values of `--secret` from now on.
    pub fn declare(&mut self, values: &[String]) {
        for secret in values.iter().filter_map(|value| Secret::new(value)) {
            let password = self.entry(secret);
            password.is_declared = true;
            password.fields.clear();
        }
    }

    fn entry(&mut self, secret: Secret) -> &mut Password {
        let at = self.passwords.iter().position(|it| it.secret == secret).unwrap_or_else(|| {
            if self.passwords.len() >= MOST_PASSWORDS {
                let oldest = self.passwords.iter().position(|it| !it.is_declared);
                oldest.into_iter().for_each(|at| drop(self.passwords.remove(at)));
            }
            self.passwords.push(Password {
                secret,
                is_declared: false,
                earlier: None,
                fields: Vec::new(),
                pages: None,
            });
            self.passwords.len() - 1
        });
        &mut self.passwords[at]
    }

    fn has_entered(&self, secret: &Secret) -> bool {
        self.passwords.iter().any(|it| it.secret == *secret && it.earlier.is_some())
    }

    /// Takes note of text that is about to go into a field. Returns the new secrets in it, to pass to `add`.
    pub fn note_entry(&mut self, tree: &Tree, field: &Element, text: &str) -> Vec<Secret> {
        let declared = self.passwords.iter().filter(|it| it.is_declared).map(|it| &it.secret);
        let mut secrets: Vec<Secret> =
            declared.filter(|it| !it.anywhere_in(text).is_empty()).cloned().collect();
        if !secrets.is_empty() && !self.secret_fields.contains(&field.id) {
            self.secret_fields.push(field.id);
        }
        if let Some(secret) = Secret::new(text).filter(|_| field.state.secret) {
            // Each entry may be echoed afresh.
            self.entry(secret.clone()).pages.insert(PageTracker::default()).note(tree);
            secrets.push(secret);
        }
        self.add_joined_secrets(text);
        let common = self.passwords.iter_mut().filter(|it| it.secret.is_common());
        common.for_each(|password| password.note_field(field, text));
        secrets.retain(|secret| !self.has_entered(secret));
        secrets
    }

    /// Masks the whole text if a `--secret` is joined to other letters in it, where it would not be found.
    fn add_joined_secrets(&mut self, text: &str) {
        let is_joined = |it: &Password| {
            it.is_declared && it.secret.anywhere_in(text).len() > it.secret.whole_in(text).len()
        };
        if let Some(secret) = self.passwords.iter().any(is_joined).then(|| Secret::new(text)).flatten() {
            self.entry(secret).earlier.get_or_insert_default();
        }
    }

    /// Learns what the password fields of a fresh read hold, whoever filled them.
    pub fn note_read(&mut self, tree: &Arc<Tree>, earlier: &[Arc<Tree>]) {
        for secret in tree.document.secrets.iter().filter_map(|value| Secret::new(value)) {
            if self.has_entered(&secret) {
                continue;
            }
            // A page that came with its field filled has had no entry to echo.
            let is_new = earlier.iter().all(|it| it.document.serial != tree.document.serial);
            let trees =
                earlier.iter().chain((is_new && secret.is_common()).then_some(tree)).cloned().collect();
            self.add(secret.clone(), &BeforeEntry { trees, texts: Vec::new() });
            self.entry(secret).pages.get_or_insert_default();
        }
        self.passwords.iter_mut().flat_map(|it| &mut it.pages).for_each(|pages| pages.note(tree));
        for id in self.secret_fields.clone() {
            tree.get(id).and_then(|it| it.value.as_ref()).inspect(|value| self.add_joined_secrets(value));
        }
    }

    /// Masks a password from now on, except where it stood `earlier`.
    pub fn add(&mut self, secret: Secret, earlier: &BeforeEntry) {
        let password = self.entry(secret);
        if password.earlier.is_some() {
            return;
        }
        let mut contexts = Contexts::default();
        // A declared secret that no page holds by chance is masked even where it stood before.
        if !password.is_declared || password.secret.is_common() {
            let shown = earlier.trees.iter().flat_map(|tree| {
                let texts = tree.elements().iter().flat_map(|it| [&it.text, &it.label, &it.placeholder]);
                texts.chain([&tree.document.url, &tree.document.title])
            });
            shown.chain(&earlier.texts).for_each(|text| contexts.add(&password.secret, text));
        }
        password.earlier = Some(contexts);
        for field in earlier.trees.iter().flat_map(|tree| tree.elements()) {
            field.value.iter().for_each(|value| password.note_field(field, value));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.passwords.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.passwords.iter().any(|password| !password.ranges_in(text).is_empty())
    }

    /// Masks text that came from a page or an application.
    pub fn mask(&self, text: &mut String) {
        self.mask_with(text, Password::ranges_in);
    }

    pub fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.mask(&mut text);
        text
    }

    /// Masks the value of the field with this id and name, unless that value is the field's own.
    pub fn mask_value(&self, id: ShortId, name: &str, value: &mut String) {
        let is_it = |field: &(ShortId, String)| field.0 == id || (!name.is_empty() && field.1 == name);
        self.mask_with(value, |password, value| match password.fields.iter().any(is_it) {
            true => Vec::new(),
            false => password.ranges_in_value(value),
        });
    }

    pub(super) fn mask_with(&self, text: &mut String, find: impl Fn(&Password, &str) -> Vec<Range<usize>>) {
        let ranges = self.passwords.iter().flat_map(|it| find(it, text)).map(|range| (range, MASK)).collect();
        replace(text, ranges);
    }
}
