//! One desktop: its display server, its accessibility interface, and what all surfaces on it share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::IdSource;

use crate::accessibility::Accessibility;
use crate::activity::Activity;
use crate::screen::{Handle, Screen};

/// What keeps its id for as long as it exists, although no tree names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Named {
    Application(u32),
    /// With its process, since the display server gives a name that is free to the next client.
    Window(Handle, Option<u32>),
    /// What stands for the contents of a window with no tree.
    Contents(Handle, Option<u32>),
}

pub struct Desktop {
    pub(crate) screen: Box<dyn Screen>,
    /// Without it, everything still works by pixels.
    pub(crate) accessibility: Result<Box<dyn Accessibility>>,
    pub(crate) activity: Arc<Activity>,
    id_source: Arc<dyn IdSource>,
    pub(crate) ids: Mutex<HashMap<Named, ElementId>>,
    /// There is one pointer and one keyboard for all applications.
    pub(crate) hands: Arc<tokio::sync::Mutex<()>>,
    pub(crate) last_click: Mutex<Option<(Point, Instant)>>,
    /// The window that had the keyboard after the last input, and its process.
    pub(crate) workplace: Mutex<Option<(Handle, Option<u32>)>>,
}

impl Desktop {
    pub fn new(
        screen: Box<dyn Screen>,
        accessibility: Result<Box<dyn Accessibility>>,
        activity: Arc<Activity>,
        id_source: Arc<dyn IdSource>,
    ) -> Self {
        let (ids, hands, last_click, workplace) = Default::default();
        Self { screen, accessibility, activity, id_source, ids, hands, last_click, workplace }
    }

    pub(crate) fn id_of(&self, named: Named) -> Result<ElementId> {
        let mut ids = lock(&self.ids);
        if let Some(id) = ids.get(&named) {
            return Ok(*id);
        }
        Ok(*ids.entry(named).or_insert(ElementId(self.id_source.take(1)?)))
    }

    pub fn screen(&self) -> &dyn Screen {
        &*self.screen
    }

    /// Gives the keyboard back to the window that the last input left it with. `None` if that has closed, or
    /// there has been no input; else its title.
    pub async fn refocus(&self) -> Result<Option<String>> {
        let _hands = self.hands.lock().await;
        let layout = self.screen.layout().await?;
        let workplace = *lock(&self.workplace);
        let mut windows = layout.windows.into_iter().flatten();
        let Some(window) = windows.find(|it| Some((it.handle, it.pid)) == workplace) else { return Ok(None) };
        // Raising it anew would close a menu that it has open.
        if layout.active != Some(window.handle) {
            self.screen.activate(window.handle).await?;
        }
        Ok(Some(window.title))
    }

    /// Why no application has a tree, if none can.
    pub fn blindness(&self) -> Option<&Error> {
        self.accessibility.as_ref().err()
    }
}
