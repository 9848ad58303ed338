//! Guesses a label for an unlabelled field from the text beside it.

use crate::element::{Element, Role};

const LONGEST_LABEL: usize = 60;
const WIDEST_GAP_BEFORE: f64 = 240.0;
const WIDEST_GAP: f64 = 28.0;
/// How many wrappers may lie between a field and its text.
const REACH: usize = 4;

/// The content element next to another, and the depth of their nearest common ancestor.
struct Neighbour {
    index: usize,
    shared_depth: u32,
}

pub(crate) fn guess_labels(elements: &mut [Element]) {
    for index in 0..elements.len() {
        let field = &elements[index];
        let is_bare_box = field.role.is_checkable() && field.text.is_empty();
        if !field.label.is_empty() || !(field.takes_value() || is_bare_box) {
            continue;
        }
        let (before, after) = (neighbour(elements, index, false), neighbour(elements, index, true));
        let shared_depth = |side: &Option<Neighbour>| side.as_ref().map(|it| it.shared_depth);
        // If a field has a placeholder, the text after it is more often a list that it adds to than its label.
        let comes_after =
            is_bare_box || (field.placeholder.is_empty() && shared_depth(&after) > shared_depth(&before));
        let text_after = after.filter(|it| comes_after && is_label(elements, it, index));
        if let Some(source) = text_after.or(before.filter(|it| !is_bare_box && is_label(elements, it, index)))
        {
            elements[index].label = elements[source.index].text.clone();
            elements[index].state.label_is_guessed = true;
        }
    }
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
        && (1..=LONGEST_LABEL).contains(&text.text.chars().count());
    // Text that is more closely grouped with another field, or with other cells, belongs to those.
    let is_taken = neighbour(elements, candidate.index, is_after).is_some_and(|other| {
        let rival = &elements[other.index];
        other.shared_depth > candidate.shared_depth && (rival.takes_value() || rival.role == Role::Cell)
    });
    let (from, to) = (text.bounds, elements[field].bounds);
    let is_left_of_it = !is_after && from.y < to.bottom() && to.y < from.bottom();
    let is_close = from.gap_to(&to) <= if is_left_of_it { WIDEST_GAP_BEFORE } else { WIDEST_GAP };
    is_plain && !is_taken && is_close && text.layer.pinned == elements[field].layer.pinned
}
