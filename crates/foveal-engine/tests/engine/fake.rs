//! A surface in memory, with no optional capability. It shows how little a back end has to implement.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use clap::Parser;
use foveal_core::element::{Element, ElementId, Entry, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::render::Format;
use foveal_core::surface::*;
use foveal_core::tree::{Document, Tree};
use foveal_engine::{CommandProgress, Engine, RequestOptions, Storage};
use foveal_protocol::catalogue::Invocation;
use serde_json::Value;

const VIEWPORT: Rect = Rect { x: 0.0, y: 0.0, width: 800.0, height: 600.0 };

/// An element on a line of its own, which its id chooses.
pub fn element(id: u64, role: Role, text: &str) -> Element {
    let bounds = Rect::new(10.0, id as f64 * 40.0, 100.0, 20.0);
    Element {
        id: ElementId(id),
        role,
        text: text.into(),
        bounds,
        visible: Some(bounds),
        ..Element::default()
    }
}

pub fn field(id: u64, label: &str) -> Element {
    Element {
        label: label.into(),
        entry: Entry::Line,
        value: Some(String::new()),
        ..element(id, Role::Input, "")
    }
}

#[derive(Default)]
pub struct Screen {
    pub elements: Vec<Element>,
    /// The input that has arrived, such as "click 1".
    pub received: Vec<String>,
    /// The answers to the next hit tests and presses. After them, each succeeds.
    pub hit_tests: VecDeque<HitTest>,
    pub deliveries: VecDeque<Delivery>,
    /// These appear at the next click.
    pub appearing: Vec<Element>,
    pub longest_value: Option<usize>,
    pub is_busy: bool,
}

impl Screen {
    fn get(&mut self, id: ElementId) -> Result<&mut Element> {
        self.elements.iter_mut().find(|it| it.id == id).ok_or_else(Error::vanished)
    }
}

struct Fake(Mutex<Screen>);

impl Fake {
    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.0.lock().unwrap()
    }
}

fn unsupported<T>() -> Result<T> {
    Err(Error::new(Code::Unsupported, "the fake surface has no pixels and no lists"))
}

#[async_trait]
impl Surface for Fake {
    fn noun(&self) -> &'static str {
        "the fake"
    }

    async fn read(&self) -> Result<Arc<Tree>> {
        let root =
            Element { role: Role::Web, bounds: VIEWPORT, visible: Some(VIEWPORT), ..Element::default() };
        let children = self.screen().elements.clone().into_iter().map(|it| Element { parent: Some(0), ..it });
        let document = Document { viewport: VIEWPORT, ..Document::default() };
        Ok(Arc::new(Tree::new(document, [root].into_iter().chain(children).collect())))
    }

    async fn side_effects(&self) -> SideEffects {
        SideEffects::default()
    }

    async fn view(&self) -> Result<View> {
        Ok(View { viewport: VIEWPORT, page: VIEWPORT, scale: 1.0, ..View::default() })
    }

    async fn capture(&self, _: &View, _: Rect, _: f64) -> Result<Capture> {
        unsupported()
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        tokio::time::sleep(longest).await;
        Ok(())
    }
}

#[async_trait]
impl Input for Fake {
    async fn begin_action(&self) -> Result<()> {
        Ok(())
    }

    async fn settle(&self, _: SettleTimeouts) -> Result<bool> {
        Ok(!self.screen().is_busy)
    }

    async fn reveal(&self, _: ElementId) -> Result<()> {
        Ok(())
    }

    async fn aim(&self, id: ElementId, _: &Intent, _: Option<Rect>) -> Result<HitTest> {
        let mut screen = self.screen();
        let center = screen.get(id)?.bounds.center();
        Ok(screen.hit_tests.pop_front().unwrap_or(HitTest::At(center)))
    }

    async fn point(&self, _: Point, _: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery> {
        let screen = &mut *self.screen();
        let delivery = screen.deliveries.pop_front().unwrap_or(Delivery::Delivered);
        if delivery == Delivery::Delivered {
            screen.received.push(format!("click {}", meant_for.unwrap_or_default().0));
            screen.elements.append(&mut screen.appearing);
        }
        Ok(delivery)
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        self.screen().received.push(format!("press {:?}", chord.key));
        Ok(())
    }

    async fn hold_keys(&self, _: &[Modifier]) -> Result<()> {
        unsupported()
    }

    async fn insert_text(&self, _: ElementId, _: &str, _: Insertion) -> Result<bool> {
        Ok(false)
    }

    async fn type_text(&self, &Typing { text, .. }: &Typing<'_>) -> Result<()> {
        let screen = &mut *self.screen();
        let value = text.chars().take(screen.longest_value.unwrap_or(usize::MAX)).collect();
        screen.elements.iter_mut().find(|it| it.state.focused).unwrap().value = Some(value);
        screen.received.push(format!("type {text}"));
        Ok(())
    }
}

#[async_trait]
impl Fields for Fake {
    async fn focus(&self, id: ElementId, _: Caret) -> Result<bool> {
        self.screen().elements.iter_mut().for_each(|it| it.state.focused = it.id == id);
        Ok(true)
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        Ok(self.screen().get(id)?.value.clone().unwrap_or_default())
    }

    async fn assign(&self, _: ElementId, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn choices(&self, _: ElementId) -> Result<Vec<Choice>> {
        unsupported()
    }

    async fn choose(&self, _: ElementId, _: &[usize]) -> Result<()> {
        unsupported()
    }
}

/// Every id below 100 has been issued.
struct Ids(AtomicU64);

impl IdSource for Ids {
    fn take(&self, count: u64) -> Result<u64> {
        Ok(self.0.fetch_add(count, Ordering::Relaxed))
    }

    fn has_issued(&self, id: u64) -> bool {
        id < self.0.load(Ordering::Relaxed)
    }
}

pub struct FakeSession {
    fake: Arc<Fake>,
    engine: Engine,
}

impl FakeSession {
    pub fn showing(elements: impl IntoIterator<Item = Element>) -> Self {
        let fake =
            Arc::new(Fake(Mutex::new(Screen { elements: Vec::from_iter(elements), ..Screen::default() })));
        let ids = Arc::new(Ids(AtomicU64::new(100)));
        let (pictures, home, crop, masker) = Default::default();
        let storage = Storage { element_ids: ids.clone(), picture_ids: ids, pictures, home, crop, masker };
        Self { engine: Engine::new(fake.clone(), storage), fake }
    }

    pub fn screen(&self) -> MutexGuard<'_, Screen> {
        self.fake.screen()
    }

    /// Runs a command line, whose words are split at spaces, and returns its JSON reply.
    pub async fn run(&self, line: &str) -> Value {
        let command = Invocation::try_parse_from(line.split(' ')).unwrap().command;
        let options = RequestOptions { format: Format::Json, ..RequestOptions::default() };
        let (progress, (events, _)) =
            (CommandProgress::new(command.default_timeout()), tokio::sync::mpsc::channel(1));
        serde_json::to_value(self.engine.run(&command, options, &progress, &events).await).unwrap()
    }
}
