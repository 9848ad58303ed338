//! What UI Automation, MSAA and a control's own messages can all tell of one object.

use std::ops::Range;

use foveal_core::element::ScrollState;
use foveal_core::geometry::{Point, Rect};

use crate::screen::Handle;

/// A list of no more rows is read whole.
pub const MAX_ROWS: usize = 300;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Button,
    Link,
    CheckBox,
    Radio,
    ComboBox,
    Edit,
    Spinner,
    Slider,
    Progress,
    Terminal,
    Text,
    Heading,
    Image,
    /// It draws itself, and tells nothing of what it shows.
    Canvas,
    List,
    /// Of a list or a tree.
    Item,
    Table,
    Row,
    Cell,
    Header,
    Menu,
    MenuBar,
    MenuItem,
    Tab,
    ToolBar,
    StatusBar,
    ToolTip,
    TitleBar,
    /// A scroll bar, a separator or a grip.
    Decoration,
    /// A web page.
    Page,
    Dialog,
    AlertDialog,
    Alert,
    Form,
    #[default]
    Group,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckState {
    Off,
    On,
    Mixed,
}

impl CheckState {
    /// UI Automation's `ToggleState` and a button's `BST_` states count alike.
    pub fn numbered(number: i64) -> Self {
        match number {
            0 => Self::Off,
            1 => Self::On,
            _ => Self::Mixed,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Widget {
    pub key: String,
    pub kind: Kind,
    /// The window that it is, if it is one.
    pub handle: Option<Handle>,
    pub name: String,
    pub help: String,
    pub value: Option<String>,
    pub bounds: Rect,
    pub check_state: Option<CheckState>,
    pub selected: Option<bool>,
    pub expanded: Option<bool>,
    pub scroll: Option<ScrollState>,
    /// The rows among its children and how many it has in all, if some are left out.
    pub rows: Option<(Range<usize>, usize)>,
    pub is_disabled: bool,
    pub is_focused: bool,
    pub is_readonly: bool,
    pub is_secret: bool,
    pub is_multiline: bool,
    /// Its options can be read and chosen without opening it.
    pub is_listed: bool,
    pub is_pressable: bool,
    pub is_modal: bool,
    /// Scrolled out of view, or not drawn at all.
    pub is_offscreen: bool,
    pub children: Vec<Widget>,
}

impl Widget {
    pub fn new(key: String, kind: Kind, name: String, bounds: Rect) -> Self {
        Self { key, kind, name, bounds, ..Self::default() }
    }

    /// Whether it or anything in it passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|it| it.any(test))
    }

    /// Whether it holds more than the frame that the system gives every window.
    pub fn has_content(&self) -> bool {
        self.children.iter().any(|child| match child.kind {
            Kind::TitleBar | Kind::Decoration => false,
            Kind::Group | Kind::Canvas => child.has_content(),
            _ => true,
        })
    }
}

/// Rows of one height in a box that scrolls by whole rows.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    pub top: usize,
    pub total: usize,
    pub height: f64,
    /// The height that the box has for them.
    pub room: f64,
}

impl Rows {
    fn per_page(&self) -> usize {
        (self.room / self.height.max(1.0)).max(1.0) as usize
    }

    /// The highest `top` that it can have.
    pub fn last_top(&self) -> usize {
        self.total.saturating_sub(self.per_page())
    }

    /// All of a short list, and those in view of a long one.
    pub fn to_read(&self) -> Range<usize> {
        match self.total <= MAX_ROWS {
            true => 0..self.total,
            false => self.top.min(self.total)..(self.top + self.per_page().min(MAX_ROWS) + 1).min(self.total),
        }
    }

    pub fn apply_to(&self, list: &mut Widget) {
        let down = |rows: usize| Point { x: 0.0, y: rows as f64 * self.height };
        list.scroll = Some(ScrollState { offset: down(self.top), range: down(self.last_top()) })
            .filter(|it| it.range.y > 0.0);
        list.rows = (self.total > MAX_ROWS).then(|| (self.to_read(), self.total));
    }
}

/// Controls end their lines with CR LF, and rich ones with CR.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn with_carriage_returns(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
