//! Elements as UI Automation's cache would hold them, and top-level windows as Win32 would list them.

use std::sync::atomic::{AtomicU32, Ordering};

use foveal_core::geometry::Rect;
use foveal_desktop::screen::Handle;
use foveal_desktop::windows::top_levels::{TopLevel, WS_CAPTION, WS_POPUP};
use foveal_desktop::windows::uia::{Properties, Property, Value};
use foveal_desktop::windows::widget::Widget;

pub const BUTTON: i32 = 50000;
pub const CHECK_BOX: i32 = 50002;
pub const COMBO_BOX: i32 = 50003;
pub const EDIT: i32 = 50004;
pub const HYPERLINK: i32 = 50005;
pub const LIST_ITEM: i32 = 50007;
pub const LIST: i32 = 50008;
pub const MENU: i32 = 50009;
pub const MENU_BAR: i32 = 50010;
pub const MENU_ITEM: i32 = 50011;
pub const RADIO_BUTTON: i32 = 50013;
pub const SCROLL_BAR: i32 = 50014;
pub const SLIDER: i32 = 50015;
pub const TAB_ITEM: i32 = 50019;
pub const TEXT: i32 = 50020;
pub const TREE_ITEM: i32 = 50024;
pub const DOCUMENT: i32 = 50030;
pub const WINDOW: i32 = 50032;
pub const PANE: i32 = 50033;
pub const TITLE_BAR: i32 = 50037;

#[derive(Clone)]
pub struct FakeElement {
    properties: Properties,
    children: Vec<FakeElement>,
}

pub fn ui(control_type: i32, name: &str, bounds: [i32; 4]) -> FakeElement {
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    let id = LAST_ID.fetch_add(1, Ordering::Relaxed);
    FakeElement { properties: Properties::default(), children: Vec::new() }
        .with(Property::RuntimeId, Value::Numbers(vec![42.0, id.into()]))
        .with(Property::BoundingRectangle, Value::Numbers(bounds.map(f64::from).into()))
        .number(Property::ControlType, control_type)
        .text(Property::Name, name)
}

pub fn button(name: &str, x: i32, y: i32) -> FakeElement {
    ui(BUTTON, name, [x, y, 80, 24])
}

pub fn field(name: &str, x: i32, y: i32) -> FakeElement {
    ui(EDIT, name, [x, y, 200, 24]).text(Property::ValueValue, "").flag(Property::ValueIsReadOnly, false)
}

impl FakeElement {
    pub fn with(mut self, property: Property, value: Value) -> Self {
        self.properties.0.insert(property, value);
        self
    }

    pub fn flag(self, property: Property, flag: bool) -> Self {
        self.with(property, Value::Flag(flag))
    }

    pub fn number(self, property: Property, number: impl Into<f64>) -> Self {
        self.with(property, Value::Number(number.into()))
    }

    pub fn text(self, property: Property, text: &str) -> Self {
        self.with(property, Value::Text(text.into()))
    }

    pub fn holding<'a>(mut self, children: impl IntoIterator<Item = &'a FakeElement>) -> Self {
        self.children.extend(children.into_iter().cloned());
        self
    }

    pub fn widget(&self) -> Widget {
        Widget { children: self.children.iter().map(Self::widget).collect(), ..self.properties.widget("") }
    }

    pub fn key(&self) -> String {
        self.widget().key
    }
}

/// With a title bar, in this process.
pub fn framed(handle: Handle, class: &str, rect: Rect) -> TopLevel {
    let (pid, class) = (std::process::id(), class.into());
    TopLevel { handle, pid, thread: 1, class, style: WS_CAPTION, rect, ..TopLevel::default() }
}

pub fn bare(handle: Handle, class: &str, rect: Rect, extended_style: u32) -> TopLevel {
    TopLevel { style: WS_POPUP, extended_style, ..framed(handle, class, rect) }
}
