//! `action`, and the controls that are set by operating them: checkboxes and what expands.

use foveal_core::element::{Element, Entry, Role, State};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::surface::{Button, Caret, ElementAction, Gesture};
use foveal_core::target::TargetBuf;
use foveal_protocol::command::{Action, ActionName};

use super::Act;
use super::pointer::{Reached, Requirements, press_on, reach};

pub async fn perform(act: &mut Act<'_>, action: &Action) -> Result<()> {
    act.uses_actions_only = act.has_accessibility_actions();
    let mut reached = reach(act, action.target(), Requirements::PRESS).await?;
    if matches!(action.action, ActionName::Expand | ActionName::Collapse) {
        // In a tree grid a cell has the name, and its row expands.
        let tree = &reached.scene.tree;
        let expands = |&at: &usize| tree[at].state.expanded.is_some();
        reached.index = tree.self_and_ancestors(reached.index).take(3).find(expands).unwrap_or(reached.index);
    }
    let element = reached.element();
    act.may_skip_frame = element.entry == Entry::None && action.action != ActionName::ShowMenu;
    let offered = element.actions();
    let require = |name: &str| {
        let all = if offered.is_empty() { "press".into() } else { offered.join(", ") };
        let refusal = Error::new(Code::Unsupported, format!("{element} has no action {name}"));
        if offered.contains(&name) { Ok(()) } else { Err(refusal.hint(format!("it offers: {all}"))) }
    };
    match action.action {
        ActionName::Press => press_on(act, &reached, &Gesture::CLICK).await,
        // A control with a list of its own shows that; anything else shows its context menu.
        ActionName::ShowMenu if element.state.expanded.is_some() => set_expanded(act, &reached, true).await,
        ActionName::ShowMenu if act.uses_actions_only => {
            perform_action(act, element, ElementAction::ContextMenu).await
        }
        ActionName::ShowMenu => {
            let gesture = Gesture::Click { button: Button::Right, count: 1, modifiers: Vec::new() };
            press_on(act, &reached, &gesture).await
        }
        ActionName::Focus => {
            act.context.target = None;
            act.focus(element, Caret::Unchanged).await
        }
        name @ (ActionName::Check | ActionName::Uncheck) => {
            require("check")?;
            // A row's own action selects it, whatever box it may draw.
            if act.uses_actions_only && matches!(element.role, Role::Row | Role::Cell | Role::Img) {
                return Err(needs_real_input(element, "click"));
            }
            set_checked(act, &reached, name == ActionName::Check).await
        }
        name @ (ActionName::Expand | ActionName::Collapse) => {
            require("expand")?;
            set_expanded(act, &reached, name == ActionName::Expand).await
        }
        name @ (ActionName::Increment | ActionName::Decrement) => {
            require("increment")?;
            let (action, key) = match name {
                ActionName::Increment => (ElementAction::Increment, Key::ArrowUp),
                _ => (ElementAction::Decrement, Key::ArrowDown),
            };
            if act.uses_actions_only {
                return perform_action(act, element, action).await;
            }
            act.focus(element, Caret::Unchanged).await?;
            act.press(key).await
        }
    }
}

/// Operates the element through its own accessibility action.
pub async fn perform_action(act: &mut Act<'_>, element: &Element, action: ElementAction) -> Result<()> {
    let acted = act.exec.progress.acted();
    act.note_gesture(Some(element), &Gesture::CLICK);
    if let Some(actions) = act.exec.surface.accessibility_actions().filter(|_| !element.state.ocr)
        && act.dispatch_input(actions.perform(element.id, action)).await?
    {
        return Ok(());
    }
    act.exec.progress.set_acted(acted);
    let command = if action == ElementAction::ContextMenu { "click --right" } else { "click" };
    Err(needs_real_input(element, command))
}

pub async fn set_checked(act: &mut Act<'_>, reached: &Reached, wanted: bool) -> Result<()> {
    let element = reached.element();
    if element.role == Role::Radio && !wanted && element.state.selected == Some(true) {
        return Err(Error::new(Code::Unsupported, format!("{element} cannot be unchecked"))
            .hint("check another of its group"));
    }
    // A half-checked box is neither checked nor unchecked. Any other element that reports no state is unchecked.
    let unticked = (!element.role.is_checkable()).then_some(false);
    let is_as_wanted = |state: State| !state.mixed && state.selected.or(unticked) == Some(wanted);
    let word = if wanted { "checked" } else { "unchecked" };
    let mut reached = reached.clone();
    // The way from a half-checked box may lead through the other state, or through a half-checked one.
    for _ in 0..2 {
        let was = reached.element().state;
        let outcome = click_until(act, &reached, ElementAction::Press, word, is_as_wanted).await;
        let scene = act.scene().await?;
        let has_moved_on = |it: &&Element| it.state.mixed != was.mixed;
        match scene.tree.get(reached.element().id).filter(has_moved_on) {
            Some(now) if outcome.is_err() => {
                reached =
                    reach(act, TargetBuf::by_id(now.short_id()).as_target(), Requirements::PRESS).await?
            }
            _ => return outcome,
        }
    }
    click_until(act, &reached, ElementAction::Press, word, is_as_wanted).await
}

async fn set_expanded(act: &mut Act<'_>, reached: &Reached, wanted: bool) -> Result<()> {
    let (item, word) = (reached.element(), if wanted { "expanded" } else { "collapsed" });
    let is_as_wanted = |state: State| state.expanded == Some(wanted);
    let is_a_branch = item.subrole == "treeitem" || matches!(item.role, Role::Row | Role::Cell);
    if !is_a_branch || act.has_accessibility_actions() || is_as_wanted(item.state) {
        return click_until(act, reached, ElementAction::ToggleExpanded, word, is_as_wanted).await;
    }
    // A click on a branch often only selects it, and its arrow key needs the focus, which a click also gives.
    let press_arrow = async |act: &mut Act<'_>| -> Result<bool> {
        act.press(if wanted { Key::ArrowRight } else { Key::ArrowLeft }).await?;
        Ok(act.settled_scene().await?.tree.get(item.id).is_some_and(|it| is_as_wanted(it.state)))
    };
    act.note_input_target(Some(item));
    if act.dispatch_input(act.exec.surface.focus(item.id, Caret::Unchanged)).await?
        && press_arrow(act).await?
    {
        return Ok(());
    }
    // The mark that a person would click comes before the branch's name.
    let tree = &reached.scene.tree;
    let first = tree.subtree(reached.index).skip(1).map(|at| &tree[at]).find(|it| it.is_content());
    let mark = first.filter(|it| it.role == Role::Btn && it.text.chars().count() <= 1);
    let clicked = match mark {
        Some(mark) => reach(act, TargetBuf::by_id(mark.short_id()).as_target(), Requirements::PRESS).await?,
        None => reached.clone(),
    };
    press_on(act, &clicked, &Gesture::CLICK).await?;
    match act.settled_scene().await?.tree.get(item.id).map(|it| is_as_wanted(it.state)) {
        None => act.unverified("it went away before its state could be read"),
        Some(is_done) if is_done || press_arrow(act).await? => Ok(()),
        Some(_) => Err(change_refused(item, word)),
    }
}

fn change_refused(element: &Element, word: &str) -> Error {
    Error::new(Code::ValueMismatch, format!("{element} was clicked, but is not {word}"))
        .hint("the change was refused: the changes show what it did instead")
}

/// Clicks once, unless the element is already as wanted, and checks that it then is.
async fn click_until(
    act: &mut Act<'_>,
    reached: &Reached,
    action: ElementAction,
    word: &str,
    is_as_wanted: impl Fn(State) -> bool,
) -> Result<()> {
    let element = reached.element();
    if is_as_wanted(element.state) {
        act.reply.add_note(format!("it was already {word}"));
        return Ok(());
    }
    match act.uses_actions_only {
        true => perform_action(act, element, action).await?,
        false => press_on(act, reached, &Gesture::CLICK).await?,
    }
    let tree = &act.settled_scene().await?.tree;
    let is_in_its_place = |it: &&Element| it.bounds.rounded() == element.bounds.rounded();
    match tree.get(element.id).or_else(|| tree.successors_of(element).find(is_in_its_place)) {
        Some(now) if is_as_wanted(now.state) => Ok(()),
        Some(_) => Err(change_refused(element, word)),
        None => {
            act.result.verified = Some(false);
            Ok(())
        }
    }
}

pub(super) fn needs_real_input(element: &Element, command: &str) -> Error {
    Error::new(Code::Unsupported, format!("{element} offers no accessibility action for that"))
        .hint(format!("use `{command}`, which takes the pointer and the focus"))
}
