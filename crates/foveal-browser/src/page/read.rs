//! Reads each frame with the in-page walk, and joins the frames into one tree.
//!
//! The tree is cached until the page changes, and then only the rows that differ are sent.
//! Whatever can move, show or restyle an element makes Chromium
//! recalculate style or layout, and it counts both. `injected/cache-deps.js` tracks the rest: mutations, values,
//! scrolling and the focus.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::element::{Element, ElementId, Entry};
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_core::text::excerpt;
use foveal_core::tree::{Document, Tree};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use tracing::debug;

use super::recent::Recent;
use super::rows::{Placement, Row, Stretch, all_rows};
use super::tab::{Tab, TabState};
use super::world::{CallError, LocalId, World};

/// A frame that takes longer to validate the cache is read again, under a read's longer timeout.
const VALIDATION_TIMEOUT: Duration = Duration::from_millis(200);
/// A frozen advertisement must not hold up the page around it.
const LONGEST_FRAME_READ: Duration = Duration::from_millis(1500);
const DEEPEST_FRAME: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WalkResult {
    number: u64,
    url: String,
    title: String,
    viewport: Rect,
    #[serde(rename = "rows")]
    sent: Vec<Row>,
    copies: Vec<Stretch>,
    #[serde(skip)]
    rows: Arc<Vec<Row>>,
    reused_count: usize,
    /// Each frame element's row and place, and the background that its document is told of.
    frames: Vec<(usize, Placement, Value)>,
    /// How many local ids the document has given out so far.
    id_count: LocalId,
    is_truncated: bool,
    has_unrendered_rows: bool,
    is_pinch_zoomed: bool,
    revision: u64,
    secrets: Vec<String>,
    has_host_candidates: bool,
    /// Some text has the colour that seems to lie behind its frame, so the parent must verify that colour.
    needs_checked_background: bool,
    validation_error: Option<(LocalId, String)>,
    accessibility_switch: Option<LocalId>,
}

struct FrameWalk {
    world: Arc<World>,
    walked: WalkResult,
    /// One for each of `walked.frames`; `None` where the frame did not answer.
    children: Vec<Option<FrameWalk>>,
}

impl FrameWalk {
    fn row_count(&self) -> usize {
        self.walked.rows.len() + self.children.iter().flatten().map(Self::row_count).sum::<usize>()
    }
}

/// A frame as the last read found it.
#[derive(Clone)]
pub struct ReadFrame {
    pub world: Arc<World>,
    /// The frame around it, by its position in the list, and its element there.
    pub owner: Option<(usize, LocalId)>,
    pub in_view: bool,
    /// The sequence number of that read within the frame's document.
    pub read_number: u64,
}

/// How often the frames of each session have been restyled and laid out.
pub type RenderCounts = BTreeMap<String, [u64; 2]>;

enum SnapshotCache {
    Hit(Arc<Tree>),
    /// Holds the counts to store with the next read. They are taken before it, so no change is missed.
    Miss(Option<RenderCounts>),
}

impl Tab {
    pub async fn read(&self) -> Result<Arc<Tree>> {
        let counts = match self.check_cache().await {
            SnapshotCache::Hit(tree) => return Ok(tree),
            SnapshotCache::Miss(counts) => counts,
        };
        let (world, walked) =
            self.in_main_world(|world| async move { self.walk(&world, &Value::Null).await }).await?;
        self.state().reused_count = walked.reused_count;
        let mut walk = self.with_frames(world, walked, 0).await;
        self.state().is_pinch_zoomed = walk.walked.is_pinch_zoomed;
        let document = Document {
            serial: walk.world.serial,
            url: std::mem::take(&mut walk.walked.url),
            title: std::mem::take(&mut walk.walked.title),
            viewport: walk.walked.viewport,
            revision: walk.walked.revision,
            short_ids: self.ids.short_ids(),
            ..Document::default()
        };
        let elements = Vec::with_capacity(walk.row_count());
        let mut builder = TreeBuilder {
            tab: self,
            elements,
            frames: Vec::new(),
            next_z: 0,
            document,
            has_missing_frame: false,
        };
        builder.add(walk, None)?;
        let tree = Arc::new(Tree::new(builder.document, builder.elements));
        let mut state = self.state();
        (state.frames, state.last_tree) = (builder.frames, tree.clone());
        // A frame that did not answer may do so next time.
        state.counts_at_last_read = counts.filter(|_| !builder.has_missing_frame);
        state.confirmed = None;
        Ok(tree)
    }

    async fn walk(&self, world: &World, background: &Value) -> Result<WalkResult, CallError> {
        let (known, earlier) = lock(&world.last_rows).clone();
        let mut walked: WalkResult = self.call(world, "read", json!([known, background])).await?;
        walked.rows = Arc::new(all_rows(std::mem::take(&mut walked.sent), &walked.copies, &earlier));
        debug!(
            "{} elements were not walked again, and {} rows were read",
            walked.reused_count,
            walked.rows.len()
        );
        *lock(&world.last_rows) = (walked.number, walked.rows.clone());
        Ok(walked)
    }

    fn with_frames(
        &self,
        world: Arc<World>,
        mut walked: WalkResult,
        depth: usize,
    ) -> BoxFuture<'_, FrameWalk> {
        async move {
            while walked.has_host_candidates && world.context.open_closed_roots().await {
                let Ok(again) = self.walk(&world, &Value::Null).await else { break };
                walked = again;
            }
            let children = join_all(walked.frames.iter().map(|(row, _, background)| {
                let (parent, owner) = (&world, walked.rows.get(*row).map(|row| row.id));
                async move {
                    let owner = owner.filter(|_| depth < DEEPEST_FRAME)?;
                    let read = timeout(LONGEST_FRAME_READ, self.read_frame(parent, owner, background));
                    let (world, walked) = read.await.ok()?.ok()?;
                    Some(self.with_frames(world, walked, depth + 1).await)
                }
            }))
            .await;
            FrameWalk { world, walked, children }
        }
        .boxed()
    }

    async fn read_frame(
        &self,
        parent: &World,
        owner: LocalId,
        background: &Value,
    ) -> Result<(Arc<World>, WalkResult), CallError> {
        let known = lock(&parent.child_frames).get(&owner).cloned();
        let world = match known.and_then(|frame| self.state().worlds.get(&frame).cloned()) {
            Some(world) => world,
            None => {
                let (session, element) = (&parent.context.session, self.element_handle(parent, owner).await?);
                let frame = session.frame_id_of(&element).await.map_err(|it| self.classify(it))?;
                let frame = frame.ok_or(CallError::Replaced)?;
                lock(&parent.child_frames).insert(owner, frame.clone());
                self.world_of(&frame, &session.id).await?
            }
        };
        let mut walked = self.walk(&world, background).await?;
        if walked.needs_checked_background {
            let checked: Value = self.call(parent, "checkedBackground", json!([owner])).await?;
            walked = self.walk(&world, &checked).await?;
        }
        Ok((world, walked))
    }

    async fn check_cache(&self) -> SnapshotCache {
        let began = Instant::now();
        let (tree, frames, counts_then) = {
            let state = self.state();
            let is_the_same_page =
                state.frames.first().is_some_and(|was| Some(was.world.serial) == self.page_serial(&state));
            if is_the_same_page
                && state.confirmed.as_ref().is_some_and(|it| it.get(&self.connection).is_some())
            {
                return SnapshotCache::Hit(state.last_tree.clone());
            }
            let frames = if is_the_same_page { state.frames.clone() } else { Vec::new() };
            (state.last_tree.clone(), frames, state.counts_at_last_read.clone())
        };
        let mut sessions: Vec<&str> =
            frames.iter().map(|frame| frame.world.context.session.id.as_str()).collect();
        sessions.push(&self.session.id);
        sessions.sort_unstable();
        sessions.dedup();

        let asked = frames.iter().filter(|_| counts_then.is_some()).map(|frame| self.is_valid(frame));
        let answers = join_all(asked).await;
        // The counts must follow the frames' answers, which bring style and layout up to date.
        let counts = self.counts(&sessions).await;
        let mut state = self.state();
        if answers.is_empty()
            || answers.contains(&false)
            || counts != counts_then
            || !Arc::ptr_eq(&tree, &state.last_tree)
        {
            return SnapshotCache::Miss(counts);
        }
        self.confirm_cache(&mut state, began);
        SnapshotCache::Hit(tree)
    }

    /// Lets the cached tree stand for a moment, unless another client's action has settled since the check began.
    fn confirm_cache(&self, state: &mut TabState, began: Instant) {
        let is_latest = state.after_settle.as_ref().is_none_or(|it| it.given_at < began);
        state.confirmed =
            (is_latest && state.counts_at_last_read.is_some()).then(|| Recent::new((), &self.connection));
    }

    async fn is_valid(&self, frame: &ReadFrame) -> bool {
        let told = self.state().after_settle.as_ref().and_then(|it| {
            let (world, settled) = it.get(&self.connection)?;
            Arc::ptr_eq(world, &frame.world).then_some(settled.valid_read_number)
        });
        let asked = timeout(VALIDATION_TIMEOUT, self.call(&frame.world, "validReadNumber", json!([])));
        let number = match told {
            Some(number) => number,
            None => asked.await.ok().and_then(Result::ok).flatten(),
        };
        number == Some(frame.read_number)
    }

    async fn counts(&self, sessions: &[&str]) -> Option<RenderCounts> {
        let counts_of = async |session: &&str| {
            let counts = timeout(VALIDATION_TIMEOUT, self.connection.session(session).render_counts()).await;
            Some((session.to_string(), counts.ok()??))
        };
        join_all(sessions.iter().map(counts_of)).await.into_iter().collect()
    }

    pub async fn query(&self, selector: &str) -> Result<Vec<ElementId>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            ids: Vec<LocalId>,
            id_count: LocalId,
            has_changed: bool,
        }
        let began = Instant::now();
        // A read first, to learn of frames and shadow trees.
        self.read().await?;
        let worlds: Vec<_> = self.state().frames.iter().map(|frame| frame.world.clone()).collect();
        let (mut ids, mut still_holds) = (Vec::new(), worlds.len() == 1);
        for world in worlds {
            let Ok(found) = self.call::<Option<Found>>(&world, "query", json!([selector])).await else {
                // The document that has replaced this one may hold matches of its own.
                self.read().await?;
                if !self.state().frames.iter().any(|frame| Arc::ptr_eq(&frame.world, &world)) {
                    return Box::pin(self.query(selector)).await;
                }
                still_holds = false;
                continue;
            };
            let found = found.ok_or_else(|| {
                Error::bad_input(
                    format!("{} is not a CSS selector", excerpt(selector)),
                    "write one such as #id, .class or a[href]",
                )
            })?;
            still_holds &= !found.has_changed;
            world.allocate_ids(found.id_count, &*self.ids)?;
            ids.extend(found.ids.into_iter().filter_map(|local| world.global(local)));
        }
        if still_holds {
            self.confirm_cache(&mut self.state(), began);
        }
        Ok(ids)
    }

    /// Returns the visible HTML of an element, or of the page followed by the frames of the last read.
    pub async fn shown_html(&self, element: Option<ElementId>) -> Result<String> {
        if let Some(id) = element {
            return self.call_on(id, "shownHtml", json!([])).await;
        }
        let frames = self.state().frames.clone();
        let mut parts = Vec::new();
        for frame in frames {
            parts.push(self.call::<String>(&frame.world, "shownHtml", json!([null])).await?);
        }
        parts.retain(|part| !part.trim().is_empty());
        Ok(parts.join("<hr>"))
    }

    pub async fn source_texts_with(&self, value: &str) -> Vec<String> {
        let frames = self.state().frames.clone();
        let calls = frames
            .iter()
            .map(|frame| self.call::<Vec<String>>(&frame.world, "sourceTextsWith", json!([value])));
        join_all(calls).await.into_iter().flatten().flatten().collect()
    }
}

/// The frame element that a document is shown in.
struct FrameHost {
    element: usize,
    owner: (usize, LocalId),
    placement: Placement,
}

struct TreeBuilder<'a> {
    tab: &'a Tab,
    elements: Vec<Element>,
    frames: Vec<ReadFrame>,
    next_z: u32,
    document: Document,
    has_missing_frame: bool,
}

impl TreeBuilder<'_> {
    /// Adds a frame's elements. Their paint order comes out as a range of its own, which is then
    /// slotted in just over the frame's element.
    fn add(&mut self, walk: FrameWalk, host: Option<FrameHost>) -> Result<()> {
        let FrameWalk { world, walked, children } = walk;
        world.allocate_ids(walked.id_count, &*self.tab.ids)?;
        self.document.secrets.extend(walked.secrets);
        if let Some((field, message)) = walked.validation_error {
            self.document.validation_error = world.global(field).map(|id| (id, message));
        }
        if walked.has_unrendered_rows {
            let reason = "a table has more rows than it shows: scroll or page through it to reach them";
            self.document.why_incomplete.get_or_insert(reason.into());
        }
        if let Some(switch) = walked.accessibility_switch {
            self.document.accessibility_switch = world.global(switch);
            let reason = "the page draws on a canvas, and lists its controls once its accessibility button is pressed: \
                          a command that names one does that";
            self.document.why_incomplete = Some(reason.into());
        }
        if walked.is_truncated {
            self.document.why_incomplete =
                Some("the page is too large or too deeply nested, and part of it was left out".into());
        }
        let outer = host.as_ref().map(|host| self.elements[host.element].clone());
        let placement = host.as_ref().map_or(Placement::IDENTITY, |host| host.placement);
        let frame = self.frames.len();
        let in_view = outer.as_ref().is_none_or(|outer| outer.visible.is_some());
        self.frames.push(ReadFrame {
            world: world.clone(),
            owner: host.as_ref().map(|host| host.owner),
            in_view,
            read_number: walked.number,
        });

        let mut subframes = walked.frames.into_iter().zip(children).peekable();
        let mut around: Vec<usize> = Vec::new();
        let mut ranks: Vec<(u32, Option<usize>, usize)> = Vec::with_capacity(walked.rows.len());
        for (position, row) in walked.rows.iter().enumerate() {
            let (local, rank) = (row.id, row.rank);
            around.truncate(row.depth);
            let parent = around.last().copied();
            let mut element = row.to_element(world.global(local).unwrap_or_default(), parent, placement);
            if let (Some(host), Some(outer)) = (&host, &outer) {
                if position == 0 {
                    // The frame's element stands for its document.
                    self.elements[host.element].scroll = element.scroll;
                    around.push(host.element);
                    continue;
                }
                if position == 1 && matches!(element.entry, Entry::Lines | Entry::Editor) {
                    // The frame is an editor, which may stand in for a hidden field. Both name it.
                    let own = if element.label.is_empty() { &outer.label } else { &element.label };
                    (element.label, element.text) =
                        match std::mem::take(&mut self.elements[host.element].text) {
                            label if label.is_empty() => (own.clone(), String::new()),
                            label => (label, own.clone()),
                        };
                }
                element.visible =
                    element.visible.zip(outer.visible).and_then(|(own, all)| own.intersection(&all));
                element.branch_depth += 1000 * frame as u32;
                element.state.focused &= outer.state.focused;
                element.layer.inert |= outer.layer.inert;
                self.elements[host.element].state.focused &= !element.state.focused;
            }
            let index = self.elements.len();
            around.push(index);
            ranks.push((rank, None, index));
            self.elements.push(element);
            match subframes.next_if(|((row, ..), _)| *row == position) {
                Some(((_, inner, _), Some(child))) => {
                    let placement = inner.within(placement);
                    self.add(child, Some(FrameHost { element: index, owner: (frame, local), placement }))?;
                    ranks.extend((index + 1..self.elements.len()).map(|inner| (rank, Some(index), inner)));
                }
                Some(_) => {
                    self.has_missing_frame = true;
                    self.document.why_incomplete =
                        Some("a frame did not answer, and its content is missing".into())
                }
                None => {}
            }
        }
        self.order(ranks);
        Ok(())
    }

    /// Assigns paint order. An entry is a rank in this frame, the frame element if any, and the element.
    fn order(&mut self, ranks: Vec<(u32, Option<usize>, usize)>) {
        let mut keyed: Vec<_> = ranks
            .into_iter()
            .map(|(rank, frame, at)| ((rank, frame, self.elements[at].layer.z), at))
            .collect();
        keyed.sort_unstable();
        for plane in keyed.chunk_by(|a, b| a.0 == b.0) {
            self.next_z += 1;
            for &(_, at) in plane {
                self.elements[at].layer.z = self.next_z;
            }
        }
    }
}
