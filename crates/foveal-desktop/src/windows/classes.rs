//! The system's own controls, known by their window classes and styles.

use foveal_core::geometry::Rect;
use foveal_core::labels::WIDEST_LABEL_GAP;

use super::top_levels::WS_DISABLED;
use super::widget::{CheckState, Kind, Widget};

const BS_PUSHLIKE: u32 = 0x1000;
const SS_NOPREFIX: u32 = 0x80;
const ES_MULTILINE: u32 = 0x4;
const ES_PASSWORD: u32 = 0x20;
const ES_READONLY: u32 = 0x800;
const CBS_OWNERDRAW: u32 = 0x30;
const CBS_HASSTRINGS: u32 = 0x200;
const LBS_OWNERDRAW: u32 = 0x30;
const LBS_HASSTRINGS: u32 = 0x40;
const LBS_MULTIPLE: u32 = 0x808;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    PushButton,
    /// One that is `automatic` ticks itself. For any other, its parent does.
    CheckBox {
        automatic: bool,
        states: u8,
    },
    Radio {
        automatic: bool,
    },
    /// A button of Windows Forms, whose style tells nothing.
    FormsButton,
    GroupBox,
    Label,
    Picture,
    Separator,
    Link,
    Edit,
    /// One that is drawn by its owner may keep no `strings`.
    ComboBox {
        strings: bool,
    },
    ListBox {
        strings: bool,
        multiple: bool,
    },
    ListView,
    TreeView,
    Header,
    Tabs,
    ToolBar,
    StatusBar,
    TrackBar,
    Progress,
    Menu,
    Unknown,
}

impl Class {
    pub fn of(name: &str, style: u32) -> Self {
        let name = name.to_ascii_lowercase();
        // Such as "WindowsForms10.EDIT.app.0.141b42a".
        let inner = name.strip_prefix("windowsforms10.").and_then(|it| it.split('.').next());
        match (inner.unwrap_or(&name), style & 0xf) {
            ("button", 7) => Self::GroupBox,
            ("button", _) if inner.is_some() => Self::FormsButton,
            ("button", kind @ (2 | 3)) => Self::CheckBox { automatic: kind == 3, states: 2 },
            ("button", kind @ (5 | 6)) => Self::CheckBox { automatic: kind == 6, states: 3 },
            ("button", kind @ (4 | 9)) => Self::Radio { automatic: kind == 9 },
            ("button", _) => Self::PushButton,
            ("static", _) => match style & 0x1f {
                0x3 | 0xe | 0xf => Self::Picture,
                0x4..=0x9 | 0x10..=0x12 => Self::Separator,
                _ => Self::Label,
            },
            ("edit" | "richedit" | "richedit20a" | "richedit20w" | "richedit50w", _) => Self::Edit,
            ("combobox", _) => {
                Self::ComboBox { strings: style & CBS_OWNERDRAW == 0 || style & CBS_HASSTRINGS != 0 }
            }
            ("comboboxex32", _) => Self::ComboBox { strings: true },
            ("listbox" | "combolbox", _) => Self::ListBox {
                strings: style & LBS_OWNERDRAW == 0 || style & LBS_HASSTRINGS != 0,
                multiple: style & LBS_MULTIPLE != 0,
            },
            ("scrollbar" | "msctls_updown32", _) => Self::Separator,
            ("syslink", _) => Self::Link,
            ("syslistview32", _) => Self::ListView,
            ("systreeview32", _) => Self::TreeView,
            ("sysheader32", _) => Self::Header,
            ("systabcontrol32", _) => Self::Tabs,
            ("toolbarwindow32", _) => Self::ToolBar,
            ("msctls_statusbar32", _) => Self::StatusBar,
            ("msctls_trackbar32", _) => Self::TrackBar,
            ("msctls_progress32", _) => Self::Progress,
            ("#32768", _) => Self::Menu,
            _ => Self::Unknown,
        }
    }

    /// What the class and the style tell, with the window's own `text`. States and items are left to messages.
    pub fn widget(self, style: u32, text: &str) -> Widget {
        let (kind, name) = match self {
            Self::CheckBox { .. } | Self::Radio { .. } if style & BS_PUSHLIKE != 0 => {
                (Kind::Button, without_mnemonic(text))
            }
            Self::PushButton | Self::FormsButton => (Kind::Button, without_mnemonic(text)),
            Self::CheckBox { .. } => (Kind::CheckBox, without_mnemonic(text)),
            Self::Radio { .. } => (Kind::Radio, without_mnemonic(text)),
            Self::Label if style & SS_NOPREFIX != 0 => (Kind::Text, text.into()),
            Self::Label => (Kind::Text, without_mnemonic(text)),
            Self::GroupBox => (Kind::Group, without_mnemonic(text)),
            Self::Link => (Kind::Link, without_anchors(text)),
            Self::Picture => (Kind::Image, String::new()),
            Self::Separator => (Kind::Decoration, String::new()),
            Self::Edit => (Kind::Edit, String::new()),
            Self::ComboBox { .. } => (Kind::ComboBox, String::new()),
            Self::ListBox { .. } | Self::ListView | Self::TreeView => (Kind::List, String::new()),
            Self::ToolBar => (Kind::ToolBar, String::new()),
            Self::StatusBar => (Kind::StatusBar, String::new()),
            Self::TrackBar => (Kind::Slider, String::new()),
            Self::Progress => (Kind::Progress, String::new()),
            Self::Menu => (Kind::Menu, String::new()),
            Self::Header | Self::Tabs | Self::Unknown => (Kind::Group, String::new()),
        };
        let is_an_edit_with = |flag: u32| self == Self::Edit && style & flag != 0;
        Widget {
            kind,
            name,
            is_disabled: style & WS_DISABLED != 0,
            is_readonly: is_an_edit_with(ES_READONLY),
            is_secret: is_an_edit_with(ES_PASSWORD),
            is_multiline: is_an_edit_with(ES_MULTILINE),
            is_listed: matches!(
                self,
                Self::ComboBox { strings: true } | Self::ListBox { strings: true, multiple: false }
            ),
            ..Widget::default()
        }
    }
}

/// One item of an `HMENU`, with its `MFT_` type and `MFS_` state.
pub fn menu_item(text: &str, kind: u32, state: u32, has_submenu: bool, bounds: Rect) -> Widget {
    const SEPARATOR: u32 = 0x800;
    const DISABLED: u32 = 0x3;
    const CHECKED: u32 = 0x8;
    const HIGHLIGHTED: u32 = 0x80;
    Widget {
        kind: if kind & SEPARATOR == 0 { Kind::MenuItem } else { Kind::Decoration },
        name: without_mnemonic(without_shortcut(text)),
        bounds,
        check_state: (state & CHECKED != 0).then_some(CheckState::On),
        expanded: has_submenu.then_some(false),
        is_disabled: state & DISABLED != 0,
        is_focused: state & HIGHLIGHTED != 0,
        ..Widget::default()
    }
}

/// By the system's convention, a field is named by the text that comes before it in the tab order.
pub fn label_fields(siblings: &mut [Widget]) {
    for at in 1..siblings.len() {
        let (label, field) = (&siblings[at - 1], &siblings[at]);
        let is_a_field =
            matches!(field.kind, Kind::Edit | Kind::ComboBox | Kind::List | Kind::Slider | Kind::Progress);
        let is_beside = label.bounds.gap_to(&field.bounds) <= WIDEST_LABEL_GAP
            && label.bounds.x < field.bounds.right()
            && label.bounds.y < field.bounds.bottom();
        if is_a_field && field.name.is_empty() && label.kind == Kind::Text && is_beside {
            siblings[at].name = label.name.clone();
        }
    }
}

/// A menu item has its shortcut after a tab.
pub fn without_shortcut(text: &str) -> &str {
    text.split(['\t', '\u{8}']).next().unwrap_or(text)
}

/// "&" marks the letter to underline, and "&&" is an ampersand.
pub fn without_mnemonic(text: &str) -> String {
    text.split("&&").map(|part| part.replace('&', "")).collect::<Vec<_>>().join("&")
}

fn without_anchors(text: &str) -> String {
    let mut parts = text.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('>') {
            Some((tag, rest)) if matches!(tag.split(' ').next(), Some("a" | "A" | "/a" | "/A")) => {
                plain += rest
            }
            _ => plain += &format!("<{part}"),
        }
    }
    plain
}
