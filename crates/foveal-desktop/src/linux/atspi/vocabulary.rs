//! AT-SPI's numbers for roles and states, and its interfaces, as far as foveal tells them apart.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Alert,
    Article,
    Button,
    Canvas,
    Cell,
    CheckBox,
    CheckMenuItem,
    ComboBox,
    Dialog,
    Entry,
    Filler,
    Form,
    Frame,
    Header,
    Heading,
    Icon,
    Image,
    Label,
    /// A stack of pages in Qt, and a grid of icons in GTK.
    Layers,
    Link,
    List,
    ListBox,
    ListItem,
    Menu,
    MenuBar,
    MenuItem,
    Meter,
    Notice,
    #[default]
    Panel,
    Paragraph,
    Password,
    Radio,
    RootPane,
    Row,
    ScrollBar,
    ScrollPane,
    Separator,
    Slider,
    SpinButton,
    StatusBar,
    Tab,
    TabList,
    Table,
    Terminal,
    Text,
    Toggle,
    ToolBar,
    ToolTip,
    TreeItem,
    Viewport,
    WebDocument,
    /// A top-level with no frame, as around a menu.
    Window,
}

impl Kind {
    pub fn of_role(role: u32) -> Self {
        match role {
            2 => Self::Alert,
            109 => Self::Article,
            43 | 129 => Self::Button,
            5 | 6 | 18 | 80 | 107 => Self::Canvas,
            56 => Self::Cell,
            7 => Self::CheckBox,
            8 | 45 => Self::CheckMenuItem,
            11 => Self::ComboBox,
            9 | 16 | 19 | 22 => Self::Dialog,
            77 | 79 => Self::Entry,
            20 => Self::Filler,
            87 => Self::Form,
            23 | 28 => Self::Frame,
            10 | 47 | 57 | 58 => Self::Header,
            83 => Self::Heading,
            13 | 26 => Self::Icon,
            3 | 27 => Self::Image,
            1 | 29 | 81 | 116 => Self::Label,
            88 => Self::Link,
            30 => Self::Layers,
            31 => Self::List,
            98 => Self::ListBox,
            32 => Self::ListItem,
            33 | 41 => Self::Menu,
            34 => Self::MenuBar,
            35 => Self::MenuItem,
            42 | 103 => Self::Meter,
            101 | 102 => Self::Notice,
            73 | 85 | 105 => Self::Paragraph,
            40 => Self::Password,
            44 => Self::Radio,
            46 => Self::RootPane,
            90 => Self::Row,
            48 => Self::ScrollBar,
            49 => Self::ScrollPane,
            50 | 59 => Self::Separator,
            15 | 51 => Self::Slider,
            52 => Self::SpinButton,
            54 => Self::StatusBar,
            37 => Self::Tab,
            38 => Self::TabList,
            55 | 65 | 66 => Self::Table,
            60 => Self::Terminal,
            61 => Self::Text,
            62 | 130 => Self::Toggle,
            63 => Self::ToolBar,
            64 => Self::ToolTip,
            91 => Self::TreeItem,
            68 => Self::Viewport,
            95 => Self::WebDocument,
            69 => Self::Window,
            _ => Self::Panel,
        }
    }

    pub fn is_field(self) -> bool {
        matches!(self, Self::Entry | Self::Text | Self::Password | Self::SpinButton)
    }

    /// Whether it shows only a part of its content.
    pub fn scrolls(self) -> bool {
        matches!(self, Self::ScrollPane | Self::Viewport | Self::WebDocument)
    }
}

/// Each value is the state's bit in `States`.
#[derive(Debug, Clone, Copy)]
pub enum State {
    Active = 1,
    Checked = 4,
    Defunct = 6,
    Editable = 7,
    Enabled = 8,
    Expandable = 9,
    Expanded = 10,
    Focusable = 11,
    Focused = 12,
    Modal = 16,
    MultiLine = 17,
    Pressed = 20,
    Selectable = 22,
    Selected = 23,
    Sensitive = 24,
    Showing = 25,
    Vertical = 29,
    Visible = 30,
    ManagesDescendants = 31,
    Indeterminate = 32,
    Checkable = 41,
    ReadOnly = 43,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct States(u64);

impl States {
    pub fn of_words(words: &[u32]) -> Self {
        Self(words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
    }

    pub fn has(self, state: State) -> bool {
        self.0 >> state as u8 & 1 == 1
    }
}

pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const IMAGE: &str = "org.a11y.atspi.Image";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";
pub const ROOT: &str = "/org/a11y/atspi/accessible/root";

/// The optional interfaces that an object has. GTK prints a warning for each call to one that it lacks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Interfaces(u8);

const OPTIONAL: [&str; 8] = [ACTION, COMPONENT, EDITABLE_TEXT, IMAGE, SELECTION, TABLE, TEXT, VALUE];

impl Interfaces {
    pub fn of_names<S: AsRef<str>>(names: &[S]) -> Self {
        let place = |name: &S| OPTIONAL.iter().position(|known| *known == name.as_ref());
        Self(names.iter().filter_map(place).fold(0, |bits, place| bits | 1 << place))
    }

    pub fn has(self, interface: &str) -> bool {
        self.0 & Self::of_names(&[interface]).0 != 0
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt,
    /// Electron too.
    Chromium,
    #[default]
    Other,
}

impl Toolkit {
    pub fn named(name: &str, version: &str) -> Self {
        match name.to_lowercase().as_str() {
            "gtk" if version.starts_with('4') => Self::Gtk4,
            "gtk" | "gail" => Self::Gtk3,
            "qt" => Self::Qt,
            "chromium" => Self::Chromium,
            _ => Self::Other,
        }
    }
}
