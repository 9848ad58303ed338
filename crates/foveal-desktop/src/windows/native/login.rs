//! The desktop of the login that foveal runs in.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::Result;
use foveal_core::surface::IdSource;
use foveal_os::Environment;

use super::reader::Reader;
use super::screen::Win32;
use super::window::Window;
use super::{dpi, hooks, layout};
use crate::accessibility::{Accessibility, Application};
use crate::activity::Activity;
use crate::desktop::Desktop;
use crate::outline::{AppWorker, AppWorkers};

/// Many changes raise no event, and nothing tells of painting.
const EVENT_LATENCY: Duration = Duration::from_millis(60);
/// Chromium gathers a page's changes for a while before it tells of them.
const CHROMIUM_EVENT_LATENCY: Duration = Duration::from_millis(400);

struct Applications {
    workers: AppWorkers<Reader>,
    ids: Arc<dyn IdSource>,
}

#[async_trait]
impl Accessibility for Applications {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        let windows = layout::layout().windows.unwrap_or_default();
        self.workers.of(windows.iter().filter_map(|it| it.pid).collect(), |pid| {
            let mut own = windows.iter().filter(|it| it.pid == Some(pid));
            let is_chromium = own.any(|it| Window(it.handle).class().starts_with("Chrome_WidgetWin"));
            let event_latency = if is_chromium { CHROMIUM_EVENT_LATENCY } else { EVENT_LATENCY };
            AppWorker::start(pid, event_latency, self.ids.clone(), move || Reader::new(pid))
        })
    }
}

pub async fn connect(_: &Environment, ids: Arc<dyn IdSource>) -> Result<Desktop> {
    dpi::become_aware();
    let activity = Arc::new(Activity::default());
    hooks::listen(Arc::downgrade(&activity))?;
    let applications = Applications { workers: AppWorkers::default(), ids: ids.clone() };
    Ok(Desktop::new(Box::new(Win32::new(activity.clone())), Ok(Box::new(applications)), activity, ids))
}

/// A tree is asked of the window itself, so there is nothing to wait for.
pub fn may_offer_a_tree(_: u32) -> bool {
    false
}
