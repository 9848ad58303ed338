//! One application on the bus: its cache, which events keep up to date, and the ids of its elements.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::sheet::CellAddress;
use foveal_core::surface::{Choice, IdSource};
use tokio::sync::OnceCell;
use zbus::Connection;

use super::element_actions::Target;
use super::facts::Facts;
use super::foreign::{self, ForeignWindows};
use super::link::{Link, Object};
use super::sheet::NamedCell;
use super::unchanged::{Changes, Place, Unchanged};
use super::vocabulary::{ACCESSIBLE, Toolkit};
use super::walk::{CachedFacts, Node, Walk};
use crate::accessibility::{Application, Content, Operation, Reading};
use crate::activity::{Activity, ActivityEvent, EventDetail, LogPosition};
use crate::linux::translate::{Translation, fills, translate};
use crate::outline::{IdRegistry, compose};
use crate::screen::{NativeWindow, WindowKind};

/// Past this many objects, the cache of facts is emptied.
const MAX_CACHED: usize = 100_000;
/// An application that never stops painting is not walked twice within a frame.
const FRESH_FOR: Duration = Duration::from_millis(12);
const MAX_RECENTLY_SHOWN: usize = 8;
/// Enough for both ends of a drag.
const MAX_NAMED_CELLS: usize = 2;
/// How deep inside its popup a recently shown object may be.
const MAX_DEPTH_IN_A_POPUP: usize = 16;

/// The nodes of the last walk, and the reading that was built from them.
struct LastWalk {
    windows: Option<Vec<NativeWindow>>,
    /// The application's own nodes, and then those of another toolkit's windows in it.
    trees: [Tree; 2],
    reading: Arc<Reading>,
}

#[derive(Default)]
struct Tree {
    toolkit: Toolkit,
    nodes: Vec<Node>,
    /// The node behind each key.
    indices: HashMap<String, usize>,
    /// The address of each key that stands for a sheet's cell.
    cells: HashMap<String, CellAddress>,
    places: HashMap<usize, Place>,
}

#[derive(Default)]
struct WalkState {
    /// `None` before the first walk.
    position: Option<LogPosition>,
    /// Something has changed since the last whole walk.
    is_dirty: bool,
    /// Something may have moved since then.
    is_painted: bool,
    changes: Changes,
    /// The latest last.
    named_cells: Vec<NamedCell>,
    /// What was last shown or focused, the latest first.
    recently_shown: VecDeque<Object>,
    foreign: ForeignWindows,
    ids: IdRegistry,
}

pub struct Client {
    /// A link through the bus, so that its replies stay in order with the application's events.
    bus_link: Link,
    bus: Connection,
    link: OnceCell<Link>,
    name: OnceCell<String>,
    pid: u32,
    activity: Arc<Activity>,
    id_source: Arc<dyn IdSource>,
    known: Mutex<HashMap<Object, CachedFacts>>,
    state: tokio::sync::Mutex<WalkState>,
    last_walk: Mutex<Option<Arc<LastWalk>>>,
    /// When the last walk ended, unless it may have run beside an action's work.
    walked_at: Mutex<Option<Instant>>,
}

impl Client {
    pub fn new(
        bus: Connection,
        owner: Arc<str>,
        pid: u32,
        activity: Arc<Activity>,
        id_source: Arc<dyn IdSource>,
    ) -> Self {
        let bus_link = Link::through_the_bus(bus.clone(), owner);
        let (link, name, known, state, last_walk, walked_at) = Default::default();
        Self { bus_link, bus, link, name, pid, activity, id_source, known, state, last_walk, walked_at }
    }

    fn ended(&self) -> Error {
        Error::new(Code::Gone, format!("the application with the process id {} has ended", self.pid))
    }

    async fn link(&self) -> Result<&Link> {
        let open = async || {
            Link::open(self.bus.clone(), self.bus_link.root.owner.clone()).await.ok_or_else(|| self.ended())
        };
        self.link.get_or_try_init(open).await
    }

    fn toolkit(&self) -> Toolkit {
        self.link.get().map_or(Toolkit::Other, |link| link.toolkit)
    }

    async fn answers(&self) -> bool {
        // Not a ping, which a thread beside the main loop would answer.
        let answered =
            self.bus_link.call::<u32>(&self.bus_link.root, ACCESSIBLE, "GetRole", &()).await.is_some();
        // The listener has been handed the events that came before the answer, and needs its turn.
        tokio::task::yield_now().await;
        answered
    }

    /// Invalidates what the events since the last read have outdated. Returns false if some events were missed.
    fn take_in_events(&self, state: &mut WalkState, windows: &[NativeWindow]) -> bool {
        let owner = &self.bus_link.root.owner;
        let mut position = state.position.unwrap_or_default();
        let mut known = lock(&self.known);
        let is_whole = self.activity.catch_up(&mut position, |_, event| match event {
            ActivityEvent::Element { application, element, detail } if application == owner => {
                let object = Object { owner: owner.clone(), path: element.clone() };
                known.get_mut(&object).into_iter().for_each(|it| it.is_current = false);
                state.changes.objects.insert(object.clone());
                match detail {
                    EventDetail::Shown => {
                        state.recently_shown.truncate(MAX_RECENTLY_SHOWN);
                        state.recently_shown.push_front(object);
                    }
                    EventDetail::Window => state.foreign.remember(object),
                    EventDetail::Nothing => {}
                }
                state.is_dirty = true;
            }
            ActivityEvent::Painted(handle, area) if windows.iter().any(|it| it.handle == *handle) => {
                state.is_painted = true;
                state.changes.painted.push((*handle, *area));
            }
            _ => {}
        });
        state.changes.limit_size();
        state.position.replace(position).is_some() && is_whole
    }

    async fn load_cache(&self, link: &Link) {
        let all = if link.toolkit == Toolkit::Gtk3 { Facts::fetch_all(link).await } else { None };
        let known = |(object, (facts, states))| {
            (object, CachedFacts { facts, is_current: true, is_hidden: false, states: Some(states) })
        };
        *lock(&self.known) = all.into_iter().flatten().map(known).collect();
    }

    /// Qt leaves a popup that is no menu out of its tree. It can be found from the events of what it holds.
    async fn unlisted_popup(
        &self,
        link: &Link,
        state: &mut WalkState,
        unclaimed: &[NativeWindow],
    ) -> Option<Object> {
        let popups = || unclaimed.iter().filter(|it| it.kind == WindowKind::Popup);
        popups().next()?;
        for shown in &state.recently_shown {
            let mut at = Some(shown.clone());
            for _ in 0..MAX_DEPTH_IN_A_POPUP {
                let Some(object) = at else { break };
                if link.extents(&object).await.is_some_and(|it| popups().any(|popup| fills(it, popup.canvas)))
                {
                    // Later events must not push it out.
                    state.recently_shown.retain(|it| *it != object);
                    state.recently_shown.push_front(object.clone());
                    return Some(object);
                }
                at = link.parent(&object).await;
            }
        }
        None
    }

    async fn walk(
        &self,
        link: &Link,
        state: &mut WalkState,
        windows: Option<&[NativeWindow]>,
    ) -> Result<LastWalk> {
        let is_popup = |it: &NativeWindow| it.kind == WindowKind::Popup || !it.knows_its_place;
        let may_have_popups = windows.is_none_or(|all| all.iter().any(is_popup));
        let last = lock(&self.last_walk).clone();
        let last = last.as_ref().zip(windows).filter(|(last, windows)| {
            link.toolkit == Toolkit::Gtk3 && !state.changes.is_total && last.has_the_same_places(windows)
        });
        let unchanged = &last.map_or_else(Unchanged::default, |(last, _)| {
            let (own, had_popups) = (&last.trees[0], last.windows.iter().flatten().any(is_popup));
            Unchanged::of(&own.nodes, &own.places, &state.changes, may_have_popups || had_popups)
        });
        let named_cells = &state.named_cells.clone();
        let walk = Walk { link, known: &self.known, may_have_popups, unchanged, named_cells };
        let mut tops = link.children(&link.root).await;
        let foreign_walk = Walk { link: &link.in_toolkit(foreign::TOOLKIT), ..walk };
        let (foreign_nodes, foreign_roots) = foreign_walk.run(state.foreign.windows(link, &tops).await).await;
        let of_foreign = translate(&foreign_nodes, &foreign_roots, foreign::TOOLKIT, windows);
        let own_windows = windows.and(Some(&*of_foreign.unclaimed));
        let (mut nodes, mut roots) = walk.run(tops.clone()).await;
        let mut own = translate(&nodes, &roots, link.toolkit, own_windows);
        if link.toolkit == Toolkit::Qt
            && let Some(unlisted) = self.unlisted_popup(link, state, &own.unclaimed).await
        {
            tops.push(unlisted);
            (nodes, roots) = walk.run(tops).await;
            own = translate(&nodes, &roots, link.toolkit, own_windows);
        }
        let Translation { mut outline, indices, cells, places, .. } = own;
        outline.roots.extend(of_foreign.outline.roots);
        outline.is_in_flux |= of_foreign.outline.is_in_flux;
        outline.is_active |= of_foreign.outline.is_active;
        outline.is_cut_short |= of_foreign.outline.is_cut_short;
        let mut reading = compose(&outline, windows.unwrap_or_default());
        state.ids.assign(&mut reading, &*self.id_source)?;
        if lock(&self.known).len() > MAX_CACHED {
            lock(&self.known).clear();
        }
        let trees = [
            Tree { toolkit: link.toolkit, nodes, indices, cells, places },
            Tree {
                toolkit: foreign::TOOLKIT,
                nodes: foreign_nodes,
                indices: of_foreign.indices,
                ..Tree::default()
            },
        ];
        Ok(LastWalk { windows: windows.map(<[_]>::to_vec), trees, reading: Arc::new(reading) })
    }

    /// Has the next walks read this cell.
    pub(super) async fn name_cell(&self, cell: NamedCell) {
        let state = &mut *self.state.lock().await;
        state.named_cells.retain(|it| it.0 != cell.0);
        state.named_cells.drain(..state.named_cells.len().saturating_sub(MAX_NAMED_CELLS));
        state.named_cells.push(cell);
        state.is_dirty = true;
    }

    fn address_of(&self, id: ElementId) -> Option<CellAddress> {
        let last_walk = lock(&self.last_walk).clone()?;
        last_walk.trees[0].cells.get(last_walk.reading.key_of(id).ok()?).copied()
    }

    pub(super) async fn on<T>(
        &self,
        id: ElementId,
        action: impl AsyncFnOnce(Target) -> Option<T>,
    ) -> Result<T> {
        let last_walk = lock(&self.last_walk).clone().ok_or_else(Error::vanished)?;
        let (tree, index) = last_walk.find(id)?;
        let link = &self.link().await?.in_toolkit(tree.toolkit);
        action(Target { link, nodes: &tree.nodes, index }).await.ok_or_else(Error::vanished)
    }
}

impl LastWalk {
    /// Whether its windows that are still open have not moved.
    fn has_the_same_places(&self, windows: &[NativeWindow]) -> bool {
        let is_in_place =
            |was: &NativeWindow| windows.iter().all(|it| it.handle != was.handle || it.canvas == was.canvas);
        self.windows.as_ref().is_some_and(|all| all.iter().all(is_in_place)) && !self.reading.is_in_flux
    }

    fn find(&self, id: ElementId) -> Result<(&Tree, usize)> {
        let key = self.reading.key_of(id)?;
        let found = self.trees.iter().find_map(|tree| Some((tree, *tree.indices.get(key)?)));
        found.ok_or_else(Error::vanished)
    }
}

#[async_trait]
impl Application for Client {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn key(&self) -> &str {
        &self.bus_link.root.owner
    }

    async fn name(&self) -> Option<String> {
        let ask = async || self.bus_link.name(&self.bus_link.root).await.ok_or(());
        self.name.get_or_try_init(ask).await.ok().filter(|name| !name.is_empty()).cloned()
    }

    fn event_latency(&self) -> Duration {
        // Chromium gathers a page's changes for a while before it tells of them.
        Duration::from_millis(if self.toolkit() == Toolkit::Chromium { 400 } else { 0 })
    }

    async fn catch_up(&self) -> bool {
        lock(&self.walked_at).take();
        self.answers().await
    }

    async fn read(
        &self,
        windows: Option<&[NativeWindow]>,
        is_painting_reported: bool,
    ) -> Result<Arc<Reading>> {
        let (link, state) = (self.link().await?, &mut *self.state.lock().await);
        if !self.answers().await {
            return Err(self.ended());
        }
        let is_up_to_date = self.take_in_events(state, windows.unwrap_or_default());
        if !is_up_to_date {
            (state.is_dirty, state.changes.is_total) = (true, true);
            // If this is dropped half way, nothing may be left that the missed events had outdated.
            lock(&self.known).clear();
            self.load_cache(link).await;
        }
        let is_watched = is_painting_reported && windows.is_some_and(|all| all.iter().all(|it| !it.hidden));
        let last = lock(&self.last_walk)
            .clone()
            .filter(|it| it.windows.as_deref() == windows && !it.reading.is_in_flux);
        let is_new = lock(&self.walked_at).is_some_and(|it| it.elapsed() < FRESH_FOR);
        if let Some(last) = last.filter(|_| is_watched && !state.is_dirty && (!state.is_painted || is_new)) {
            return Ok(last.reading.clone());
        }
        if is_up_to_date {
            // States from the application's cache hold for one walk, even if that was dropped.
            lock(&self.known).values_mut().for_each(|it| it.states = None);
        }
        state.is_dirty = true;
        state.changes.is_total |= !is_watched;
        let last_walk = Arc::new(self.walk(link, state, windows).await?);
        (state.is_dirty, state.is_painted) = (false, false);
        state.changes = Changes { is_total: !is_watched, ..Changes::default() };
        // The cell may be edited from now on.
        state.named_cells.iter_mut().for_each(|(_, formula)| *formula = None);
        *lock(&self.walked_at) = Some(Instant::now());
        Ok(lock(&self.last_walk).insert(last_walk).reading.clone())
    }

    async fn operate(&self, id: ElementId, operation: Operation) -> Result<Option<Duration>> {
        match self.address_of(id) {
            Some(cell) => self.on(id, async |target| target.operate_on_cell(cell, operation).await).await,
            None => self.on(id, async |target| target.operate(operation).await).await,
        }
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        match self.address_of(id) {
            Some(cell) => {
                self.on(id, async |target| Some(target.sheet().cells(&[cell], false).await?.pop()?.text))
                    .await
            }
            None => self.on(id, async |target| target.value().await).await,
        }
    }

    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId> {
        let last_walk = lock(&self.last_walk).clone()?;
        let hits = self.on(id, async |target| target.cover_at(shares).await).await.ok()?;
        let (tree, _) = last_walk.find(id).ok()?;
        let keys_of = |hit| tree.indices.iter().filter(move |(_, at)| **at == hit).map(|(key, _)| key);
        hits.into_iter().flat_map(keys_of).find_map(|key| last_walk.reading.id_of(key))
    }

    fn notch(&self, length: f64) -> f64 {
        match self.toolkit() {
            Toolkit::Gtk3 | Toolkit::Gtk4 => length.powf(2.0 / 3.0),
            Toolkit::Qt | Toolkit::Java => 60.0,
            Toolkit::Chromium | Toolkit::Other => 120.0,
        }
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        self.on(id, async |target| target.choices().await).await
    }

    async fn opens_list_to_read(&self, id: ElementId) -> bool {
        self.on(id, async |target| Some(target.node().is_drawn_combo)).await.unwrap_or(false)
    }

    async fn confirm_place(&self, id: ElementId) -> bool {
        let cell = self.address_of(id);
        let confirm = async |target: Target<'_>| match cell {
            Some(cell) => target.is_cell_in_place(cell).await,
            None => target.is_in_place().await,
        };
        // A terminal's line has no object to ask.
        let is_in_place = self.on(id, confirm).await.unwrap_or(true);
        if !is_in_place {
            let state = &mut *self.state.lock().await;
            (state.is_dirty, state.changes.is_total) = (true, true);
        }
        is_in_place
    }

    fn content(&self) -> Option<&dyn Content> {
        Some(self)
    }
}
