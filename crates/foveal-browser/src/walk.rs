//! Reads each frame with the in-page walk, and joins the frames into one tree.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::{Element, ElementId, Entry, Layer, Role, ScrollState, State};
use foveal_core::error::{Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::lock;
use foveal_core::tree::{Document, Tree};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tab::Tab;
use crate::world::{CallError, LocalId, World};

/// A frozen advertisement must not hold up the page around it.
const LONGEST_FRAME_READ: Duration = Duration::from_millis(1500);
const DEEPEST_FRAME: usize = 8;

/// The bits of `scripts/walk/node.js`, in its order.
#[derive(Clone, Copy)]
enum Flag {
    Focused,
    Disabled,
    Readonly,
    Selected,
    Unselected,
    Expanded,
    Collapsed,
    Pressable,
    Secret,
    Incidental,
    Floating,
    Pinned,
    Painted,
    Inert,
    Modal,
    Controlled,
    EntryLine,
    EntryLines,
    EntryAssigned,
    EntryListed,
}

/// The fields are in the order of a row of `scripts/walk/read.js`.
#[derive(Deserialize)]
struct Row {
    id: LocalId,
    parent: isize,
    branch_depth: u32,
    role: Role,
    subrole: String,
    text: String,
    label: String,
    placeholder: String,
    value: Option<String>,
    flags: u32,
    rank: u32,
    bounds: [f64; 4],
    in_view: InView,
    scroll: Option<[f64; 4]>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum InView {
    AllOrNone(bool),
    Part([f64; 4]),
}

/// Where a frame's coordinates start, and their scale across and down.
#[derive(Clone, Copy, Deserialize)]
struct Placement(f64, f64, f64, f64);

impl Placement {
    const WHOLE: Self = Self(0.0, 0.0, 1.0, 1.0);

    fn apply(self, rect: Rect) -> Rect {
        Rect::new(
            self.0 + rect.x * self.2,
            self.1 + rect.y * self.3,
            rect.width * self.2,
            rect.height * self.3,
        )
    }

    fn within(self, outer: Self) -> Self {
        let placed = outer.apply(Rect::new(self.0, self.1, self.2, self.3));
        Self(placed.x, placed.y, placed.width, placed.height)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Walked {
    url: String,
    title: String,
    viewport: Rect,
    rows: Vec<Row>,
    frames: Vec<(usize, Placement)>,
    issued: LocalId,
    is_cut: bool,
    is_pinched: bool,
    revision: u64,
    secrets: Vec<String>,
    has_suspected_hosts: bool,
    objection: Option<(LocalId, String)>,
}

struct FrameWalk {
    world: Arc<World>,
    walked: Walked,
    /// One for each of `walked.frames`; `None` where the frame did not answer.
    children: Vec<Option<FrameWalk>>,
}

/// A frame as the last read found it.
#[derive(Clone)]
pub struct ReadFrame {
    pub world: Arc<World>,
    /// The frame around it, by its position in the list, and its element there.
    pub owner: Option<(usize, LocalId)>,
    pub in_view: bool,
}

impl Tab {
    pub async fn read(&self) -> Result<Arc<Tree>> {
        let (world, walked) = self.call_main::<Walked>("read", json!([])).await?;
        let mut walk = self.with_frames(world, walked, 0).await;
        self.state().is_pinched = walk.walked.is_pinched;
        let document = Document {
            serial: walk.world.serial,
            url: std::mem::take(&mut walk.walked.url),
            title: std::mem::take(&mut walk.walked.title),
            viewport: walk.walked.viewport,
            revision: walk.walked.revision,
            ..Document::default()
        };
        let mut joiner = Joiner { tab: self, elements: Vec::new(), frames: Vec::new(), next_z: 0, document };
        joiner.add(walk, None)?;
        let tree = Arc::new(Tree::new(joiner.document, joiner.elements));
        let mut state = self.state();
        (state.frames, state.last_tree) = (joiner.frames, tree.clone());
        Ok(tree)
    }

    fn with_frames(&self, world: Arc<World>, mut walked: Walked, depth: usize) -> BoxFuture<'_, FrameWalk> {
        async move {
            while walked.has_suspected_hosts && self.open_closed_roots(&world).await {
                let Ok(again) = self.call(&world, "read", json!([])).await else { break };
                walked = again;
            }
            let children = join_all(walked.frames.iter().map(|&(row, _)| {
                let (parent, owner) = (&world, walked.rows.get(row).map(|row| row.id));
                async move {
                    let owner = owner.filter(|_| depth < DEEPEST_FRAME)?;
                    let read = tokio::time::timeout(LONGEST_FRAME_READ, self.read_frame(parent, owner));
                    let (world, walked) = read.await.ok()?.ok()?;
                    Some(self.with_frames(world, walked, depth + 1).await)
                }
            }))
            .await;
            FrameWalk { world, walked, children }
        }
        .boxed()
    }

    async fn read_frame(&self, parent: &World, owner: LocalId) -> Result<(Arc<World>, Walked), CallError> {
        let known = lock(&parent.child_frames).get(&owner).cloned();
        let world = match known.and_then(|frame| self.state().worlds.get(&frame).cloned()) {
            Some(world) => world,
            None => {
                let frame = self.frame_behind(parent, owner).await?;
                lock(&parent.child_frames).insert(owner, frame.clone());
                self.world_of(&frame, &parent.session).await?
            }
        };
        let walked = self.call(&world, "read", json!([])).await?;
        Ok((world, walked))
    }

    async fn frame_behind(&self, parent: &World, owner: LocalId) -> Result<String, CallError> {
        let object =
            json!({"objectId": self.run_in(parent, &format!("foveal.element({owner})")).await?.object_id});
        let described = self.connection.call::<Value>(&parent.session, "DOM.describeNode", object.clone());
        self.connection.post(&parent.session, "Runtime.releaseObject", object);
        let described = described.await.map_err(|it| self.explain(it))?;
        described["node"]["frameId"].as_str().map(String::from).ok_or(CallError::Replaced)
    }

    /// The frames from the element's own out to the main one, each with the id, in it, of what leads inward.
    pub fn path_to(&self, id: ElementId) -> Result<Vec<(Arc<World>, LocalId)>> {
        let frames = &self.state().frames;
        let start = frames.iter().enumerate().find_map(|(at, frame)| Some((at, frame.world.local(id)?)));
        let path =
            std::iter::successors(Some(start.ok_or_else(|| Error::stale(id))?), |&(at, _)| frames[at].owner);
        Ok(path.map(|(at, local)| (frames[at].world.clone(), local)).collect())
    }

    /// Calls a function whose first argument is the element, in the element's own frame.
    pub async fn call_on<T: serde::de::DeserializeOwned>(
        &self,
        id: ElementId,
        name: &str,
        more: Value,
    ) -> Result<T> {
        let (world, local) = self.path_to(id)?.swap_remove(0);
        let args = std::iter::once(json!(local)).chain(more.as_array().into_iter().flatten().cloned());
        Ok(self.call(&world, name, args.collect()).await?)
    }
}

/// The frame element that a document is shown in.
struct Host {
    element: usize,
    owner: (usize, LocalId),
    placement: Placement,
}

struct Joiner<'a> {
    tab: &'a Tab,
    elements: Vec<Element>,
    frames: Vec<ReadFrame>,
    next_z: u32,
    document: Document,
}

impl Joiner<'_> {
    /// Adds a frame's elements. Their paint order comes out as a range of its own, which is then
    /// slotted in just over the frame's element.
    fn add(&mut self, walk: FrameWalk, host: Option<Host>) -> Result<()> {
        let FrameWalk { world, walked, children } = walk;
        world.cover(walked.issued, &*self.tab.ids)?;
        self.document.secrets.extend(walked.secrets);
        if let Some((field, message)) = walked.objection {
            self.document.objection = world.global(field).map(|id| (id, message));
        }
        if walked.is_cut {
            self.document.caveat =
                Some("the page is too large or too deeply nested, and part of it was left out".into());
        }
        let outer = host.as_ref().map(|host| self.elements[host.element].clone());
        let placement = host.as_ref().map_or(Placement::WHOLE, |host| host.placement);
        let frame = self.frames.len();
        let in_view = outer.as_ref().is_none_or(|outer| outer.visible.is_some());
        self.frames.push(ReadFrame {
            world: world.clone(),
            owner: host.as_ref().map(|host| host.owner),
            in_view,
        });

        let mut subframes = walked.frames.into_iter().zip(children).peekable();
        let mut indices: Vec<usize> = Vec::with_capacity(walked.rows.len());
        let mut ranks: Vec<(u32, Option<usize>, usize)> = Vec::with_capacity(walked.rows.len());
        for (position, row) in walked.rows.into_iter().enumerate() {
            let (local, rank) = (row.id, row.rank);
            let parent = usize::try_from(row.parent).ok().and_then(|parent| indices.get(parent).copied());
            let mut element = row.into_element(world.global(local).unwrap_or_default(), parent, placement);
            if let (Some(host), Some(outer)) = (&host, &outer) {
                if position == 0 {
                    // The frame's element stands for its document.
                    self.elements[host.element].scroll = element.scroll;
                    indices.push(host.element);
                    continue;
                }
                element.visible =
                    element.visible.zip(outer.visible).and_then(|(own, all)| own.intersection(&all));
                element.branch_depth += 1000 * frame as u32;
                element.state.focused &= outer.state.focused;
                element.layer.inert |= outer.layer.inert;
                self.elements[host.element].state.focused &= !element.state.focused;
            }
            let index = self.elements.len();
            indices.push(index);
            ranks.push((rank, None, index));
            self.elements.push(element);
            match subframes.next_if(|((row, _), _)| *row == position) {
                Some(((_, inner), Some(child))) => {
                    self.add(
                        child,
                        Some(Host {
                            element: index,
                            owner: (frame, local),
                            placement: inner.within(placement),
                        }),
                    )?;
                    ranks.extend((index + 1..self.elements.len()).map(|inner| (rank, Some(index), inner)));
                }
                Some(_) => {
                    self.document.caveat = Some("a frame did not answer, and its content is missing".into())
                }
                None => {}
            }
        }
        self.order(ranks);
        Ok(())
    }

    /// Each entry is a rank in this frame, the frame element if it lies in a subframe, and the element.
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

impl Row {
    fn into_element(self, id: ElementId, parent: Option<usize>, placement: Placement) -> Element {
        let has = |flag: Flag| self.flags & (1 << flag as u32) != 0;
        let either = |on: Flag, off: Flag| (has(on) || has(off)).then(|| has(on));
        let entries = [
            (Flag::EntryLine, Entry::Line),
            (Flag::EntryLines, Entry::Lines),
            (Flag::EntryAssigned, Entry::Assigned),
            (Flag::EntryListed, Entry::Listed),
        ];
        let visible = match self.in_view {
            InView::AllOrNone(all) => all.then_some(self.bounds),
            InView::Part(part) => Some(part),
        };
        Element {
            id,
            parent,
            branch_depth: self.branch_depth,
            role: self.role,
            system_subrole: String::new(),
            entry: entries.into_iter().find(|(flag, _)| has(*flag)).map_or(Entry::None, |(_, entry)| entry),
            bounds: placement.apply(self.bounds.into()),
            visible: visible.map(|part| placement.apply(part.into())),
            scroll: self.scroll.map(|[x, y, across, down]| ScrollState {
                offset: Point { x, y },
                range: Point { x: across, y: down },
            }),
            state: State {
                adrift: false,
                focused: has(Flag::Focused),
                disabled: has(Flag::Disabled),
                readonly: has(Flag::Readonly),
                selected: either(Flag::Selected, Flag::Unselected),
                expanded: either(Flag::Expanded, Flag::Collapsed),
                pressable: has(Flag::Pressable),
                secret: has(Flag::Secret),
                incidental: has(Flag::Incidental),
                label_is_guessed: false,
            },
            layer: Layer {
                z: 0,
                floating: has(Flag::Floating),
                pinned: has(Flag::Pinned),
                painted: has(Flag::Painted),
                inert: has(Flag::Inert),
                modal: has(Flag::Modal),
                controlled: has(Flag::Controlled),
                native: false,
            },
            subrole: self.subrole,
            text: self.text,
            label: self.label,
            placeholder: self.placeholder,
            value: self.value,
        }
    }
}
