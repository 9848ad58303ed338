//! One application on the bus: its cache, which events keep up to date, and the ids of its elements.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::{Caret, Choice, ElementAction, IdSource};
use tokio::sync::OnceCell;
use zbus::Connection;

use super::element_actions::Target;
use super::facts::Facts;
use super::foreign::{self, ForeignWindows};
use super::link::{Link, Object};
use super::vocabulary::{ACCESSIBLE, Toolkit};
use super::walk::{CachedFacts, Node, Walk};
use crate::accessibility::{Application, Reading};
use crate::activity::{Activity, ActivityEvent, EventDetail, Mark};
use crate::linux::compose::{self, Composed};
use crate::screen::{NativeWindow, WindowKind};

/// Past this many, what is not shown is forgotten, and gets a new id if it comes back.
const MAX_REMEMBERED: usize = 100_000;
/// An application that never stops painting is not walked twice within a frame.
const FRESH_FOR: Duration = Duration::from_millis(12);
const MAX_RECENTLY_SHOWN: usize = 8;
/// How deep inside its popup a recently shown object may be.
const DEEPEST_IN_A_POPUP: usize = 16;

/// The nodes of the last walk, and the reading that was built from them.
struct LastWalk {
    windows: Option<Vec<NativeWindow>>,
    nodes: Vec<Node>,
    /// The nodes from here on are another toolkit's.
    first_foreign: usize,
    reading: Arc<Reading>,
    node_of: HashMap<ElementId, usize>,
}

#[derive(Default)]
struct WalkState {
    /// `None` before the first walk.
    mark: Option<Mark>,
    /// Something has changed since the last whole walk.
    is_dirty: bool,
    /// Something may have moved since then.
    is_painted: bool,
    /// What was last shown or focused, the latest first.
    recently_shown: VecDeque<Object>,
    foreign: ForeignWindows,
    ids: HashMap<(Object, String), ElementId>,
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
        let mut mark = state.mark.unwrap_or_default();
        let mut known = lock(&self.known);
        let is_whole = self.activity.catch_up(&mut mark, |_, event| match event {
            ActivityEvent::Element { application, element, detail } if application == owner => {
                let object = Object { owner: owner.clone(), path: element.clone() };
                known.get_mut(&object).into_iter().for_each(|it| it.is_current = false);
                match detail {
                    EventDetail::Shown => {
                        state.recently_shown.truncate(MAX_RECENTLY_SHOWN);
                        state.recently_shown.push_front(object);
                    }
                    EventDetail::Window => state.foreign.hear_of(object),
                    EventDetail::Nothing => {}
                }
                state.is_dirty = true;
            }
            ActivityEvent::Painted(handle, _) => {
                state.is_painted |= windows.iter().any(|it| it.handle == *handle)
            }
            _ => {}
        });
        state.mark.replace(mark).is_some() && is_whole
    }

    async fn load_cache(&self, link: &Link) {
        let all = if link.toolkit == Toolkit::Gtk3 { Facts::fetch_all(link).await } else { None };
        let known = |(object, (facts, states))| {
            (object, CachedFacts { facts, is_current: true, states: Some(states) })
        };
        *lock(&self.known) = all.into_iter().flatten().map(known).collect();
    }

    /// Qt leaves a popup that is no menu out of its tree. It can be found from the events of what it holds.
    async fn stray_popup(
        &self,
        link: &Link,
        state: &mut WalkState,
        popups: &[NativeWindow],
    ) -> Option<Object> {
        for shown in &state.recently_shown {
            let mut at = Some(shown.clone());
            for _ in 0..DEEPEST_IN_A_POPUP {
                let Some(object) = at else { break };
                if link
                    .extents(&object)
                    .await
                    .is_some_and(|it| popups.iter().any(|popup| compose::fills(it, popup.canvas)))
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
        let walk = Walk { link, known: &self.known, may_have_popups };
        let mut tops = link.children(&link.root).await;
        let foreign_walk = Walk { link: &link.in_toolkit(foreign::TOOLKIT), ..walk };
        let (foreign_nodes, foreign_roots) = foreign_walk.run(state.foreign.windows(link, &tops).await).await;
        let of_foreign = compose::reading(&foreign_nodes, &foreign_roots, foreign::TOOLKIT, windows);
        let own_windows = windows.map(|all| of_foreign.unclaimed(all));
        let (mut nodes, mut roots) = walk.run(tops.clone()).await;
        let mut composed = compose::reading(&nodes, &roots, link.toolkit, own_windows.as_deref());
        if link.toolkit == Toolkit::Qt
            && !composed.empty_popups.is_empty()
            && let Some(stray) = self.stray_popup(link, state, &composed.empty_popups).await
        {
            tops.push(stray);
            (nodes, roots) = walk.run(tops).await;
            composed = compose::reading(&nodes, &roots, link.toolkit, windows);
        }
        let first_foreign = nodes.len();
        composed.append(of_foreign, first_foreign);
        nodes.extend(foreign_nodes.into_iter().map(|it| it.shifted(first_foreign)));
        let (reading, node_of) = self.number(state, &nodes, composed)?;
        Ok(LastWalk {
            windows: windows.map(<[_]>::to_vec),
            nodes,
            first_foreign,
            reading: Arc::new(reading),
            node_of,
        })
    }

    fn number(
        &self,
        state: &mut WalkState,
        nodes: &[Node],
        composed: Composed,
    ) -> Result<(Reading, HashMap<ElementId, usize>)> {
        let Composed { mut reading, sources, .. } = composed;
        let keys: Vec<_> =
            sources.iter().map(|it| (nodes[it.anchor].object.clone(), it.identity_key.clone())).collect();
        if state.ids.len() > MAX_REMEMBERED {
            let shown: HashSet<_> = keys.iter().collect();
            state.ids.retain(|key, _| shown.contains(key));
            lock(&self.known).clear();
        }
        let mut next =
            self.id_source.take(keys.iter().filter(|key| !state.ids.contains_key(key)).count() as u64)?..;
        let mut node_of = HashMap::with_capacity(keys.len());
        for ((hosted, key), source) in reading.elements.iter_mut().zip(keys).zip(&sources) {
            hosted.element.id =
                *state.ids.entry(key).or_insert_with(|| ElementId(next.next().unwrap_or_default()));
            node_of.insert(hosted.element.id, source.node);
        }
        Ok((reading, node_of))
    }

    async fn on<T>(&self, id: ElementId, action: impl AsyncFnOnce(Target) -> Option<T>) -> Result<T> {
        let last_walk = lock(&self.last_walk).clone().ok_or_else(|| Error::stale(id))?;
        let index = *last_walk.node_of.get(&id).ok_or_else(|| Error::stale(id))?;
        let link = self.link().await?;
        let link = if index < last_walk.first_foreign { link } else { &link.in_toolkit(foreign::TOOLKIT) };
        action(Target { link, nodes: &last_walk.nodes, index }).await.ok_or_else(|| Error::stale(id))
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
            state.is_dirty = true;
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
        let last_walk = Arc::new(self.walk(link, state, windows).await?);
        (state.is_dirty, state.is_painted) = (false, false);
        *lock(&self.walked_at) = Some(Instant::now());
        Ok(lock(&self.last_walk).insert(last_walk).reading.clone())
    }

    async fn perform(&self, id: ElementId, action: ElementAction) -> Result<Option<Duration>> {
        self.on(id, async |target| target.perform(action).await).await
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        self.on(id, async |target| target.assign(value).await).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        self.on(id, async |target| target.value().await).await
    }

    async fn place_caret(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.on(id, async |target| Some(target.place_caret(caret).await.unwrap_or(false))).await
    }

    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId> {
        let last_walk = lock(&self.last_walk).clone()?;
        let hits = self.on(id, async |target| target.cover_at(shares).await).await.ok()?;
        hits.iter().find_map(|hit| last_walk.node_of.iter().find(|(_, node)| *node == hit).map(|(id, _)| *id))
    }

    async fn reveal(&self, id: ElementId) -> Result<bool> {
        self.on(id, async |target| Some(target.reveal().await.unwrap_or(false))).await
    }

    async fn scroll_by(&self, id: ElementId, shares: Point) -> Result<bool> {
        self.on(id, async |target| Some(target.scroll_by(shares).await)).await
    }

    fn notch(&self, length: f64) -> f64 {
        match self.toolkit() {
            Toolkit::Gtk3 | Toolkit::Gtk4 => length.powf(2.0 / 3.0),
            Toolkit::Qt => 60.0,
            Toolkit::Chromium | Toolkit::Other => 120.0,
        }
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        self.on(id, async |target| target.choices().await).await
    }

    async fn choose(&self, id: ElementId, position: usize) -> Result<()> {
        self.on(id, async |target| target.select_child(position).await.map(drop)).await
    }
}
