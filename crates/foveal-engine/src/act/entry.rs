//! `type` and `set-value`. Whatever is entered is read back.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Chord, Key};
use foveal_core::resolve::Wanted;
use foveal_core::surface::{Caret, Gesture};
use foveal_core::target::Target;
use foveal_core::text::excerpt;
use foveal_protocol::command::{SetValue, Type};

use super::actions::needs_real_input;
use super::pointer::{Reached, Requirements, by_id};
use super::{Act, LONGEST_TIMER_AFTER_TYPING};

impl Act<'_> {
    pub async fn type_text(&mut self, typing: &Type) -> Result<()> {
        self.longest_timer = LONGEST_TIMER_AFTER_TYPING;
        let text = typing.text.replace("\r\n", "\n");
        if typing.target().is_given() {
            self.dismiss_suggestions(typing.target()).await?;
            let reached = self.reach_field(typing.target(), Wanted::Field).await?;
            if reached.element().subrole == "terminal" {
                self.type_at_prompt(&reached, typing.target(), &text).await?;
            } else if reached.element().role == Role::Input && reached.element().entry != Entry::Assigned {
                self.type_into(&reached, typing.target(), &text, typing.append).await?;
            } else {
                self.set(&reached, typing.target(), &text).await?;
            }
        } else {
            self.type_on(&text).await?;
        }
        let chords = typing.chords()?;
        self.exec.memory().has_just_typed = chords.is_empty();
        let field = self.field_left_by_tab(&chords).await?;
        self.await_the_dialogs_button(&chords).await?;
        self.press_all(&chords).await?;
        match field {
            Some((field, held)) => self.read_back(&field, &held).await,
            None => Ok(()),
        }
    }

    /// On a desktop, an editable combo box has the name, and a nameless field inside it takes the text.
    async fn reach_field(&mut self, target: Target<'_>, wanted: Wanted) -> Result<Reached> {
        let reached = self.reach(target, Requirements::entry(wanted)).await?;
        let tree = &reached.scene.tree;
        let is_combo = self.has_native_windows() && reached.element().role == Role::Select;
        let Some(inner) = tree.subtree(reached.index).find(|&at| is_combo && tree[at].is_typable()) else {
            return Ok(reached);
        };
        let (scoped, filter) = (self.result.auto_scoped.take(), by_id(tree[inner].id));
        let reached = self.reach(Target::new("--id", &None, &filter), Requirements::entry(wanted)).await?;
        self.result.auto_scoped = scoped;
        Ok(reached)
    }

    /// The field that Tab is about to leave, and its value: a page may correct that as the focus goes.
    async fn field_left_by_tab(&mut self, chords: &[Chord]) -> Result<Option<(Element, String)>> {
        if chords != [Key::Tab.into()] {
            return Ok(None);
        }
        let scene = self.scene().await?;
        // In a combo box Tab accepts a suggestion, which is meant to change the text.
        let is_plain = |it: &&Element| {
            it.is_typable()
                && it.subrole != "combobox"
                && scene.layers.reachable().all(|it| it.kind.is_dialog())
        };
        let Some(field) = scene.tree.focused().map(|index| &scene.tree[index]).filter(is_plain) else {
            return Ok(None);
        };
        Ok(Some((field.clone(), self.exec.surface.value(field.id).await?)))
    }

    pub async fn set_value(&mut self, set: &SetValue) -> Result<()> {
        self.longest_timer = LONGEST_TIMER_AFTER_TYPING;
        self.uses_actions_only = self.has_accessibility_actions();
        let reached = self.reach_field(set.target(), Wanted::Settable).await?;
        self.set(&reached, set.target(), &set.value.replace("\r\n", "\n")).await
    }

    async fn set(&mut self, reached: &Reached, target: Target<'_>, value: &str) -> Result<()> {
        let field = reached.element();
        match (field.entry, field.role) {
            (Entry::Assigned, _) if field.subrole == "datetime-local" => {
                self.assign(field, &value.trim().replacen(' ', "T", 1)).await
            }
            (Entry::Assigned, _) => self.assign(field, value.trim()).await,
            (Entry::Line | Entry::Lines, _) if self.uses_actions_only => self.assign(field, value).await,
            (Entry::None, Role::Select) if self.uses_actions_only => Err(needs_real_input(field, "select")),
            (Entry::Listed, _) | (_, Role::Select) => {
                self.choose_in(reached, target, &[value.to_owned()]).await
            }
            (Entry::None, Role::Slider) => self.slide(field, value).await,
            (Entry::None, Role::Input) => self.type_into(reached, target, value, false).await,
            (Entry::None, _) => self.set_checked(reached, target, parse_tick(value)?).await,
            (Entry::Line | Entry::Lines, _) => self.paste_into(field, value).await,
        }
    }

    async fn type_into(
        &mut self,
        reached: &Reached,
        target: Target<'_>,
        text: &str,
        append: bool,
    ) -> Result<()> {
        let (surface, mut field) = (self.exec.surface, reached.element().clone());
        check_fits(&field, text)?;
        if !field.state.focused {
            self.press_on(reached, target, &Gesture::CLICK).await?;
            // On focus a mask moves the caret, and some pages swap the field for another.
            self.pause().await?;
            let scene = self.scene().await?;
            let successor = scene.tree.focused().map(|index| &scene.tree[index]).filter(|it| it.is_typable());
            if let (None, Some(successor)) = (scene.tree.get(field.id), successor) {
                field = successor.clone();
            }
        }
        self.note_input_target(Some(&field));
        let earlier = surface.value(field.id).await?;
        let wanted = if append { format!("{earlier}{text}") } else { text.to_owned() };
        self.note_entry(&field, &wanted).await;
        self.take_focus(&field, if append { Caret::End } else { Caret::SelectAll }).await?;
        if text.is_empty() && !append && (field.state.secret || !earlier.is_empty()) {
            self.dispatch_input(surface.press(&Key::Backspace.into())).await?;
        }
        self.dispatch_input(surface.type_text(text)).await?;
        self.read_back(&field, &wanted).await
    }

    /// A terminal has no text to replace, and need not show what it is given.
    async fn type_at_prompt(&mut self, reached: &Reached, target: Target<'_>, text: &str) -> Result<()> {
        let terminal = reached.element();
        if !terminal.state.focused {
            self.press_on(reached, target, &Gesture::CLICK).await?;
            self.pause().await?;
        }
        self.note_input_target(Some(terminal));
        self.take_focus(terminal, Caret::Unchanged).await?;
        self.result.verified = Some(false);
        self.dispatch_input(self.exec.surface.type_text(text)).await
    }

    /// Types at the caret.
    async fn type_on(&mut self, text: &str) -> Result<()> {
        self.take_keyboard().await?;
        let (surface, scene) = (self.exec.surface, self.scene().await?);
        // A space or a letter would press a button, or jump in a list.
        let takes_keys =
            |&index: &usize| scene.tree[index].role == Role::Input || !scene.tree[index].role.is_control();
        // A canvas takes no focus, and its page listens for the keys.
        let clicked = self.exec.memory().history.last_target().and_then(|id| scene.tree.index_of(id));
        let canvas = clicked.filter(|&index| scene.tree[index].subrole == "canvas");
        let Some(index) = scene.tree.focused().or(canvas).filter(takes_keys) else {
            return Err(Error::new(Code::NotFound, "no text field has the focus")
                .hint("name one with --target NAME or --id N; `press` sends keys"));
        };
        let field = &scene.tree[index];
        self.name_target(&scene, index);
        if field.state.readonly {
            return Err(Error::new(Code::Readonly, format!("{field} is read-only"))
                .hint("name another field with --target"));
        }
        check_fits(field, text)?;
        self.note_input_target(Some(field));
        if !field.is_typable() {
            self.note_entry(field, text).await;
            self.result.verified = Some(false);
            return self.dispatch_input(surface.type_text(text)).await;
        }
        let earlier = surface.value(field.id).await?;
        self.note_entry(field, &format!("{earlier}{text}")).await;
        self.dispatch_input(surface.type_text(text)).await?;
        self.settle().await?;
        // The caret may have been anywhere, and over a selection.
        match surface.value(field.id).await {
            Ok(held) if held != earlier && held.replace('\u{a0}', " ").contains(text) => {
                self.note_held(field, text, &held);
                self.show_value(field, &held)
            }
            _ => self.read_back(field, &(earlier + text)).await?,
        }
        Ok(())
    }

    pub(super) async fn paste_into(&mut self, field: &Element, value: &str) -> Result<()> {
        let surface = self.exec.surface;
        check_fits(field, value)?;
        self.note_input_target(Some(field));
        self.note_entry(field, value).await;
        self.take_focus(field, Caret::SelectAll).await?;
        if value.is_empty() {
            self.dispatch_input(surface.press(&Key::Delete.into())).await?;
        } else if field.entry == Entry::Lines && value.contains("  ") {
            // An editor keeps a run of spaces only if it is typed.
            self.dispatch_input(surface.type_text(value)).await?;
        } else {
            self.dispatch_input(surface.insert_text(value)).await?;
        }
        // If the input replaced the field, reading back will say so.
        let _ = self.dispatch_input(surface.commit(field.id)).await;
        self.read_back(field, value).await
    }

    pub(super) async fn take_focus(&mut self, field: &Element, caret: Caret) -> Result<()> {
        if self.dispatch_input(self.exec.surface.focus(field.id, caret)).await? {
            return Ok(());
        }
        Err(Error::new(Code::Covered, format!("{field} does not take the focus"))
            .hint("the focus is kept elsewhere: `look` shows what is in front"))
    }

    async fn assign(&mut self, field: &Element, value: &str) -> Result<()> {
        let acted = self.exec.progress.acted();
        check_fits(field, value)?;
        self.note_input_target(Some(field));
        self.note_entry(field, value).await;
        if self.dispatch_input(self.exec.surface.assign(field.id, value)).await? {
            return self.read_back(field, value).await;
        }
        self.exec.progress.set_acted(acted);
        if field.is_typable() && field.subrole != "number" {
            return Err(needs_real_input(field, "type"));
        }
        let form = match field.subrole.as_str() {
            "date" => "a date such as 2027-03-31",
            "time" => "a time such as 14:30",
            "datetime-local" => "a date and time such as 2027-03-31T14:30",
            "month" => "a month such as 2027-03",
            "week" => "a week such as 2027-W13",
            "color" => "a colour such as #3366ff",
            _ => "a number within its range, on one of its steps",
        };
        Err(Error::new(Code::ValueMismatch, format!("{field} cannot hold {}", excerpt(value)))
            .hint(format!("it takes {form}")))
    }
}

fn check_fits(field: &Element, text: &str) -> Result<()> {
    if field.entry == Entry::Line && text.contains(['\n', '\r']) {
        let message = format!("{field} holds one line, and the text has a line break");
        return Err(Error::bad_input(message, "leave it out; --key Enter presses Enter afterwards"));
    }
    Ok(())
}

fn parse_tick(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::bad_input(format!("a checkbox cannot hold {}", excerpt(value)), "give true or false"))
        }
    }
}
