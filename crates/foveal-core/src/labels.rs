//! Names for fields whose author wrote a label beside them but never tied the two together.

use crate::element::{Element, Role};

const LONGEST_LABEL: usize = 60;
const WIDEST_GAP_BESIDE: f64 = 240.0;
const WIDEST_GAP_ABOVE: f64 = 28.0;
const WIDEST_GAP_AFTER_BOX: f64 = 24.0;

pub(crate) fn adopt_nearby_text(elements: &mut [Element]) {
    for index in 0..elements.len() {
        let field = &elements[index];
        if !field.label.is_empty() {
            continue;
        }
        let source = if field.takes_value() {
            text_before(elements, index)
        } else if field.role.is_checkable() && field.text.is_empty() {
            text_after(elements, index)
        } else {
            None
        };
        if let Some(source) = source {
            elements[index].label = source.text.clone();
            elements[index].state.label_is_guessed = true;
        }
    }
}

fn could_label(element: &Element) -> bool {
    matches!(element.role, Role::Txt | Role::Cell)
        && matches!(element.subrole.as_str(), "" | "header")
        && (1..=LONGEST_LABEL).contains(&element.text.chars().count())
}

fn on_one_line(a: &Element, b: &Element) -> bool {
    a.bounds.y < b.bounds.bottom() && b.bounds.y < a.bounds.bottom()
}

fn text_before(elements: &[Element], index: usize) -> Option<&Element> {
    let field = &elements[index];
    let text = elements[..index].iter().rev().take(4).find(|element| element.is_content())?;
    let (from, to) = (text.bounds, field.bounds);
    let beside = on_one_line(text, field) && from.x < to.x && from.gap_to(&to) <= WIDEST_GAP_BESIDE;
    let above = from.center().y < to.y && from.gap_to(&to) <= WIDEST_GAP_ABOVE;
    let same_layer = text.layer.pinned == field.layer.pinned;
    (could_label(text) && same_layer && (beside || above)).then_some(text)
}

fn text_after(elements: &[Element], index: usize) -> Option<&Element> {
    let tick_box = &elements[index];
    let text = elements.get(index + 1)?;
    let beside = on_one_line(text, tick_box) && text.bounds.gap_to(&tick_box.bounds) <= WIDEST_GAP_AFTER_BOX;
    (text.role == Role::Txt && could_label(text) && beside).then_some(text)
}
