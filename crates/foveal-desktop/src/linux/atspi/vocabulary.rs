//! AT-SPI's numbers for roles and states, and its interfaces, as far as foveal tells them apart.
//! The `atspi-common` crate has them too, but it is built on an older zbus than ours.

/// Defines `Kind` from a table of each kind with the `AtspiRole` numbers that it stands for.
macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $roles:pat,)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub enum Kind {
            /// Any role that is not in the table.
            #[default]
            Panel,
            $($(#[$doc])* $name,)*
        }

        impl Kind {
            pub fn of_role(role: u32) -> Self {
                match role {
                    $($roles => Self::$name,)*
                    _ => Self::Panel,
                }
            }
        }
    };
}

kinds! {
    Alert = 2,
    Article = 109,
    Button = 43 | 129,
    Canvas = 5 | 6 | 18 | 80 | 107,
    Cell = 56,
    CheckBox = 7,
    CheckMenuItem = 8 | 45,
    ComboBox = 11,
    Dialog = 9 | 16 | 19 | 22,
    /// Of a word processor.
    Document = 94,
    Entry = 77 | 79,
    Filler = 20,
    Form = 87,
    Frame = 23 | 28,
    Header = 10 | 47 | 57 | 58,
    Heading = 83,
    Icon = 13 | 26,
    Image = 3 | 27,
    Label = 1 | 29 | 81 | 116,
    /// A stack of pages in Qt, and a grid of icons in GTK.
    LayeredPane = 30,
    Link = 88,
    List = 31,
    ListBox = 98,
    ListItem = 32,
    Menu = 33 | 41,
    MenuBar = 34,
    MenuItem = 35,
    Meter = 42 | 103,
    Notification = 101 | 102,
    Paragraph = 73 | 85 | 105,
    Password = 40,
    Radio = 44,
    RootPane = 46,
    Row = 90,
    ScrollBar = 48,
    ScrollPane = 17 | 49,
    Separator = 50 | 59,
    Slider = 15 | 51,
    /// The current page of a presentation or a drawing, or the list of their pages.
    Slides = 82 | 93,
    SpinButton = 52,
    Spreadsheet = 92,
    StatusBar = 54,
    Tab = 37,
    TabList = 38,
    Table = 55 | 65 | 66,
    Terminal = 60,
    Text = 61,
    Toggle = 62 | 130,
    ToolBar = 63,
    ToolTip = 64,
    TreeItem = 91,
    Viewport = 68,
    WebDocument = 95,
    /// A top-level with no frame, as around a menu.
    Window = 69,
}

impl Kind {
    pub fn is_field(self) -> bool {
        matches!(self, Self::Entry | Self::Text | Self::Password | Self::SpinButton)
    }

    pub fn is_a_document(self) -> bool {
        matches!(self, Self::Document | Self::Slides)
    }

    /// Whether it shows only a part of its content.
    pub fn scrolls(self) -> bool {
        matches!(self, Self::ScrollPane | Self::Viewport | Self::WebDocument) || self.is_a_document()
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
    HasTooltip = 13,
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
    /// GTK 2 too.
    Gtk3,
    Gtk4,
    Qt,
    /// Electron too.
    Chromium,
    Java,
    #[default]
    Other,
}

impl Toolkit {
    pub fn named(name: &str, version: &str) -> Self {
        match name.to_lowercase().as_str() {
            "gtk" if version.starts_with('4') => Self::Gtk4,
            "gtk" | "gail" => Self::Gtk3,
            "qt" => Self::Qt,
            "j2se-access-bridge" => Self::Java,
            "chromium" => Self::Chromium,
            _ => Self::Other,
        }
    }
}
