//! The session that a run works in, and the settings and permissions that a model's commands are sent with.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use foveal_client::{Client, SessionDir, Settings, to_url};
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::geometry::{Rect, Size};
use foveal_core::lock;
use foveal_core::render::Format;
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, Crop, DesktopArgs, Read};
use foveal_protocol::permissions::Permission;
use foveal_protocol::reply::{CommandResult, Reply};
use foveal_protocol::results::{ActionResult, CropResult, Details, ReadResult};

use crate::session_config::SessionConfig;
use crate::steering::Steering;
use crate::task::Task;

/// Returns a distinct label for a temporary session, since one process may have several runs at once.
fn session_label() -> String {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    match TAKEN.fetch_add(1, Ordering::Relaxed) {
        0 => "run".into(),
        earlier => format!("run{}", earlier + 1),
    }
}

pub struct RunSession {
    pub client: Client,
    /// For the user's own commands, which no policy limits.
    pub settings: Settings,
    pub(crate) config: SessionConfig,
    /// The last known URL of the page, or title of the window.
    at: Mutex<String>,
    pub(crate) is_a_page: bool,
    /// The viewport of a page that was open before the run.
    pub(crate) found_viewport: Option<Size>,
    /// The crop that an attached session had before the run, to be put back.
    crop_before: Option<Option<Rect>>,
    crop: Mutex<Option<Rect>>,
    /// The name that a crop is saved under: an origin, an application or the desktop.
    pub(crate) surface: String,
    /// The notice for the user about a saved crop.
    pub crop_notice: Option<String>,
    pub(crate) previewing: tokio::sync::Mutex<()>,
    /// Held while input of the user's own is under way.
    pub(crate) user_input: tokio::sync::Mutex<()>,
}

impl RunSession {
    pub(crate) fn new(client: Client, settings: Settings, config: SessionConfig) -> Self {
        let (at, is_a_page, found_viewport, crop_before, crop, surface, crop_notice, previewing, user_input) =
            Default::default();
        Self {
            client,
            settings,
            config,
            at,
            is_a_page,
            found_viewport,
            crop_before,
            crop,
            surface,
            crop_notice,
            previewing,
            user_input,
        }
    }

    pub(crate) async fn open(task: &Task, steering: &Steering) -> Result<Arc<Self>> {
        let config = task.config.clone();
        let client = match &config.session {
            Some(name) => Client::new(SessionDir::named(Some(name))?),
            None => Client::tied(SessionDir::temporary(&session_label())?),
        };
        let settings = Settings {
            on: config.on.clone(),
            timeout: config.timeout,
            format: Format::Text,
            queues: config.queues,
            secrets: config.variables.secrets().into_iter().chain(config.token().map(String::from)).collect(),
            ..Settings::default()
        };
        let mut session = Self::new(client, settings, config);
        match steering.unless_stopped(session.prepare(task.options.crop)).await {
            Ok(()) => Ok(Arc::new(session)),
            Err(error) => {
                session.close().await;
                Err(error)
            }
        }
    }

    async fn prepare(&mut self, crop: Option<Rect>) -> Result<()> {
        if let Some(open) = self.config.open.clone() {
            self.send(Command::Open(open)).await?;
        }
        let read = match self.send(Command::Read(Read::default())).await {
            Err(error) if self.config.on.is_given() && self.config.session.is_none() => {
                let usual = SessionDir::named(None)?.name();
                let hint = format!(
                    "for a virtual desktop, give the --session that launched it: with none it was {usual}"
                );
                return Err(error.add_hint(hint));
            }
            read => read?,
        };
        self.is_a_page = read.get::<ReadResult>().is_some_and(|it| it.url.is_some());
        self.note(&read);
        if self.is_a_page && self.config.open.is_none() {
            self.found_viewport =
                self.send(Command::LateEffects {}).await?.recording.and_then(|it| it.viewport);
        }
        let before = self.send(Command::Crop(Crop::default())).await?.take::<CropResult>().crop;
        self.crop_before = Some(before.map(|sides| sides.map(|side| side as f64).into()));
        self.crop = Mutex::new(self.crop_before.flatten());
        if crop.is_some() {
            self.set_crop(crop).await?;
        }
        if self.config.dashboard.is_some() {
            self.surface = self.name_surface().await;
            if self.crop().is_none() {
                self.crop_notice = self.recall_crop().await;
            }
        }
        Ok(())
    }

    /// Sends a command as the user, so that no policy limits it.
    pub async fn send(&self, command: Command) -> Result<Reply> {
        let mut settings =
            Settings { is_recorded: true, ..self.settings.for_invocation(&Invocation::new(command.clone())) };
        // A short timeout is meant for the steps. Opening the page starts a browser too.
        if matches!(command, Command::Open(_)) {
            settings.timeout = settings.timeout.map(|it| it.max(command.default_timeout()));
        }
        self.client.send(command, &settings).await.into_result()
    }

    /// Fails if the session has ended, or the grid has lost its browser. A model might still say that it is done.
    pub(crate) async fn require_its_surface(&self) -> Result<()> {
        if !self.client.is_running().await {
            let error = Error::new(Code::Gone, format!("the session {} has ended", self.client.dir().name()));
            return Err(error.hint("leave it open until the run ends, and run again"));
        }
        if self.config.open.as_ref().is_none_or(|open| open.grid.is_none()) {
            return Ok(());
        }
        let is_lost = |error: &Error| error.is(Cause::GridLostBrowser) || error.code == Code::Timeout;
        self.send(Command::List {}).await.err().filter(is_lost).map_or(Ok(()), Err)
    }

    pub async fn set_crop(&self, region: Option<Rect>) -> Result<()> {
        self.send(Command::Crop(Crop { region, clear: region.is_none() })).await?;
        *lock(&self.crop) = region;
        Ok(())
    }

    pub fn crop(&self) -> Option<Rect> {
        *lock(&self.crop)
    }

    /// Returns the settings for a model's step. The user has chosen this surface, so it may be a real desktop; any
    /// other part of one takes `--allow desktop`.
    pub(crate) fn settings_for(&self, invocation: &Invocation) -> Result<Settings> {
        let refuse = |what: &str| {
            Err(Error::new(Code::Denied, format!("a model may not {what} in a run"))
                .hint("that is for the user"))
        };
        match &invocation.command {
            Command::Close {} if !invocation.on.is_given() => return refuse("close the session"),
            Command::Crop(_) => return refuse("change the crop"),
            Command::Record(_) => return refuse("record the session"),
            Command::Open(open)
                if to_url(&open.url, Path::new("/")).is_ok_and(|it| self.config.is_the_dashboard(&it)) =>
            {
                return refuse("open the dashboard");
            }
            Command::Back {} => {}
            // A link can lead there, and the user's own browser has its key.
            command if command.is_an_action() && self.config.is_the_dashboard(&self.at()) => {
                return refuse("operate the dashboard");
            }
            _ => {}
        }
        let (own, mut permissions) = (&self.config.on, self.config.permissions.clone());
        let mut settings = self.settings.for_invocation(invocation);
        let names_a_window =
            invocation.on == DesktopArgs { window: invocation.on.window.clone(), ..DesktopArgs::default() };
        let is_within = own.is_given() && own.window.is_none() && names_a_window;
        if invocation.on.is_given() && is_within && !own.desktop {
            settings.on = DesktopArgs { window: invocation.on.window.clone(), ..own.clone() };
        }
        let sees_beyond =
            matches!(invocation.command, Command::List {} | Command::Clipboard(_) | Command::Launch(_));
        let stays = !sees_beyond && (!invocation.on.is_given() || is_within);
        if own.desktop || (stays && !self.is_a_page) {
            permissions.allow.push(Permission::Desktop);
        }
        Ok(Settings { permissions: Some(permissions), is_recorded: true, ..settings })
    }

    /// Whether to offer a command. One that is always refused here, or is for another kind of surface, is not.
    pub fn offers(&self, command: &str) -> bool {
        let allows = |permission| self.config.permissions.allow.contains(&permission);
        match command {
            "crop" | "observe" | "record" => false,
            "eval" => allows(Permission::Eval),
            "launch" => allows(Permission::Launch),
            "network" | "route" | "emulate" | "inspect" => self.is_a_page,
            "save-state" | "load-state" | "cookies" | "storage" => allows(Permission::Login),
            "close" | "focus" => !self.is_a_page || allows(Permission::Desktop) || allows(Permission::Launch),
            _ => true,
        }
    }

    pub fn at(&self) -> String {
        lock(&self.at).clone()
    }

    pub(crate) fn note(&self, reply: &Reply) {
        let changed = reply.changes().map(|it| [it.url.as_ref(), it.title.as_ref()]).unwrap_or_default();
        let reported = match &reply.result {
            CommandResult::Action(ActionResult { details: Details::Open(open), .. }) => {
                [open.url.as_ref(), None]
            }
            CommandResult::Read(it) => [it.url.as_ref(), it.title.as_ref()],
            CommandResult::Picture(it) => [it.url.as_ref(), it.title.as_ref()],
            CommandResult::Expect(it) => [it.url.as_ref(), it.title.as_ref()],
            CommandResult::Markdown(it) => [Some(&it.url), None],
            _ => [None, None],
        };
        let url_or_title = usize::from(!self.is_a_page);
        if let Some(now) = changed[url_or_title].or(reported[url_or_title]) {
            now.clone_into(&mut lock(&self.at));
        }
    }

    /// Ends a session that the run started, keeping its downloads, or restores the crop of an attached one.
    pub(crate) async fn close(&self) {
        let _ = std::fs::remove_file(self.preview_file());
        if self.config.session.is_none() {
            self.client.shut_down().await;
            self.client.dir().remove_all_but_results();
        } else if let Some(crop) = self.crop_before {
            let _ = self.set_crop(crop).await;
        }
    }
}
