//! Pastes and copies text through the clipboard, and then puts back what the user had there.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::ElementId;
use foveal_core::error::Result;
use foveal_core::keys::{Chord, Key, Modifier};

use super::DesktopSurface;
use crate::desktop::Desktop;
use crate::screen::ClipboardFormats;

/// An application fetches the text some time after the key, and must not get the user's own instead.
const LONGEST_TO_FETCH: Duration = Duration::from_secs(2);

/// The clipboard's earlier content. It is put back even if the command is cancelled.
struct SavedClipboard {
    desktop: Arc<Desktop>,
    formats: Option<ClipboardFormats>,
}

impl SavedClipboard {
    async fn restore(mut self) -> Result<()> {
        self.desktop.screen.restore_clipboard(self.formats.take().unwrap_or_default()).await
    }
}

impl Drop for SavedClipboard {
    fn drop(&mut self) {
        let Some(formats) = self.formats.take() else { return };
        let desktop = self.desktop.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LONGEST_TO_FETCH).await;
            desktop.screen.restore_clipboard(formats).await
        });
    }
}

impl DesktopSurface {
    /// Puts the text on the clipboard, and waits until the application has answered the shortcut.
    async fn press_with_clipboard(&self, text: &str, chord: &Chord) -> Result<SavedClipboard> {
        let screen = &self.desktop.screen;
        let saved =
            SavedClipboard { desktop: self.desktop.clone(), formats: Some(screen.save_clipboard().await?) };
        screen.set_clipboard(text).await?;
        // The application learns of the new owner from an event.
        self.await_quiet(LONGEST_TO_FETCH).await?;
        self.snapshot().await?;
        self.expect_response(false);
        self.send_chord(chord).await?;
        self.settle_within(LONGEST_TO_FETCH, LONGEST_TO_FETCH).await?;
        Ok(saved)
    }

    pub(super) async fn paste(&self, id: ElementId, text: &str) -> Result<()> {
        let (snapshot, index) = self.find(id)?;
        let is_a_terminal = snapshot.tree[index].subrole == "terminal" && !cfg!(target_os = "macos");
        let modifiers =
            [Modifier::PRIMARY].into_iter().chain(is_a_terminal.then_some(Modifier::Shift)).collect();
        self.press_with_clipboard(text, &Chord { modifiers, key: Key::Char('v') }).await?.restore().await
    }

    /// Returns what the focused field has selected.
    pub(super) async fn copy(&self) -> Result<String> {
        let chord = Chord { modifiers: vec![Modifier::PRIMARY], key: Key::Char('c') };
        let saved = self.press_with_clipboard("", &chord).await?;
        let copied = self.desktop.screen.clipboard().await?;
        saved.restore().await.map(|()| copied.unwrap_or_default())
    }
}
