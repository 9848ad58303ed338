//! What a session remembers between commands, and the dispatch of each command to its handler.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error};
use foveal_core::geometry::Rect;
use foveal_core::history::History;
use foveal_core::render::Format;
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::surface::{HistoryNavigation, IdSource, Surface};
use foveal_core::tree::Tree;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use tokio::sync::mpsc;

use crate::execution::Execution;
use crate::picture::{HeatTrail, LastLook, ScreenshotStore, retry_if_replaced};
use crate::progress::CommandProgress;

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
#[derive(Debug, Clone, Copy)]
pub struct RequestOptions {
    pub format: Format,
    /// Whether an action's reply also says how to repeat it, for a run's record.
    pub is_recorded: bool,
    pub is_from_a_model: bool,
    /// The command is a user's, sent beside a run. It ignores the crop, leaves no heat, and its pictures are not
    /// kept for the model's points.
    pub is_out_of_band: bool,
}

pub type SharedCrop = Arc<Mutex<Option<Rect>>>;

#[derive(Default)]
pub(crate) struct Memory {
    pub history: History,
    pub last_look: Option<Arc<LastLook>>,
    /// The element clicked since that look, and where it was.
    pub clicked: Option<(ElementId, Rect)>,
    pub last_input: Option<Instant>,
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
        let is_user_typing = options.is_out_of_band && matches!(command, Command::Type(_));
        let surface = &*self.surface;
        let exec = Execution { engine: self, surface, options, is_user_typing, progress };
        exec.note_what_is_entered(command);
        let work = async {
            match command {
                Command::List {} => exec.list().await,
                Command::Read(read) => exec.read(read).await,
                Command::Find(find) => exec.find(find).await,
                Command::Wait(expect) => exec.expect(expect, Code::Timeout).await,
                Command::Assert(expect) => exec.expect(expect, Code::AssertionFailed).await,
                Command::Screenshot(screenshot) => retry_if_replaced(|| exec.screenshot(screenshot)).await,
                Command::Look(look) => retry_if_replaced(|| exec.look(look)).await,
                Command::Crop(crop) => exec.set_crop(crop).await,
                Command::Pixel(pixel) => retry_if_replaced(|| exec.pixel(pixel)).await,
                Command::Drag(drag) => exec.act(async |act| act.drag(drag).await).await,
                Command::Open(open) => exec.act(async |act| act.open(open).await).await,
                Command::Click(click) => exec.act(async |act| act.click(click).await).await,
                Command::Hover(hover) => exec.act(async |act| act.hover(hover).await).await,
                Command::Type(typing) => exec.act(async |act| act.type_text(typing).await).await,
                Command::SetValue(set) => exec.act(async |act| act.set_value(set).await).await,
                Command::Action(action) => exec.act(async |act| act.perform(action).await).await,
                Command::Select(select) => exec.act(async |act| act.select(select).await).await,
                Command::Press(press) => exec.act(async |act| act.press(press).await).await,
                Command::Scroll(scroll) => exec.act(async |act| act.scroll(scroll).await).await,
                Command::Eval(eval) => exec.act(async |act| act.eval(eval).await).await,
                Command::Tab(tab) => exec.act(async |act| act.tab(tab).await).await,
                Command::Back {} => {
                    exec.act(async |act| act.navigate_history(HistoryNavigation::Back).await).await
                }
                Command::Forward {} => {
                    exec.act(async |act| act.navigate_history(HistoryNavigation::Forward).await).await
                }
                Command::Reload {} => {
                    exec.act(async |act| act.navigate_history(HistoryNavigation::Reload).await).await
                }
                Command::Upload(upload) => exec.act(async |act| act.upload(upload).await).await,
                Command::Download(download) => exec.act(async |act| act.download(download).await).await,
                Command::Markdown(markdown) => exec.markdown(markdown).await,
                Command::Pdf(pdf) => exec.pdf(pdf).await,
                Command::Console {} => exec.console().await,
                Command::Bookmark(number) => exec.bookmark(*number).await,
                Command::LateEffects {} => exec.late_effects().await,
                Command::ChangesSince(number) => exec.changes_since(*number).await,
                Command::Observe(observe) => exec.observe(observe, events).await,
                Command::Menu(menu) => exec.act(async |act| act.menu(menu).await).await,
                Command::Launch(_) => exec.act(async |act| act.bring_to_front(true).await).await,
                Command::Focus {} => exec.act(async |act| act.bring_to_front(false).await).await,
                Command::Close {} => exec.act(async |act| act.close_window().await).await,
                Command::Clipboard(_)
                | Command::Diff(_)
                | Command::ReadImage(_)
                | Command::SaveState(_)
                | Command::LoadState(_)
                | Command::WatchStop {}
                | Command::Refocus {} => {
                    Err(Error::new(Code::Unsupported, "this command is for a session, not a surface"))
                }
            }
        };
        progress.limit(work).await.unwrap_or_else(Reply::from)
    }
}
