//! The execution of one command, with the steps that every handler shares.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use foveal_core::changes::DiffContext;
use foveal_core::element::{ElementId, Entry};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_core::matching::{PartialMatch, Quality};
use foveal_core::render::Format;
use foveal_core::resolve::{Search, Wanted, reused_elements};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::sheet::CellAddress;
use foveal_core::short_ids::ShortId;
use foveal_core::surface::{SettleTimeouts, Surface, View};
use foveal_core::target::{Target, TargetBuf};
use foveal_core::tree::Tree;
use foveal_os::write_whole;

use crate::engine::{Engine, Memory, RequestOptions};
use crate::outputs::Outputs;
use crate::progress::CommandProgress;
use crate::seen::Observed;

const RECENT_TREES_KEPT: usize = 4;
const LONGEST_BETWEEN_STEPS: Duration = Duration::from_millis(10);
/// As a share of the viewport.
const LARGE_CANVAS: f64 = 0.4;
const LONGEST_TO_LIST_CONTROLS: Duration = Duration::from_secs(2);

/// One command under way. Handlers read the surface and the engine's memory through it.
#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub engine: &'a Engine,
    pub surface: &'a dyn Surface,
    pub options: RequestOptions,
    /// A user is typing letter by letter, so what a password field holds is not yet a password to mask.
    pub is_user_typing: bool,
    pub progress: &'a CommandProgress,
    pub observed: &'a Mutex<Observed>,
}

/// A scene, with what a target's id or selector picked in it.
pub struct QueryResult {
    pub scene: Arc<Scene>,
    pub picked: Option<Vec<ElementId>>,
}

/// The scene that a script's step has ended with.
pub struct StepScene {
    pub scene: Arc<Scene>,
    /// It was worked out from the scene before, and not read.
    pub is_assumed: bool,
    made_at: Instant,
}

impl StepScene {
    pub fn new(scene: Arc<Scene>, is_assumed: bool) -> Self {
        Self { scene, is_assumed, made_at: Instant::now() }
    }
}

impl QueryResult {
    pub fn search<'a>(&'a self, target: Target<'a>, wanted: Wanted) -> Search<'a> {
        Search { scene: &self.scene, target, wanted, picked: self.picked.as_deref() }
    }
}

impl Execution<'_> {
    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.engine.memory)
    }

    /// To avoid a deadlock, never lock the memory while this lock is held.
    pub fn masker(&self) -> MutexGuard<'_, Masker> {
        lock(&self.engine.storage.masker)
    }

    /// Writes a file that the command named.
    pub async fn write_output(&self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        let outputs = Outputs::new(&self.engine.storage.home, self.options.is_from_a_model);
        self.progress.on_file(path, move |path| outputs.write(path, &bytes)).await
    }

    /// Writes a file in the session's own folder.
    pub async fn write_session_file(&self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        self.progress.on_file(path, move |path| write_whole(path, &bytes)).await
    }

    /// Sets what a timeout would say that it was waiting for the surface to do.
    pub fn set_timeout_reason(&self, to_do: &str) {
        self.progress.wait_for(format!("{} {to_do}", self.surface.noun()));
    }

    /// Waits until something may have changed, for at most `longest` and never past the deadline.
    pub async fn await_change(&self, longest: Duration) -> Result<()> {
        self.surface.await_change(longest.min(self.progress.left())).await
    }

    /// Returns the session's crop, unless this command ignores it.
    pub fn crop(&self) -> Option<Rect> {
        lock(&self.engine.storage.crop).filter(|_| !self.options.is_out_of_band)
    }

    pub async fn view(&self) -> Result<View> {
        self.set_timeout_reason("to answer");
        self.surface.view().await
    }

    pub async fn scene(&self) -> Result<Arc<Scene>> {
        self.set_timeout_reason("to answer");
        let tree = self.surface.read().await?;
        let mut memory = self.memory();
        memory.last_step_scene = None;
        let last = memory.last_tree.replace(tree.clone());
        if let Some(last) =
            last.filter(|it| it.document.serial == tree.document.serial && !Arc::ptr_eq(it, &tree))
        {
            let ids = &tree.document.short_ids;
            reused_elements(&last, &tree, |id| ids.is_shown(id)).into_iter().for_each(|id| ids.retire(id));
        }
        let cells = tree.elements().iter().filter(|it| it.entry == Entry::Cell);
        memory.cells.extend(cells.filter_map(|it| Some((it.id, CellAddress::parse(&it.label)?))));
        if !self.is_user_typing {
            let recent = &mut memory.recent_trees;
            self.masker().note_read(&tree, recent);
            recent.retain(|it| it.document.serial != tree.document.serial);
            recent.insert(0, tree.clone());
            recent.truncate(RECENT_TREES_KEPT);
        }
        drop(memory);
        Ok(self.observe(tree))
    }

    /// Makes this tree the latest that the command knows of.
    pub fn observe(&self, tree: Arc<Tree>) -> Arc<Scene> {
        let scene = Arc::new(Scene::observe(tree, &mut self.memory().history));
        lock(self.observed).last.insert(scene).clone()
    }

    pub async fn query(&self, target: Target<'_>) -> Result<QueryResult> {
        self.require_issued(target.filter.id)?;
        self.require_issued(target.filter.scope_id)?;
        self.set_timeout_reason("to answer");
        let (picked, scene) = match target.css() {
            Some(css) => loop {
                let dom = self.selectors()?;
                let (picked, scene) = (dom.query(&css).await?, self.scene().await?);
                // If the page navigated between the query and the read, the matches would look removed, so it retries.
                if picked.iter().all(|&id| dom.has_document_of(id)) {
                    break (Some(picked), scene);
                }
            },
            None => {
                let scene = self.scene_with_cell(target).await?;
                (target.filter.id.map(|id| Vec::from_iter(scene.tree.document.short_ids.element(id))), scene)
            }
        };
        let may_need_controls = target.name.is_some() && scene.tree.document.accessibility_switch.is_some();
        let search = Search { scene: &scene, target, wanted: Wanted::Anything, picked: picked.as_deref() };
        if may_need_controls
            && search.all().is_ok_and(|it| it.is_empty())
            && self.switch_accessibility_on(&scene).await?
        {
            return Box::pin(self.query(target)).await;
        }
        if target.name.is_some() && self.include_pixels_for(&search) {
            return Box::pin(self.query(target)).await;
        }
        match scene.tree.document.refusal.as_ref().filter(|_| target.is_given()) {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(QueryResult { scene, picked }),
        }
    }

    /// Has the canvases read in which a name may be, and returns whether there are any. A partial match counts as a miss
    /// only beside a large canvas.
    fn include_pixels_for(&self, search: &Search) -> bool {
        let tree = &search.scene.tree;
        let best = OnceCell::new();
        let is_wanted = |at: usize| match best
            .get_or_init(|| search.all().ok()?.iter().map(|it| it.score.quality).max())
        {
            Some(Quality::Exact) => false,
            Some(_) => tree[at].bounds.share_of(&tree.document.viewport) >= LARGE_CANVAS,
            None => true,
        };
        self.surface.recognition().is_some_and(|it| it.include(tree, &is_wanted))
    }

    /// Reads a scene, with the text of any canvases that are in the element or, with none, anywhere.
    pub async fn scene_with_pixels(&self, within: Option<ShortId>) -> Result<Arc<Scene>> {
        let scene = self.scene().await?;
        let (tree, scope) = (&scene.tree, within.and_then(|id| scene.tree.index_of_short(id)));
        let is_wanted = |at: usize| scope.map_or(!scene.layers.is_behind(at), |outer| tree.holds(outer, at));
        match self.surface.recognition().is_some_and(|it| it.include(tree, &is_wanted)) {
            true => self.scene().await,
            false => Ok(scene),
        }
    }

    /// Lets a script's next step begin from this scene of a page. Aiming checks its target again in any case.
    pub fn keep_for_the_next_step(&self, scene: StepScene) {
        self.memory().last_step_scene = self.surface.dom().map(|_| scene);
    }

    /// Returns the scene that the step before has only just read, or else reads one.
    pub async fn scene_after_a_step(&self) -> Result<Arc<Scene>> {
        let kept = self.memory().last_step_scene.take();
        match kept.filter(|it| !it.is_assumed && it.made_at.elapsed() < LONGEST_BETWEEN_STEPS) {
            Some(kept) => Ok(lock(self.observed).last.insert(kept.scene).clone()),
            None => self.scene().await,
        }
    }

    /// Reads a scene that has the spreadsheet's cell which the target names, if it names one.
    async fn scene_with_cell(&self, target: Target<'_>) -> Result<Arc<Scene>> {
        let scene =
            if self.options.is_step { self.scene_after_a_step().await? } else { self.scene().await? };
        let by_id = target.filter.id.and_then(|id| scene.tree.document.short_ids.element(id));
        // An empty cell is always there, so it says nothing about a text that should have gone.
        let by_name =
            target.name.filter(|_| target.partial != PartialMatch::Opposites).and_then(CellAddress::parse);
        let address = by_id.and_then(|id| self.memory().cells.get(&id).copied()).or(by_name);
        let sheet =
            scene.tree.indices().find(|&at| scene.tree[at].is_a_sheet() && !scene.layers.is_behind(at));
        let Some((sheet, address)) = sheet.zip(address) else { return Ok(scene) };
        self.documents()?.include_cell(scene.tree[sheet].id, address).await?;
        self.scene().await
    }

    /// Has an application that draws on a canvas list its controls, if it has yet to. That shows nothing on the
    /// screen. Returns whether it did.
    async fn switch_accessibility_on(&self, scene: &Scene) -> Result<bool> {
        let Some((switch, dom)) = scene.tree.document.accessibility_switch.zip(self.surface.dom()) else {
            return Ok(false);
        };
        if self.memory().pressed_switch.replace(switch) == Some(switch) {
            return Ok(false);
        }
        self.surface.begin_action().await?;
        let pressed = dom.press_unplaced(switch).await;
        let cap = LONGEST_TO_LIST_CONTROLS.min(self.progress.left());
        let settled = self
            .surface
            .settle(SettleTimeouts { cap, load: cap, longest_timer: cap / 2, may_skip_frame: false })
            .await;
        self.surface.end_action();
        pressed.and(settled).map(|_| true)
    }

    /// Returns a target for an element that the engine has found by itself.
    pub fn target_for(&self, id: ElementId) -> TargetBuf {
        TargetBuf::by_id(self.engine.storage.element_ids.short_ids().of(id))
    }

    /// Returns how this command's changes are to be listed.
    pub fn diff_context(&self) -> DiffContext {
        DiffContext {
            format: self.options.format,
            omits_ids: self.options.format == Format::Text
                && !self.options.is_recorded
                && !self.options.is_out_of_band,
            ..DiffContext::default()
        }
    }

    pub fn require_issued(&self, id: Option<ShortId>) -> Result<()> {
        match id {
            Some(id) if !self.engine.storage.element_ids.short_ids().has_issued(id) => {
                Err(Error::new(Code::NotFound, format!("no element has ever had the id {id}"))
                    .hint("take an id from `read`, `find` or `look`"))
            }
            _ => Ok(()),
        }
    }
}

/// Adds a hint to a not-found error if a part of the surface could not be read, since the element may be there.
pub fn with_incomplete_hint(miss: Error, scene: &Scene) -> Error {
    scene.tree.document.why_incomplete.iter().fold(miss, Error::add_hint)
}
