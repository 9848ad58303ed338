//! Adds to an action's reply how to do it again, for a client that keeps a record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::element::{Element, Role};
use foveal_core::error::Result;
use foveal_core::geometry::Size;
use foveal_core::history::History;
use foveal_core::recording::{AriaFacts, Recording, effects};
use foveal_core::scene::Scene;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::Details;

use super::Act;
use crate::execution::Execution;

const LONGEST_FLASH: Duration = Duration::from_millis(600);

pub fn note_what_is_entered(exec: &Execution<'_>, command: &Command) {
    let entered = match command {
        Command::Type(typing) => std::slice::from_ref(&typing.text),
        Command::SetValue(set) => std::slice::from_ref(&set.value),
        Command::Select(select) => &select.option,
        _ => &[],
    };
    exec.memory().note_entered(entered.iter().filter(|_| exec.options.is_recorded));
}

pub async fn late_effects(exec: &Execution<'_>) -> Result<Reply> {
    let now = exec.scene().await?;
    let memory = &mut *exec.memory();
    let since = |last: Arc<Scene>| effects(None, &last, &now, true, memory.quoting(&exec.masker()));
    let effects = memory.last_recorded_scene.clone().map(since).unwrap_or_default();
    let [.., width, height] = now.tree.document.viewport.rounded().map(|side| side.max(1) as u32);
    memory.last_recorded_scene = Some(now);
    let recording = Recording { effects, viewport: Some(Size { width, height }), ..Recording::default() };
    Ok(Reply { recording: Some(recording), ..Reply::done() })
}

/// This runs before the report, since the action may have ended the application.
pub fn record_target(act: &mut Act<'_>) {
    let Some(before) = act.before.as_ref().filter(|_| act.exec.options.is_recorded) else { return };
    let [target, dropped_on] = [act.result.target.as_ref(), act.result.dropped_on()]
        .map(|it| before.tree.document.short_ids.element(it?.i));
    let memory = &mut *act.exec.memory();
    let recording = Recording::of(before, target, dropped_on, memory.quoting(&act.exec.masker()));
    memory.note_entered(recording.target.iter().flat_map(|it| it.row.iter().chain(&it.name)));
    act.reply.recording = Some(recording);
}

/// Returns the scene whose differences count as the action's effects. An application's timers cannot be seen, so if a
/// button has changed, this waits to see whether it only flashes.
pub async fn lasting_scene(act: &Act<'_>, after: &Arc<Scene>) -> Result<Arc<Scene>> {
    let Some(before) =
        act.before.as_ref().filter(|_| act.exec.options.is_recorded && act.has_native_windows())
    else {
        return Ok(after.clone());
    };
    let has_changed = |now: &Element| {
        let was = before.tree.get(now.id).filter(|_| matches!(now.role, Role::Btn | Role::Toggle));
        was.is_some_and(|was| {
            (was.state.selected, was.state.disabled, was.name())
                != (now.state.selected, now.state.disabled, now.name())
        })
    };
    let (mut scene, end) = (after.clone(), Instant::now() + LONGEST_FLASH.min(act.exec.progress.left() / 2));
    while scene.tree.elements().iter().any(has_changed) && Instant::now() < end {
        act.exec.await_change(end.saturating_duration_since(Instant::now())).await?;
        scene = act.exec.scene().await?;
    }
    Ok(scene)
}

pub fn record_effects(act: &mut Act<'_>, after: &Arc<Scene>, settled: bool) {
    // `open` looks at nothing beforehand, and all of its page is new.
    if act.exec.options.is_recorded && act.before.is_none() && matches!(act.result.details, Details::Open(_))
    {
        let nothing = Scene::observe(Arc::default(), &mut History::default());
        let effects = effects(None, &nothing, after, settled, act.exec.memory().quoting(&act.exec.masker()));
        let aria = AriaFacts::for_checks(&effects, [after, after]);
        act.reply.recording = Some(Recording { effects, aria, ..Recording::default() });
    }
    let (Some(recording), Some(before)) = (&mut act.reply.recording, &act.before) else { return };
    let memory = &mut *act.exec.memory();
    let earlier = memory.last_recorded_scene.replace(after.clone());
    // What a scroll renders depends on the layout.
    if !act.context.scrolled {
        recording.effects =
            effects(earlier.as_deref(), before, after, settled, memory.quoting(&act.exec.masker()));
    }
    if act.exec.surface.dom().is_some() {
        recording.aria.extend(AriaFacts::for_checks(&recording.effects, [after, before]));
    }
}
