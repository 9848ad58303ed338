//! A made-up Mac with one application, under the real mapping, surface and engine.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::lock;
use foveal_core::render::Format;
use foveal_core::surface::Arrangement;
use foveal_core::surface::{Button, IdSource};
use foveal_desktop::accessibility::{Accessibility, Application};
use foveal_desktop::macos::object::{Object, Value};
use foveal_desktop::macos::panes::{app_panes, bring_forward, close};
use foveal_desktop::macos::quirks::Quirks;
use foveal_desktop::macos::reader::Reader;
use foveal_desktop::macos::stack::{Entry, ProcessKind, Stack};
use foveal_desktop::outline::{AppWorker, AppWorkers};
use foveal_desktop::screen::{ClipboardFormats, Handle, Layout, Screen, Watch};
use foveal_desktop::{Desktop, DesktopSurface, Scope};
use foveal_engine::{CommandProgress, Engine, RequestOptions, Storage};
use foveal_protocol::reply::Reply;
use foveal_protocol::steps::{Variables, invocation_from_model};
use foveal_vision::Picture;
use tempfile::TempDir;

use crate::fake::{FakeObject, fake};

pub const MONITOR: Rect = Rect::new(0.0, 0.0, 1440.0, 900.0);

#[derive(Default)]
pub struct IdCounter(AtomicU64);

impl IdSource for IdCounter {
    fn take(&self, count: u64) -> Result<u64> {
        Ok(self.0.fetch_add(count, Ordering::Relaxed))
    }

    fn has_issued(&self, id: u64) -> bool {
        id < self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
pub struct FakeMac {
    pub app: FakeObject,
    /// From the bottom to the top.
    pub entries: Arc<Mutex<Vec<Entry>>>,
    pub quirks: Quirks,
    pointer: Arc<Mutex<Point>>,
    ids: Arc<IdCounter>,
    workers: Arc<AppWorkers<Reader<FakeObject>>>,
}

pub fn entry(handle: Handle, pid: u32, layer: i32, bounds: Rect) -> Entry {
    Entry { handle, pid, layer, bounds, owner_name: format!("App {pid}"), ..Entry::default() }
}

impl FakeMac {
    /// Its document window holds these, and has the keyboard.
    pub fn with<'a>(contents: impl IntoIterator<Item = &'a FakeObject>) -> (Self, FakeObject) {
        let (entries, quirks, pointer, ids, workers) = Default::default();
        let app = fake("AXApplication", "Notes", [0; 4]).flag("AXFrontmost");
        let mac = Self { app, entries, quirks, pointer, ids, workers };
        let window = fake("AXWindow/AXStandardWindow", "Untitled", [100, 100, 900, 700]).holding(contents);
        mac.open(&window, 0);
        (mac, window)
    }

    /// A window that the application lists, and which takes the keyboard.
    pub fn open(&self, window: &FakeObject, layer: i32) {
        window.inner().number = Some(self.show(window, layer, 0.0));
        let windows = [vec![window.clone()], self.app.value("AXWindows").objects()].concat();
        self.app.with("AXWindows", Value::Objects(windows)).link("AXFocusedWindow", window);
    }

    /// Only the window server lists it, and nothing but its frame leads there.
    pub fn show(&self, surface: &FakeObject, layer: i32, margin: f64) -> Handle {
        let handle = 1000 + self.ids.take(1).unwrap();
        lock(&self.entries).push(entry(handle, std::process::id(), layer, surface.bounds().padded(margin)));
        self.app.inner().surfaces.push(surface.clone());
        handle
    }

    pub fn close_menus(&self) {
        lock(&self.entries).retain(|it| it.layer != 101);
        self.app.inner().surfaces.retain(|it| it.value("AXRole").text() != "AXMenu");
    }

    pub fn focus(&self, on: &FakeObject) {
        self.app.link("AXFocusedUIElement", on);
    }

    /// With the menu bar and the Dock's sheet of glass, which every Mac has.
    fn stack(&self) -> Stack {
        let system_windows = [entry(1, 1, 24, Rect { height: 24.0, ..MONITOR }), entry(2, 2, 20, MONITOR)];
        let mut all = lock(&self.entries).clone();
        all.extend(system_windows.map(|it| Entry { owner_kind: ProcessKind::Background, ..it }));
        all.sort_by_key(|it| it.layer);
        Stack::new(all.into_iter().rev().collect(), vec![MONITOR])
    }

    pub fn desktop(&self) -> TestDesktop {
        self.desktop_with(Ok(Box::new(self.clone())))
    }

    pub fn desktop_with(&self, trees: Result<Box<dyn Accessibility>>) -> TestDesktop {
        let desktop = Desktop::new(Box::new(self.clone()), trees, Arc::default(), self.ids.clone());
        let surface = DesktopSurface::new(Arc::new(desktop), Scope::Application(std::process::id()));
        let folder = TempDir::new().unwrap();
        let storage = Storage {
            element_ids: self.ids.clone(),
            picture_ids: Arc::new(IdCounter::default()),
            pictures: folder.path().into(),
            crop: Arc::default(),
            home: folder.path().into(),
            masker: Arc::default(),
        };
        TestDesktop { engine: Engine::new(Arc::new(surface), storage), _folder: folder }
    }
}

pub struct TestDesktop {
    engine: Engine,
    _folder: TempDir,
}

impl TestDesktop {
    pub async fn run(&self, command: &str, keys: serde_json::Value) -> Reply {
        let invocation = invocation_from_model(command, &keys, &Variables::default()).unwrap();
        let options = RequestOptions { format: Format::Json, ..RequestOptions::default() };
        let (progress, (events, _)) =
            (CommandProgress::new(Duration::from_secs(30)), tokio::sync::mpsc::channel(1));
        self.engine.run(&invocation.command, options, &progress, &events).await
    }

    pub async fn ok(&self, command: &str, keys: serde_json::Value) -> Reply {
        let reply = self.run(command, keys).await;
        assert!(reply.ok, "{command} failed: {:?}", reply.error);
        reply
    }

    pub async fn fails(&self, command: &str, keys: serde_json::Value, code: Code) -> Error {
        let error = self.run(command, keys).await.error.expect("it did not fail");
        assert_eq!(error.code, code, "{error:?}");
        error
    }
}

#[async_trait]
impl Accessibility for FakeMac {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        self.workers.of(HashSet::from([std::process::id()]), |pid| {
            let (app, quirks) = (self.app.clone(), self.quirks);
            AppWorker::start(pid, Duration::ZERO, self.ids.clone(), move || Reader::new(app, quirks, || {}))
        })
    }
}

fn unused<T>() -> Result<T> {
    Err(Error::new(Code::Unsupported, "the made-up Mac does not do that"))
}

#[async_trait]
impl Screen for FakeMac {
    async fn layout(&self) -> Result<Layout> {
        let (stack, pid) = (self.stack(), std::process::id());
        let app_panes =
            app_panes(&self.app, &stack.places_of(pid)).map(|(it, _)| (pid, ("Notes".into(), it)));
        Ok(stack.layout(&HashMap::from_iter(app_panes), None, 2.0))
    }

    async fn activate(&self, window: Handle) -> Result<()> {
        bring_forward(&self.app, &self.stack().places_of(std::process::id()), window)?;
        let mut windows = self.app.value("AXWindows").objects().into_iter();
        windows.find(|it| it.window_number() == Some(window)).map(|it| self.app.link("AXFocusedWindow", &it));
        Ok(())
    }

    async fn close_window(&self, window: Handle) -> Result<()> {
        if close(&self.app, &self.stack().places_of(std::process::id()), window)? { Ok(()) } else { unused() }
    }

    async fn capture(&self, region: Rect, _: &[Handle]) -> Result<Picture> {
        let [.., width, height] = region.scaled(2.0).rounded().map(|it| it as u32);
        Ok(Picture::from_pixels(width, height, (0..width * height).map(|_| [9; 3])).unwrap())
    }

    async fn window_at(&self, point: Point) -> Result<Option<Handle>> {
        Ok(self.stack().window_at(&self.layout().await?, point, Some(std::process::id())))
    }

    async fn move_pointer(&self, to: Point) -> Result<()> {
        *lock(&self.pointer) = to;
        Ok(())
    }

    async fn click(&self, _: Button, _: u8, _: &[Modifier]) -> Result<()> {
        let hit = self.app.at(*lock(&self.pointer))?;
        self.focus(&hit);
        hit.pressed("click");
        Ok(())
    }

    async fn press(&self, chord: &Chord, _: Option<Handle>) -> Result<()> {
        if chord.key == Key::Escape {
            self.close_menus();
        }
        Ok(())
    }

    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        assert_eq!(only_to, self.layout().await?.active, "the keys are meant for another window");
        self.app.value("AXFocusedUIElement").object().unwrap().text("AXValue", text);
        Ok(())
    }

    fn describe(&self) -> String {
        "a made-up Mac".into()
    }

    fn input(&self) -> Result<String> {
        unused()
    }

    async fn is_connected(&self) -> bool {
        true
    }

    async fn hold_button(&self, _: bool) -> Result<()> {
        unused()
    }

    async fn turn_wheel(&self, _: i32, _: i32) -> Result<()> {
        unused()
    }

    fn release_all(&self) {}

    async fn await_input_taken(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    async fn watch_user(&self) -> Result<Watch> {
        unused()
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        unused()
    }

    async fn arrange(&self, _: &foveal_desktop::screen::NativeWindow, _: Arrangement) -> Result<()> {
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
