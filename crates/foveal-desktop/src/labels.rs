//! Guesses labels for fields that their application left unnamed.

use foveal_core::element::Role;

use crate::accessibility::Hosted;

const WIDEST_LABEL_GAP: f64 = 240.0;

/// The text on a field's left is taken for its label.
pub fn guess_labels(elements: &mut [Hosted]) {
    for index in 0..elements.len() {
        let (field, host) = (&elements[index].element, elements[index].host);
        let is_in_a_combo = field.parent.is_some_and(|at| elements[at].element.role == Role::Select);
        // Qt names every field in a group box after the box.
        let mut around = std::iter::successors(field.parent, |&at| elements[at].element.parent)
            .map(|at| &elements[at].element);
        let is_unnamed =
            field.label.is_empty() || around.any(|it| it.role == Role::Group && it.label == field.label);
        if !field.takes_value() || !is_unnamed || is_in_a_combo {
            continue;
        }
        let is_on_its_left = |it: &&Hosted| {
            let (other, gap) = (&it.element, field.bounds.x - it.element.bounds.right());
            let is_level =
                (other.bounds.center().y - field.bounds.center().y).abs() < other.bounds.height / 2.0;
            let is_near =
                (it.host, other.layer.z) == (host, field.layer.z) && (-1.0..=WIDEST_LABEL_GAP).contains(&gap);
            other.is_content() && is_level && is_near
        };
        let nearest = elements
            .iter()
            .filter(is_on_its_left)
            .map(|it| &it.element)
            .max_by(|a, b| a.bounds.x.total_cmp(&b.bounds.x));
        if let Some(text) = nearest.filter(|it| it.role == Role::Txt).map(|it| it.text.clone()) {
            let field = &mut elements[index].element;
            (field.label, field.state.label_is_guessed) = (text, true);
        }
    }
}
