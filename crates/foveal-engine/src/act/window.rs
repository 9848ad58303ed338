//! The actions on a desktop's windows, `launch`, `focus`, `window` and `close`, and the steps that only a desktop needs.

use std::time::Duration;

use foveal_core::element::{Element, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Key};
use foveal_core::resolve::Wanted;
use foveal_core::surface::Arrangement;
use foveal_core::target::Target;
use foveal_core::tree::Tree;
use foveal_protocol::command::Window;
use foveal_protocol::results::WindowDetails;

use super::pointer::{RETRY_PAUSE, may_yet_be_enabled};
use super::{Act, LONGEST_TIMER};
use crate::execution::QueryResult;

/// A terminal changes its size only by whole characters.
const SIZE_STEP: f64 = 24.0;
/// A program that shows its controls may still open its document from a timer.
const LONGEST_TIMER_AT_START: Duration = Duration::from_millis(100);

/// Raises the window once it has answered, since one that hangs must not take the keyboard from others.
pub async fn take_keyboard(act: &mut Act<'_>) -> Result<()> {
    if let Some(windows) = act.exec.surface.native_windows() {
        act.exec.scene().await?;
        windows.take_keyboard().await?;
    }
    Ok(())
}

/// Closes a field's list of completions if the target is behind it, since the list would take the click.
pub async fn dismiss_suggestions(act: &mut Act<'_>, target: Target<'_>) -> Result<()> {
    if !act.has_native_windows() || !act.exec.memory().has_just_typed {
        return Ok(());
    }
    let is_disabled = |it: &QueryResult| {
        let found = it.search(target, Wanted::Anything).one();
        found.is_ok_and(|found| it.scene.tree[found.index].state.disabled)
    };
    let mut queried = act.exec.query(target).await?;
    // The list comes from a timer, as does the enabling of the button.
    while is_disabled(&queried) && may_yet_be_enabled(act) {
        act.exec.surface.await_change(RETRY_PAUSE).await?;
        queried = act.exec.query(target).await?;
    }
    let (scene, search) = (&queried.scene, queried.search(target, Wanted::Anything));
    let best = search.all()?.into_iter().max_by_key(|it| (it.score, !scene.layers.is_behind(it.index)));
    if scene.layers.wall().is_some_and(|it| scene.lists_completions(it))
        && best.is_some_and(|it| scene.layers.is_behind(it.index))
    {
        act.press(Key::Escape).await?;
        act.settle().await?;
        act.reply.add_note("a list of suggestions was in the way, and was closed");
        // The command's own input is still to come.
        act.exec.progress.set_acted(Acted::No);
    }
    Ok(())
}

/// A file chooser enables its button some time after the name is typed, and until then ignores Enter.
pub async fn await_the_dialogs_button(act: &mut Act<'_>, chords: &[Chord]) -> Result<()> {
    if !act.has_native_windows() || chords.first() != Some(&Key::Enter.into()) {
        return Ok(());
    }
    let blocks_enter = |tree: &Tree, at: usize| {
        let is_disabled = tree[at].role == Role::Btn && tree[at].state.disabled && !tree[at].text.is_empty();
        is_disabled && tree.self_and_ancestors(at).any(|it| tree[it].subrole == "dialog")
    };
    while may_yet_be_enabled(act) {
        let tree = &act.exec.scene().await?.tree;
        if !tree.indices().any(|at| blocks_enter(tree, at)) {
            break;
        }
        act.exec.surface.await_change(RETRY_PAUSE).await?;
    }
    Ok(())
}

/// Raises the application, and reports all that it shows, as `open` does. `is_new` if it was just launched.
pub async fn bring_to_front(act: &mut Act<'_>, is_new: bool) -> Result<()> {
    let scene = act.exec.scene().await?;
    act.longest_timer = match (is_new, scene.tree.elements().iter().any(Element::is_operable)) {
        // Taking the keyboard is checked, and needs no answer from the application.
        (false, _) => Duration::ZERO,
        (true, true) => LONGEST_TIMER_AT_START,
        (true, false) => LONGEST_TIMER,
    };
    match act.dispatch_input(act.exec.native_windows()?.take_keyboard()).await {
        // A program has started, even where it cannot be brought to the front.
        Err(error) if is_new && error.code != Code::Gone => act.exec.progress.set_acted(Acted::Yes),
        other => other?,
    }
    act.settle().await?;
    act.exec.scene().await?.tree.document.why_incomplete.iter().for_each(|why| act.reply.add_note(why));
    Ok(())
}

/// Closes the window as its close button would.
pub async fn close_window(act: &mut Act<'_>, (): ()) -> Result<()> {
    let scene = act.scene().await?;
    let index = main_window(&scene.tree)?;
    let window = &scene.tree[index];
    act.name_target(&scene, index);
    act.dispatch_input(act.exec.native_windows()?.close_window(window.id.0)).await?;
    let now = act.settled_scene().await?;
    match now.front_title().filter(|front| Some(front) != scene.front_title().as_ref()) {
        _ if now.tree.get(window.id).is_none() => Ok(()),
        Some(question) => {
            Err(Error::new(Code::Covered, format!("{window} is still open, and {question} asks first"))
                .hint("answer it: the changes show what it offers"))
        }
        None => Err(Error::new(Code::Denied, format!("{window} was asked to close, and is still open"))
            .hint("use the application's own way to quit, or see with `list` whether it is only slow")),
    }
}

/// `window`.
pub async fn arrange(act: &mut Act<'_>, asked: &Window) -> Result<()> {
    let (windows, scene) = (act.exec.native_windows()?, act.scene().await?);
    let index = main_window(&scene.tree)?;
    act.name_target(&scene, index);
    let window = &scene.tree[index];
    let first = match (asked.maximize, asked.minimize) {
        (true, _) => Arrangement::Maximize,
        (_, true) => Arrangement::Minimize,
        _ => Arrangement::Restore,
    };
    act.dispatch_input(windows.arrange_window(window.id, first)).await?;
    let mut wanted = None;
    if first == Arrangement::Restore {
        // Most windows have nothing to restore, so no answer is awaited.
        act.longest_timer = Duration::ZERO;
        let Rect { x, y, width, height } =
            act.settled_scene().await?.tree.get(window.id).ok_or_else(Error::vanished)?.bounds;
        act.longest_timer = LONGEST_TIMER;
        let corner = asked.r#move.unwrap_or(Point { x, y });
        let (width, height) = asked.size.map_or((width, height), |it| (it.width.into(), it.height.into()));
        let bounds = *wanted.insert(Rect::new(corner.x, corner.y, width, height));
        act.dispatch_input(windows.arrange_window(window.id, Arrangement::Place(bounds))).await?;
    }
    let now = act.settled_scene().await?;
    let shown = now.tree.get(window.id).and_then(|it| it.visible);
    act.result.details = WindowDetails { b: shown.map(|it| it.rounded()) }.into();
    let is_done = match (shown, wanted) {
        (None, _) => asked.minimize,
        (Some(shown), Some(wanted)) => {
            let gaps = [
                shown.x - wanted.x,
                shown.y - wanted.y,
                shown.width - wanted.width,
                shown.height - wanted.height,
            ];
            gaps.iter().all(|gap| gap.abs() <= SIZE_STEP)
        }
        (Some(shown), None) => asked.maximize && windows.fills_a_monitor(shown).await?,
    };
    if is_done {
        return Ok(());
    }
    let state = shown.map_or("hidden".into(), |it| format!("at {it}"));
    Err(Error::new(Code::ValueMismatch, format!("{window} did not do as asked, and is {state}"))
        .hint("the application or the window manager limits its size or its place"))
}

fn main_window(tree: &Tree) -> Result<usize> {
    let index = tree.document.window.and_then(|id| tree.index_of(id));
    index.ok_or_else(|| {
        Error::new(Code::NotFound, "no one window is meant").hint("name it with --app or --window")
    })
}
