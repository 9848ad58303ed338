//! What applets have written to their consoles, within bounds.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use foveal_core::lock;
use foveal_core::text::shortened;
use serde_json::Value;

use crate::parts::Applet;
use crate::slug::Slug;

/// Errors and other lines have this limit separately, so that a chatty applet cannot push its errors out.
const MOST_LINES: usize = 50;
const LONGEST_LINE: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct Console {
    /// Each line with its count.
    errors: Vec<(String, u64)>,
    others: Vec<(String, u64)>,
}

impl Console {
    /// Adds a line from `AppletHost`: `{level, text, where?}`.
    pub fn add(&mut self, line: &Value) {
        let field = |key: &str| line[key].as_str().unwrap_or_default();
        let text = match field("where") {
            "" => field("text").to_owned(),
            place => format!("{place}: {}", field("text")),
        };
        let (lines, text) = match field("level") {
            "error" => (&mut self.errors, text),
            "warn" => (&mut self.others, format!("warning: {text}")),
            _ => (&mut self.others, text),
        };
        let text = shortened(&text, LONGEST_LINE).into_owned();
        if let Some((_, count)) = lines.iter_mut().find(|it| it.0 == text) {
            *count += 1;
            return;
        }
        // The first lines show the cause and the last the current state, so the middle is dropped.
        if lines.len() == MOST_LINES {
            lines.remove(MOST_LINES / 2);
        }
        lines.push((text, 1));
    }

    pub fn errors(&self) -> Vec<String> {
        counted(&self.errors)
    }

    pub fn others(&self) -> Vec<String> {
        counted(&self.others)
    }
}

fn counted(lines: &[(String, u64)]) -> Vec<String> {
    let show = |(text, count): &(String, u64)| match count {
        1 => text.clone(),
        _ => format!("{text} ({count} times)"),
    };
    lines.iter().map(show).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Page,
    Headless,
}

/// Each applet's console since its last load in each host.
#[derive(Default)]
pub struct Consoles {
    lines: Mutex<BTreeMap<(Slug, Host), Console>>,
    /// A hash of the source that produced each applet's lines.
    sources: Mutex<BTreeMap<Slug, u64>>,
}

impl Consoles {
    /// Clears the lines if the source has changed, as after an edit by hand. Returns whether it had.
    pub fn clear_if_changed(&self, slug: &Slug, applet: &Applet) -> bool {
        let mut hasher = DefaultHasher::new();
        (&applet.html, &applet.js, &applet.css).hash(&mut hasher);
        let earlier = lock(&self.sources).insert(slug.clone(), hasher.finish());
        let is_outdated = earlier.is_some_and(|it| it != hasher.finish());
        if is_outdated {
            lock(&self.lines).retain(|(whose, _), _| whose != slug);
        }
        is_outdated
    }

    pub fn set(&self, slug: &Slug, host: Host, console: Console) {
        lock(&self.lines).insert((slug.clone(), host), console);
    }

    /// Lines of a version that has since been replaced find no console, and are dropped.
    pub fn add(&self, slug: &Slug, line: &Value) {
        lock(&self.lines).get_mut(&(slug.clone(), Host::Page)).into_iter().for_each(|it| it.add(line));
    }

    pub fn get(&self, slug: &Slug, host: Host) -> Option<Console> {
        lock(&self.lines).get(&(slug.clone(), host)).cloned()
    }

    pub fn forget(&self, slug: &Slug) {
        lock(&self.sources).remove(slug);
        lock(&self.lines).retain(|(whose, _), _| whose != slug);
    }
}
