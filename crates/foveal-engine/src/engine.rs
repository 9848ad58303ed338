//! What a session remembers between commands, and the way from a command to its handler.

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

use crate::job::Job;
use crate::picture::{LastLook, ScreenshotStore, Trail, retaking};
use crate::progress::Progress;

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
    /// An action also says how to do it again.
    pub is_recorded: bool,
    pub is_from_a_model: bool,
    /// From a user beside a run: it knows no crop, and leaves no heat and no picture for points.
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
    /// That input was text.
    pub has_just_typed: bool,
    /// What the last action showed only in passing.
    pub flashed: Vec<String>,
    /// Scenes that scripts began with, the latest first.
    pub bookmarks: VecDeque<(u64, Arc<Scene>)>,
    /// How the last retraced action left things. What differs by the next one changes by itself.
    pub left: Option<Arc<Scene>>,
    /// What retraced actions have lately entered or gone by.
    pub given: Vec<String>,
    pub screenshots: ScreenshotStore,
    pub trail: Trail,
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

    /// A stream's replies go to `events`, but for its last. The caller masks passwords in that one.
    pub async fn run(
        &self,
        command: &Command,
        RequestOptions { format, is_recorded, is_from_a_model, is_out_of_band }: RequestOptions,
        progress: &Progress,
        events: &mpsc::Sender<Reply>,
    ) -> Reply {
        let is_mid_word = is_out_of_band && matches!(command, Command::Type(_));
        let surface = &*self.surface;
        let job = Job {
            engine: self,
            surface,
            format,
            is_recorded,
            is_from_a_model,
            is_out_of_band,
            is_mid_word,
            progress,
        };
        job.note_what_is_entered(command);
        let work = async {
            match command {
                Command::List {} => job.list().await,
                Command::Read(read) => job.read(read).await,
                Command::Find(find) => job.find(find).await,
                Command::Wait(expect) => job.expect(expect, Code::Timeout).await,
                Command::Assert(expect) => job.expect(expect, Code::AssertionFailed).await,
                Command::Screenshot(screenshot) => retaking(|| job.screenshot(screenshot)).await,
                Command::Look(look) => retaking(|| job.look(look)).await,
                Command::Crop(crop) => job.set_crop(crop).await,
                Command::Pixel(pixel) => retaking(|| job.pixel(pixel)).await,
                Command::Drag(drag) => job.act(async |act| act.drag(drag).await).await,
                Command::Open(open) => job.act(async |act| act.open(open).await).await,
                Command::Click(click) => job.act(async |act| act.click(click).await).await,
                Command::Hover(hover) => job.act(async |act| act.hover(hover).await).await,
                Command::Type(typing) => job.act(async |act| act.type_text(typing).await).await,
                Command::SetValue(set) => job.act(async |act| act.set_value(set).await).await,
                Command::Action(action) => job.act(async |act| act.perform(action).await).await,
                Command::Select(select) => job.act(async |act| act.select(select).await).await,
                Command::Press(press) => job.act(async |act| act.press(press).await).await,
                Command::Scroll(scroll) => job.act(async |act| act.scroll(scroll).await).await,
                Command::Eval(eval) => job.act(async |act| act.eval(eval).await).await,
                Command::Tab(tab) => job.act(async |act| act.tab(tab).await).await,
                Command::Back {} => job.act(async |act| act.travel(HistoryNavigation::Back).await).await,
                Command::Forward {} => {
                    job.act(async |act| act.travel(HistoryNavigation::Forward).await).await
                }
                Command::Reload {} => job.act(async |act| act.travel(HistoryNavigation::Reload).await).await,
                Command::Upload(upload) => job.act(async |act| act.upload(upload).await).await,
                Command::Download(download) => job.act(async |act| act.download(download).await).await,
                Command::Markdown(markdown) => job.markdown(markdown).await,
                Command::Pdf(pdf) => job.pdf(pdf).await,
                Command::Console {} => job.console().await,
                Command::Bookmark(number) => job.bookmark(*number).await,
                Command::LateEffects {} => job.late_effects().await,
                Command::ChangesSince(number) => job.changes_since(*number).await,
                Command::Observe(observe) => job.observe(observe, events).await,
                Command::Menu(menu) => job.act(async |act| act.menu(menu).await).await,
                Command::Launch(_) => job.act(async |act| act.arrive(true).await).await,
                Command::Focus {} => job.act(async |act| act.arrive(false).await).await,
                Command::Close {} => job.act(async |act| act.close_window().await).await,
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
