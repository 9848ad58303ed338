//! Writes one line of an outline.

use std::fmt::Write;

use super::Style;
use super::blocks::Item;
use super::lines::{Kind, Line};
use super::regions::{self, Region};
use super::wording::{self, in_quotes, screen_text};
use crate::changes::from_the_change;
use crate::element::{Entry, Role};
use crate::listing::{BRIEF_TEXT, ElementView};
use crate::render::Format;
use crate::scene::Scene;

const LONGEST_TEXT: usize = 2000;
const WIDEST_SPACE: f64 = 6.0;
/// What a reply needs for its headings and notes, when one text takes all the rest.
const ROOM_AROUND_A_TEXT: usize = 150;
const LONGEST_NAME: usize = 160;

pub struct Writer<'a> {
    pub scene: &'a Scene,
    /// The scene that the client saw last. A long text that has changed since then is shown from the change on.
    pub earlier: Option<&'a Scene>,
    pub style: Style<'a>,
}

impl Writer<'_> {
    /// Returns the element's view, with passwords masked. It has an id only if it can be acted on or scoped to.
    fn view(&self, index: usize, has_id: bool) -> ElementView {
        let element = &self.scene.tree[index];
        let longest = match self.style.budget {
            None => usize::MAX,
            Some(_) if element.takes_value() => BRIEF_TEXT,
            Some(_) if element.role.is_control() => LONGEST_NAME,
            Some(budget) => LONGEST_TEXT.min(budget.saturating_sub(ROOM_AROUND_A_TEXT)).max(LONGEST_NAME),
        };
        let mut view = ElementView::without_id(self.scene, index, Format::Text, longest);
        if has_id {
            view.i = element.short_id();
        }
        let was = self.earlier.and_then(|earlier| earlier.tree.get(element.id));
        if let Some(part) = was.and_then(|was| from_the_change(&was.text, &element.text)) {
            view.t = part;
        }
        // A region's heading says that it is behind a wall.
        view.behind = None;
        self.style.masker.mask_view(&mut view);
        view
    }

    /// Returns a region's heading: its kind, and its id and name if it has them.
    pub fn heading(&self, region: &Region) -> String {
        let mut out = region.kind.name().to_owned();
        if let Some(index) = region.element {
            let view = self.view(index, true);
            let _ = write!(out, " [{}]", view.i);
            if matches!(region.kind, regions::Kind::Overlay(_))
                && !self.scene.tree[index].is_content()
                && !wording::name(&view).is_empty()
            {
                out.extend([" ", &in_quotes(wording::name(&view))]);
            }
        }
        out
    }

    /// Returns the line without its indentation.
    pub fn line(&self, line: &Line) -> String {
        match line.kind {
            Kind::Plain => {
                self.run(&line.items).unwrap_or_else(|| self.items(&line.items, line.items.len() > 1, false))
            }
            Kind::Repeated => {
                let words = line
                    .indices()
                    .map(|at| self.view(at, false).t)
                    .filter(|it| it.contains(char::is_alphanumeric));
                format!(
                    "as before: {}",
                    Vec::from_iter(words.map(|it| screen_text(&it).into_owned())).join(", ")
                )
            }
            Kind::Row => self.items(&line.items, true, true),
            Kind::Container(index) => {
                let view = self.view(index, true);
                let kind = match view.r {
                    Role::List if view.sr == "listbox" => view.sr.clone(),
                    Role::Web | Role::Window => wording::kind(&view),
                    _ if self.scene.tree[index].scroll.is_some() => Role::Scroll.word().to_lowercase(),
                    _ => wording::kind(&view),
                };
                let name = Some(wording::name(&view))
                    .filter(|it| !it.is_empty())
                    .map(|it| format!(" {}", in_quotes(it)));
                format!("{kind} [{}]{}", view.i, name.unwrap_or_default())
            }
            Kind::Table(index, rows) => {
                let head = format!("table [{}], {}", self.view(index, true).i, counted(rows, "row"));
                if line.items.is_empty() {
                    head
                } else {
                    format!("{head}: {}", self.items(&line.items, true, true))
                }
            }
        }
    }

    /// Writes controls of one kind with the kind said once: `tabs: [22] All selected [23] Draft`.
    fn run(&self, items: &[Item]) -> Option<String> {
        let role_of = |item: &Item| match item {
            Item::Element(index) => Some(self.scene.tree[*index].role).filter(|it| has_short_form(*it)),
            _ => None,
        };
        let role = role_of(items.get(1)?).filter(|&role| items.iter().all(|it| role_of(it) == Some(role)))?;
        let label = if matches!(role, Role::Lnk | Role::Btn) {
            String::new()
        } else {
            format!("{}s: ", role.word().to_lowercase())
        };
        Some(label + &self.items(items, true, true))
    }

    /// Writes the items of one line. A link always goes without its kind, a button does if the line `is_shared` with
    /// other items, and a tab, a menu item or an option does if it `is_in_a_row`.
    fn items(&self, items: &[Item], is_shared: bool, is_in_a_row: bool) -> String {
        let (mut out, has_columns) = (String::new(), items.contains(&Item::Column));
        let mut previous: Option<&Item> = None;
        for item in items {
            let text = match item {
                Item::Column => "|".into(),
                Item::Clickable(index) => {
                    let view = self.view(*index, true);
                    format!("[{}]{}", view.i, wording::facts(&view, self.style.has_boxes))
                }
                Item::Element(index) => self.element(*index, is_shared, is_in_a_row, items),
                Item::Sentence(index, inside) => self.sentence(*index, inside, is_shared),
            };
            out += match previous {
                None => "",
                Some(Item::Column) => " ",
                Some(Item::Clickable(_)) if out.ends_with(']') => " ",
                // An id marks the start of an item by itself.
                Some(_) if *item == Item::Column || text.starts_with('[') => " ",
                Some(earlier) if self.runs_on(earlier, item) => " ",
                Some(_) if has_columns => "; ",
                Some(_) => " | ",
            };
            out += &text;
            previous = Some(item);
        }
        out
    }

    /// Whether a text follows so closely on another that a person reads the two as one.
    fn runs_on(&self, earlier: &Item, later: &Item) -> bool {
        let [Some(a), Some(b)] = [earlier, later].map(|it| it.index().map(|at| &self.scene.tree[at])) else {
            return false;
        };
        let is_level = (a.bounds.center().y - b.bounds.center().y).abs() < a.bounds.height / 2.0;
        [a, b].iter().all(|it| it.role == Role::Txt && it.subrole.is_empty())
            && is_level
            && a.bounds.gap_to(&b.bounds) <= WIDEST_SPACE
    }

    fn element(&self, index: usize, is_shared: bool, is_in_a_row: bool, line: &[Item]) -> String {
        let (tree, element, has_box) = (&self.scene.tree, &self.scene.tree[index], self.style.has_boxes);
        let is_drawing = element.role == Role::Img && !element.subrole.is_empty();
        if !element.is_operable() && !element.takes_value() && !is_drawing {
            return self.text(index, is_shared);
        }
        // A spreadsheet's cell is named by its address, and so needs no id.
        if element.entry == Entry::Cell && is_in_a_row {
            let view = self.view(index, false);
            return format!("{}{}", screen_text(&view.d), wording::facts(&view, has_box));
        }
        let mut view = self.view(index, true);
        let mut name = wording::name(&view).to_owned();
        if is_in_a_row && element.role == Role::Cell && name.is_empty() {
            return format!("[{}]{}", view.i, wording::facts(&view, has_box));
        }
        // An icon's label often repeats the name of its row, for a screen reader.
        let row_name =
            line.iter().filter_map(Item::index).map(|at| tree[at].text.as_str()).find(|it| it.len() > 3);
        if let Some(row_name) = row_name
            .filter(|it| is_in_a_row && element.text.is_empty() && element.role == Role::Btn && *it != name)
        {
            name = name.replace(row_name, "…");
        }
        if is_in_a_row && element.role == Role::Chk {
            let tick = if view.mixed.take().is_some() {
                '▣'
            } else if view.s.take() == Some(true) {
                '☑'
            } else {
                '☐'
            };
            // A tick box is often named after its row, for a screen reader.
            let written = line.iter().filter(|it| !matches!(it, Item::Clickable(_))).filter_map(Item::index);
            let mut others = written.filter(|&at| at != index).map(|at| tree[at].name());
            let is_named_after_the_row = others.any(|it| it.len() > 1 && name.contains(it));
            let name = if name.is_empty() || is_named_after_the_row {
                String::new()
            } else {
                format!(" {}", screen_text(&name))
            };
            view.s = None;
            return format!("[{}] {tick}{name}{}", view.i, wording::facts(&view, has_box));
        }
        let is_short = element.role == Role::Lnk
            || (!element.role.is_control() && element.role != Role::Web)
            || (is_in_a_row && has_short_form(element.role))
            || (is_shared && element.role == Role::Btn);
        match is_short
            && !name.is_empty()
            && !is_drawing
            && !matches!(element.subrole.as_str(), "file" | "combobox")
            && !element.takes_value()
        {
            true => format!("[{}] {}{}", view.i, screen_text(&name), wording::facts(&view, has_box)),
            false => wording::element(&view, has_box),
        }
    }

    /// Writes what cannot be acted on, and so has no id.
    fn text(&self, index: usize, is_shared: bool) -> String {
        let view = self.view(index, false);
        let (name, facts) = (wording::name(&view), wording::facts(&view, self.style.has_boxes));
        match (view.r, view.sr.as_str()) {
            (Role::Txt, "heading") if !is_shared || facts.is_empty() => {
                format!("# {}{facts}", screen_text(name))
            }
            _ if name.is_empty() => wording::kind(&view) + &facts,
            (Role::Img, _) | (_, "progress") => {
                format!("{} {}{facts}", wording::kind(&view), in_quotes(name))
            }
            _ => format!("{}{facts}{}", screen_text(name), self.note_if_cut(index, &view)),
        }
    }

    fn note_if_cut(&self, index: usize, view: &ElementView) -> &'static str {
        let is_cut = view.t.ends_with('…') && view.t.len() < self.scene.tree[index].text.len();
        if is_cut { " … the rest: read --all" } else { "" }
    }

    /// Writes a text with the id of each link just before the link's words.
    fn sentence(&self, index: usize, inside: &[usize], is_shared: bool) -> String {
        let view = self.view(index, false);
        let (mut rest, mut parts, mut after) = (view.t.as_str(), Vec::new(), Vec::new());
        let add_words = |words: &str, parts: &mut Vec<String>| {
            parts.extend(
                Some(words.trim()).filter(|it| !it.is_empty()).map(|it| screen_text(it).into_owned()),
            );
        };
        for &at in inside {
            let words = self.view(at, false).t;
            match rest.split_once(&words).filter(|_| !words.is_empty()) {
                Some((before, tail)) => {
                    add_words(before, &mut parts);
                    parts.push(self.element(at, true, false, &[]));
                    rest = tail;
                }
                None => after.push(self.element(at, true, false, &[])),
            }
        }
        add_words(rest, &mut parts);
        let mark = if view.sr == "heading" && !is_shared { "# " } else { "" };
        format!(
            "{mark}{}{}{}",
            [parts, after].concat().join(" "),
            wording::facts(&view, self.style.has_boxes),
            self.note_if_cut(index, &view)
        )
    }
}

fn has_short_form(role: Role) -> bool {
    matches!(role, Role::Lnk | Role::Btn | Role::Tab | Role::Menuitem | Role::Option)
}

/// Returns "1 row" or "3 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
