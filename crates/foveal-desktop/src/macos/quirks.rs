//! Quirks of an application that can be told from its bundle.

use std::path::Path;
use std::time::Duration;

const TERMINALS: [&str; 4] =
    ["com.apple.Terminal", "com.googlecode.iterm2", "com.mitchellh.ghostty", "net.kovidgoyal.kitty"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Quirks {
    /// Whether it is based on Chromium, as Electron is. It then exposes no page until it is asked to.
    pub is_chromium: bool,
    /// Whether it is a terminal, whose text area is not a field.
    pub is_terminal: bool,
}

impl Quirks {
    pub fn of(identifier: &str, bundle: Option<&Path>) -> Self {
        let frameworks = bundle.and_then(|it| it.join("Contents/Frameworks").read_dir().ok());
        // Each maker renames the framework, but not this file in it.
        let is_chromium = frameworks
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| it.path().join("Resources/resources.pak").exists());
        Self { is_chromium, is_terminal: TERMINALS.contains(&identifier) }
    }

    /// Nothing tells when an application has taken input off its queue, and Chromium tells of changes late.
    pub fn event_latency(self) -> Duration {
        Duration::from_millis(if self.is_chromium { 400 } else { 100 })
    }
}
