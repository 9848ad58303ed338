//! UI Automation's control types and patterns as a `Widget`.

use std::collections::HashMap;

use foveal_core::element::ScrollState;
use foveal_core::geometry::{Point, Rect};

use super::widget::{CheckState, Kind, Widget};
use crate::values::shown_number;

/// Nothing tells that a WPF or XAML field has many lines, but no field of one line is this high.
const TALLEST_SINGLE_LINE: f64 = 100.0;
const BROWSERS: [&str; 4] = ["Chrome", "Gecko", "MicrosoftEdge", "InternetExplorer"];

macro_rules! properties {
    ($($name:ident = $id:literal,)*) => {
        /// Named and numbered as the `UIA_…PropertyId` constants are.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Property { $($name = $id,)* }

        /// All that the one request for a window asks of each element.
        pub const CACHED: &[Property] = &[$(Property::$name,)*];
    };
}

properties! {
    RuntimeId = 30000,
    BoundingRectangle = 30001,
    ControlType = 30003,
    Name = 30005,
    HasKeyboardFocus = 30008,
    IsKeyboardFocusable = 30009,
    IsEnabled = 30010,
    AutomationId = 30011,
    ClassName = 30012,
    HelpText = 30013,
    IsPassword = 30019,
    NativeWindowHandle = 30020,
    IsOffscreen = 30022,
    FrameworkId = 30024,
    IsGridItemPatternAvailable = 30029,
    IsInvokePatternAvailable = 30031,
    ValueValue = 30045,
    ValueIsReadOnly = 30046,
    RangeValueValue = 30047,
    ScrollHorizontalScrollPercent = 30053,
    ScrollHorizontalViewSize = 30054,
    ScrollVerticalScrollPercent = 30055,
    ScrollVerticalViewSize = 30056,
    ExpandCollapseExpandCollapseState = 30070,
    WindowIsModal = 30077,
    SelectionItemIsSelected = 30079,
    ToggleToggleState = 30086,
    AriaRole = 30101,
    AriaProperties = 30102,
    IsDialog = 30174,
}

/// What a `VARIANT` holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Numbers(Vec<f64>),
    Text(String),
}

/// Only those that the element supports, without defaults: a pattern's property is absent if the pattern is.
#[derive(Debug, Clone, Default)]
pub struct Properties(pub HashMap<Property, Value>);

impl Properties {
    fn flag(&self, property: Property) -> Option<bool> {
        if let Value::Flag(flag) = self.0.get(&property)? { Some(*flag) } else { None }
    }

    fn is(&self, property: Property) -> bool {
        self.flag(property) == Some(true)
    }

    fn number(&self, property: Property) -> Option<f64> {
        if let Value::Number(number) = self.0.get(&property)? { Some(*number) } else { None }
    }

    fn numbers(&self, property: Property) -> &[f64] {
        if let Some(Value::Numbers(numbers)) = self.0.get(&property) { numbers } else { &[] }
    }

    fn text(&self, property: Property) -> &str {
        if let Some(Value::Text(text)) = self.0.get(&property) { text } else { "" }
    }

    fn has_aria(&self, setting: &str) -> bool {
        self.text(Property::AriaProperties).split(';').any(|it| it == setting)
    }

    fn kind(&self) -> Kind {
        use Property::*;
        let is_editable = self.flag(ValueIsReadOnly) == Some(false);
        // Secondary roles follow the first.
        let aria_role = self.text(AriaRole).split(' ').next().unwrap_or_default();
        match (aria_role, self.text(ClassName), self.text(AutomationId)) {
            ("dialog", ..) => return Kind::Dialog,
            ("alertdialog", ..) => return Kind::AlertDialog,
            ("alert", ..) => return Kind::Alert,
            ("form", ..) => return Kind::Form,
            ("heading", ..) => return Kind::Heading,
            ("row", ..) => return Kind::Row,
            ("cell" | "gridcell", ..) => return Kind::Cell,
            ("columnheader" | "rowheader", ..) => return Kind::Header,
            ("textbox" | "searchbox", ..) => return Kind::Edit,
            // Explorer and the file dialogs call each cell of a row a field.
            (_, "UIProperty", _) => return Kind::Cell,
            (_, "TermControl", _) | (_, _, "Text Area") => return Kind::Terminal,
            (_, _, "SystemMenuBar") => return Kind::Decoration,
            _ if self.is(IsDialog) || self.is(WindowIsModal) => return Kind::Dialog,
            _ => {}
        }
        match self.number(ControlType).unwrap_or_default() as i32 {
            50000 | 50031 => Kind::Button,
            50002 => Kind::CheckBox,
            50003 => Kind::ComboBox,
            50030 if BROWSERS.contains(&self.text(FrameworkId)) && !is_editable => Kind::Page,
            50004 | 50030 => Kind::Edit,
            50005 => Kind::Link,
            50006 => Kind::Image,
            50007 | 50024 => Kind::Item,
            50008 | 50023 => Kind::List,
            50009 => Kind::Menu,
            50010 => Kind::MenuBar,
            50011 => Kind::MenuItem,
            50012 => Kind::Progress,
            50013 => Kind::Radio,
            50014 | 50027 | 50038 => Kind::Decoration,
            50015 => Kind::Slider,
            50016 => Kind::Spinner,
            50017 => Kind::StatusBar,
            50019 => Kind::Tab,
            50020 => Kind::Text,
            50021 | 50040 => Kind::ToolBar,
            50022 => Kind::ToolTip,
            50028 | 50036 => Kind::Table,
            50029 if self.is(IsGridItemPatternAvailable) && self.flag(SelectionItemIsSelected).is_none() => {
                Kind::Cell
            }
            50029 => Kind::Row,
            50035 => Kind::Header,
            50037 => Kind::TitleBar,
            // An editable part of a page, or a field that its toolkit calls custom.
            _ if is_editable && self.is(IsKeyboardFocusable) => Kind::Edit,
            _ => Kind::Group,
        }
    }

    /// The pattern tells in percent, with -1 for a way that does not scroll.
    fn scroll(&self, bounds: Rect) -> Option<ScrollState> {
        use Property::*;
        let along = |percent, view, length: f64| match (self.number(percent), self.number(view)) {
            (Some(percent @ 0.0..), Some(view)) if view > 0.0 && view < 100.0 => {
                let range = length * (100.0 / view - 1.0);
                (range * percent.min(100.0) / 100.0, range)
            }
            _ => (0.0, 0.0),
        };
        let across = along(ScrollHorizontalScrollPercent, ScrollHorizontalViewSize, bounds.width);
        let down = along(ScrollVerticalScrollPercent, ScrollVerticalViewSize, bounds.height);
        let [offset, range] = [(across.0, down.0), (across.1, down.1)].map(|(x, y)| Point { x, y });
        (range.x > 0.0 || range.y > 0.0).then_some(ScrollState { offset, range })
    }

    /// `place` is its key if it has no runtime id.
    pub fn widget(&self, place: &str) -> Widget {
        use Property::*;
        let kind = self.kind();
        let bounds = match *self.numbers(BoundingRectangle) {
            [x, y, width, height] if (x + y + width + height).is_finite() => Rect::new(x, y, width, height),
            _ => Rect::default(),
        };
        let id: Vec<String> = self.numbers(RuntimeId).iter().map(f64::to_string).collect();
        let text = self.0.contains_key(&ValueValue).then(|| self.text(ValueValue).to_owned());
        let number = self.number(RangeValueValue).map(shown_number);
        let is_document = self.number(ControlType) == Some(50030.0);
        Widget {
            key: if id.is_empty() { place.into() } else { format!("uia {}", id.join(".")) },
            kind,
            // A handle has 32 bits that count, and comes as a signed number.
            handle: self
                .number(NativeWindowHandle)
                .map(|it| u64::from(it as i64 as u32))
                .filter(|&it| it != 0),
            name: self.text(Name).into(),
            help: self.text(HelpText).into(),
            bounds,
            check_state: self.number(ToggleToggleState).map(|it| CheckState::numbered(it as i64)),
            selected: self.flag(SelectionItemIsSelected),
            // 0 is collapsed, 1 expanded, 2 partly so, and 3 a leaf.
            expanded: self
                .number(ExpandCollapseExpandCollapseState)
                .filter(|&it| it < 3.0)
                .map(|it| it > 0.0),
            scroll: self.scroll(bounds),
            is_disabled: self.flag(IsEnabled) == Some(false),
            is_focused: self.is(HasKeyboardFocus),
            is_readonly: self.is(ValueIsReadOnly),
            is_secret: self.is(IsPassword),
            is_multiline: is_document
                || self.has_aria("multiline=true")
                || bounds.height > TALLEST_SINGLE_LINE
                || text.as_ref().is_some_and(|it| it.contains(['\r', '\n'])),
            is_pressable: self.is(IsInvokePatternAvailable) && self.is(IsKeyboardFocusable),
            is_modal: self.is(WindowIsModal) || self.has_aria("modal=true"),
            is_offscreen: self.is(IsOffscreen),
            value: if kind == Kind::Slider { number.or(text) } else { text.or(number) },
            ..Widget::default()
        }
    }
}
