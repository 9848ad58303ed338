//! The calls into macOS. Nothing here relies on a run loop on the main thread, which runs the daemon's tasks.

#![allow(unsafe_code)]

mod ax;
mod capture;
mod input;
mod layout;
mod layout_reader;
mod observer;
mod poller;
mod quartz;
mod screenshot;
mod system;
mod watch;
mod window_server;

use std::sync::Arc;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::IdSource;
use foveal_os::Environment;

use super::reader::Reader;
use crate::Desktop;
use crate::accessibility::{Accessibility, Application};
use crate::activity::Activity;
use crate::outline::{AppWorker, AppWorkers};
use ax::Ax;
use layout_reader::LayoutReader;
use observer::Observer;
use quartz::Quartz;
pub use screenshot::{SCREENSHOT_COMMAND, take_screenshot};

pub async fn connect(_: &Environment, ids: Arc<dyn IdSource>) -> Result<Desktop> {
    if window_server::login().is_none() {
        return Err(Error::new(Code::Unavailable, "there is no desktop here: this is not a graphical login")
            .hint("log in at the screen, and run foveal from a terminal there"));
    }
    window_server::connect();
    let (activity, trust) = (Arc::new(Activity::default()), system::require_accessibility());
    if trust.is_ok() {
        ax::limit_waiting();
    }
    let layouts = Arc::new(LayoutReader::new(trust.is_ok(), activity.clone()));
    let screen = Box::new(Quartz::new(layouts.clone(), trust.is_ok()));
    let trees = Applications {
        layouts,
        workers: AppWorkers::default(),
        activity: activity.clone(),
        ids: ids.clone(),
    };
    Ok(Desktop::new(screen, trust.map(|()| Box::new(trees) as Box<dyn Accessibility>), activity, ids))
}

/// AppKit gives every application a tree, once that has finished starting.
pub fn may_offer_a_tree(_: u32) -> bool {
    true
}

struct Applications {
    layouts: Arc<LayoutReader>,
    workers: AppWorkers<Reader<Ax>>,
    activity: Arc<Activity>,
    ids: Arc<dyn IdSource>,
}

#[async_trait]
impl Accessibility for Applications {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        let current = self.layouts.recent().await?;
        self.workers.of(current.listeners.clone(), |pid| {
            let (quirks, activity) = (system::quirks(pid), self.activity.clone());
            AppWorker::start(pid, quirks.event_latency(), self.ids.clone(), move || {
                let mut observer = Observer::new(pid, activity);
                Reader::new(Ax::application(pid), quirks, move || observer.keep_listening())
            })
        })
    }
}
