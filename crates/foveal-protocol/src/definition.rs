//! What each command needs, does, answers and may touch.
//!
//! Neither match has a wildcard, so a new command does not compile until it has its permissions and its paths.
#![deny(clippy::wildcard_enum_match_arm)]

use std::path::PathBuf;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use crate::command::{
    Command, Diff, Download, Look, Markdown, Network, Open, Pdf, Record, Route, Screenshot, Table,
};
use crate::permissions::Permission;
use crate::reply::{CommandResult, Reply};
use crate::results::*;

const USUAL: Duration = Duration::from_secs(10);
const LOAD: Duration = Duration::from_secs(30);
/// Long enough for a person to answer.
const CONSENT: Duration = Duration::from_secs(120);
const HANDOVER: Duration = Duration::from_secs(15 * 60);
const WATCH: Duration = Duration::from_secs(24 * 3600);

/// What a command runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    /// The session's browser, whichever surface is in use.
    OwnBrowser,
    /// The session's desktop, whichever surface is in use.
    Desktop,
    /// The surface that is in use, or the one that `--app`, `--window`, `--pid` or `--desktop` names.
    AnySurface,
    /// The session as a whole.
    Session,
    /// No surface, so the client runs it without a daemon.
    Nothing,
}

/// What a command does to its surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It gives the surface no input.
    NoInput,
    /// It gives no input, and may name an element, which a script waits for.
    ReadsTarget,
    /// It gives input, and replies with what changed.
    Acts,
    /// It changes which page or window later commands go to.
    ChoosesSurface,
}

/// What a command does with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It writes there under a name that is free.
    Add,
    /// It writes the file in place of any that is there.
    Replace,
}

/// The type of a command's result.
pub struct ResultType {
    pub parse: fn(&[u8]) -> serde_json::Result<CommandResult>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

fn of<T: DeserializeOwned + JsonSchema + Into<CommandResult>>() -> ResultType {
    ResultType {
        parse: |json| serde_json::from_slice::<T>(json).map(T::into),
        schema: SchemaGenerator::subschema_for::<T>,
    }
}

/// The result of an action whose command adds `D`.
fn action<D: DeserializeOwned + JsonSchema + Into<Details>>() -> ResultType {
    ResultType {
        parse: |json| {
            let details = serde_json::from_slice::<D>(json)?.into();
            Ok(ActionResult { details, ..serde_json::from_slice(json)? }.into())
        },
        schema: SchemaGenerator::subschema_for::<ActionResult<D>>,
    }
}

pub struct Definition {
    /// The `action` of its reply.
    pub name: &'static str,
    pub needs: Needs,
    pub effect: Effect,
    /// The deadline when none is given.
    pub timeout: Duration,
    pub result: ResultType,
    /// What a model must be allowed, each with the words that complete "a model may not …".
    pub permissions: Vec<(Permission, &'static str)>,
}

impl Command {
    pub fn definition(&self) -> Definition {
        use Effect::*;
        use Needs::*;
        let logins = || vec![(Permission::Login, "save or load logins")];
        #[rustfmt::skip]
        let (name, needs, effect, timeout, result, permissions) = match self {
            Self::Open(open) => ("open", OwnBrowser, ChoosesSurface, if open.attach { CONSENT } else { LOAD }, action::<OpenDetails>(), open.permissions()),
            Self::Launch(_) => ("launch", Desktop, ChoosesSurface, LOAD, action::<LaunchDetails>(), vec![(Permission::Launch, "start programs")]),
            Self::Close {} => ("close", Session, ChoosesSurface, USUAL, action::<NoDetails>(), vec![]),
            Self::List {} => ("list", AnySurface, NoInput, USUAL, of::<ListResult>(), vec![]),
            Self::Focus {} => ("focus", AnySurface, ChoosesSurface, USUAL, action::<LaunchDetails>(), vec![]),
            Self::Window(_) => ("window", AnySurface, Acts, USUAL, action::<WindowDetails>(), vec![]),
            Self::Tab(_) => ("tab", AnySurface, ChoosesSurface, USUAL, action::<TabDetails>(), vec![]),
            Self::Back {} => ("back", AnySurface, Acts, LOAD, action::<NoDetails>(), vec![]),
            Self::Forward {} => ("forward", AnySurface, Acts, LOAD, action::<NoDetails>(), vec![]),
            Self::Reload {} => ("reload", AnySurface, Acts, LOAD, action::<NoDetails>(), vec![]),
            Self::Read(_) => ("read", AnySurface, NoInput, USUAL, of::<ReadResult>(), vec![]),
            Self::Find(_) => ("find", AnySurface, ReadsTarget, USUAL, of::<FindResult>(), vec![]),
            Self::Observe(_) => ("observe", AnySurface, NoInput, WATCH, of::<ObserveResult>(), vec![]),
            Self::Click(click) => ("click", AnySurface, Acts, USUAL + click.hold().unwrap_or_default(), action::<NoDetails>(), vec![]),
            Self::Hover(_) => ("hover", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Drag(_) => ("drag", AnySurface, Acts, USUAL, action::<DragDetails>(), vec![]),
            Self::Type(_) => ("type", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::SelectText(_) => ("select-text", AnySurface, Acts, USUAL, action::<SelectTextDetails>(), vec![]),
            Self::SetValue(_) => ("set-value", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Action(_) => ("action", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Select(_) => ("select", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Menu(_) => ("menu", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Press(_) => ("press", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Scroll(_) => ("scroll", AnySurface, Acts, USUAL, action::<ScrollDetails>(), vec![]),
            Self::Upload(_) => ("upload", AnySurface, Acts, USUAL, action::<NoDetails>(), vec![]),
            Self::Download(_) => ("download", AnySurface, Acts, LOAD, action::<DownloadDetails>(), vec![]),
            Self::Eval(_) => ("eval", AnySurface, Acts, USUAL, action::<EvalDetails>(), vec![(Permission::Eval, "run scripts")]),
            Self::Clipboard(_) => ("clipboard", AnySurface, NoInput, USUAL, of::<ClipboardResult>(), vec![]),
            Self::Wait(_) => ("wait", AnySurface, NoInput, USUAL, of::<ExpectResult>(), vec![]),
            Self::Assert(_) => ("assert", AnySurface, NoInput, USUAL, of::<ExpectResult>(), vec![]),
            Self::Look(_) => ("look", AnySurface, NoInput, USUAL, of::<PictureResult>(), vec![]),
            Self::Crop(_) => ("crop", AnySurface, NoInput, USUAL, of::<CropResult>(), vec![]),
            Self::Pixel(_) => ("pixel", AnySurface, NoInput, USUAL, of::<PixelResult>(), vec![]),
            Self::Screenshot(_) => ("screenshot", AnySurface, ReadsTarget, USUAL, of::<PictureResult>(), vec![]),
            Self::Markdown(_) => ("markdown", AnySurface, ReadsTarget, USUAL, of::<MarkdownResult>(), vec![]),
            Self::Table(_) => ("table", AnySurface, ReadsTarget, LOAD, of::<TableResult>(), vec![]),
            Self::Inspect(_) => ("inspect", AnySurface, ReadsTarget, USUAL, of::<InspectResult>(), vec![]),
            Self::Network(_) => ("network", OwnBrowser, NoInput, LOAD, of::<NetworkResult>(), vec![]),
            Self::Route(route) => ("route", OwnBrowser, NoInput, USUAL, of::<RouteResult>(), route.permissions()),
            Self::Emulate(it) => ("emulate", OwnBrowser, Acts, USUAL, action::<NoDetails>(), it.emulation.permissions()),
            Self::Cookies(_) => ("cookies", OwnBrowser, NoInput, USUAL, of::<CookiesResult>(), vec![(Permission::Login, "read or change cookies")]),
            Self::Storage(_) => ("storage", OwnBrowser, NoInput, USUAL, of::<StorageResult>(), vec![(Permission::Login, "read or change a page's storage")]),
            Self::Record(_) => ("record", Session, NoInput, CONSENT, of::<RecordResult>(), vec![]),
            Self::Ask(_) => ("ask", Session, NoInput, HANDOVER, of::<AskResult>(), vec![]),
            Self::Follow(_) | Self::Pause {} | Self::Answer(..) => ("watch", Session, NoInput, WATCH, of::<FollowResult>(), vec![]),
            Self::Console(_) => ("console", AnySurface, NoInput, USUAL, of::<ConsoleResult>(), vec![]),
            Self::Pdf(_) => ("pdf", AnySurface, NoInput, LOAD, of::<FileResult>(), vec![]),
            Self::Diff(_) => ("diff", Nothing, NoInput, USUAL, of::<Comparison>(), vec![]),
            Self::ReadImage(_) => ("read-image", Nothing, NoInput, USUAL, of::<PictureResult>(), vec![]),
            Self::SaveState(_) => ("save-state", OwnBrowser, NoInput, USUAL, of::<StateResult>(), logins()),
            Self::LoadState(_) => ("load-state", OwnBrowser, NoInput, USUAL, of::<StateResult>(), logins()),
            Self::Bookmark(_) | Self::ChangesSince(_) => ("do", AnySurface, NoInput, USUAL, of::<ObserveResult>(), vec![]),
            Self::Rows(_) => ("for-each", AnySurface, NoInput, USUAL, of::<RowsResult>(), vec![]),
            Self::WatchStop {} => ("run", AnySurface, NoInput, WATCH, of::<WatchStopResult>(), vec![]),
            Self::Refocus {} | Self::LateEffects {} | Self::Choices(_) => ("run", AnySurface, NoInput, USUAL, action::<NoDetails>(), vec![]),
        };
        Definition { name, needs, effect, timeout, result, permissions }
    }

    /// Returns every path in the command. The client makes them absolute, since the daemon runs in another folder, and
    /// checks a model's paths against its permissions.
    pub fn paths_mut(&mut self) -> Vec<(Access, &mut PathBuf)> {
        use Access::{Add, Read, Replace};
        use Command as C;
        let with = |access: Access| move |path| (access, path);
        match self {
            C::Open(Open { state, downloads, .. }) => {
                state.iter_mut().map(with(Read)).chain(downloads.iter_mut().map(with(Add))).collect()
            }
            C::Screenshot(Screenshot { output, .. }) | C::Look(Look { output, .. }) => {
                output.out.iter_mut().map(with(Replace)).collect()
            }
            C::Wait(expect) | C::Assert(expect) => {
                expect.looks_like.iter_mut().map(with(if expect.update { Replace } else { Read })).collect()
            }
            C::Diff(Diff { a, b, out, .. }) => {
                [(Read, a), (Read, b)].into_iter().chain(out.iter_mut().map(with(Replace))).collect()
            }
            C::ReadImage(read) => vec![(Read, &mut read.path)],
            C::Upload(upload) => upload.files.iter_mut().map(with(Read)).collect(),
            C::Download(Download { out, .. }) => out.iter_mut().map(with(Add)).collect(),
            C::Markdown(Markdown { out, .. }) | C::Pdf(Pdf { out, .. }) | C::Table(Table { out, .. }) => {
                out.iter_mut().map(with(Replace)).collect()
            }
            C::Network(Network { har, .. }) => har.iter_mut().map(with(Replace)).collect(),
            C::Route(Route { file, har, .. }) => file.iter_mut().chain(har).map(with(Read)).collect(),
            C::Record(Record { out, .. }) => out.iter_mut().map(with(Add)).collect(),
            C::Inspect(_) | C::Emulate(_) | C::Cookies(_) | C::Storage(_) | C::Ask(_) => vec![],
            C::Follow(_) | C::Pause {} | C::Answer(..) => vec![],
            C::SaveState(state) => vec![(Replace, &mut state.file)],
            C::LoadState(state) => vec![(Read, &mut state.file)],
            C::Launch(_) | C::Close {} | C::List {} | C::Focus {} | C::Tab(_) | C::Back {} => vec![],
            C::Forward {} | C::Reload {} | C::Read(_) | C::Find(_) | C::Observe(_) | C::Click(_) => vec![],
            C::Hover(_) | C::Drag(_) | C::Type(_) | C::SetValue(_) | C::Action(_) | C::Select(_) => vec![],
            C::Menu(_) | C::Clipboard(_) | C::Press(_) | C::Scroll(_) | C::Eval(_) | C::Crop(_) => vec![],
            C::Pixel(_) | C::Console(_) | C::Rows(_) | C::Bookmark(_) | C::ChangesSince(_) => vec![],
            C::SelectText(_) | C::Window(_) | C::WatchStop {} | C::Refocus {} | C::LateEffects {} => vec![],
            C::Choices(_) => vec![],
        }
    }

    /// Reads the JSON reply to this command.
    pub fn parse_reply(&self, json: &[u8]) -> serde_json::Result<Reply> {
        let mut reply: Reply = serde_json::from_slice(json)?;
        reply.error.iter_mut().for_each(|error| error.cause = reply.cause.take());
        match (self.definition().result.parse)(json) {
            Ok(result) => reply.result = result,
            Err(error) if reply.ok && reply.event.is_none() => return Err(error),
            // A failure or an event need not have the result's fields.
            Err(_) => {}
        }
        Ok(reply)
    }

    pub fn name(&self) -> &'static str {
        self.definition().name
    }

    pub fn default_timeout(&self) -> Duration {
        self.definition().timeout
    }

    pub fn is_an_action(&self) -> bool {
        self.definition().effect == Effect::Acts
    }

    pub fn chooses_the_surface(&self) -> bool {
        self.definition().effect == Effect::ChoosesSurface
    }

    /// Whether it may name an element that is still to come. `wait` and `assert` wait for theirs themselves.
    pub fn has_a_target(&self) -> bool {
        matches!(self.definition().effect, Effect::Acts | Effect::ReadsTarget)
    }

    /// Whether a script's `--app`, `--window`, `--pid` or `--desktop` applies to this command.
    pub fn takes_a_desktop(&self) -> bool {
        match self.definition() {
            Definition { needs: Needs::OwnBrowser | Needs::Session, .. } => false,
            Definition { needs, effect, .. } => (needs, effect) != (Needs::Desktop, Effect::ChoosesSurface),
        }
    }
}
