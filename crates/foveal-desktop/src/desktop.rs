//! One desktop: its display server, its accessibility interface, and what all surfaces on it share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::short_ids::ShortIds;
use foveal_core::surface::IdSource;

use crate::accessibility::Accessibility;
use crate::activity::Activity;
use crate::screen::{Handle, Screen};

/// Something that is in no accessibility tree, but needs an id that is stable while it exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum IdKey {
    Application(u32),
    /// It includes the process, since the display server gives a freed handle to the next client.
    Window(Handle, Option<u32>),
    /// The placeholder for the contents of a window with no tree.
    Contents(Handle, Option<u32>),
}

pub struct Desktop {
    pub(crate) screen: Box<dyn Screen>,
    /// Without it, everything still works by pixels.
    pub(crate) accessibility: Result<Box<dyn Accessibility>>,
    pub(crate) activity: Arc<Activity>,
    id_source: Arc<dyn IdSource>,
    pub(crate) ids: Mutex<HashMap<IdKey, ElementId>>,
    /// Held during an action, since all applications share one pointer and one keyboard.
    pub(crate) input_lock: Arc<tokio::sync::Mutex<()>>,
    pub(crate) last_click: Mutex<Option<(Point, Instant)>>,
    /// The window that had the keyboard after the last input, and its process.
    pub(crate) last_focus: Mutex<Option<(Handle, Option<u32>)>>,
}

impl Desktop {
    pub fn new(
        screen: Box<dyn Screen>,
        accessibility: Result<Box<dyn Accessibility>>,
        activity: Arc<Activity>,
        id_source: Arc<dyn IdSource>,
    ) -> Self {
        let (ids, input_lock, last_click, last_focus) = Default::default();
        Self { screen, accessibility, activity, id_source, ids, input_lock, last_click, last_focus }
    }

    pub(crate) fn id_of(&self, named: IdKey) -> Result<ElementId> {
        let mut ids = lock(&self.ids);
        if let Some(id) = ids.get(&named) {
            return Ok(*id);
        }
        Ok(*ids.entry(named).or_insert(ElementId(self.id_source.take(1)?)))
    }

    pub(crate) fn short_ids(&self) -> ShortIds {
        self.id_source.short_ids()
    }

    pub fn screen(&self) -> &dyn Screen {
        &*self.screen
    }

    /// Gives the keyboard back to the window that had it after the last input, and returns its title.
    /// Returns `None` if that window has closed, or there has been no input.
    pub async fn refocus(&self) -> Result<Option<String>> {
        let _input_lock = self.input_lock.lock().await;
        let layout = self.screen.layout().await?;
        let last = *lock(&self.last_focus);
        let mut windows = layout.windows.into_iter().flatten();
        let Some(window) = windows.find(|it| Some((it.handle, it.pid)) == last) else {
            return Ok(None);
        };
        // Raising it anew would close a menu that it has open.
        if layout.active != Some(window.handle) {
            self.screen.activate(window.handle).await?;
        }
        Ok(Some(window.title))
    }

    /// Returns why the accessibility interface is unavailable, if it is.
    pub fn accessibility_error(&self) -> Option<&Error> {
        self.accessibility.as_ref().err()
    }
}
