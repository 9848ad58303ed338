//! Errors for the cases where Windows would drop foveal's input silently.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;

/// The integrity level of a program that runs as administrator.
const HIGH: u32 = 0x3000;
const SYSTEM: u32 = 0x4000;

/// The state of the login that foveal runs in.
#[derive(Debug, Clone, Default)]
pub struct Login {
    pub is_locked: bool,
    pub is_disconnected: bool,
    /// The name of foveal's own desktop.
    pub own_desktop: String,
    /// The name of the desktop that has the screen and the keyboard. `None` for a secure one, which cannot be opened.
    pub input_desktop: Option<String>,
}

impl Login {
    pub fn check(&self) -> Result<()> {
        let (message, hint) = match &self.input_desktop {
            _ if self.is_disconnected => {
                ("the remote session is disconnected, so it has no screen".into(), "connect to it again")
            }
            _ if self.is_locked => ("the screen is locked".into(), "unlock it, and try again"),
            Some(name) if name.eq_ignore_ascii_case(&self.own_desktop) => return Ok(()),
            Some(name) if !name.eq_ignore_ascii_case("Winlogon") => (
                format!(
                    "the desktop {} has the screen and the keyboard, and foveal runs on {}",
                    excerpt(name),
                    excerpt(&self.own_desktop)
                ),
                "end the screen saver, or `close` the session and start it from the desktop that is shown",
            ),
            _ => (
                "a secure desktop is shown (a UAC prompt, the sign-in screen or Ctrl+Alt+Del), or this login has no screen".into(),
                "a person has to answer it; a service or an SSH login cannot reach the desktop",
            ),
        };
        Err(Error::new(Code::Denied, message).hint(hint))
    }
}

/// What is known of another program's rights.
#[derive(Debug, Clone, Copy)]
pub enum Rights {
    /// Its integrity level.
    Level(u32),
    /// Its token is closed to us. A message to its window was refused, or was not.
    Hidden { refuses_messages: bool },
}

/// Windows keeps input and messages from a program of a higher integrity level.
pub fn check_rights(own_level: u32, theirs: Rights, program: impl FnOnce() -> String) -> Result<()> {
    let reason = match theirs {
        Rights::Level(level) if level <= own_level => return Ok(()),
        Rights::Hidden { refuses_messages: false } => return Ok(()),
        Rights::Level(SYSTEM..) => "runs as the system",
        Rights::Level(HIGH..) => "is elevated (it runs as administrator)",
        _ => "has a higher integrity level than foveal",
    };
    let message = format!("{} {reason}, so Windows keeps foveal from its windows", excerpt(&program()));
    Err(Error::new(Code::Denied, message)
        .hint("start it without elevation, or `close` the session and run foveal as administrator"))
}

/// Describes which windows input can reach, for `doctor`.
pub fn describe_reach(own_level: u32) -> &'static str {
    if own_level >= HIGH { "elevated windows too" } else { "but not to elevated windows" }
}
