//! Turns the elements into short lines, each a text or a control with a name that no other has.

use std::collections::HashMap;

use foveal_core::element::Role;
use foveal_core::listing::ElementView;
use foveal_core::short_ids::ShortId;
use foveal_core::text::{one_line, quoted, shortened};
use foveal_protocol::results::ReadResult;

const LONGEST_NAME: usize = 60;
const LONGEST_CONTEXT: usize = 30;
const LONGEST_TEXT: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Button,
    Link,
    Tab,
    /// A row, an option or the like.
    Item,
    MenuItem,
    Checkbox,
    Radio,
    Field,
    List,
    Slider,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub kind: Kind,
    pub id: ShortId,
    /// The words that it shows.
    pub label: String,
    /// What tells it from others with the same label.
    pub context: String,
    /// Its name in an action.
    pub name: String,
    /// Its value, which may be shortened.
    pub value: String,
    pub whole_value: String,
    pub subrole: String,
    pub is_an_option: bool,
    pub is_on: bool,
    pub is_expanded: Option<bool>,
    pub is_in_front: bool,
    pub is_in_view: bool,
    /// It is in a page's header, footer or navigation.
    pub is_aside: bool,
    /// It is a field that is filled by picking, and not by typing.
    pub is_a_picker: bool,
    /// A list's options, if they are known.
    pub options: Vec<String>,
}

impl Line {
    /// Returns its name without what tells it from its equals.
    pub fn own_name(&self) -> &str {
        if self.label.is_empty() { &self.name } else { &self.label }
    }

    pub fn written(&self) -> String {
        let kind = match self.kind {
            Kind::Text => return format!("text {}", quoted(&self.label)),
            Kind::Button => "button",
            Kind::Link => "link",
            Kind::Tab => "tab",
            Kind::Item => "item",
            Kind::MenuItem => "menu",
            Kind::Checkbox => "checkbox",
            Kind::Radio => "radio",
            Kind::Field => "field",
            Kind::List => "list",
            Kind::Slider => "slider",
        };
        let state = match self.kind {
            _ if !self.value.is_empty() => format!(" = {}", quoted(&self.value)),
            Kind::Field => " empty".into(),
            Kind::Checkbox | Kind::Radio if self.is_on => " checked".into(),
            _ if self.is_expanded == Some(true) => " open".into(),
            _ if self.is_on => " selected".into(),
            _ => String::new(),
        };
        format!("{kind} {}{state}", quoted(&self.name))
    }
}

fn brief(text: &str, longest: usize) -> String {
    one_line(&shortened(text, longest))
}

fn kind_of(element: &ElementView) -> Option<Kind> {
    let is_pressable = element.a.iter().any(|it| it == "press");
    Some(match element.r {
        _ if element.e == Some(false) => return None,
        Role::Input if element.readonly == Some(true) || element.sr == "file" => Kind::Button,
        Role::Input => Kind::Field,
        Role::Select => Kind::List,
        Role::Slider => Kind::Slider,
        Role::Chk | Role::Toggle => Kind::Checkbox,
        Role::Radio => Kind::Radio,
        Role::Btn if element.sr == "generic" && !element.t.is_empty() => Kind::Link,
        Role::Btn => Kind::Button,
        Role::Lnk => Kind::Link,
        Role::Tab => Kind::Tab,
        Role::Menuitem => Kind::MenuItem,
        Role::Option => Kind::Item,
        Role::Img if !element.c.is_empty() => Kind::Text,
        Role::Row | Role::Cell | Role::Other | Role::Img if is_pressable => Kind::Item,
        // Nothing tells whether words that were read from pixels take a click.
        Role::Txt if element.ocr == Some(true) => Kind::Item,
        _ => Kind::Text,
    })
}

struct Reader<'a> {
    by_id: HashMap<ShortId, &'a ElementView>,
    /// The overlay in front, as replies name it.
    overlay: &'a str,
    view_bottom: i64,
    lines: Vec<Line>,
}

/// What holds for all that an element contains.
#[derive(Clone, Default)]
struct Around {
    row: String,
    is_in_front: bool,
    is_aside: bool,
}

impl<'a> Reader<'a> {
    fn children(&self, element: &ElementView) -> Vec<&'a ElementView> {
        element.c.iter().filter_map(|id| self.by_id.get(id).copied()).collect()
    }

    fn words_in(&self, element: &ElementView) -> Vec<String> {
        match element.t.is_empty() {
            true => self.children(element).into_iter().flat_map(|it| self.words_in(it)).collect(),
            false => vec![element.t.clone()],
        }
    }

    fn add(&mut self, element: &'a ElementView, mut around: Around) {
        let Some(kind) = kind_of(element).filter(|_| element.behind != Some(true)) else { return };
        around.is_in_front |= self.overlay.ends_with(&format!("(id={})", element.i));
        around.is_aside |= matches!(element.sr.as_str(), "nav" | "header" | "footer" | "aside");
        let (mut children, is_a_row) = (self.children(element), element.r == Role::Row);
        let label = match kind {
            Kind::Text if is_a_row => {
                let cells = children.extract_if(.., |it| kind_of(it) == Some(Kind::Text) && it.c.is_empty());
                let texts =
                    [element].into_iter().chain(cells).map(|it| it.t.as_str()).filter(|it| !it.is_empty());
                brief(&Vec::from_iter(texts).join(" | "), LONGEST_TEXT)
            }
            // Links say the same as the sentence around them.
            Kind::Text if !children.is_empty() && element.sr != "heading" => String::new(),
            Kind::Text => brief(&element.t, LONGEST_TEXT),
            _ => brief(
                [&element.t, &element.d, &element.p]
                    .into_iter()
                    .find(|it| !it.is_empty())
                    .map_or(&self.words_in(element).join(" "), |it| it),
                LONGEST_NAME,
            ),
        };
        // A tab and the link in it are one control.
        let stands_for_it =
            |child: &&ElementView| kind != Kind::Text && child.t == element.t && child.r.is_control();
        let is_a_wrapper = children.iter().any(|it| stands_for_it(it) && it.r == Role::Btn);
        children.retain(|it| {
            is_a_wrapper
                || !(stands_for_it(it)
                    || (kind != Kind::Text && kind_of(it) == Some(Kind::Text) && it.c.is_empty()))
        });
        let value = brief(element.v.as_deref().unwrap_or_default(), LONGEST_NAME);
        if (kind != Kind::Text || !label.is_empty()) && !is_a_wrapper {
            let name = Some(label.clone())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| nameless(element.r, &element.sr));
            self.lines.push(Line {
                kind,
                id: element.i,
                label,
                context: around.row.clone(),
                name,
                value,
                whole_value: element.v.clone().unwrap_or_default(),
                subrole: element.sr.clone(),
                is_an_option: element.r == Role::Option,
                is_on: element.s == Some(true),
                is_expanded: element.x,
                is_in_front: around.is_in_front,
                is_in_view: element.b[1] + element.b[3] > 0 && element.b[1] < self.view_bottom,
                is_aside: around.is_aside,
                is_a_picker: element.r == Role::Input && kind == Kind::Button,
                options: Vec::new(),
            });
        }
        if is_a_row || kind == Kind::Item || element.sr == "article" {
            around.row =
                self.words_in(element).first().map(|it| brief(it, LONGEST_CONTEXT)).unwrap_or_default();
        }
        children.into_iter().for_each(|child| self.add(child, around.clone()));
    }
}

fn nameless(role: Role, subrole: &str) -> String {
    match (role, subrole) {
        (Role::Input, "") => "text field".into(),
        (Role::Input, "multiline") => "text area".into(),
        (Role::Input, kind) => format!("{kind} field"),
        (Role::Select, _) => "list".into(),
        _ => role.word().to_lowercase(),
    }
}

/// Returns the lines in reading order. `view_bottom` is how far down the user can see.
pub fn lines_of(read: &ReadResult, view_bottom: i64, is_known_text: impl Fn(&str) -> bool) -> Vec<Line> {
    let by_id = HashMap::from_iter(read.elements.iter().map(|it| (it.i, it)));
    let mut reader = Reader {
        by_id,
        overlay: read.overlay.as_deref().unwrap_or_default(),
        view_bottom,
        lines: Vec::new(),
    };
    let inner = std::collections::HashSet::<&ShortId>::from_iter(read.elements.iter().flat_map(|it| &it.c));
    read.elements.iter().filter(|it| !inner.contains(&it.i)).for_each(|it| reader.add(it, Around::default()));
    let mut lines = reader.lines;
    lines.retain(|it| it.kind != Kind::Text || !is_known_text(&it.label));
    // A label is said by its control.
    let labels = Vec::from_iter(lines.windows(2).map(|it| {
        it[0].label == it[1].label
            && it[1].kind != Kind::Text
            && (it[0].kind == Kind::Text || (it[0].kind == Kind::Item && it[1].kind == Kind::Field))
    }));
    let mut is_a_label = labels.into_iter();
    lines.retain(|_| is_a_label.next() != Some(true));
    drop_borrowed_labels(&mut lines);
    tell_apart(&mut lines);
    lines
}

/// A field with no label of its own is named after text before it. If that text has a value of its own, the name misleads.
fn drop_borrowed_labels(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let (before, field) = (&lines[at.saturating_sub(2)..at], &lines[at]);
        let said = Vec::from_iter(before.iter().map(|it| it.label.as_str())).join(" | ");
        let has_a_value = format!("| {said}").contains(&format!("| {} | ", field.label));
        if field.kind == Kind::Field && before.iter().all(|it| it.kind == Kind::Text) && has_a_value {
            (lines[at].name, lines[at].label) = (nameless(Role::Input, &field.subrole), String::new());
        }
    }
}

/// Adds its row to each name that several controls share, or else the first text since its twin, or else a number.
fn tell_apart(lines: &mut [Line]) {
    let twins = |lines: &[Line]| {
        let mut places = HashMap::<String, Vec<usize>>::new();
        lines
            .iter()
            .enumerate()
            .filter(|it| it.1.kind != Kind::Text)
            .for_each(|(at, it)| places.entry(it.name.clone()).or_default().push(at));
        places
    };
    for places in twins(lines).into_values() {
        if let [only] = places[..] {
            lines[only].context.clear();
            continue;
        }
        // A row may lack the control, and then a wider gap holds the texts of two rows.
        let mut gaps = Vec::from_iter(places.windows(2).map(|it| it[1] - it[0]));
        gaps.sort_unstable();
        let usual = gaps[(gaps.len() - 1) / 2];
        for (number, &at) in places.iter().enumerate() {
            let after_its_twin = number.checked_sub(1).map(|it| places[it] + 1);
            let since =
                after_its_twin.filter(|it| at - it < usual * 3 / 2).unwrap_or((at + 1).saturating_sub(usual));
            let heading = lines[since..at]
                .iter()
                .find(|it| it.kind == Kind::Text)
                .map(|it| brief(&it.label, LONGEST_CONTEXT));
            let line = &mut lines[at];
            if line.context.is_empty() || line.context == line.label {
                line.context = heading.unwrap_or_default();
            }
            if !line.context.is_empty() {
                line.name = format!("{} ({})", line.name, line.context);
            }
        }
    }
    for places in twins(lines).into_values().filter(|it| it.len() > 1) {
        (1..).zip(places).for_each(|(number, at)| lines[at].name += &format!(" {number}"));
    }
}
