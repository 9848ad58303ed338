//! Guesses a label for an unlabelled field from the text beside it.

use crate::element::{Element, Entry, Role};

const MOST_CELLS_COMPARED: usize = 6;
const LONGEST_LABEL: usize = 60;
/// How far to the left of its field a label may end.
pub const WIDEST_LABEL_GAP: f64 = 240.0;
/// How far from its field a label on any other side may be.
const WIDEST_GAP: f64 = 28.0;
/// An editor's line numbers may stand between its text and the start of its label.
const WIDEST_GUTTER: f64 = 80.0;
/// How many wrappers may lie between a field and its text.
const REACH: usize = 4;

/// How many elements before a field are searched for what stands above it, as an editor's toolbar has many.
const REACH_ABOVE: usize = 60;
/// A text with more words than this is a hint, and not a label.
const MOST_LABEL_WORDS: usize = 4;

/// The content element next to another, and the depth of their nearest common ancestor.
struct Neighbour {
    index: usize,
    shared_depth: u32,
}

pub(crate) fn guess_labels(elements: &mut [Element]) {
    for index in 0..elements.len() {
        if elements[index].state.ocr {
            continue;
        }
        if is_a_rows_tick_box(elements, index) {
            // The page itself may have named it after a cell, which would then lose its clicks to the box.
            let row = elements[index + 1..].iter().take(MOST_CELLS_COMPARED);
            if row.filter(|it| !it.role.is_checkable()).any(|it| it.text == elements[index].label) {
                elements[index].label.clear();
            }
            continue;
        }
        let field = &elements[index];
        if matches!(field.entry, Entry::Lines | Entry::Editor)
            && !field.label.is_empty()
            && field.text.is_empty()
        {
            // An editor's own label is mostly the same in every page, so what stands above it names it too.
            elements[index].text =
                label_above(elements, index).map(|at| elements[at].text.clone()).unwrap_or_default();
            continue;
        }
        let beside = label_by_place(elements, index).or_else(|| label_nearby(elements, index));
        let beside = beside.map(|at| &elements[at].text);
        let around = group_around_only(elements, index).map(|at| &elements[at].label);
        // A number beside a field, such as a notebook cell's, says less than its group's name.
        if let Some(label) =
            beside.filter(|it| it.contains(char::is_alphabetic)).or(around).or(beside).cloned()
        {
            elements[index].label = label;
            elements[index].state.label_is_guessed = true;
        }
    }
}

/// Whether a tick box with no text of its own stands at the start of several cells, and so selects their row.
fn is_a_rows_tick_box(elements: &[Element], index: usize) -> bool {
    let tick = &elements[index];
    if tick.role != Role::Chk || !tick.text.is_empty() {
        return false;
    }
    let Some(first) = neighbour(elements, index, true) else { return false };
    let is_level = |it: &Element| it.bounds.y < tick.bounds.bottom() && tick.bounds.y < it.bounds.bottom();
    let is_a_cell = |at: usize| {
        is_level(&elements[at])
            && !elements[at].takes_value()
            && !elements[at].role.is_checkable()
            && elements[at].role != Role::Btn
    };
    let second = neighbour(elements, first.index, true).filter(|it| it.shared_depth >= first.shared_depth);
    let is_beside =
        |it: &Neighbour| elements[it.index].bounds.x >= elements[first.index].bounds.right() - 1.0;
    let is_in_a_table = tick.parent.is_some_and(|row| {
        matches!(elements[row].role, Role::Row | Role::Cell) && elements[row].subrole != "item"
    });
    let has_a_third = |it: &Neighbour| {
        neighbour(elements, it.index, true)
            .is_some_and(|third| third.shared_depth >= first.shared_depth && is_a_cell(third.index))
    };
    // A label shares a wrapper with its box alone, and a cell shares one with the cells after it.
    is_a_cell(first.index)
        && second
            .is_some_and(|it| is_a_cell(it.index) && is_beside(&it) && (is_in_a_table || has_a_third(&it)))
}

/// Finds the text on the left of a field in a native window. Toolkits may list a column of labels before the
/// column of their fields, so there the place tells more than the order.
fn label_by_place(elements: &[Element], index: usize) -> Option<usize> {
    let field = Some(&elements[index]).filter(|it| it.takes_value())?;
    let ancestors = || std::iter::successors(field.parent, |&at| elements[at].parent).map(|at| &elements[at]);
    // Qt names every field in a group box after the box.
    let is_unnamed =
        field.label.is_empty() || ancestors().any(|it| it.role == Role::Group && it.label == field.label);
    let is_in_a_combo = ancestors().next()?.role == Role::Select;
    if !is_unnamed || is_in_a_combo || !ancestors().any(|it| it.layer.native) {
        return None;
    }
    let is_on_its_left = |(_, other): &(usize, &Element)| {
        let is_level = (other.bounds.center().y - field.bounds.center().y).abs() < other.bounds.height / 2.0;
        let is_near = (-1.0..=WIDEST_LABEL_GAP).contains(&(field.bounds.x - other.bounds.right()));
        other.is_content() && other.layer.z == field.layer.z && is_level && is_near
    };
    let on_its_left = elements.iter().enumerate().filter(is_on_its_left);
    let (at, nearest) = on_its_left.max_by(|a, b| a.1.bounds.x.total_cmp(&b.1.bounds.x))?;
    (nearest.role == Role::Txt).then_some(at)
}

/// Finds the text beside a field. If that is not in line with it, or is a hint, the one above it is preferred.
fn label_nearby(elements: &[Element], index: usize) -> Option<usize> {
    let (field, by_order) = (&elements[index], label_by_order(elements, index));
    let is_doubtful = |at: usize| {
        let (text, bounds) = (&elements[at], field.bounds);
        let is_level = text.bounds.y < bounds.bottom() && bounds.y < text.bounds.bottom();
        !is_level && (is_a_hint(text) || !is_in_column(text, field))
    };
    let may_look_above = field.takes_value() && field.label.is_empty() && by_order.is_none_or(is_doubtful);
    may_look_above.then(|| label_above(elements, index)).flatten().or(by_order)
}

/// Finds the named group in which a nameless text field is the only field.
fn group_around_only(elements: &[Element], index: usize) -> Option<usize> {
    let field = Some(&elements[index]).filter(|it| it.is_typable() && it.name().is_empty())?;
    let group =
        field.parent.filter(|&at| elements[at].role == Role::Group && !elements[at].label.is_empty())?;
    let mut members = (group + 1..elements.len()).take_while(|&at| elements[at].parent >= Some(group));
    (!members.any(|at| at != index && elements[at].takes_value())).then_some(group)
}

fn is_a_hint(text: &Element) -> bool {
    text.text.split(' ').count() > MOST_LABEL_WORDS || text.text.ends_with('.')
}

fn is_in_column(one: &Element, other: &Element) -> bool {
    one.bounds.x < other.bounds.right() && other.bounds.x < one.bounds.right()
}

/// Returns the window, dialog or menu that an element is drawn on.
fn surface_of(elements: &[Element], index: usize) -> Option<usize> {
    let is_a_surface =
        |it: &Element| it.layer.native || it.role == Role::Menu || it.subrole.ends_with("dialog");
    std::iter::successors(Some(index), |&at| elements[at].parent).find(|&at| is_a_surface(&elements[at]))
}

/// Finds the label that stands over a field, with at most a hint and a toolbar between them.
fn label_above(elements: &[Element], index: usize) -> Option<usize> {
    // An editor's box may be that of its whole text, of which a part is scrolled away.
    let field = &elements[index];
    let start = field.visible.filter(|_| field.entry == Entry::Editor).unwrap_or(field.bounds).y;
    let is_above = |&at: &usize| {
        let other = &elements[at];
        other.is_content()
            && other.bounds.bottom() <= start + 2.0
            && is_in_column(other, field)
            && other.layer.pinned == field.layer.pinned
    };
    let mut above = Vec::from_iter((index.saturating_sub(REACH_ABOVE)..index).filter(is_above));
    above.sort_by(|&a, &b| elements[b].bounds.bottom().total_cmp(&elements[a].bounds.bottom()));
    let is_an_editor = matches!(field.entry, Entry::Lines | Entry::Editor);
    let (mut top, mut has_passed_a_hint) = (start, false);
    for at in above {
        let other = &elements[at];
        let is_text = matches!(other.role, Role::Txt | Role::Cell) && !other.is_operable();
        let is_a_title = other.subrole == "heading"
            && (!field.placeholder.is_empty() || (has_passed_a_hint && !is_an_editor));
        if top - other.bounds.bottom() > WIDEST_GAP || other.is_typable() || is_a_title {
            return None;
        }
        if is_text && !is_a_hint(other) {
            let is_aligned = (other.bounds.x - field.bounds.x).abs()
                <= if is_an_editor { WIDEST_GUTTER } else { WIDEST_GAP };
            let is_plain = matches!(other.subrole.as_str(), "" | "header" | "heading");
            let is_taken = elements[at..index].iter().any(|it| it.takes_value() && is_in_column(it, other));
            let is_apart = surface_of(elements, at) != surface_of(elements, index);
            return (is_aligned
                && is_plain
                && !is_apart
                && !is_taken
                && other.text.contains(char::is_alphanumeric))
            .then_some(at);
        }
        let may_pass = if is_text { !std::mem::replace(&mut has_passed_a_hint, true) } else { is_an_editor };
        // An icon beside the label, such as one for help, is level with it.
        if !may_pass && other.bounds.width > WIDEST_GAP {
            return None;
        }
        top = top.min(other.bounds.y);
    }
    None
}

/// Finds the text that comes just before or after a field in reading order.
fn label_by_order(elements: &[Element], index: usize) -> Option<usize> {
    let field = &elements[index];
    let is_bare_box = field.role.is_checkable() && field.text.is_empty();
    if !field.label.is_empty() || !(field.takes_value() || is_bare_box || field.subrole == "file") {
        return None;
    }
    let (before, after) = (neighbour(elements, index, false), neighbour(elements, index, true));
    let shared_depth = |side: &Option<Neighbour>| side.as_ref().map(|it| it.shared_depth);
    // If a field has a placeholder, the text after it is more often a list that it adds to than its label.
    let comes_after =
        is_bare_box || (field.placeholder.is_empty() && shared_depth(&after) > shared_depth(&before));
    // Under a list that the page draws stand its choices.
    let lists_choices = |it: &Neighbour| {
        field.role == Role::Select
            && field.entry == Entry::None
            && elements[it.index].bounds.y >= field.bounds.bottom()
    };
    let text_after = after.filter(|it| comes_after && !lists_choices(it) && is_label(elements, it, index));
    text_after.or(before.filter(|it| !is_bare_box && is_label(elements, it, index))).map(|it| it.index)
}

fn neighbour(elements: &[Element], from: usize, onward: bool) -> Option<Neighbour> {
    let mut steps =
        (1..=REACH).map_while(|step| if onward { Some(from + step) } else { from.checked_sub(step) });
    let index = steps.find(|&at| elements.get(at).is_some_and(Element::is_content))?;
    let between = &elements[from.min(index) + 1..=from.max(index)];
    Some(Neighbour { index, shared_depth: between.iter().map(|it| it.branch_depth).min()? })
}

fn is_label(elements: &[Element], candidate: &Neighbour, field: usize) -> bool {
    let (text, is_after) = (&elements[candidate.index], candidate.index > field);
    // A prompt has a heading, its one field, and then buttons.
    let is_its_question = || {
        let next = neighbour(elements, field, true).map(|it| elements[it.index].role);
        text.subrole == "heading"
            && !is_after
            && elements[field].placeholder.is_empty()
            && next == Some(Role::Btn)
    };
    let is_plain = matches!(text.role, Role::Txt | Role::Cell)
        && !text.is_operable()
        && (matches!(text.subrole.as_str(), "" | "header") || is_its_question())
        && text.text.contains(char::is_alphanumeric)
        && (1..=LONGEST_LABEL).contains(&text.text.chars().count());
    // Text that is more closely grouped with another field, or with other cells, belongs to those.
    let is_taken = neighbour(elements, candidate.index, is_after).is_some_and(|other| {
        let rival = &elements[other.index];
        other.shared_depth > candidate.shared_depth && (rival.takes_value() || rival.role == Role::Cell)
    });
    let (from, to) = (text.bounds, elements[field].bounds);
    let is_left_of_it = !is_after && from.y < to.bottom() && to.y < from.bottom();
    let is_close = from.gap_to(&to) <= if is_left_of_it { WIDEST_LABEL_GAP } else { WIDEST_GAP };
    is_plain && !is_taken && is_close && text.layer.pinned == elements[field].layer.pinned
}
