//! Errors for when macOS denies access to the screen, with the fix. macOS itself would drop the input silently.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;

use super::stack::Stack;
use crate::screen::{Handle, Layout, WindowKind};

/// ScreenCaptureKit's code for a permission that the user has not given.
const USER_DECLINED: isize = -3801;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// For elements and input.
    Accessibility,
    /// For pictures.
    ScreenRecording,
}

impl Permission {
    /// macOS grants a permission to `responsible_app`, the application that the command was started from.
    pub fn denied(self, responsible_app: Option<&str>) -> Error {
        let (name, pane, anchor) = match self {
            Self::Accessibility => ("Accessibility", "Accessibility", "Accessibility"),
            Self::ScreenRecording => ("Screen Recording", "Screen & System Audio Recording", "ScreenCapture"),
        };
        let responsible_app =
            responsible_app.map_or("the terminal or application that starts foveal".into(), excerpt);
        Error::new(Code::Denied, format!("macOS has not given the {name} permission to {responsible_app}")).hint(format!(
            "add it and switch it on in System Settings > Privacy & Security > {pane}, then `foveal close`; this opens \
             the pane: open 'x-apple.systempreferences:com.apple.preference.security?Privacy_{anchor}'"
        ))
    }
}

/// From the code and the words of ScreenCaptureKit's error.
pub fn capture_failed(code: isize, words: &str, responsible_app: Option<&str>) -> Error {
    if code == USER_DECLINED {
        return Permission::ScreenRecording.denied(responsible_app);
    }
    Error::new(Code::Unavailable, format!("macOS would not take a picture: {words} ({code})"))
        .hint("wake the display if it sleeps, and try again")
}

pub fn too_old_for_pictures() -> Error {
    Error::new(Code::Unsupported, "pictures of the desktop need macOS 14 or later")
        .hint("update macOS; elements, input and the browser work without")
}

/// What `CGSessionCopyCurrentDictionary` tells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Login {
    pub is_locked: bool,
    /// Another user has the screen.
    pub is_switched_out: bool,
    /// The process that has switched secure input on, as a password field does.
    pub secure_input: Option<u32>,
}

impl Login {
    pub fn require_screen(self) -> Result<()> {
        match (self.is_locked, self.is_switched_out) {
            (_, true) => Err(Error::new(Code::Denied, "another user, or the login window, has the screen")
                .hint("switch back to this user")),
            (true, _) => Err(Error::new(Code::Denied, "the screen is locked").hint("unlock it")),
            _ => Ok(()),
        }
    }

    /// Whether keys may be sent now. `name_of` names a process.
    pub fn require_keyboard(
        self,
        stack: &Stack,
        layout: &Layout,
        only_to: Option<Handle>,
        name_of: impl FnOnce(u32) -> String,
    ) -> Result<()> {
        let mut windows = layout.all().iter();
        let pid = layout.active_window().and_then(|it| it.pid);
        if only_to.is_some() && only_to != layout.active {
            return Err(Error::new(
                Code::Covered,
                "the window does not have the keyboard, so no more keys were sent",
            )
            .hint("`list` shows which has; `look` shows what has arrived"));
        }
        let menu = windows.find(|it| it.kind == WindowKind::Popup && it.modal && it.pid != pid);
        if let Some(menu) = menu.filter(|_| only_to.is_some()) {
            let message = format!("{} has a menu open, which takes all keys", excerpt(&menu.class));
            return Err(Error::new(Code::Covered, message).hint("close it first: `press Escape --desktop`"));
        }
        // Secure input hides keys from listeners and stops none, and it is often left on for days. Only another
        // process's window on top means that someone is being asked for a password.
        let is_asking = |&holder: &u32| Some(holder) != pid && stack.shows_over(holder, layout.active);
        match self.secure_input.filter(is_asking) {
            Some(holder) => Err(Error::new(
                Code::Denied,
                format!("{} (pid {holder}) holds the keyboard for secure input", excerpt(&name_of(holder))),
            )
            .hint("answer its password prompt; `set-value` needs no keys")),
            None => Ok(()),
        }
    }
}
