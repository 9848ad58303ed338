//! What a daemon holds: the surface, once one is open, and the engine on it.

use std::fs;
use std::sync::Arc;

use foveal_browser::{Browser, Launch, Screen};
use foveal_core::command::{Command, Open};
use foveal_core::error::{Code, Error, Result};
use foveal_core::reply::Reply;
use foveal_engine::{Engine, Progress, SharedCrop, Storage};
use tokio::sync::Mutex;

use crate::counter::Counter;
use crate::home::SessionDir;
use crate::protocol::{Caller, Request};

const ELEMENT_ID_LEAD: u64 = 1000;
const PICTURE_ID_LEAD: u64 = 0;
const PROFILE: &str = "profile";

struct Opened {
    browser: Arc<Browser>,
    engine: Engine,
    /// The `open` that started it.
    started_by: Open,
}

pub struct Session {
    dir: SessionDir,
    element_ids: Arc<Counter>,
    picture_ids: Arc<Counter>,
    crop: SharedCrop,
    opened: Mutex<Option<Arc<Opened>>>,
}

pub fn no_surface(dir: &SessionDir) -> Error {
    Error::new(Code::NoSurface, format!("nothing is open in the session {}", dir.name()))
}

impl Session {
    pub fn new(dir: SessionDir) -> Self {
        let element_ids = Arc::new(Counter::load(dir.file("element-ids.json"), ELEMENT_ID_LEAD));
        let picture_ids = Arc::new(Counter::load(dir.file("picture-ids.json"), PICTURE_ID_LEAD));
        Self { dir, element_ids, picture_ids, crop: SharedCrop::default(), opened: Mutex::default() }
    }

    /// Also false while a browser is starting.
    pub fn is_empty(&self) -> bool {
        self.opened.try_lock().is_ok_and(|opened| opened.is_none())
    }

    pub async fn run(&self, request: &Request) -> Reply {
        let command = &request.command;
        let progress = Progress::new(request.timeout.unwrap_or(command.default_timeout()));
        progress.wait_for("the browser to start");
        let opened = progress.limit(async {
            command.validate()?;
            match command {
                Command::Open(open) => self.prepare(open, &request.caller).await,
                _ => self.opened.lock().await.clone().ok_or_else(|| no_surface(&self.dir)),
            }
        });
        match opened.await {
            Ok(opened) => opened.engine.run(command, request.format, &progress).await,
            Err(error) => error.into(),
        }
    }

    /// The browser for an `open`: the one that is running, or a new one.
    async fn prepare(&self, open: &Open, caller: &Caller) -> Result<Arc<Opened>> {
        let screen = Screen { viewport: open.viewport, scale: open.scale };
        let mut current = self.opened.lock().await;
        if let Some(opened) = current.as_ref().filter(|opened| opened.browser.is_alive()) {
            require_same_browser(open, &opened.started_by)?;
            if screen != Screen::default() {
                opened.browser.change_screen(screen).await?;
            }
            return Ok(opened.clone());
        }
        if let Some(dead) = current.take() {
            dead.browser.close().await;
        }
        let browser = Arc::new(match &open.cdp {
            Some(address) => Browser::attach(address, screen, self.element_ids.clone()).await?,
            None => Browser::launch(&self.launch(open, caller)?, screen, self.element_ids.clone()).await?,
        });
        let storage = Storage {
            element_ids: self.element_ids.clone(),
            picture_ids: self.picture_ids.clone(),
            pictures: self.dir.pictures(),
            crop: self.crop.clone(),
        };
        let opened =
            Opened { engine: Engine::new(browser.clone(), storage), browser, started_by: open.clone() };
        Ok(current.insert(Arc::new(opened)).clone())
    }

    fn launch(&self, open: &Open, caller: &Caller) -> Result<Launch> {
        let executable = caller.browser()?;
        if open.headed && !caller.has_display() {
            return Err(Error::new(Code::Unavailable, "--headed needs a display, and DISPLAY is not set")
                .hint("leave out --headed, or run under a desktop or `xvfb-run`"));
        }
        let profile = self.dir.file(PROFILE);
        // What a killed daemon left behind.
        let _ = fs::remove_dir_all(&profile);
        Ok(Launch {
            executable,
            headed: open.headed,
            arguments: open.browser_arg.clone(),
            environment: caller.variables.clone(),
            profile,
            log: self.dir.file("browser.log"),
        })
    }

    pub async fn close(&self) {
        if let Some(opened) = self.opened.lock().await.take() {
            opened.browser.close().await;
        }
        let _ = fs::remove_dir_all(self.dir.file(PROFILE));
        self.element_ids.settle();
    }
}

/// Starting another browser would lose this one's logins and pages, so that takes a `close`.
fn require_same_browser(open: &Open, first: &Open) -> Result<()> {
    let differences = [
        ("--headed", open.headed && !first.headed),
        ("--cdp", open.cdp.is_some() && open.cdp != first.cdp),
        ("--browser-arg", open.browser_arg.iter().any(|argument| !first.browser_arg.contains(argument))),
    ];
    match differences.into_iter().find(|(_, differs)| *differs) {
        Some((flag, _)) => Err(Error::bad_input(
            format!("the session's browser is already running without this {flag}"),
            "`close` it first, or use another --session",
        )),
        None => Ok(()),
    }
}
