//! What the system's hooks tell: which WinEvents count as activity, and which keys say stop.

use crate::activity::{ActivityEvent, EventDetail};
use crate::screen::{Handle, Signal};

/// The `EVENT_SYSTEM_` and `EVENT_OBJECT_` numbers that are listened to.
pub const RANGES: [(u32, u32); 2] = [(0x0002, 0x0017), (0x8000, 0x8018)];
/// Marks foveal's own input, in `dwExtraInfo`.
pub const OWN_INPUT: usize = 0x666f_7665;

const FOREGROUND: u32 = 0x0003;
const MINIMISING: [u32; 2] = [0x0016, 0x0017];
const SHOWING: [u32; 4] = [0x8002, 0x8003, 0x8017, 0x8018];
const OBJID_WINDOW: i32 = 0;
const OBJID_CARET: i32 = -8;
const OBJID_CURSOR: i32 = -9;

#[derive(Debug, Clone, Copy)]
pub struct WinEvent {
    pub number: u32,
    pub pid: u32,
    pub window: Handle,
    pub is_top_level: bool,
    pub object: i32,
    pub child: i32,
}

impl WinEvent {
    /// A window that moves or is renamed counts as an element, so that one which never rests is not waited for.
    pub fn event(self) -> Option<ActivityEvent> {
        let Self { number, pid, window, is_top_level, object, child } = self;
        let comes_or_goes = number == FOREGROUND || MINIMISING.contains(&number) || SHOWING.contains(&number);
        match object {
            OBJID_CARET | OBJID_CURSOR => None,
            OBJID_WINDOW if is_top_level && child == 0 && comes_or_goes => Some(ActivityEvent::Windows),
            _ => Some(ActivityEvent::Element {
                application: pid.to_string().into(),
                element: format!("{window} {object} {child}").into(),
                detail: EventDetail::Nothing,
            }),
        }
    }
}

/// Returns the stop signal that a key press stands for, if any.
pub fn stop_signal(virtual_key: u32, extra_info: usize, holds_ctrl_and_alt: bool) -> Option<Signal> {
    match virtual_key {
        _ if extra_info == OWN_INPUT => None,
        0x13 => Some(Signal::Key("Pause")),
        0x1b if holds_ctrl_and_alt => Some(Signal::Key("Ctrl+Alt+Escape")),
        _ => None,
    }
}
