//! A surface whose canvases and treeless windows have the elements that their pixels show.

mod elements;
mod input;
mod silent;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::{Element, ElementId};
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::frame::Frame;
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_core::surface::*;
use foveal_core::tree::Tree;
use foveal_vision::{Area, Picture};

use crate::items::Item;
use crate::reader::Shot;
use crate::worker::Ocr;
use elements::Builder;
use silent::{covers_of, is_native, is_the_main_content, silent_parts};

/// A part that no command has needed for this many actions is no longer read, as a video should not be.
const MOST_IDLE_ACTIONS: u64 = 4;
const NOTE: &str = "some elements were read from pixels, and so may be misread or missing";

pub struct OcrSurface {
    inner: Arc<dyn Surface>,
    ocr: Arc<Ocr>,
    id_source: Arc<dyn IdSource>,
    state: Mutex<State>,
}

/// What was last read from one canvas or window.
struct Part {
    frame: Frame,
    items: Vec<Item>,
}

#[derive(Default)]
struct State {
    /// The parts that commands have asked for, each with the count of actions when it was last needed.
    wanted: HashMap<ElementId, u64>,
    actions: u64,
    parts: HashMap<ElementId, Part>,
    /// The id of each item, by its part and its serial.
    ids: HashMap<(ElementId, u64), ElementId>,
    /// The last tree, and the inner surface's that it was made from.
    trees: Option<(Arc<Tree>, Arc<Tree>)>,
    /// The field that was clicked last, and so is taken to have the keyboard.
    focused: Option<ElementId>,
    /// The picture from before the input, if that has gone to a part that is being read.
    awaited: Option<Vec<u8>>,
    last_png: Vec<u8>,
}

impl OcrSurface {
    pub fn new(inner: Arc<dyn Surface>, ocr: Arc<Ocr>, id_source: Arc<dyn IdSource>) -> Self {
        Self { inner, ocr, id_source, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn candidates(&self, tree: &Tree) -> Vec<usize> {
        match self.ocr.mode() {
            OcrMode::Never => Vec::new(),
            mode => silent_parts(tree, mode == OcrMode::Always),
        }
    }

    /// Returns the parts to read now, and forgets those that have gone.
    fn parts_to_read(&self, tree: &Tree) -> Vec<usize> {
        let (mut parts, state) = (self.candidates(tree), &mut *self.state());
        let now = state.actions;
        state.wanted.retain(|&id, last| tree.get(id).is_some() && now - *last <= MOST_IDLE_ACTIONS);
        let is_always = self.ocr.mode() == OcrMode::Always;
        parts.retain(|&at| {
            is_always || state.wanted.contains_key(&tree[at].id) || is_the_main_content(tree, at)
        });
        for (id, _) in state.parts.extract_if(|&id, _| tree.get(id).is_none()) {
            self.ocr.forget(id.0);
            state.ids.retain(|key, _| key.0 != id);
        }
        parts
    }

    async fn capture_all(&self) -> Result<Capture> {
        let view = self.inner.view().await?;
        self.inner.capture(&view, view.viewport, 1.0).await
    }

    async fn read_parts(
        &self,
        tree: &Tree,
        parts: &[usize],
        files: crate::ModelFiles,
    ) -> Result<Vec<(usize, Part)>> {
        let Capture { png, frame: whole } = self.capture_all().await?;
        let picture =
            Picture::decode(&png).map_err(|error| Error::new(Code::Unavailable, error.to_string()))?;
        self.state().last_png = png;
        let mut read = Vec::new();
        for &at in parts {
            let Some(([x, y, width, height], frame)) = tree[at].visible.and_then(|it| whole.cut(it)) else {
                continue;
            };
            let picture = picture.cropped(x, y, width, height);
            let covers = Vec::from_iter(
                covers_of(tree, at)
                    .iter()
                    .filter_map(|it| Area::touched(&frame.project(*it), picture.area())),
            );
            let shot = Shot { picture, scale: (frame.scale() * 4.0).round() / 4.0, covers };
            read.push((at, Part { frame, items: self.ocr.read(tree[at].id.0, shot, files.clone()).await? }));
        }
        Ok(read)
    }

    fn joined(&self, inner: &Arc<Tree>, read: Vec<(usize, Part)>) -> Result<Arc<Tree>> {
        let State { parts, ids, focused, trees, .. } = &mut *self.state();
        let (mut elements, mut places) = (Vec::<Element>::new(), Vec::new());
        let mut read = read.into_iter().peekable();
        let mut document = inner.document.clone();
        for (at, element) in inner.elements().iter().enumerate() {
            places.push(elements.len());
            elements.push(Element { parent: element.parent.map(|it| places[it]), ..element.clone() });
            let Some((_, part)) = read.next_if(|it| it.0 == at) else { continue };
            let mut id_of = |serial: u64| match ids.get(&(element.id, serial)) {
                Some(id) => Ok(*id),
                None => Ok(*ids.entry((element.id, serial)).or_insert(ElementId(self.id_source.take(1)?))),
            };
            let is_a_popup =
                is_native(inner, at) && element.parent.is_some_and(|it| inner[it].subrole == "popover");
            Builder { items: &part.items, frame: part.frame, id_of: &mut id_of, elements: &mut elements }
                .build(is_a_popup)?;
            document.has_no_tree = false;
            parts.insert(element.id, part);
        }
        // A field of the page's own may have taken the focus from the canvas.
        let has_own_focus = inner.focused_element().is_some_and(Element::is_typable);
        if let Some(id) = focused.filter(|id| !has_own_focus && elements.iter().any(|it| it.id == *id)) {
            elements.iter_mut().for_each(|it| it.state.focused = it.id == id);
        }
        let is_told_anew = |why: &String| !inner.document.has_no_tree && !why.contains("no elements");
        document.why_incomplete = Some(
            Vec::from_iter(
                document
                    .why_incomplete
                    .iter()
                    .filter(|it| is_told_anew(it))
                    .map(String::as_str)
                    .chain([NOTE]),
            )
            .join("; "),
        );
        let tree = Arc::new(Tree::new(document, elements));
        *trees = Some((tree.clone(), inner.clone()));
        Ok(tree)
    }
}

/// Adds why the parts were not read.
fn with_note(tree: &Tree, note: &str, refusal: Option<Error>) -> Arc<Tree> {
    let mut document = tree.document.clone();
    document.refusal = document.refusal.or(refusal);
    document.why_incomplete =
        Some(document.why_incomplete.map_or(note.into(), |why| format!("{why}; {note}")));
    Arc::new(Tree::new(document, tree.elements().to_vec()))
}

#[async_trait]
impl Surface for OcrSurface {
    fn noun(&self) -> &'static str {
        self.inner.noun()
    }

    async fn read(&self) -> Result<Arc<Tree>> {
        loop {
            let tree = self.inner.read().await?;
            let parts = self.parts_to_read(&tree);
            self.state().trees = None;
            let read = match (!parts.is_empty()).then(|| self.ocr.files()) {
                None => return Ok(tree),
                Some(Ok(None)) => {
                    return Ok(with_note(
                        &tree,
                        "`foveal install ocr` lets foveal read the names in a picture",
                        None,
                    ));
                }
                Some(Ok(Some(files))) => self.read_parts(&tree, &parts, files).await,
                Some(Err(error)) => Err(error),
            };
            return match read {
                Ok(read) if read.is_empty() => Ok(tree),
                Ok(read) => self.joined(&tree, read),
                Err(error) if error.is(Cause::PageReplaced) => continue,
                // The window has gone or is minimised, or this display server gives no pictures.
                Err(error)
                    if matches!(
                        error.code,
                        Code::Gone | Code::Covered | Code::Unsupported | Code::Denied
                    ) =>
                {
                    Ok(tree)
                }
                // Points and keys still work without the model, and so do the elements of the page's own.
                Err(error) if parts.iter().any(|&at| is_the_main_content(&tree, at)) => {
                    Ok(with_note(&tree, &error.message.clone(), Some(error)))
                }
                Err(error) => {
                    self.state().wanted.clear();
                    Err(error)
                }
            };
        }
    }

    async fn side_effects(&self) -> SideEffects {
        self.inner.side_effects().await
    }

    async fn view(&self) -> Result<View> {
        self.inner.view().await
    }

    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        self.inner.capture(view, region, zoom).await
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        self.inner.await_change(longest).await
    }

    fn recognition(&self) -> Option<&dyn Recognition> {
        Some(self)
    }

    fn tabs(&self) -> Option<&dyn Tabs> {
        self.inner.tabs()
    }

    fn navigation(&self) -> Option<&dyn Navigation> {
        self.inner.navigation()
    }

    fn files(&self) -> Option<&dyn Files> {
        self.inner.files()
    }

    fn dom(&self) -> Option<&dyn Dom> {
        self.inner.dom()
    }

    fn text_selection(&self) -> Option<&dyn TextSelection> {
        self.inner.text_selection()
    }

    fn documents(&self) -> Option<&dyn Documents> {
        self.inner.documents()
    }

    fn scripting(&self) -> Option<&dyn Scripting> {
        self.inner.scripting()
    }

    fn accessibility_actions(&self) -> Option<&dyn AccessibilityActions> {
        self.inner.accessibility_actions()
    }

    fn native_windows(&self) -> Option<&dyn NativeWindows> {
        self.inner.native_windows()
    }
}

impl Recognition for OcrSurface {
    fn include(&self, tree: &Tree, is_wanted: &dyn Fn(usize) -> bool) -> bool {
        let read = HashSet::<usize>::from_iter(
            tree.elements().iter().filter(|it| it.state.ocr).filter_map(|it| it.parent),
        );
        let unread = self.candidates(tree);
        let state = &mut *self.state();
        let mut is_any_new = false;
        for at in
            unread.iter().chain(read.iter().filter(|&&at| !tree[at].state.ocr)).filter(|&&at| is_wanted(at))
        {
            let was_wanted = state.wanted.insert(tree[*at].id, state.actions).is_some();
            is_any_new |= !was_wanted && unread.contains(at) && !is_the_main_content(tree, *at);
        }
        is_any_new
    }
}
