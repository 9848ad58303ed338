//! Finishes an action's reply: waits for the surface to settle, and says what changed.

use foveal_core::changes::Changes;
use foveal_core::error::Result;
use foveal_core::scene::Scene;
use foveal_core::surface::SideEffects;
use foveal_core::text::excerpt;
use foveal_protocol::results::{Details, ScrollDetails};
use tracing::debug;

use super::Act;
use super::recording::{lasting_scene, record_effects};
use crate::execution::StepScene;

const MOST_FLASHES: usize = 3;

/// Adds the surface's side effects to the result, unless `download` has taken them already.
pub async fn gather_side_effects(act: &mut Act<'_>) {
    if act.result.side_effects == SideEffects::default() {
        act.result.side_effects = act.exec.surface.side_effects().await;
    }
    for match_kind in std::mem::take(&mut act.result.side_effects.remarks) {
        act.reply.add_note(match_kind);
    }
}

/// Keeps the last few messages that came and went. A text that was there before, or still is, does not count.
fn keep_flashes(act: &mut Act<'_>, after: &Scene) {
    let flashed = &mut act.result.side_effects.flashed;
    let scenes = || act.before.as_deref().into_iter().chain([after]);
    flashed.retain(|text| !scenes().any(|scene| scene.tree.elements().iter().any(|it| it.text == *text)));
    flashed.drain(..flashed.len().saturating_sub(MOST_FLASHES));
    if act.has_begun {
        act.exec.memory().flashed.clone_from(flashed);
    }
}

pub async fn report(act: &mut Act<'_>) -> Result<()> {
    let settled = !act.has_begun || act.settle().await?;
    let ended_with = match act.after.take() {
        Some(scene) => scene,
        None => StepScene::new(act.exec.scene().await?, false),
    };
    let after = ended_with.scene.clone();
    if act.exec.options.is_step {
        act.exec.keep_for_the_next_step(ended_with);
    }
    if settled {
        act.exec.memory().history.note_settled();
    }
    let changes = Changes::between(act.before.as_deref(), &after, act.context);
    debug!(settled, "{} element(s) were added or changed", changes.touched.len());
    act.exec.memory().trail.keep_clear_of(&changes.touched);
    let lasting = lasting_scene(act, &after).await?;
    record_effects(act, &lasting, settled);
    gather_side_effects(act).await;
    keep_flashes(act, &after);
    let validation_error = after.tree.document.validation_error.as_ref().filter(|_| act.has_begun);
    if let Some((field, why)) = validation_error.and_then(|(id, why)| after.tree.get(*id).zip(Some(why))) {
        act.reply.add_note(format!("the form was not sent, because {field} is invalid: {}", excerpt(why)));
    }
    let has_no_tree = after.tree.document.has_no_tree && act.has_begun;
    act.result.verified = act.result.verified.or(has_no_tree.then_some(false));
    let SideEffects { downloads, tabs_opened, tabs_closed, flashed, .. } = &act.result.side_effects;
    let has_side_effects = downloads.len() + tabs_opened.len() + tabs_closed.len() + flashed.len() > 0
        || act.reply.note.is_some()
        || matches!(
            act.result.details,
            Details::Scroll(ScrollDetails { scroll: Some(_) })
                | Details::Tab(_)
                | Details::SelectText(_)
                | Details::Window(_)
        );
    if changes.is_empty() && act.quiet_if_unchanged && settled {
        return Ok(());
    }
    if changes.is_empty() && !has_side_effects {
        let revision = after.tree.document.revision;
        let restyled = act.before.as_ref().is_some_and(|it| it.tree.document.revision != revision);
        let on_a_canvas = act.result.target.as_ref().is_some_and(|it| it.sr == "canvas");
        act.reply.add_note(match (settled, restyled, on_a_canvas) {
            (_, true, _) if has_no_tree => "the picture changed; `look` shows it",
            (true, ..) if has_no_tree => {
                "there are no elements to tell a change by; `look` shows the picture"
            }
            (false, ..) => "nothing has changed yet",
            (_, true, _) if !act.has_dom() => "nothing changed in the elements; `look` shows what was drawn",
            (_, _, true) => "nothing changed in the elements; `look` shows what the canvas drew",
            (_, true, _) => {
                "nothing changed in the elements, but the page restyled something; `look` shows it"
            }
            _ => "nothing changed",
        });
    }
    (act.result.changes, act.result.settled) = (Some(changes), Some(settled));
    Ok(())
}
