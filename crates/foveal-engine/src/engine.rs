//! What a session remembers between commands, and the dispatch of each command to its handler.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::history::History;
use foveal_core::recording::QuotingRules;
use foveal_core::render::Format;
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::sheet::CellAddress;
use foveal_core::surface::{HistoryNavigation, IdSource, Surface};
use foveal_core::text::shortened;
use foveal_core::tree::Tree;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use tokio::sync::mpsc;

use crate::act::{
    self, actions, drag, entry, files, menu, page, pointer, recording, scroll, select, select_text, window,
};
use crate::execution::{Execution, StepScene};
use crate::picture::{self, HeatTrail, LastLook, ScreenshotStore, crop, retry_if_replaced};
use crate::progress::CommandProgress;
use crate::seen::{self, Seen};
use crate::{document, expect, inspect, observe, read, table};

const MOST_ENTERED_TEXTS: usize = 50;
const LONGEST_ENTERED_TEXT: usize = 500;

/// What outlives a surface: the session's counters, its folders, its crop and its passwords.
#[derive(Clone)]
pub struct Storage {
    pub element_ids: Arc<dyn IdSource>,
    pub picture_ids: Arc<dyn IdSource>,
    pub pictures: PathBuf,
    /// `FOVEAL_HOME`.
    pub home: PathBuf,
    pub crop: SharedCrop,
    pub masker: Arc<Mutex<Masker>>,
}

/// Who sends a command, and how they want its reply.
#[derive(Debug, Clone, Copy, Default)]
pub struct RequestOptions {
    pub format: Format,
    /// The most bytes that the reply spends on elements, if not the usual number.
    pub budget: Option<usize>,
    pub has_boxes: bool,
    /// The command is a step of a script, which reports its changes once, at its end.
    pub is_step: bool,
    /// Whether an action's reply also says how to repeat it, for a run's record.
    pub is_recorded: bool,
    pub is_from_a_model: bool,
    /// The command is a user's, sent beside a run. It ignores the crop, leaves no heat, and its pictures are not
    /// kept for the model's points.
    pub is_out_of_band: bool,
}

pub type SharedCrop = Arc<Mutex<Option<Rect>>>;

/// What the engine remembers of one surface between commands.
#[derive(Default)]
pub(crate) struct Memory {
    pub history: History,
    pub seen: Seen,
    /// The navigation that `markdown` has given, each with the address that it was first seen at.
    pub navigation: HashMap<String, String>,
    pub last_look: Option<Arc<LastLook>>,
    /// The element clicked since that look, and where it was.
    pub clicked: Option<(ElementId, Rect)>,
    pub last_input: Option<Instant>,
    /// The scene that the last command ended with, if that was a script's action or bookmark.
    pub last_step_scene: Option<StepScene>,
    /// Whether the last input was typed text.
    pub has_just_typed: bool,
    /// What the last action showed only in passing.
    pub flashed: Vec<String>,
    /// Scenes that scripts began with, the latest first.
    pub bookmarks: VecDeque<(u64, Arc<Scene>)>,
    /// The scene after the last recorded action. Whatever differs from it before the next one changes by itself.
    pub last_recorded_scene: Option<Arc<Scene>>,
    /// The texts that recorded actions have lately entered or found their targets by. A replay will see them again.
    pub entered_texts: Vec<String>,
    pub screenshots: ScreenshotStore,
    pub trail: HeatTrail,
    /// The last read of each of the latest documents, which tells what was there before a password.
    pub recent_trees: Vec<Arc<Tree>>,
    /// The last read, which tells whether the next one shows other rows in the same elements.
    pub last_tree: Option<Arc<Tree>>,
    /// The address of each cell of a spreadsheet that has been read, so that its id finds it out of view.
    pub cells: HashMap<ElementId, CellAddress>,
    /// The accessibility button that has been pressed already.
    pub pressed_switch: Option<ElementId>,
}

impl Memory {
    pub fn quoting<'a>(&'a self, secrets: &'a Masker) -> QuotingRules<'a> {
        QuotingRules { secrets, given: &self.entered_texts }
    }

    pub fn note_entered<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        self.entered_texts.extend(texts.into_iter().map(|text| shortened(text, LONGEST_ENTERED_TEXT).into()));
        self.entered_texts.drain(..self.entered_texts.len().saturating_sub(MOST_ENTERED_TEXTS));
    }
}

pub struct Engine {
    pub(crate) surface: Arc<dyn Surface>,
    pub(crate) storage: Storage,
    pub(crate) memory: Mutex<Memory>,
    /// Actions take turns, so that their input never interleaves. Reads and waits do not.
    pub(crate) turn: tokio::sync::Mutex<()>,
}

impl Engine {
    pub fn new(surface: Arc<dyn Surface>, storage: Storage) -> Self {
        Self { surface, storage, memory: Mutex::default(), turn: tokio::sync::Mutex::default() }
    }

    /// Returns the reply, in which the caller must mask passwords. A stream's earlier events go to `events`.
    pub async fn run(
        &self,
        command: &Command,
        options: RequestOptions,
        progress: &CommandProgress,
        events: &mpsc::Sender<Reply>,
    ) -> Reply {
        self.execute(command, options, progress, async |exec| dispatch(exec, command, events).await).await
    }

    /// Runs an action whose input the caller gives, such as a change of the emulated device.
    pub async fn run_as_an_action(
        &self,
        command: &Command,
        options: RequestOptions,
        progress: &CommandProgress,
        input: impl Future<Output = Result<()>>,
    ) -> Reply {
        self.execute(command, options, progress, async |exec| act::run(exec, page::give_input, input).await)
            .await
    }

    async fn execute(
        &self,
        command: &Command,
        options: RequestOptions,
        progress: &CommandProgress,
        work: impl AsyncFnOnce(&Execution) -> Result<Reply>,
    ) -> Reply {
        let is_user_typing = options.is_out_of_band && matches!(command, Command::Type(_));
        let surface = &*self.surface;
        let observed = &Mutex::default();
        let exec = &Execution { engine: self, surface, options, is_user_typing, progress, observed };
        let known = exec.memory().seen.scene.clone();
        recording::note_what_is_entered(exec, command);
        let mut reply = progress.limit(work(exec)).await.unwrap_or_else(Reply::from);
        let observed = std::mem::take(&mut *foveal_core::lock(observed));
        seen::bring_up_to_date(exec, command, known, observed, &mut reply);
        reply
    }
}

async fn dispatch(exec: &Execution<'_>, command: &Command, events: &mpsc::Sender<Reply>) -> Result<Reply> {
    match command {
        Command::List {} => read::list(exec).await,
        Command::Read(args) => read::read(exec, args).await,
        Command::Find(args) => read::find(exec, args).await,
        Command::Wait(args) => expect::check_until_deadline(exec, args, Code::Timeout).await,
        Command::Assert(args) => expect::check_until_deadline(exec, args, Code::AssertionFailed).await,
        Command::Screenshot(args) => retry_if_replaced(|| picture::screenshot(exec, args)).await,
        Command::Look(args) => retry_if_replaced(|| picture::look(exec, args)).await,
        Command::Crop(args) => crop::set_crop(exec, args).await,
        Command::Pixel(args) => retry_if_replaced(|| picture::pixel(exec, args)).await,
        Command::Drag(args) => act::run(exec, drag::drag, args).await,
        Command::Open(args) => act::run(exec, page::open, args).await,
        Command::Click(args) => act::run(exec, pointer::click, args).await,
        Command::Hover(args) => act::run(exec, pointer::hover, args).await,
        Command::Type(args) => act::run(exec, entry::enter_text, args).await,
        Command::SelectText(args) => act::run(exec, select_text::select_text, args).await,
        Command::SetValue(args) => act::run(exec, entry::set_value, args).await,
        Command::Action(args) => act::run(exec, actions::perform, args).await,
        Command::Select(args) => act::run(exec, select::select, args).await,
        Command::Press(args) => act::run(exec, page::press_keys, args).await,
        Command::Scroll(args) => act::run(exec, scroll::scroll, args).await,
        Command::Eval(args) => act::run(exec, page::eval, args).await,
        Command::Tab(args) => act::run(exec, page::tab, args).await,
        Command::Back {} => act::run(exec, page::navigate_history, HistoryNavigation::Back).await,
        Command::Forward {} => act::run(exec, page::navigate_history, HistoryNavigation::Forward).await,
        Command::Reload {} => act::run(exec, page::navigate_history, HistoryNavigation::Reload).await,
        Command::Upload(args) => act::run(exec, files::upload, args).await,
        Command::Download(args) => act::run(exec, files::download, args).await,
        Command::Markdown(args) => document::markdown(exec, args).await,
        Command::Table(args) => table::table(exec, args).await,
        Command::Inspect(args) => inspect::inspect(exec, args).await,
        Command::Window(args) => act::run(exec, window::arrange, args).await,
        Command::Pdf(args) => document::pdf(exec, args).await,
        Command::Console(args) => read::console(exec, args).await,
        Command::Choices(id) => read::choices(exec, *id).await,
        Command::Rows(args) => read::rows(exec, args).await,
        Command::Bookmark(number) => observe::bookmark(exec, *number).await,
        Command::LateEffects {} => recording::late_effects(exec).await,
        Command::ChangesSince(number) => observe::changes_since(exec, *number).await,
        Command::Observe(args) => observe::observe(exec, args, events).await,
        Command::Menu(args) => act::run(exec, menu::menu, args).await,
        Command::Launch(_) => act::run(exec, window::bring_to_front, true).await,
        Command::Focus {} => act::run(exec, window::bring_to_front, false).await,
        Command::Close {} => act::run(exec, window::close_window, ()).await,
        Command::Clipboard(_)
        | Command::Network(_)
        | Command::Route(_)
        | Command::Emulate(_)
        | Command::Cookies(_)
        | Command::Storage(_)
        | Command::Record(_)
        | Command::Ask(_)
        | Command::Follow(_)
        | Command::Pause {}
        | Command::Answer(..)
        | Command::Diff(_)
        | Command::ReadImage(_)
        | Command::SaveState(_)
        | Command::LoadState(_)
        | Command::WatchStop {}
        | Command::Refocus {} => {
            Err(Error::new(Code::Unsupported, "this command is for a session, not a surface"))
        }
    }
}
