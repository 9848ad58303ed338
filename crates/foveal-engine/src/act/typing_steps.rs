//! Lets the steps of a script fill in a form with no read between them.
//!
//! A step that has changed nothing but its field's text ends with the scene that it last had, and that text put in.
//! Styles or a script may have changed more, with no mutation. So only the next typing step relies on that scene, and only
//! for an exact name. It checks the field in the page, as every action does.

use std::sync::Arc;

use foveal_core::element::{Element, Entry};
use foveal_core::matching::Quality;
use foveal_core::resolve::{Search, Wanted};
use foveal_core::target::Target;
use foveal_core::tree::Tree;

use super::Act;
use crate::execution::StepScene;

/// Makes the scene with the field's new text the one to report, if a read would only confirm it.
pub fn assume_scene_after(act: &mut Act<'_>, field: &Element, text: &str) {
    if !act.exec.options.is_step || act.exec.options.is_recorded {
        return;
    }
    let Some(before) = foveal_core::lock(act.exec.observed).last.clone() else { return };
    let tree = &before.tree;
    let is_as_typed = act.settled == Some(true) && act.result.verified.or(act.result.reformatted).is_none();
    // A read also learns of passwords.
    let is_plain =
        field.entry == Entry::Line && !tree.elements().iter().any(|it| it.state.secret || it.state.ocr);
    let is_unchanged = act.exec.surface.dom().is_some_and(|dom| dom.has_only_changed_text(tree));
    if !(is_as_typed && is_plain && is_unchanged) {
        return;
    }
    let mut elements = tree.elements().to_vec();
    for element in &mut elements {
        element.state.focused = element.id == field.id;
        if element.id == field.id {
            element.value = Some(text.into());
        }
    }
    let after = act.exec.observe(Arc::new(Tree::new(tree.document.clone(), elements)));
    act.after = Some(StepScene::new(after, true));
}

/// Lets this step begin from the scene that the one before has assumed, if the target is a field's exact name there.
pub fn accept_assumed_scene(act: &Act<'_>, target: Target<'_>) {
    let kept = &mut act.exec.memory().last_step_scene;
    let Some(StepScene { scene, is_assumed: is_assumed @ true, .. }) = kept else { return };
    let is_a_name = target.name.is_some() && target.css().is_none() && target.filter.id.is_none();
    let found =
        is_a_name.then(|| Search { scene, target, wanted: Wanted::Field, picked: None }.one().ok()).flatten();
    *is_assumed =
        !found.is_some_and(|it| it.quality == Quality::Exact && scene.tree[it.index].entry == Entry::Line);
}
