//! MSAA's roles and states as a `Widget`.

use foveal_core::geometry::Rect;

use super::classes::without_shortcut;
use super::widget::{CheckState, Kind, Widget};

/// A child window's frame. Windows are found by enumeration, so it is not followed.
pub const ROLE_WINDOW: u32 = 9;

const UNAVAILABLE: u32 = 0x1;
const SELECTED: u32 = 0x2;
const FOCUSED: u32 = 0x4;
const PRESSED: u32 = 0x8;
const CHECKED: u32 = 0x10;
const MIXED: u32 = 0x20;
const READONLY: u32 = 0x40;
const HOT_TRACKED: u32 = 0x80;
const EXPANDED: u32 = 0x200;
const COLLAPSED: u32 = 0x400;
const INVISIBLE: u32 = 0x8000;
const OFFSCREEN: u32 = 0x1_0000;
const FOCUSABLE: u32 = 0x10_0000;
const SELECTABLE: u32 = 0x20_0000;
const PROTECTED: u32 = 0x2000_0000;
const HAS_POPUP: u32 = 0x4000_0000;

/// MSAA does not tell how many lines a field takes.
const TALLEST_SINGLE_LINE: f64 = 64.0;

/// What `IAccessible` tells of an object.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub role: u32,
    pub state: u32,
    pub name: String,
    pub value: Option<String>,
    pub bounds: Rect,
}

impl Facts {
    fn has(&self, state: u32) -> bool {
        self.state & state != 0
    }

    /// What is scrolled out of view is "invisible" too, but "offscreen" as well.
    pub fn is_hidden(&self) -> bool {
        self.has(INVISIBLE) && !self.has(OFFSCREEN)
    }

    /// By the `ROLE_SYSTEM_` numbers.
    fn kind(&self) -> Kind {
        match self.role {
            1 => Kind::TitleBar,
            2 => Kind::MenuBar,
            3..=7 | 19 | 21 | 39 | 59 => Kind::Decoration,
            8 => Kind::Alert,
            11 => Kind::Menu,
            12 => Kind::MenuItem,
            13 | 31 => Kind::ToolTip,
            15 if self.has(READONLY) => Kind::Page,
            18 => Kind::Dialog,
            22 => Kind::ToolBar,
            23 => Kind::StatusBar,
            24 => Kind::Table,
            25 | 26 => Kind::Header,
            28 => Kind::Row,
            29 => Kind::Cell,
            30 => Kind::Link,
            33 | 35 => Kind::List,
            34 | 36 => Kind::Item,
            37 => Kind::Tab,
            17 | 40 | 53 | 54 => Kind::Image,
            41 => Kind::Text,
            // Gecko's plain text has a field's role.
            42 if self.has(READONLY) && !self.has(FOCUSABLE) && self.value.is_none() => Kind::Text,
            15 | 42 | 50 | 63 => Kind::Edit,
            43 | 56..=58 | 62 | 64 => Kind::Button,
            44 => Kind::CheckBox,
            45 => Kind::Radio,
            46 | 47 => Kind::ComboBox,
            48 => Kind::Progress,
            49 | 51 => Kind::Slider,
            52 => Kind::Spinner,
            _ => Kind::Group,
        }
    }

    /// An object has no id, so its key is made of its `place` among its ancestors' children.
    pub fn widget(&self, place: &str) -> Widget {
        let kind = self.kind();
        let is_an_item = matches!(kind, Kind::Item | Kind::Row | Kind::MenuItem | Kind::Tab);
        let is_ticked = self.has(CHECKED) || (kind == Kind::Button && self.has(PRESSED));
        let opens = self.has(EXPANDED | COLLAPSED) || (kind == Kind::MenuItem && self.has(HAS_POPUP));
        Widget {
            // Items change places, and an id must not pass from one to another.
            key: format!("{place} {} {}", self.role, if is_an_item { &self.name } else { "" }),
            kind,
            name: if kind == Kind::MenuItem { without_shortcut(&self.name) } else { &self.name }.into(),
            // That of a tree's item is its depth.
            value: self.value.clone().filter(|_| !is_an_item),
            bounds: self.bounds,
            check_state: match kind {
                _ if self.has(MIXED) => Some(CheckState::Mixed),
                _ if is_ticked => Some(CheckState::On),
                Kind::CheckBox | Kind::Radio => Some(CheckState::Off),
                _ => None,
            },
            selected: (self.has(SELECTABLE | SELECTED) || kind == Kind::Tab)
                .then(|| self.has(SELECTED))
                .filter(|_| is_an_item && kind != Kind::MenuItem),
            expanded: opens.then(|| self.has(EXPANDED)),
            is_disabled: self.has(UNAVAILABLE),
            is_focused: self.has(FOCUSED) || (kind == Kind::MenuItem && self.has(HOT_TRACKED)),
            is_readonly: self.has(READONLY),
            is_secret: self.has(PROTECTED),
            is_multiline: self.bounds.height > TALLEST_SINGLE_LINE,
            is_offscreen: self.has(OFFSCREEN),
            ..Widget::default()
        }
    }
}
