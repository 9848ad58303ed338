//! The calls into macOS. Nothing here relies on a run loop on the main thread, which runs the daemon's tasks.

#![allow(unsafe_code)]

mod ax;
mod capture;
mod input;
mod layout;
mod observer;
mod photographer;
mod quartz;
mod scout;
mod survey;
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
use crate::outline::{Envoy, Envoys};
use ax::Ax;
use observer::Observer;
pub use photographer::{PHOTOGRAPHER_COMMAND, photograph};
use quartz::Quartz;
use survey::Surveyor;

/// A login has one desktop.
pub const VARIABLES: [&str; 0] = [];
pub const TREE_VARIABLES: [(&str, &str); 0] = [];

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
    let surveyor = Arc::new(Surveyor::new(trust.is_ok(), activity.clone()));
    let screen = Box::new(Quartz::new(surveyor.clone(), trust.is_ok()));
    let trees = Trees { surveyor, envoys: Envoys::default(), activity: activity.clone(), ids: ids.clone() };
    Ok(Desktop::new(screen, trust.map(|()| Box::new(trees) as Box<dyn Accessibility>), activity, ids))
}

/// AppKit gives every application a tree, once that has finished starting.
pub fn may_offer_a_tree(_: u32) -> bool {
    true
}

struct Trees {
    surveyor: Arc<Surveyor>,
    envoys: Envoys<Reader<Ax>>,
    activity: Arc<Activity>,
    ids: Arc<dyn IdSource>,
}

#[async_trait]
impl Accessibility for Trees {
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>> {
        let survey = self.surveyor.recent().await?;
        self.envoys.of(survey.listeners.clone(), |pid| {
            let (habits, activity) = (system::habits(pid), self.activity.clone());
            Envoy::start(pid, habits.reticence(), self.ids.clone(), move || {
                let mut observer = Observer::new(pid, activity);
                Reader::new(Ax::application(pid), habits, move || observer.keep_listening())
            })
        })
    }
}
