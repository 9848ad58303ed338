//! A made-up Windows with one application, under the real mapping, surface and engine.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::lock;
use foveal_core::render::Format;
use foveal_core::surface::Arrangement;
use foveal_core::surface::{Button, Choice, IdSource};
use foveal_desktop::accessibility::{Accessibility, Application, Operation};
use foveal_desktop::outline::{AppWorker, AppWorkers, BlockingApp, Outline};
use foveal_desktop::screen::{ClipboardFormats, Handle, Layout, NativeWindow, Screen, Watch};
use foveal_desktop::windows::arrangement;
use foveal_desktop::windows::top_levels::{TopLevel, native_windows};
use foveal_desktop::{Desktop, DesktopSurface, Scope};
use foveal_engine::{CommandProgress, Engine, RequestOptions, Storage};
use foveal_protocol::steps::{Variables, invocation_from_model};
use foveal_vision::Picture;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::ui::{FakeElement, WINDOW, framed, ui};

pub const MAIN: Rect = Rect::new(100.0, 100.0, 900.0, 700.0);

#[derive(Default)]
struct IdCounter(AtomicU64);

impl IdSource for IdCounter {
    fn take(&self, count: u64) -> Result<u64> {
        Ok(self.0.fetch_add(count, Ordering::Relaxed))
    }

    fn has_issued(&self, id: u64) -> bool {
        id < self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
struct FakeWindows {
    /// From the bottom to the top.
    windows: Vec<(TopLevel, FakeElement)>,
    active: Handle,
    pressed: Arc<Mutex<Vec<String>>>,
    ids: Arc<IdCounter>,
    workers: Arc<AppWorkers<FakeWindows>>,
}

pub struct TestDesktop {
    engine: Engine,
    pressed: Arc<Mutex<Vec<String>>>,
    _folder: TempDir,
}

/// The window 1.
pub fn main_window<'a>(contents: impl IntoIterator<Item = &'a FakeElement>) -> (TopLevel, FakeElement) {
    (framed(1, "Main", MAIN), ui(WINDOW, "Untitled", [100, 100, 900, 700]).holding(contents))
}

impl TestDesktop {
    pub fn new(windows: impl Into<Vec<(TopLevel, FakeElement)>>, active: Handle) -> Self {
        let (pressed, ids, workers) = Default::default();
        let system = FakeWindows { windows: windows.into(), active, pressed, ids, workers };
        let desktop = Desktop::new(
            Box::new(system.clone()),
            Ok(Box::new(system.clone())),
            Arc::default(),
            system.ids.clone(),
        );
        let (surface, folder) = (
            DesktopSurface::new(Arc::new(desktop), Scope::Application(std::process::id())),
            TempDir::new().unwrap(),
        );
        let storage = Storage {
            element_ids: system.ids,
            picture_ids: Arc::new(IdCounter::default()),
            pictures: folder.path().into(),
            crop: Arc::default(),
            home: folder.path().into(),
            masker: Arc::default(),
        };
        Self { engine: Engine::new(Arc::new(surface), storage), pressed: system.pressed, _folder: folder }
    }

    pub async fn reply(&self, command: &str, keys: Value) -> Value {
        let invocation = invocation_from_model(command, &keys, &Variables::default()).unwrap();
        let options = RequestOptions { format: Format::Json, ..RequestOptions::default() };
        let (progress, (events, _)) =
            (CommandProgress::new(Duration::from_secs(30)), tokio::sync::mpsc::channel(1));
        json!(self.engine.run(&invocation.command, options, &progress, &events).await)
    }

    pub async fn found(&self, text: &str) -> Vec<Value> {
        self.reply("find", json!({"text": text})).await["elements"].as_array().cloned().unwrap_or_default()
    }

    /// That the name reaches this element and no other, in an overlay of this kind.
    pub async fn assert_reaches(&self, name: &str, element: &FakeElement, overlay: &str) {
        let reply = self.reply("action", json!({"text": name})).await;
        assert!(reply["auto_scoped"].as_str().is_some_and(|it| it.starts_with(overlay)), "{reply}");
        assert_eq!(std::mem::take(&mut *lock(&self.pressed)), [element.key()]);
    }

    pub async fn assert_refuses(&self, keys: Value, code: &str) {
        let reply = self.reply("action", keys).await;
        assert_eq!(reply["error"]["code"], code, "{reply}");
        assert!(lock(&self.pressed).is_empty());
    }
}

fn unused<T>() -> Result<T> {
    Err(Error::new(Code::Unsupported, "the made-up Windows does not do that"))
}

#[async_trait]
impl Accessibility for FakeWindows {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        self.workers.of(HashSet::from([std::process::id()]), |pid| {
            let system = FakeWindows { workers: Arc::default(), ..self.clone() };
            AppWorker::start(pid, Duration::ZERO, self.ids.clone(), move || system)
        })
    }
}

impl BlockingApp for FakeWindows {
    fn outline(&mut self, windows: &[NativeWindow]) -> Result<Outline> {
        let trees = self.windows.iter().map(|(window, tree)| (window.handle, tree.widget()));
        Ok(arrangement::outline(trees.filter(|it| it.1.has_content()).collect(), windows, Some(self.active)))
    }

    fn operate(&mut self, key: &str, operation: Operation) -> Result<Option<Duration>> {
        let Operation::Perform(_) = operation else { return unused() };
        lock(&self.pressed).push(key.into());
        Ok(Some(Duration::ZERO))
    }

    fn name(&mut self) -> Option<String> {
        None
    }

    fn catch_up(&mut self) -> bool {
        true
    }

    fn value(&mut self, _: &str) -> Result<String> {
        unused()
    }

    fn choices(&mut self, _: &str) -> Result<Vec<Choice>> {
        unused()
    }
}

#[async_trait]
impl Screen for FakeWindows {
    async fn layout(&self) -> Result<Layout> {
        let (all, active): (Vec<_>, _) =
            (self.windows.iter().map(|it| it.0.clone()).collect(), Some(self.active));
        let windows = Some(native_windows(&all, active, |_| "app.exe".into()));
        Ok(Layout { monitors: vec![Rect::new(0.0, 0.0, 1920.0, 1080.0)], scale: 1.0, windows, active })
    }

    fn describe(&self) -> String {
        "a made-up Windows".into()
    }

    async fn is_connected(&self) -> bool {
        true
    }

    async fn await_input_taken(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    fn release_all(&self) {}

    fn input(&self) -> Result<String> {
        unused()
    }

    async fn activate(&self, _: Handle) -> Result<()> {
        unused()
    }

    async fn close_window(&self, _: Handle) -> Result<()> {
        unused()
    }

    async fn capture(&self, _: Rect, _: &[Handle]) -> Result<Picture> {
        unused()
    }

    async fn window_at(&self, _: Point) -> Result<Option<Handle>> {
        unused()
    }

    async fn move_pointer(&self, _: Point) -> Result<()> {
        unused()
    }

    async fn click(&self, _: Button, _: u8, _: &[Modifier]) -> Result<()> {
        unused()
    }

    async fn hold_button(&self, _: bool) -> Result<()> {
        unused()
    }

    async fn turn_wheel(&self, _: i32, _: i32) -> Result<()> {
        unused()
    }

    async fn press(&self, _: &Chord, _: Option<Handle>) -> Result<()> {
        unused()
    }

    async fn type_text(&self, _: &str, _: Option<Handle>) -> Result<()> {
        unused()
    }

    async fn watch_user(&self) -> Result<Watch> {
        unused()
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        unused()
    }

    async fn arrange(&self, _: &NativeWindow, _: Arrangement) -> Result<()> {
        unused()
    }

    async fn save_clipboard(&self) -> Result<ClipboardFormats> {
        unused()
    }

    async fn restore_clipboard(&self, _: ClipboardFormats) -> Result<()> {
        unused()
    }

    async fn set_clipboard(&self, _: &str) -> Result<()> {
        unused()
    }
}
