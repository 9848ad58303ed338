//! Every command, written once: the command line, steps and the daemon's socket all parse into these
//! types, and the help text and the tool schemas come from their comments.
//!
//! A client serializes every field. Only the types that are also read from partial JSON, such as the dashboard's
//! input or a stored run, have serde defaults.

mod act;
mod desktop;
mod drag;
mod emulate;
mod network;
mod observe;
mod open;
mod page;
mod picture;
mod session;
mod site_data;
mod table;
mod target;

use serde::{Deserialize, Serialize};

pub use act::{
    Action, ActionName, CaretSide, Click, Direction, Eval, Hover, Press, Scroll, Select, SelectText,
    SetValue, Type,
};
pub use desktop::{Clipboard, DesktopArgs, Launch, Menu, Window};
pub use drag::{Drag, DragEnd};
pub use emulate::{ColorScheme, Emulate, Emulation, Media, Throttle};
pub use network::{Network, REQUEST_TYPES, Route, parse_headers};
pub use observe::{Expect, Find, Observe, Read, ReplyArgs, Trigger};
pub use open::Open;
pub use page::{Console, Download, Inspect, Markdown, Pdf, StateFile, Tab, Upload};
pub use picture::{Crop, Diff, FocusOn, Look, Output, Pixel, ReadImage, Screenshot, Tolerance};
pub use session::{Ask, Record, RecordAction};
pub use site_data::{Cookies, Edits, Storage, StorageKind};
pub use table::Table;
pub use target::{FilterArgs, PointArgs};

use foveal_core::error::Result;
use foveal_core::target::RowKey;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[command(defer = true)]
pub enum Command {
    /// Open a page, starting the browser if need be
    #[command(after_help = "Examples:
  foveal open https://example.com
  foveal open localhost:3000 --viewport 390x844
  foveal open ./report.html --headed
  foveal open https://example.com --profile work --allow-domain example.com
  foveal open localhost:3000 --device \"Pixel 7\"
  foveal open https://example.com --attach
  foveal open --attach --tab Inbox
  foveal open https://example.com --cdp http://127.0.0.1:9222
  foveal open https://example.com --grid http://localhost:4444")]
    Open(Open),
    /// Start a program, and wait for its window
    #[command(after_help = "Examples:
  foveal launch -- mousepad notes.txt
  foveal launch --virtual -- galculator
  foveal launch --virtual --viewport 1280x720 -- zenity --entry")]
    Launch(Launch),
    /// End the session and all that it started; with --app, --window or --pid, close that window only
    #[command(
        after_help = "Examples:\n  foveal close\n  foveal close --session checkout\n  foveal close --window Preferences"
    )]
    Close {},
    /// List the session's tabs, or the desktop's applications and windows
    #[command(after_help = "Examples:\n  foveal list\n  foveal list --desktop")]
    List {},
    /// Bring an application or a window to the front, and send later commands to it
    #[command(
        after_help = "Examples:\n  foveal focus --app mousepad\n  foveal focus --window 212\n  foveal focus --desktop"
    )]
    Focus {},
    /// Move, size, maximise or minimise an application's window
    #[command(after_help = "Examples:
  foveal window --maximize
  foveal window --move 0,0 --size 700x900 --app mousepad")]
    Window(Window),
    /// Switch to a tab, or close one
    #[command(after_help = "Examples:\n  foveal tab 2\n  foveal tab 2 --close")]
    Tab(Tab),
    /// Go back a page
    #[command(after_help = "Examples:\n  foveal back")]
    Back {},
    /// Go forward a page
    #[command(after_help = "Examples:\n  foveal forward")]
    Forward {},
    /// Load the page again
    #[command(after_help = "Examples:\n  foveal reload")]
    Reload {},
    /// Show what is there: the front layer and the main content first, within 8 KB
    #[command(
        after_help = "Examples:\n  foveal read\n  foveal read --more\n  foveal read --all --format json\n  foveal read --scope-id 42"
    )]
    Read(Read),
    /// List matching elements, the front layer first
    #[command(after_help = "Examples:\n  foveal find --text Invoice\n  foveal find --roles input,select")]
    Find(Find),
    /// Print each change as it happens, until --count, --timeout or Ctrl-C
    #[command(
        after_help = "Examples:\n  foveal observe --app mousepad\n  foveal observe --count 1 --timeout 60 --format json"
    )]
    Observe(Observe),
    /// Click an element or a point
    #[command(after_help = "Examples:
  foveal click --text Save
  foveal click --text Delete --near \"Invoice 17\"
  foveal click --id 42 --double
  foveal click --text Archive --hold 2
  foveal click --x 120 --y 88 --space image")]
    Click(Click),
    /// Move the pointer over an element or a point
    #[command(after_help = "Examples:\n  foveal hover --text Account")]
    Hover(Hover),
    /// Drag from a point or an element to another
    #[command(after_help = "Examples:
  foveal drag --from-text \"Write tests\" --to-text Done
  foveal drag --from 100,500 --to 900,500 --space norm
  foveal drag --from 100,100 --via 300,80 --via 400,200 --to 100,300 --modifiers Shift")]
    Drag(Drag),
    /// Type into a field, replacing its text, and check that it arrived
    #[command(after_help = "Examples:
  foveal type --target Subject --text \"Lunch on Friday\"
  foveal type --target Search --text otters --key Enter
  foveal type --text \" and more\"")]
    Type(Type),
    /// Select words in a field or a document, or put the caret beside them
    #[command(after_help = "Examples:
  foveal select-text --text \"on Friday\"
  foveal select-text --target Message --text Regards --caret before")]
    SelectText(SelectText),
    /// Set a field, slider, checkbox or list to a value without typing it
    #[command(after_help = "Examples:
  foveal set-value --text Subject --value Hello
  foveal set-value --text Volume --value 40
  foveal set-value --text \"Start date\" --value 2027-03-01")]
    SetValue(SetValue),
    /// Perform an element's accessibility action, such as check or expand
    #[command(
        after_help = "Examples:\n  foveal action --text Send\n  foveal action --text Newsletter --action check"
    )]
    Action(Action),
    /// Choose an option of a native or custom list
    #[command(after_help = "Examples:
  foveal select --target Country --option Portugal
  foveal select --target Toppings --option Olives --option Basil")]
    Select(Select),
    /// Choose a menu's item by its path
    #[command(
        after_help = "Examples:\n  foveal menu \"File > Save As\"\n  foveal menu \"View > Zoom > Reset\" --app viewer\n  foveal menu Rename --on notes.txt"
    )]
    Menu(Menu),
    /// Read the clipboard, or put text on it
    #[command(after_help = "Examples:\n  foveal clipboard\n  foveal clipboard --set \"Lunch on Friday\"")]
    Clipboard(Clipboard),
    /// Press keys
    #[command(
        after_help = "Examples:\n  foveal press Escape\n  foveal press Mod+S\n  foveal press \"Down Down Enter\""
    )]
    Press(Press),
    /// Scroll the page or an element, or bring an element into view
    #[command(after_help = "Examples:
  foveal scroll down
  foveal scroll down --text Messages --amount 300
  foveal scroll --text \"Terms of use\"")]
    Scroll(Scroll),
    /// Wait for a condition
    #[command(after_help = "Examples:
  foveal wait --text Saved
  foveal wait --text Loading --gone --timeout 30
  foveal wait --url \"*/dashboard\"")]
    Wait(Expect),
    /// Check a condition, retrying until the deadline
    #[command(after_help = "Examples:
  foveal assert --text Subject --value Hello
  foveal assert --text Newsletter --checked
  foveal assert --selector .row --count 3
  foveal assert --brought download --not-brought dialog,alert
  foveal assert --looks-like home.png --mask .clock --update")]
    Assert(Expect),
    /// Run a script in the page, and return its last value
    #[command(after_help = "Examples:\n  foveal eval document.title")]
    Eval(Eval),
    /// Save a picture of the viewport, a region, an element or the whole page
    #[command(after_help = "Examples:
  foveal screenshot --out page.png
  foveal screenshot --clip 0,0,400,300
  foveal screenshot --selector .badge --zoom 4
  foveal screenshot --size 512x288 --heat --out small.jpg
  foveal screenshot --full-page --marks")]
    Screenshot(Screenshot),
    /// Save the picture for a model: cropped to what just appeared, marked, with a legend
    #[command(
        after_help = "Examples:\n  foveal look\n  foveal look --heat --out now.png\n  foveal look --focus pixels"
    )]
    Look(Look),
    /// Limit the session's pictures and pointer to a region, until it is cleared
    #[command(after_help = "Examples:\n  foveal crop 200,100,800,450\n  foveal crop --clear")]
    Crop(Crop),
    /// Report the colour at a point
    #[command(after_help = "Examples:\n  foveal pixel 120,88\n  foveal pixel 500,500 --space norm")]
    Pixel(Pixel),
    /// Compare two pictures; exit 0 if they are the same, 1 if they differ, 2 on an error
    #[command(after_help = "Examples:
  foveal diff before.png after.png --out changes.png
  foveal diff before.png after.png --ignore 0,0,1440,60 --threshold 0")]
    Diff(Diff),
    /// Crop and shrink an image file for a model
    #[command(
        alias = "read_image",
        after_help = "Examples:\n  foveal read-image chart.png --region 0,0,400,300 --size 800x600"
    )]
    ReadImage(ReadImage),
    /// List the browser's console messages that have not been listed before
    #[command(
        after_help = "Examples:\n  foveal console\n  foveal console --level error\n  foveal console --all"
    )]
    Console(Console),
    /// Give files or a folder to a file field, a file chooser or a drop zone
    #[command(
        after_help = "Examples:\n  foveal upload report.pdf\n  foveal upload a.png b.png --target \"Add photos\""
    )]
    Upload(Upload),
    /// Click something that starts a download, and wait for the file
    #[command(
        after_help = "Examples:\n  foveal download --text Export\n  foveal download --text Export --out reports"
    )]
    Download(Download),
    /// Return the text of a page, a document or a terminal as Markdown
    #[command(
        alias = "text",
        after_help = "Examples:\n  foveal markdown\n  foveal markdown --selector main --out page.md"
    )]
    Markdown(Markdown),
    /// Return a table, a grid, a list of cards or a spreadsheet as rows
    #[command(after_help = "Examples:
  foveal table --range A1:C6 --formulas
  foveal table --text Invoices --out invoices.csv")]
    Table(Table),
    /// Give an element's attributes, computed styles, box, overflow and contrast
    #[command(after_help = "Examples:
  foveal inspect --text Save
  foveal inspect --selector .price --style font-family,margin-top")]
    Inspect(Inspect),
    /// List the page's requests, or give one in full
    #[command(after_help = "Examples:
  foveal network --failed
  foveal network --url \"*/api/*\" --method POST
  foveal network 12
  foveal network --har shop.har")]
    Network(Network),
    /// Answer, change, delay or abort requests, or list the routes that do
    #[command(after_help = "Examples:
  foveal route \"*/api/items\" --body \"[]\"
  foveal route \"*/api/orders\" --method POST --status 500 --delay 2000
  foveal route \"*.{png,jpg}\" --abort
  foveal route --har shop.har
  foveal route --clear")]
    Route(Route),
    /// Change the page's device, size, place, network or clock, with no reload
    #[command(after_help = "Examples:
  foveal emulate --device \"iPhone 15\"
  foveal emulate --viewport 800x600 --media print
  foveal emulate --geolocation 38.72,-9.14 --time 2030-01-31T09:00:00Z
  foveal emulate --offline
  foveal emulate --reset")]
    Emulate(Emulate),
    /// List, set or remove cookies
    #[command(after_help = "Examples:
  foveal cookies
  foveal cookies --set theme=dark
  foveal cookies --delete session")]
    Cookies(Cookies),
    /// List, set or remove what the page keeps in local and session storage
    #[command(after_help = "Examples:
  foveal storage
  foveal storage --set tour=done
  foveal storage --clear --kind session")]
    Storage(Storage),
    /// Record the session, for `view` and `replay`
    #[command(after_help = "Examples:
  foveal record start --out runs/order --goal \"Order tea\"
  foveal record stop")]
    Record(Record),
    /// Wait for a person, as for a login
    #[command(after_help = "Examples:\n  foveal ask \"Please log in\"")]
    Ask(Ask),
    /// Print the page to a PDF file
    #[command(after_help = "Examples:\n  foveal pdf --out page.pdf")]
    Pdf(Pdf),
    /// Save cookies and storage to a file that only you can read
    #[command(after_help = "Examples:\n  foveal save-state login.json")]
    SaveState(StateFile),
    /// Load cookies and storage, from `save-state` or Playwright
    #[command(after_help = "Examples:\n  foveal load-state login.json")]
    LoadState(StateFile),
    /// For `do`: remember the surface as it is now, under this number.
    #[command(skip)]
    Bookmark(u64),
    /// For `do`: report what has changed since that bookmark.
    #[command(skip)]
    ChangesSince(u64),
    /// For `for-each`: list the rows of the matches.
    #[command(skip)]
    Rows(Find),
    /// For `run`: send an event each time the user of a real desktop asks to stop.
    #[command(skip)]
    WatchStop {},
    /// For `run`: focus the window that had the focus after foveal's last input.
    #[command(skip)]
    Refocus {},
    /// For `run`: return the effects that have appeared since the last recorded action.
    #[command(skip)]
    LateEffects {},
    /// For `run`: return the options of this native list.
    #[command(skip)]
    Choices(foveal_core::short_ids::ShortId),
    /// For `watch`: send an event for each turn and each question. Turns are recorded only if this is true.
    #[command(skip)]
    Follow(bool),
    /// For `watch`: keep the session paused for as long as this command lasts.
    #[command(skip)]
    Pause {},
    /// For `watch`: end the `ask` with this number, with the person's answer.
    #[command(skip)]
    Answer(u64, String),
}

impl Command {
    /// Limits the command's target, if it has one, to a row of a `for-each` step.
    pub fn limit_to(&mut self, row: &RowKey) {
        let may_look_outside = matches!(self, Self::Wait(_));
        let filter = match self {
            Self::Click(Click { filter, .. })
            | Self::Hover(Hover { filter, .. })
            | Self::Drag(Drag { filter, .. })
            | Self::Type(Type { filter, .. })
            | Self::SetValue(SetValue { filter, .. })
            | Self::Action(Action { filter, .. })
            | Self::SelectText(SelectText { filter, .. })
            | Self::Select(Select { filter, .. })
            | Self::Scroll(Scroll { filter, .. })
            | Self::Upload(Upload { filter, .. })
            | Self::Download(Download { filter, .. })
            | Self::Inspect(Inspect { filter, .. })
            | Self::Table(Table { filter, .. })
            | Self::Find(Find { filter, .. })
            | Self::Rows(Find { filter, .. })
            | Self::Wait(Expect { filter, .. })
            | Self::Assert(Expect { filter, .. }) => &mut filter.0,
            _ => return,
        };
        // An id names one element wherever that is, and --no-auto-scope asks for the whole window.
        if filter.id.is_none() && filter.scope_id.is_none() && !filter.no_auto_scope {
            filter.each = Some(Box::new(RowKey { may_look_outside, ..row.clone() }));
        }
    }

    /// Refuses what no surface could carry out, before anything is started or touched.
    pub fn validate(&self) -> Result<()> {
        match self {
            Self::Close {} | Self::List {} | Self::Focus {} => Ok(()),
            Self::Pixel(pixel) => pixel.point_args.require_it(),
            Self::Read(read) => read.validate(),
            Self::Observe(_) | Self::Console(_) | Self::Bookmark(_) | Self::ChangesSince(_) => Ok(()),
            Self::WatchStop {} | Self::Refocus {} | Self::LateEffects {} | Self::Choices(_) => Ok(()),
            Self::Follow(_) | Self::Pause {} | Self::Answer(..) => Ok(()),
            Self::Inspect(inspect) => inspect.target().require(),
            Self::Network(network) => network.validate(),
            Self::Route(route) => route.validate(),
            Self::Emulate(emulate) => emulate.validate(),
            Self::Cookies(Cookies { edits, .. }) | Self::Storage(Storage { edits, .. }) => edits.validate(),
            Self::Record(record) => record.validate(),
            Self::Ask(ask) => ask.validate(),
            Self::ReadImage(read) => read.validate(),
            Self::Launch(launch) => launch.validate(),
            Self::Menu(menu) => menu.validate(),
            Self::Window(window) => window.validate(),
            Self::Table(table) => table.validate(),
            Self::Clipboard(clipboard) => clipboard.set.as_deref().map_or(Ok(()), act::check_length),
            Self::Look(look) => look.output.validate(),
            Self::Drag(drag) => drag.validate(),
            Self::Crop(crop) => crop.validate(),
            Self::Diff(diff) => diff.validate(),
            Self::Back {} | Self::Forward {} | Self::Reload {} => Ok(()),
            Self::Markdown(_) | Self::Pdf(_) | Self::SaveState(_) | Self::LoadState(_) => Ok(()),
            Self::Tab(tab) => tab.validate(),
            Self::Upload(upload) => upload.validate(),
            Self::Download(download) => download.target().require(),
            Self::Open(open) => open.validate(),
            Self::Find(find) | Self::Rows(find) => find.target().require(),
            Self::Click(click) => click.validate(),
            Self::Hover(hover) => hover.point_args.require_it_or(hover.target()),
            Self::Type(typing) => typing.validate(),
            Self::SelectText(select) => select.validate(),
            Self::SetValue(set) => set.validate(),
            Self::Action(action) => action.target().require(),
            Self::Select(select) => select.validate(),
            Self::Press(press) => press.chords().map(drop),
            Self::Scroll(scroll) => scroll.validate(),
            Self::Wait(expect) => expect.validate_as_a_wait(),
            Self::Assert(expect) => expect.validate(),
            Self::Eval(eval) => eval.validate(),
            Self::Screenshot(screenshot) => screenshot.validate(),
        }
    }
}
