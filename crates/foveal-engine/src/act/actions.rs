//! `action`, and the controls that are set by operating them: tick boxes and drawn sliders.

use foveal_core::element::{Element, Role, State};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::Key;
use foveal_core::surface::{Button, Caret, ElementAction, Gesture};
use foveal_core::target::Target;
use foveal_core::text::excerpt;
use foveal_protocol::command::{Action, ActionName};

use super::Act;
use super::pointer::{Reached, Requirements};

impl Act<'_> {
    pub async fn perform(&mut self, action: &Action) -> Result<()> {
        self.uses_actions_only = self.has_accessibility_actions();
        let target = action.target();
        let reached = self.reach(target, Requirements::PRESS).await?;
        let element = reached.element();
        let offered = element.actions();
        let require = |name: &str| {
            let hint = format!(
                "it offers: {}",
                if offered.is_empty() { "press".into() } else { offered.join(", ") }
            );
            let refusal = Error::new(Code::Unsupported, format!("{element} has no action {name}")).hint(hint);
            if offered.contains(&name) { Ok(()) } else { Err(refusal) }
        };
        match action.action {
            ActionName::Press => self.press_on(&reached, target, &Gesture::CLICK).await,
            // A control with a list of its own shows that; anything else shows its context menu.
            ActionName::ShowMenu if element.state.expanded.is_some() => {
                self.set_expanded(&reached, target, true).await
            }
            ActionName::ShowMenu if self.uses_actions_only => {
                self.perform_action(element, ElementAction::ContextMenu).await
            }
            ActionName::ShowMenu => {
                let gesture = Gesture::Click { button: Button::Right, count: 1, modifiers: Vec::new() };
                self.press_on(&reached, target, &gesture).await
            }
            ActionName::Focus => {
                self.context.target = None;
                self.note_input_target(Some(element));
                self.take_focus(element, Caret::Unchanged).await
            }
            name @ (ActionName::Check | ActionName::Uncheck) => {
                require("check")?;
                // A row's own action selects it, whatever box it may draw.
                if self.uses_actions_only && matches!(element.role, Role::Row | Role::Cell | Role::Img) {
                    return Err(needs_real_input(element, "click"));
                }
                self.set_checked(&reached, target, name == ActionName::Check).await
            }
            name @ (ActionName::Expand | ActionName::Collapse) => {
                require("expand")?;
                self.set_expanded(&reached, target, name == ActionName::Expand).await
            }
            name @ (ActionName::Increment | ActionName::Decrement) => {
                require("increment")?;
                if self.uses_actions_only {
                    let action = if name == ActionName::Increment {
                        ElementAction::Increment
                    } else {
                        ElementAction::Decrement
                    };
                    return self.perform_action(element, action).await;
                }
                self.note_input_target(Some(element));
                self.take_focus(element, Caret::Unchanged).await?;
                let key = if name == ActionName::Increment { Key::ArrowUp } else { Key::ArrowDown };
                self.press_all(&[key.into()]).await
            }
        }
    }

    /// Operates the element through its own accessibility action.
    pub(super) async fn perform_action(&mut self, element: &Element, action: ElementAction) -> Result<()> {
        let acted = self.exec.progress.acted();
        self.note_gesture(Some(element), &Gesture::CLICK);
        if let Some(actions) = self.exec.surface.accessibility_actions()
            && self.dispatch_input(actions.perform(element.id, action)).await?
        {
            return Ok(());
        }
        self.exec.progress.set_acted(acted);
        Err(needs_real_input(
            element,
            if action == ElementAction::ContextMenu { "click --right" } else { "click" },
        ))
    }

    pub(super) async fn set_checked(
        &mut self,
        reached: &Reached,
        target: Target<'_>,
        wanted: bool,
    ) -> Result<()> {
        let element = reached.element();
        if element.role == Role::Radio && !wanted && element.state.selected == Some(true) {
            return Err(Error::new(Code::Unsupported, format!("{element} cannot be unchecked"))
                .hint("check another of its group"));
        }
        // A box that is half ticked is neither. Anything else that tells no state is off.
        let unticked = (!element.role.is_checkable()).then_some(false);
        let word = if wanted { "checked" } else { "unchecked" };
        self.click_until(reached, target, ElementAction::Press, word, |state| {
            state.selected.or(unticked) == Some(wanted)
        })
        .await
    }

    async fn set_expanded(&mut self, reached: &Reached, target: Target<'_>, wanted: bool) -> Result<()> {
        let (item, word) = (reached.element(), if wanted { "expanded" } else { "collapsed" });
        // A click on a tree's item often only selects it.
        if item.subrole == "treeitem"
            && !self.has_accessibility_actions()
            && item.state.expanded == Some(!wanted)
        {
            self.note_input_target(Some(item));
            if self.dispatch_input(self.exec.surface.focus(item.id, Caret::Unchanged)).await? {
                self.press_all(&[if wanted { Key::ArrowRight } else { Key::ArrowLeft }.into()]).await?;
                self.settle().await?;
                if self.scene().await?.tree.get(item.id).is_some_and(|it| it.state.expanded == Some(wanted)) {
                    return Ok(());
                }
            }
        }
        self.click_until(reached, target, ElementAction::ToggleExpanded, word, |state| {
            state.expanded == Some(wanted)
        })
        .await
    }

    /// Clicks once, unless the element is already as wanted, and checks that it then is.
    async fn click_until(
        &mut self,
        reached: &Reached,
        target: Target<'_>,
        action: ElementAction,
        word: &str,
        is_so: impl Fn(State) -> bool,
    ) -> Result<()> {
        let element = reached.element();
        if is_so(element.state) {
            self.reply.add_note(format!("it was already {word}"));
            return Ok(());
        }
        match self.uses_actions_only {
            true => self.perform_action(element, action).await?,
            false => self.press_on(reached, target, &Gesture::CLICK).await?,
        }
        self.settle().await?;
        let scene = self.scene().await?;
        let is_in_its_place = |it: &Element| it.bounds.rounded() == element.bounds.rounded();
        match scene
            .tree
            .get(element.id)
            .or_else(|| scene.tree.successors_of(element).find(|it| is_in_its_place(it)))
        {
            Some(now) if is_so(now.state) => Ok(()),
            Some(_) => {
                Err(Error::new(Code::ValueMismatch, format!("{element} was clicked, but is not {word}"))
                    .hint("the change was refused: see `changes` for what it did instead"))
            }
            None => {
                self.result.verified = Some(false);
                Ok(())
            }
        }
    }

    /// A slider that the page draws itself is moved by its keys: large steps, then small ones.
    pub(super) async fn slide(&mut self, slider: &Element, value: &str) -> Result<()> {
        let Some(wanted) = value.trim().parse::<f64>().ok().filter(|it| it.is_finite()) else {
            return Err(Error::bad_input(
                format!("{slider} cannot hold {}", excerpt(value)),
                "give a number",
            ));
        };
        self.note_input_target(Some(slider));
        self.take_focus(slider, Caret::Unchanged).await?;
        let mut at = self.position_of(slider).await?;
        for (up, down) in
            [(Key::PageUp, Key::PageDown), (Key::ArrowUp, Key::ArrowDown), (Key::ArrowRight, Key::ArrowLeft)]
        {
            let rising = wanted > at;
            while at != wanted && (wanted > at) == rising && !self.exec.progress.is_over() {
                self.dispatch_input(self.exec.surface.press(&if rising { up } else { down }.into())).await?;
                let mut moved = self.position_of(slider).await?;
                if moved == at {
                    self.pause().await?;
                    moved = self.position_of(slider).await?;
                }
                let is_stuck = moved == at || (moved > at) != rising;
                at = moved;
                if is_stuck {
                    break;
                }
            }
        }
        self.show_value(slider, &at.to_string());
        if at == wanted {
            return Ok(());
        }
        Err(Error::new(Code::ValueMismatch, format!("{slider} stopped at {at}, not {wanted}"))
            .hint("give a number within its range, on one of its steps"))
    }

    async fn position_of(&self, slider: &Element) -> Result<f64> {
        self.exec.surface.value(slider.id).await?.parse().map_err(|_| {
            Error::new(Code::Unsupported, format!("{slider} does not tell its value as a number"))
                .hint("move it with `press`")
        })
    }
}

pub(super) fn needs_real_input(element: &Element, command: &str) -> Error {
    Error::new(Code::Unsupported, format!("{element} offers no accessibility action for that"))
        .hint(format!("use `{command}`, which takes the pointer and the focus"))
}
