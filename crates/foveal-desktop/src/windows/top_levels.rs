//! Top-level windows by their classes, styles and owners: which count, of what kind, and which are modal.

use foveal_core::geometry::Rect;

use crate::screen::{Handle, NativeWindow, WindowKind};

pub const WS_POPUP: u32 = 0x8000_0000;
pub const WS_MINIMIZE: u32 = 0x2000_0000;
pub const WS_DISABLED: u32 = 0x0800_0000;
pub const WS_CAPTION: u32 = 0x00c0_0000;
pub const WS_EX_TRANSPARENT: u32 = 0x20;
pub const WS_EX_TOOLWINDOW: u32 = 0x80;
pub const WS_EX_LAYERED: u32 = 0x8_0000;
pub const WS_EX_NOACTIVATE: u32 = 0x800_0000;

pub const DIALOG: &str = "#32770";
/// ApplicationFrameHost draws the frame of a Store application, whose own window lies inside.
pub const STORE_FRAME: &str = "ApplicationFrameWindow";
pub const STORE_WINDOW: &str = "Windows.UI.Core.CoreWindow";
/// While one of these is open, it takes all input.
const MENUS: [&str; 2] = ["#32768", "ComboLBox"];
const SHELL: [&str; 4] = ["Shell_TrayWnd", "Shell_SecondaryTrayWnd", "Progman", "WorkerW"];
/// "Ghost" is the system's stand-in for a window that hangs.
const IGNORED_CLASSES: [&str; 4] = ["SysShadow", "Ghost", "IME", "MSCTFIME UI"];
/// A window no thicker is another's glow, or a program's letter box.
const THICKEST_DECORATION: f64 = 12.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Cloak {
    #[default]
    None,
    /// It is on another virtual desktop, or its Store application is suspended.
    ByTheShell,
    ByItself,
}

/// A window with `WS_VISIBLE`.
#[derive(Debug, Clone, Default)]
pub struct TopLevel {
    pub handle: Handle,
    pub pid: u32,
    pub thread: u32,
    /// The process of the Store window inside it.
    pub guest: Option<u32>,
    pub class: String,
    pub title: String,
    pub style: u32,
    pub extended_style: u32,
    pub owner: Option<Handle>,
    pub cloak: Cloak,
    /// With the unseen border that it is resized by. For one that is minimised, where it would be restored to.
    pub rect: Rect,
    /// What the compositor draws, if it tells.
    pub frame: Option<Rect>,
}

impl TopLevel {
    fn is_disabled(&self) -> bool {
        self.style & WS_DISABLED != 0
    }

    fn counts(&self) -> bool {
        let is_suspended =
            self.cloak == Cloak::ByTheShell && [STORE_FRAME, STORE_WINDOW].contains(&&*self.class);
        let is_decoration =
            self.rect.width.min(self.rect.height) <= THICKEST_DECORATION && !MENUS.contains(&&*self.class);
        !(is_suspended
            || is_decoration
            || self.cloak == Cloak::ByItself
            || IGNORED_CLASSES.contains(&&*self.class))
    }

    /// A minimised Store application's window is taken out of its frame, and keeps the title.
    fn process(&self, all: &[TopLevel]) -> u32 {
        let is_its_own = |it: &&TopLevel| it.class == STORE_WINDOW && it.title == self.title;
        let minimised_guest =
            || all.iter().find(is_its_own).filter(|_| self.class == STORE_FRAME).map(|it| it.pid);
        self.guest.or_else(minimised_guest).unwrap_or(self.pid)
    }
}

struct Stack<'a> {
    /// From the bottom to the top.
    shown: Vec<&'a TopLevel>,
    active: Option<Handle>,
}

impl<'a> Stack<'a> {
    /// Some toolkits give every window an owner that is never shown. That does not count as one.
    fn owner_of(&self, window: &TopLevel) -> Option<&'a TopLevel> {
        self.shown.iter().copied().find(|it| Some(it.handle) == window.owner)
    }

    /// Whether it is a dialog is decided later.
    fn kind_of(&self, window: &TopLevel) -> WindowKind {
        let has = |flags: u32| window.extended_style & flags != 0;
        let is_bare = window.style & WS_POPUP != 0 && window.style & WS_CAPTION != WS_CAPTION;
        let is_managed = self.active == Some(window.handle) || window.class == DIALOG;
        match &*window.class {
            class if MENUS.contains(&class) => WindowKind::Popup,
            class if SHELL.contains(&class) => WindowKind::Shell,
            "tooltips_class32" => WindowKind::Notice,
            _ if has(WS_EX_TRANSPARENT) && has(WS_EX_LAYERED) => WindowKind::Notice,
            _ if is_bare && has(WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE) && !is_managed => {
                let has_sibling = |it: &&TopLevel| it.thread == window.thread && it.handle != window.handle;
                let belongs = self.owner_of(window).is_some() || self.shown.iter().any(has_sibling);
                if belongs { WindowKind::Popup } else { WindowKind::Utility }
            }
            _ if has(WS_EX_TOOLWINDOW) => WindowKind::Utility,
            _ => WindowKind::Normal,
        }
    }

    fn can_block(&self, window: &TopLevel) -> bool {
        matches!(self.kind_of(window), WindowKind::Normal | WindowKind::Utility)
    }

    /// The window that has to be answered before this disabled one takes input again.
    fn blocker_of(&self, window: &TopLevel) -> Option<Handle> {
        let others = || self.shown.iter().filter(|it| it.handle != window.handle && self.can_block(it));
        let owns = |owner: &TopLevel, it: &TopLevel| it.owner == Some(owner.handle);
        let is_in_use = |it: &&&TopLevel| !it.is_disabled() || others().any(|next| owns(it, next));
        // A palette of the same owner may stay enabled beside the dialog.
        let rank = |it: &&&TopLevel| (self.kind_of(it) == WindowKind::Normal, it.class == DIALOG);
        let owned = others().filter(|it| owns(window, it)).filter(is_in_use).max_by_key(rank);
        // A task-modal message box has no owner, and disables all windows of its thread.
        let of_its_thread =
            || others().filter(|it| it.thread == window.thread && !it.is_disabled()).max_by_key(rank);
        owned.or_else(of_its_thread).map(|it| it.handle)
    }
}

/// `all` and the result go from the bottom to the top. `program` names a process.
pub fn native_windows(
    all: &[TopLevel],
    active: Option<Handle>,
    mut program: impl FnMut(u32) -> String,
) -> Vec<NativeWindow> {
    let stack = Stack { shown: all.iter().filter(|it| it.counts()).collect(), active };
    let blocked = stack.shown.iter().filter(|it| it.is_disabled() && stack.can_block(it));
    let modals: Vec<Handle> = blocked.filter_map(|it| stack.blocker_of(it)).collect();
    let native = |&window: &&TopLevel| {
        let (owner, is_modal) = (stack.owner_of(window), modals.contains(&window.handle));
        let has_sibling = || {
            let is_main = |it: &&&TopLevel| it.class != DIALOG && stack.kind_of(it) == WindowKind::Normal;
            stack.shown.iter().filter(is_main).any(|it| it.pid == window.pid)
        };
        let kind = match stack.kind_of(window) {
            _ if is_modal => WindowKind::Dialog,
            // A program whose only window is a dialog has that for its main one.
            WindowKind::Normal if owner.is_some() || (window.class == DIALOG && has_sibling()) => {
                WindowKind::Dialog
            }
            kind => kind,
        };
        // A browser's file dialog is another process's, and blocks the browser all the same.
        let blocked_owner = |it: &&TopLevel| stack.owner_of(it).filter(|_| modals.contains(&it.handle));
        let blocked_root = std::iter::successors(Some(window), blocked_owner).take(all.len()).last();
        let pid = blocked_root.unwrap_or(window).process(all);
        let is_minimised = window.style & WS_MINIMIZE != 0;
        NativeWindow {
            handle: window.handle,
            pid: Some(pid),
            title: window.title.clone(),
            class: program(pid),
            kind,
            canvas: window.rect,
            bounds: window.frame.filter(|it| !it.is_empty() && !is_minimised).unwrap_or(window.rect),
            modal: is_modal || MENUS.contains(&&*window.class),
            owner: owner.map(|it| it.handle),
            hidden: is_minimised || window.cloak != Cloak::None,
            knows_its_place: true,
        }
    };
    stack.shown.iter().map(native).collect()
}
