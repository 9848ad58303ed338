//! What only some surfaces can do. The engine asks a `Surface` for each of these, and never for its kind.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;

use super::NeededInput;
use super::{Capture, Inspection, TabInfo};
use crate::element::ElementId;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::sheet::{CellAddress, CellRange};
use crate::tree::Tree;

/// Reads elements from the pixels of canvases and videos, which costs too much to do unasked.
pub trait Recognition: Send + Sync {
    /// Has later reads include each such part of the tree whose index `is_wanted`. Returns whether any is new to them.
    fn include(&self, tree: &Tree, is_wanted: &dyn Fn(usize) -> bool) -> bool;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OcrMode {
    #[default]
    Auto,
    Always,
    Never,
}

#[async_trait]
pub trait Tabs: Send + Sync {
    async fn list_tabs(&self) -> Result<Vec<TabInfo>>;

    /// Makes this tab the one that commands go to.
    async fn activate(&self, tab: u64) -> Result<()>;

    async fn close_tab(&self, tab: u64) -> Result<()>;
}

#[async_trait]
pub trait Navigation: Send + Sync {
    /// Returns once the new page has begun to arrive. `Input::settle` waits for the rest.
    async fn navigate(&self, url: &str) -> Result<()>;

    async fn navigate_history(&self, way: HistoryNavigation) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HistoryNavigation {
    Back,
    Forward,
    Reload,
}

#[async_trait]
pub trait Files: Send + Sync {
    /// Gives the files or the folder to a file field, even a hidden one, or else to the chooser that a click has opened. It
    /// returns false if the element is no file field, or if no chooser is open.
    async fn upload(&self, field: Option<ElementId>, files: &[PathBuf]) -> Result<bool>;

    /// Drags the files onto a point of an element. It returns false, and drops nothing, if that does not accept them.
    async fn drop_files(&self, on: ElementId, at: Point, files: &[PathBuf]) -> Result<bool>;

    /// Returns what has become of the files that were last given, once the page has settled.
    async fn upload_outcome(&self) -> Result<UploadOutcome>;

    /// Sends the next download to `to`, and returns the count to pass to `await_download`.
    fn expect_download(&self, to: Option<&Path>) -> Result<usize>;

    /// Downloads a file that a tab or a frame has begun to show since `expect_download`, unless a download has begun.
    /// Returns whether there is one.
    async fn save_shown_file(&self) -> Result<bool>;

    /// Returns once a download after the first `earlier` ones has ended, well or badly.
    async fn await_download(&self, earlier: usize) -> Result<()>;

    /// Prints the page. If the tab shows a PDF, this is that file.
    async fn pdf(&self, landscape: bool) -> Result<Vec<u8>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UploadOutcome {
    /// The page has read the files, or still holds them.
    Kept,
    /// The page has looked at the files that were dropped on it, and no more.
    Unknown,
    Discarded,
    /// The field does not accept such files, and the page has emptied it without reading them.
    WrongKind,
}

/// Selects a part of an element's text. Offsets count UTF-16 units.
#[async_trait]
pub trait TextSelection: Send + Sync {
    /// Returns the text that offsets count in. Of an editor, that is only the lines in view.
    async fn selectable_text(&self, id: ElementId) -> Result<String>;

    /// Returns false, and does nothing, if only the pointer can select there.
    async fn select_range(&self, id: ElementId, range: Range<usize>) -> Result<bool>;

    /// Returns what a copy would take from the element, if it tells. The clipboard stays as it is.
    async fn selected_text(&self, id: ElementId) -> Result<Option<String>>;
}

/// The content of an application's documents, spreadsheets and terminals, of which a tree has only what is in view.
#[async_trait]
pub trait Documents: Send + Sync {
    /// Returns the whole text of a document, a terminal or a field.
    async fn paragraphs(&self, id: ElementId) -> Result<Vec<Paragraph>>;

    /// Has later reads include this cell, even if it is empty or out of view.
    async fn include_cell(&self, sheet: ElementId, cell: CellAddress) -> Result<()>;

    /// Returns a range from A1 that holds all of the sheet's content, and perhaps more.
    async fn used_range(&self, sheet: ElementId) -> Result<CellRange>;

    /// Returns what the cells show, row by row. With `formulas`, a cell that has one gives that.
    async fn cells(&self, sheet: ElementId, range: CellRange, formulas: bool) -> Result<Vec<Vec<String>>>;
}

/// The rows of a native list. A picker for a date or a colour has none.
#[derive(Debug, Clone, Default, PartialEq, serde::Deserialize)]
pub struct Picker {
    /// Each row's position among the field's choices, or `None` for a heading or a disabled option.
    pub rows: Vec<Option<usize>>,
    pub selected_row: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Paragraph {
    pub text: String,
    pub style: ParagraphStyle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ParagraphStyle {
    #[default]
    Body,
    /// With its level, from 1.
    Heading(u8),
    /// In this cell of a table.
    Cell(CellAddress),
    /// Plain text, in which spaces and line breaks matter.
    Preformatted,
}

/// The document behind the elements, including the parts that are not shown.
#[async_trait]
pub trait Dom: Send + Sync {
    /// Returns the elements that a CSS selector picks. Later reads include those of them that are shown.
    async fn query(&self, selector: &str) -> Result<Vec<ElementId>>;

    /// Whether something with this name exists but is not shown.
    async fn has_hidden(&self, name: &str) -> bool;

    /// Returns the text around each place where the document's source holds this value.
    async fn source_texts_with(&self, value: &str) -> Vec<String>;

    /// Returns what is shown of the page, or of one element, as HTML.
    async fn shown_html(&self, element: Option<ElementId>) -> Result<String>;

    /// Describes an element that is shown, or that the last query picked. With no `styles`, it gives the usual ones.
    async fn inspect(&self, id: ElementId, styles: &[String]) -> Result<Inspection>;

    /// Says what a field needs beside the focus and this text.
    async fn needed_input(&self, id: ElementId, text: &str) -> NeededInput;

    /// Whether the last settle found this tree's page as it was last read, apart from the text in its fields.
    fn has_only_changed_text(&self, tree: &Tree) -> bool;

    /// Returns the zoom at which a picture of the viewport leaves the page as it is.
    fn unresized_zoom(&self) -> Result<f64>;

    /// Describes the list or picker that the browser shows over the page for this field, if it shows one.
    async fn open_picker(&self, id: ElementId) -> Result<Option<Picker>>;

    /// Sets how far a box or a document is scrolled, with no input.
    async fn scroll_to(&self, id: ElementId, offset: Point) -> Result<()>;

    /// Scrolls a box as the wheel would at a point, but at once. Returns false, with nothing done, if the page could tell.
    async fn scroll_without_wheel(&self, id: ElementId, at: Point, by: Point) -> Result<bool>;

    /// Whether the element's document may learn of a scroll, and so draw more. In doubt, it may.
    async fn notices_scrolling(&self, id: ElementId) -> bool;

    /// Returns a canvas's own pixels, if the page allows that.
    async fn canvas(&self, id: ElementId) -> Result<Option<Capture>>;

    /// Presses an element that has no box, as a screen reader would.
    async fn press_unplaced(&self, id: ElementId) -> Result<()>;

    /// Whether the element was dragged, and nothing accepted the drop.
    async fn was_drop_refused(&self, dragged: ElementId) -> bool;

    /// Describes something opaque that hides the element, or these words of it, and that scrolling would not move.
    async fn opaque_cover_of(&self, id: ElementId, words: Option<&str>) -> Result<Option<String>>;

    /// Has the page draw what it leaves until it is scrolled to, and keep that drawn until `release_lazy_content`.
    /// Returns false if `longest` was too short for all of it.
    async fn draw_lazy_content(&self, longest: Duration) -> Result<bool>;

    fn release_lazy_content(&self);

    /// Whether the page or frame that this element was read from is still shown.
    fn has_document_of(&self, id: ElementId) -> bool;
}

#[async_trait]
pub trait Scripting: Send + Sync {
    async fn evaluate(&self, script: &str) -> Result<serde_json::Value>;

    /// Returns the latest messages of this level or above. Unless `all` is set, it returns each message only once.
    async fn console(&self, least: ConsoleLevel, all: bool) -> Result<Vec<String>>;
}

/// How serious a console message is. A failed request counts as an error.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum ConsoleLevel {
    #[default]
    Debug,
    Info,
    Warning,
    Error,
}

/// Operates elements without the pointer or the keyboard, which a person may be using.
#[async_trait]
pub trait AccessibilityActions: Send + Sync {
    /// Returns false if the element has no such action. It never reaches past a modal dialog.
    async fn perform(&self, id: ElementId, action: ElementAction) -> Result<bool>;
}

/// What an element can be asked to do with neither pointer nor keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ElementAction {
    Press,
    Focus,
    /// Open it if it is closed, and close it if it is open.
    ToggleExpanded,
    ContextMenu,
    Increment,
    Decrement,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrangement {
    /// Shows it, neither maximised nor minimised.
    Restore,
    /// Gives it these bounds, which include its title bar.
    Place(Rect),
    Maximize,
    Minimize,
}

/// Windows that share a screen, a pointer and a keyboard with other applications.
#[async_trait]
pub trait NativeWindows: Send + Sync {
    /// `window` is the id of the window's element.
    async fn close_window(&self, window: u64) -> Result<()>;

    /// Asks for the change. Whether it happened is for the caller to see.
    async fn arrange_window(&self, window: ElementId, how: Arrangement) -> Result<()>;

    /// Whether a window with these bounds leaves room for no more than the desktop's panels.
    async fn fills_a_monitor(&self, bounds: Rect) -> Result<bool>;

    /// Describes another application's window that a picture of this region would show instead.
    async fn cover_in(&self, region: Rect) -> Result<Option<String>>;

    /// Gives the surface the keyboard, if another application has it.
    async fn take_keyboard(&self) -> Result<()>;

    /// Refuses input for foveal's own dashboard until `end_turn`.
    fn shield_dashboard(&self);

    /// Refuses a point at which a drag may not end, before the drag begins.
    async fn check_drop_point(&self, at: Point) -> Result<()>;

    /// Whether the Escape that closes a menu leaves the keyboard with its menu bar.
    fn escape_stops_at_the_menu_bar(&self) -> bool;

    /// Releases the pointer and the keyboard when an action is over, whether or not it gave any input.
    fn end_turn(&self);
}
