//! Reading a field back after an entry, and saying what it holds.

use foveal_core::element::{Element, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::listing::BRIEF_TEXT;
use foveal_core::text::{excerpt, shortened};
use tracing::debug;

use super::Act;
use super::readback::{Readback, compare, is_masking};

impl Act<'_> {
    pub(super) async fn read_back(&mut self, field: &Element, entered: &str) -> Result<()> {
        self.settle().await?;
        let (held, with_followers) = match self.exec.surface.value(field.id).await {
            Ok(held) if compare(entered, &held) != Readback::Different => (held, None),
            Ok(held) if held.is_empty() && self.is_drawn_by_an_editor(field, entered).await? => {
                self.result.verified = Some(false);
                self.reply
                    .add_note("this editor took the text at its caret, and keeps what it had: see `changes`");
                return Ok(());
            }
            Ok(held) => (held, self.spread_over_boxes(field, entered).await?),
            Err(Error { code: Code::Stale, .. }) => return self.read_back_successor(field, entered).await,
            // The page answered the input with a native dialog, which the reply shows.
            Err(Error { code: Code::Covered, .. }) => {
                self.result.verified = Some(false);
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        self.check_value(field, entered, &with_followers.unwrap_or(held))
    }

    /// Whether the field only catches keys for an editor, which draws the entered text over it.
    async fn is_drawn_by_an_editor(&mut self, field: &Element, entered: &str) -> Result<bool> {
        if field.entry != Entry::None || !self.has_dom() {
            return Ok(false);
        }
        let scene = self.scene().await?;
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        let inside =
            scene.tree.elements().iter().filter(|it| it.bounds.intersection(&field.bounds).is_some());
        let shown: String = inside.map(|it| bare(&it.text)).collect();
        Ok(entered.trim().lines().last().is_some_and(|line| shown.contains(&bare(line))))
    }

    /// Reads the field that has replaced this one. There is none if the last character made the page navigate.
    async fn read_back_successor(&mut self, field: &Element, entered: &str) -> Result<()> {
        let scene = self.scene().await?;
        let same_page =
            self.before.as_ref().is_some_and(|it| it.tree.document.serial == scene.tree.document.serial);
        match scene.tree.successors_of(field).next().filter(|_| same_page) {
            Some(successor) => {
                let held = self.exec.surface.value(successor.id).await?;
                self.check_value(successor, entered, &held)
            }
            None => {
                self.result.verified = Some(false);
                self.reply.add_note("the field went away before it could be read back");
                Ok(())
            }
        }
    }

    /// One-time-code boxes take a character or a few each, and pass the focus on.
    async fn spread_over_boxes(&mut self, first: &Element, entered: &str) -> Result<Option<String>> {
        let scene = self.scene().await?;
        let Some(start) = scene.tree.index_of(first.id).filter(|&at| !scene.tree[at].state.focused) else {
            return Ok(None);
        };
        let on_its_line = |it: &&Element| (it.bounds.y - first.bounds.y).abs() < first.bounds.height / 2.0;
        let mut joined = String::new();
        for field in
            scene.tree.elements()[start..].iter().filter(|it| it.is_typable()).take_while(on_its_line)
        {
            joined += &self.exec.surface.value(field.id).await?;
            if compare(entered, &joined) != Readback::Different {
                return Ok(Some(joined));
            }
        }
        Ok(None)
    }

    fn check_value(&mut self, field: &Element, entered: &str, held: &str) -> Result<()> {
        // A misspelt variable would go unnoticed in a password field.
        if entered.starts_with("${") && entered.ends_with('}') {
            self.reply.add_note("the text was entered as written, since no variable has that name");
        }
        let is_untold = held != entered && (held.is_empty() || is_masking(entered, held));
        if field.state.secret && !self.has_dom() && is_untold {
            self.result.verified = Some(false);
            self.reply.add_note("the field does not tell its password, so it was not read back");
            return Ok(());
        }
        if held != entered {
            self.note_held(field, entered, held);
        }
        let readback = compare(entered, held);
        debug!("reading {field} back gave {readback:?}");
        self.show_value(field, held);
        // A reformatted password is a wrong password.
        if readback == Readback::Same || (readback == Readback::Reformatted && !field.state.secret) {
            if field.state.secret {
                self.reply.add_note("the field holds the password, which replies do not show");
            }
            self.result.reformatted =
                self.result.reformatted.or((readback == Readback::Reformatted).then_some(true));
            return Ok(());
        }
        let message = match field.state.secret {
            true => format!("{field} does not hold the password that was entered"),
            false => format!("{field} holds {}, not {}", excerpt(held), excerpt(entered)),
        };
        let hint = match entered.starts_with(held) && !held.is_empty() {
            true => format!(
                "the field cut the text after {} character(s): it limits the length, or refuses what comes next",
                held.chars().count()
            ),
            false => "it was rejected or changed: enter what the field accepts".to_owned(),
        };
        Err(Error::new(Code::ValueMismatch, message).hint(hint))
    }

    pub(super) fn show_value(&mut self, field: &Element, held: &str) {
        self.result.value = (!field.state.secret).then(|| shortened(held, BRIEF_TEXT).into());
    }
}
