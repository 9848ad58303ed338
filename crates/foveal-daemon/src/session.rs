//! What a daemon holds, and which of its surfaces a command goes to.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::secrets::Masker;
use foveal_core::surface::Medium;
use foveal_engine::{Progress, SharedCrop, Storage};
use foveal_protocol::command::{Command, Expect, Needs};
use foveal_protocol::reply::Reply;
use foveal_protocol::sequel::Brought;
use tokio::sync::mpsc;

use crate::browsing::Browsing;
use crate::counter::Counter;
use crate::desktops::Desktops;
use crate::vigil;
use foveal_client::SessionDir;
use foveal_client::socket::Request;

const ELEMENT_ID_LEAD: u64 = 1000;
const PICTURE_ID_LEAD: u64 = 0;

pub struct Session {
    element_ids: Arc<Counter>,
    masker: Arc<Mutex<Masker>>,
    browsing: Browsing,
    desktops: Desktops,
    /// Where commands go that name no part of the desktop.
    medium: Cell<Medium>,
    /// By the last action on any surface, if that came to its end.
    brought: RefCell<Option<Brought>>,
    farewell: OnceCell<String>,
}

/// A request under way.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub request: &'a Request,
    pub progress: &'a Progress,
    pub events: &'a mpsc::Sender<Reply>,
}

impl Session {
    pub fn new(dir: SessionDir) -> Self {
        let element_ids = Arc::new(Counter::load(dir.file("element-ids.json"), ELEMENT_ID_LEAD));
        let masker = Arc::<Mutex<Masker>>::default();
        let storage = Storage {
            element_ids: element_ids.clone(),
            picture_ids: Arc::new(Counter::load(dir.file("picture-ids.json"), PICTURE_ID_LEAD)),
            pictures: dir.pictures(),
            home: dir.home().into(),
            crop: SharedCrop::default(),
            masker: masker.clone(),
        };
        let (browsing, desktops) = (Browsing::new(dir.clone(), storage.clone()), Desktops::new(dir, storage));
        Self {
            element_ids,
            masker,
            browsing,
            desktops,
            medium: Cell::new(Medium::Browser),
            brought: RefCell::default(),
            farewell: OnceCell::new(),
        }
    }

    /// Also false while a browser or a desktop is starting.
    pub fn is_empty(&self) -> bool {
        self.browsing.is_empty() && self.desktops.is_empty()
    }

    pub async fn run(&self, request: &Request, events: &mpsc::Sender<Reply>) -> Reply {
        let progress = Progress::new(request.timeout.unwrap_or(request.command.default_timeout()));
        let acts = request.command.is_an_action() || request.command.chooses_the_surface();
        if acts {
            self.brought.take();
        }
        let errand = Errand { request, progress: &progress, events };
        lock(&self.masker).declare(&request.secrets);
        let mut reply = self.route(errand).await.unwrap_or_else(Reply::from);
        reply.mask(&lock(&self.masker), &request.command);
        if acts {
            self.brought.replace(Some(Brought::by(&reply)));
        }
        reply
    }

    fn check_last_action(&self, expect: &Expect, request: &Request) -> Result<()> {
        let mut brought = self.brought.borrow().clone().ok_or_else(|| {
            Error::new(
                Code::AssertionFailed,
                "the session has taken no action, or its last one has not ended",
            )
            .hint("put this check right after the action")
        })?;
        // They may be from a surface that the model is not allowed to read.
        if request.manner().is_from_a_model {
            brought.words.clear();
        }
        let fault = brought.fault("the last action", &expect.brought, &expect.not_brought);
        fault.map_or(Ok(()), |error| Err(error.hint("`read` or a picture shows what is there now")))
    }

    async fn route(&self, errand: Errand<'_>) -> Result<Reply> {
        let Request { command, on, .. } = errand.request;
        errand.request.validate()?;
        if let Command::Assert(expect) = command
            && expect.is_about_the_last_action()
        {
            self.check_last_action(expect, errand.request)?;
            // That action may have ended the application.
            if !expect.is_about_the_surface() {
                return Ok(Reply::done());
            }
        }
        let needs = command.definition().needs;
        let medium = match command {
            Command::List {} => return self.list(errand).await,
            _ if needs == Needs::Desktop || on.is_given() => Medium::Desktop,
            _ if needs == Needs::OwnBrowser => Medium::Browser,
            Command::Tab(_) if !self.browsing.is_empty() => Medium::Browser,
            Command::Focus {} if self.medium.get() == Medium::Browser => {
                let hint = "give --app NAME, --window ID, --pid N or --desktop; `list --desktop` shows them";
                return Err(Error::bad_input("nothing to focus was named", hint));
            }
            _ => self.medium.get(),
        };
        let reply = match medium {
            Medium::Browser if *command == (Command::Vigil {}) => vigil::needless(errand).await,
            Medium::Browser if *command == (Command::Refocus {}) => Reply::done(),
            Medium::Browser => self.browsing.run(errand).await?,
            Medium::Desktop => self.desktops.run(errand).await?,
        };
        let chooses = matches!(command, Command::Launch(_) | Command::Focus {} | Command::Tab(_)) && reply.ok;
        if chooses
            || matches!(command, Command::Open(_))
            || (matches!(command, Command::Launch(_)) && self.desktops.has_current())
        {
            self.medium.set(medium);
        }
        Ok(reply)
    }

    /// The desktop is listed if it is asked for or in use, or if there is no browser to list.
    async fn list(&self, errand: Errand<'_>) -> Result<Reply> {
        let (request, has_browser) = (errand.request, !self.browsing.is_empty());
        let is_at_hand = !self.desktops.is_empty() || (!has_browser && request.caller.has_display());
        if request.on.is_given() {
            return self.desktops.run(errand).await;
        }
        let mut reply = match has_browser {
            true => self.browsing.run(errand).await?,
            false => Reply { tabs: Some(Vec::new()), ..Reply::done() },
        };
        if is_at_hand {
            match self.desktops.run(errand).await {
                Ok(listed) => {
                    reply = Reply { apps: listed.apps, monitors: listed.monitors, note: listed.note, ..reply }
                }
                Err(error) => reply.add_note(format!("the desktop is not listed: {error}")),
            }
        }
        Ok(reply)
    }

    pub async fn close(&self) {
        if let (Some(doubt), ()) = tokio::join!(self.browsing.close(), self.desktops.close()) {
            let _ = self.farewell.set(doubt);
        }
        self.element_ids.settle();
    }

    /// What `close` could not make sure of.
    pub fn farewell(&self) -> Option<String> {
        self.farewell.get().cloned()
    }
}
