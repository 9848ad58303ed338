//! What a daemon holds, and which of its surfaces a command goes to.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::secrets::Masker;
use foveal_core::surface::TabInfo;
use foveal_engine::{CommandProgress, SharedCrop, Storage};
use foveal_protocol::command::{Ask, Command, Expect, Read};
use foveal_protocol::definition::Needs;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{AskResult, FollowResult, ListResult};
use foveal_protocol::trigger::Triggered;
use tokio::sync::mpsc;
use tracing::debug;
use tracing::instrument::WithSubscriber;

use crate::browsing::Browsing;
use crate::counter::{Counter, ElementIds};
use crate::desktops::Desktops;
use crate::engines::Engines;
use crate::logging::CommandLog;
use crate::oversight::Oversight;
use crate::records::Records;
use crate::remote::Remote;
use crate::user_stop;
use foveal_client::socket::Request;
use foveal_client::{SessionDir, Settings};

/// How many ids are set aside on disk ahead of use. Pictures are rare enough to record each id.
const SHORT_ID_RESERVE: u64 = 100;
const PICTURE_ID_RESERVE: u64 = 0;
/// A frozen page must not hold up the command that would replace it.
const LONGEST_FOR_A_PICTURE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
enum SurfaceKind {
    Browser,
    Desktop,
    Remote,
}

pub struct Session {
    pub(crate) dir: SessionDir,
    pub(crate) oversight: Oversight,
    pub(crate) records: Records,
    short_ids: Arc<Counter>,
    masker: Arc<Mutex<Masker>>,
    pub(crate) browsing: Browsing,
    desktops: Desktops,
    remote: Remote,
    engines: Engines,
    /// The surface that commands go to, unless they give `--app`, `--window`, `--pid` or `--desktop`.
    current_surface: Cell<SurfaceKind>,
    /// What the last action on any surface triggered, if that action finished.
    triggered: RefCell<Option<Triggered>>,
    /// It is set if `close` could not make sure that the browser has ended.
    pub close_warning: OnceCell<String>,
}

/// A request under way.
#[derive(Clone, Copy)]
pub struct RequestContext<'a> {
    pub request: &'a Request,
    pub progress: &'a CommandProgress,
    pub events: &'a mpsc::Sender<Reply>,
}

impl Session {
    pub fn new(dir: SessionDir) -> Self {
        let short_ids = Arc::new(Counter::load(dir.file("element-ids.json"), SHORT_ID_RESERVE));
        let masker = Arc::<Mutex<Masker>>::default();
        let storage = Storage {
            element_ids: Arc::new(ElementIds::shown_as(short_ids.clone())),
            picture_ids: Arc::new(Counter::load(dir.file("picture-ids.json"), PICTURE_ID_RESERVE)),
            pictures: dir.pictures(),
            home: dir.home().into(),
            crop: SharedCrop::default(),
            masker: masker.clone(),
        };
        let engines = Engines::new(storage);
        Self {
            dir: dir.clone(),
            oversight: Oversight::default(),
            records: Records::default(),
            short_ids,
            masker,
            browsing: Browsing::new(dir.clone(), engines.clone()),
            desktops: Desktops::new(dir.clone(), engines.clone()),
            remote: Remote::new(dir, engines.clone()),
            engines,
            current_surface: Cell::new(SurfaceKind::Browser),
            triggered: RefCell::default(),
            close_warning: OnceCell::new(),
        }
    }

    /// Whether nothing would be lost with the daemon.
    pub fn is_empty(&self) -> bool {
        !self.has_a_surface() && !self.browsing.has_settings() && self.records.is_empty()
    }

    /// Whether a browser or a desktop is open or starting.
    fn has_a_surface(&self) -> bool {
        !(self.browsing.is_empty() && self.desktops.is_empty() && self.remote.is_empty())
    }

    pub(crate) fn is_on_a_page(&self) -> bool {
        self.current_surface.get() == SurfaceKind::Browser
    }

    /// Runs a client's command, once no person holds the session.
    pub async fn run(&self, request: &Request, events: &mpsc::Sender<Reply>) -> Reply {
        let command = &request.command;
        if request.settings.is_out_of_band || matches!(command, Command::WatchStop {}) {
            command.is_an_action().then(|| self.oversight.note_takeover());
            return self.run_now(request, events).await;
        }
        match self.oversight.admit(command.is_an_action(), events).await {
            Err(refusal) => refusal.into(),
            Ok(()) if self.records.is_empty() => self.run_now(request, events).await,
            Ok(()) => Box::pin(self.run_recorded(request, events)).await,
        }
    }

    /// Runs a command of the daemon's own, on the surface that `request` is for.
    pub(crate) async fn run_beside(&self, command: Command, request: &Request) -> Reply {
        let Settings { on, permissions, format, reply, .. } = request.settings.clone();
        let is_a_picture = matches!(command, Command::Screenshot(_));
        let timeout = is_a_picture.then_some(LONGEST_FOR_A_PICTURE);
        let settings = Settings {
            on,
            permissions,
            format,
            reply,
            timeout,
            is_out_of_band: is_a_picture,
            ..Settings::default()
        };
        Box::pin(
            self.run_now(&Request { command, caller: request.caller.clone(), settings }, &mpsc::channel(1).0),
        )
        .await
    }

    /// The reply shows the surface as the person has left it.
    async fn ask(
        &self,
        ask: &Ask,
        RequestContext { request, progress, events }: RequestContext<'_>,
    ) -> Result<Reply> {
        self.has_a_surface().then_some(()).ok_or_else(|| self.dir.nothing_is_open())?;
        let answer = self.oversight.ask(ask, progress.left(), events).await?;
        let listed = if self.is_on_a_page() {
            self.run_beside(Command::List {}, request).await.take::<ListResult>().tabs
        } else {
            None
        };
        let note = TabInfo::describe_all(&listed.unwrap_or_default());
        let outline = if request.settings.is_step {
            None
        } else {
            self.run_beside(Command::Read(Read::default()), request).await.outline
        };
        Ok(Reply { outline, note, ..Reply::with(AskResult { answer }) })
    }

    pub(crate) async fn run_now(&self, request: &Request, events: &mpsc::Sender<Reply>) -> Reply {
        let progress =
            CommandProgress::new(request.settings.timeout.unwrap_or(request.command.default_timeout()));
        let acts = request.command.is_an_action() || request.command.chooses_the_surface();
        if acts {
            self.triggered.take();
        }
        let context = RequestContext { request, progress: &progress, events };
        lock(&self.masker).declare(&request.settings.secrets);
        self.engines.configure_for(request);
        let mut reply = self.route_and_log(context).await.unwrap_or_else(Reply::from);
        reply.mask(&lock(&self.masker), &request.command);
        if acts {
            self.triggered.replace(Some(Triggered::by(&reply)));
        }
        reply
    }

    fn check_last_action(&self, expect: &Expect, request: &Request) -> Result<()> {
        let mut brought = self.triggered.borrow().clone().ok_or_else(|| {
            let message = "the session has taken no action, or its last one has not ended";
            Error::new(Code::AssertionFailed, message).hint("put this check right after the action")
        })?;
        // The text that the action added may be from a surface that the model is not allowed to read.
        if request.options().is_from_a_model {
            brought.words.clear();
        }
        let mismatch = brought.mismatch("the last action", &expect.brought, &expect.not_brought);
        mismatch.map_or(Ok(()), |error| Err(error.hint("`read` or a picture shows what is there now")))
    }

    async fn route_and_log(&self, context: RequestContext<'_>) -> Result<Reply> {
        let level = context.request.caller.environment.get("FOVEAL_LOG").filter(|it| !it.is_empty());
        let Some(level) = level else { return self.route(context).await };
        let log = CommandLog::default();
        let work = async {
            debug!("running `{}`, with {:?} left", context.request.command.name(), context.progress.left());
            let reply = self.route(context).await.unwrap_or_else(Reply::from);
            debug!(error = ?reply.error.as_ref().map(|it| it.code), acted = ?context.progress.acted(), "the command has ended");
            reply
        };
        let reply = work.with_subscriber(log.subscriber(level)?).await;
        Ok(Reply { log: Some(log.lines()), ..reply })
    }

    async fn route(&self, context: RequestContext<'_>) -> Result<Reply> {
        let (command, on) = (&context.request.command, &context.request.settings.on);
        context.request.validate()?;
        if let Command::Assert(expect) = command
            && expect.is_about_the_last_action()
        {
            self.check_last_action(expect, context.request)?;
            // That action may have ended the application.
            if !expect.is_about_the_surface() {
                return Ok(Reply::done());
            }
        }
        let needs = command.definition().needs;
        let kind = match command {
            Command::List {} => return self.list(context).await,
            Command::Record(record) => {
                return context.progress.limit(self.record(record, context.request)).await;
            }
            Command::Ask(ask) => return self.ask(ask, context).await,
            Command::Follow(is_recorded) => return self.follow(*is_recorded, context.events).await,
            Command::Answer(id, text) => {
                return self.oversight.answer(*id, text).map(|()| Reply::with(FollowResult::default()));
            }
            Command::Pause {} => {
                let _pause = self.oversight.pause();
                return std::future::pending().await;
            }
            Command::Open(open) if open.is_vnc() => SurfaceKind::Remote,
            _ if needs == Needs::Desktop || on.is_given() => SurfaceKind::Desktop,
            _ if needs == Needs::OwnBrowser => SurfaceKind::Browser,
            Command::Clipboard(_) if self.browsing.is_empty() && self.remote.is_empty() => {
                SurfaceKind::Desktop
            }
            Command::Tab(_) if !self.browsing.is_empty() => SurfaceKind::Browser,
            Command::Focus {} if self.current_surface.get() != SurfaceKind::Desktop => {
                let hint = "give --app NAME, --window ID, --pid N or --desktop; `list --desktop` shows them";
                return Err(Error::bad_input("nothing to focus was named", hint));
            }
            _ => self.current_surface.get(),
        };
        let reply = match kind {
            SurfaceKind::Browser | SurfaceKind::Remote if *command == (Command::WatchStop {}) => {
                user_stop::report_no_user(context).await
            }
            SurfaceKind::Browser | SurfaceKind::Remote if *command == (Command::Refocus {}) => Reply::done(),
            SurfaceKind::Browser => self.browsing.run(context).await?,
            SurfaceKind::Desktop => self.desktops.run(context).await?,
            SurfaceKind::Remote => self.remote.run(context).await?,
        };
        let switches_surface = match command {
            Command::Open(_) => true,
            Command::Launch(_) => reply.ok || self.desktops.has_current(),
            _ => reply.ok && matches!(command, Command::Focus {} | Command::Tab(_)),
        };
        if switches_surface {
            self.current_surface.set(kind);
        }
        Ok(reply)
    }

    /// The desktop is listed if it is asked for or in use, or if there is no browser to list.
    async fn list(&self, context: RequestContext<'_>) -> Result<Reply> {
        let (request, has_browser) = (context.request, !self.browsing.is_empty());
        let has_desktop = !self.desktops.is_empty() || (!has_browser && request.caller.has_display());
        if request.settings.on.is_given() {
            return self.desktops.run(context).await;
        }
        let mut reply = match has_browser {
            true => self.browsing.run(context).await?,
            false => Reply::with(ListResult { tabs: Some(Vec::new()), ..ListResult::default() }),
        };
        if has_desktop {
            match self.desktops.run(context).await {
                Ok(listed) => {
                    let tabs = reply.get_mut::<ListResult>().and_then(|it| it.tabs.take());
                    (reply.note, reply.result) =
                        (listed.note.clone(), ListResult { tabs, ..listed.take() }.into());
                }
                Err(error) => reply.add_note(format!("the desktop is not listed: {error}")),
            }
        }
        Ok(reply)
    }

    pub async fn close(&self) {
        self.finish_records().await;
        self.remote.close();
        if let (Some(warning), ()) = tokio::join!(self.browsing.close(), self.desktops.close()) {
            let _ = self.close_warning.set(warning);
        }
        self.short_ids.release_unused();
    }
}
