//! `action`, and the controls that are set by operating them: checkboxes and custom sliders.

use foveal_core::element::{Element, Role, State};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::surface::{Button, Caret, ElementAction, Gesture};
use foveal_core::text::excerpt;
use foveal_protocol::command::{Action, ActionName};

use super::Act;
use super::pointer::{Reached, Requirements, press_on, reach};

pub async fn perform(act: &mut Act<'_>, action: &Action) -> Result<()> {
    act.uses_actions_only = act.has_accessibility_actions();
    let reached = reach(act, action.target(), Requirements::PRESS).await?;
    let element = reached.element();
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
    if let Some(actions) = act.exec.surface.accessibility_actions()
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
    let word = if wanted { "checked" } else { "unchecked" };
    click_until(act, reached, ElementAction::Press, word, |state| state.selected.or(unticked) == Some(wanted))
        .await
}

async fn set_expanded(act: &mut Act<'_>, reached: &Reached, wanted: bool) -> Result<()> {
    let (item, word) = (reached.element(), if wanted { "expanded" } else { "collapsed" });
    // A click on a tree's item often only selects it.
    if item.subrole == "treeitem" && !act.has_accessibility_actions() && item.state.expanded == Some(!wanted)
    {
        act.note_input_target(Some(item));
        if act.dispatch_input(act.exec.surface.focus(item.id, Caret::Unchanged)).await? {
            act.press(if wanted { Key::ArrowRight } else { Key::ArrowLeft }).await?;
            if act
                .settled_scene()
                .await?
                .tree
                .get(item.id)
                .is_some_and(|it| it.state.expanded == Some(wanted))
            {
                return Ok(());
            }
        }
    }
    click_until(act, reached, ElementAction::ToggleExpanded, word, |state| state.expanded == Some(wanted))
        .await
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
        Some(_) => Err(Error::new(Code::ValueMismatch, format!("{element} was clicked, but is not {word}"))
            .hint("the change was refused: the changes show what it did instead")),
        None => {
            act.result.verified = Some(false);
            Ok(())
        }
    }
}

/// A slider that the page draws itself is moved by its keys: large steps, then small ones.
pub async fn slide(act: &mut Act<'_>, slider: &Element, value: &str) -> Result<()> {
    let wanted = value.trim().parse::<f64>().ok().filter(|it| it.is_finite());
    let wanted = wanted.ok_or_else(|| {
        Error::bad_input(format!("{slider} cannot hold {}", excerpt(value)), "give a number")
    })?;
    act.focus(slider, Caret::Unchanged).await?;
    let mut at = position_of(act, slider).await?;
    for (up, down) in
        [(Key::PageUp, Key::PageDown), (Key::ArrowUp, Key::ArrowDown), (Key::ArrowRight, Key::ArrowLeft)]
    {
        let rising = wanted > at;
        while at != wanted && (wanted > at) == rising && !act.exec.progress.is_over() {
            act.press(if rising { up } else { down }).await?;
            let mut moved = position_of(act, slider).await?;
            if moved == at {
                act.pause().await?;
                moved = position_of(act, slider).await?;
            }
            let is_stuck = moved == at || (moved > at) != rising;
            at = moved;
            if is_stuck {
                break;
            }
        }
    }
    act.show_value(slider, &at.to_string());
    if at == wanted {
        return Ok(());
    }
    Err(Error::new(Code::ValueMismatch, format!("{slider} stopped at {at}, not {wanted}"))
        .hint("give a number within its range, on one of its steps"))
}

async fn position_of(act: &Act<'_>, slider: &Element) -> Result<f64> {
    act.exec.surface.value(slider.id).await?.parse().map_err(|_| {
        Error::new(Code::Unsupported, format!("{slider} does not report its value as a number"))
            .hint("move it with `press`")
    })
}

pub(super) fn needs_real_input(element: &Element, command: &str) -> Error {
    Error::new(Code::Unsupported, format!("{element} offers no accessibility action for that"))
        .hint(format!("use `{command}`, which takes the pointer and the focus"))
}
