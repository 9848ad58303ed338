//! A session's browser, once one is open, and the engine on it.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use foveal_browser::{Browser, Launch, Logins, Routes, Rule};
use foveal_client::policy::SurfaceFacts;
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_engine::Engine;
use foveal_grid::{Lease, is_same_grid};
use foveal_protocol::command::{Command, Emulate, Emulation, Open, Route};
use foveal_protocol::definition::Needs;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{RouteResult, StateResult};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::developer::Developer;
use crate::engines::Engines;
use crate::grid::{borrow, explain_lost_browser, give_back, give_back_soon};
use crate::profile::{Profile, read_logins, to_json};
use crate::session::RequestContext;
use foveal_client::SessionDir;
use foveal_client::domain_list::require_within_limit;

const NO_TABS: &str = "--tab is for a browser that the user runs";
const LONGEST_FOR_COOKIES: Duration = Duration::from_secs(2);

struct OpenBrowser {
    browser: Arc<Browser>,
    engine: Engine,
    /// `None` in someone else's browser, and in a grid's.
    profile: Option<Profile>,
    lease: Option<Arc<Lease>>,
    /// The `open` that started it.
    started_by: Open,
    has_logins: AtomicBool,
}

impl OpenBrowser {
    /// Returns a warning if the browser may still be running.
    async fn close(&self) -> Option<String> {
        if let Some(profile) = &self.profile {
            let _ = timeout(LONGEST_FOR_COOKIES, profile.keep_cookies(&self.browser)).await;
        }
        self.browser.close().await;
        give_back(self.lease.as_ref()?).await
    }
}

pub struct Browsing {
    dir: SessionDir,
    engines: Engines,
    opened: Mutex<Option<Arc<OpenBrowser>>>,
    /// Only one `open` runs at a time, since each first stops whatever the tab is loading.
    opening: Mutex<()>,
    /// These may be set before there is a browser, and outlast one that crashes.
    pub routes: Routes,
    emulation: RefCell<Emulation>,
}

impl Browsing {
    pub fn new(dir: SessionDir, engines: Engines) -> Self {
        let (opened, opening, routes, emulation) = Default::default();
        Self { dir, engines, opened, opening, routes, emulation }
    }

    /// Also false while a browser is starting.
    pub fn is_empty(&self) -> bool {
        self.opened.try_lock().is_ok_and(|opened| opened.is_none())
    }

    /// Whether anything has been set for a browser that is yet to be opened.
    pub fn has_settings(&self) -> bool {
        !self.routes.is_empty() || *self.emulation.borrow() != Emulation::default()
    }

    pub async fn url(&self) -> Option<String> {
        let opened = self.opened.lock().await.clone()?;
        let mut url = opened.browser.url().await.ok()?;
        foveal_core::lock(&self.engines.storage.masker).mask(&mut url);
        Some(url)
    }

    /// Returns the `open` that would give a browser like the present one.
    pub async fn opened_like(&self) -> Open {
        let first = self.opened.lock().await.as_ref().map(|it| it.started_by.clone());
        Open { emulation: self.emulation.borrow().clone(), ..first.unwrap_or_default() }
    }

    pub async fn run(&self, context: RequestContext<'_>) -> Result<Reply> {
        let RequestContext { request, progress, events } = context;
        let command = &request.command;
        progress.wait_for("the session's previous `open` to end");
        let _turn = match command {
            Command::Open(_) => Some(progress.limit(async { Ok(self.opening.lock().await) }).await?),
            _ => None,
        };
        progress.wait_for("the browser");
        let mut lease_guard = LeaseGuard { browsing: self, lease: None, is_first: false };
        let opened = progress.limit(async {
            let current = &mut *self.opened.lock().await;
            let has_logins = current.as_ref().is_some_and(|it| it.has_logins.load(Ordering::Relaxed));
            request.check_surface(SurfaceFacts { has_logins, ..SurfaceFacts::default() })?;
            current.iter().try_for_each(|it| {
                require_within_limit(&it.started_by, request.settings.permissions.as_ref())
            })?;
            match command {
                Command::Open(open) => self.prepare(current, open, context, &mut lease_guard).await.map(Some),
                _ => Ok(current.clone()),
            }
        });
        let opened = match (opened.await?, command) {
            (opened, Command::Route(route)) => {
                return progress.limit(self.route(route, opened.as_deref(), context)).await;
            }
            (opened, Command::Emulate(emulate)) => {
                return Ok(self.emulate(emulate, opened.as_deref(), context).await);
            }
            (Some(opened), _) => opened,
            (None, _) if command.definition().needs != Needs::OwnBrowser => {
                return Err(self.dir.nothing_is_open());
            }
            // The session may have a desktop application open, so the message names the browser.
            (None, _) => {
                let message = format!("no browser is open in the session {}", self.dir.name());
                return Err(Error::new(Code::NoSurface, message).hint("start one with `foveal open URL`"));
            }
        };
        let developer = Developer {
            browser: &opened.browser,
            context,
            dir: &self.dir,
            masker: &self.engines.storage.masker,
        };
        let brings_logins = matches!(command, Command::LoadState(_))
            || matches!(command, Command::Open(open) if open.brings_logins());
        opened.has_logins.fetch_or(brings_logins, Ordering::Relaxed);
        let counted = |logins: &Logins| StateResult {
            path: None,
            cookies: logins.cookies.len(),
            origins: logins.origins.len(),
        };
        match command {
            Command::SaveState(state) => {
                let save = async {
                    let (logins, outputs) =
                        (Logins::read_from(&opened.browser, true).await?, request.outputs(&self.dir));
                    let bytes = to_json(&logins);
                    progress.on_file(&state.file, move |file| outputs.write_private(file, &bytes)).await?;
                    Ok(Reply::with(StateResult { path: Some(state.file.clone()), ..counted(&logins) }))
                };
                progress.limit(save).await
            }
            Command::LoadState(state) => {
                let load = async {
                    let logins = progress.on_file(&state.file, read_logins).await?;
                    logins.load_into(&opened.browser).await?;
                    let note = Some("`reload` or `open` a page for it to take effect".into());
                    Ok(Reply { note, ..Reply::with(counted(&logins)) })
                };
                progress.limit(load).await
            }
            Command::Network(network) => progress.limit(developer.network(network)).await,
            Command::Cookies(cookies) => progress.limit(developer.cookies(cookies)).await,
            Command::Storage(storage) => progress.limit(developer.storage(storage)).await,
            Command::Clipboard(clipboard) => {
                // Only a headless browser has a clipboard of its own.
                let first = &opened.started_by;
                let is_a_real_desktop = opened.lease.is_none() && (first.headed || first.joins_a_browser());
                request.check_surface(SurfaceFacts { is_a_real_desktop, ..SurfaceFacts::default() })?;
                let text = progress.limit(opened.browser.clipboard(clipboard.set.as_deref())).await?;
                Ok(crate::clipboard::reply_to(clipboard, &text))
            }
            _ => {
                let mut reply = opened.engine.run(command, request.options(), progress, events).await;
                if let Some(lease) = opened.lease.as_ref().filter(|_| !opened.browser.is_alive()) {
                    explain_lost_browser(lease, &mut reply);
                }
                lease_guard.release_on_error(&mut reply).await;
                Ok(reply)
            }
        }
    }

    async fn route(
        &self,
        route: &Route,
        opened: Option<&OpenBrowser>,
        context: RequestContext<'_>,
    ) -> Result<Reply> {
        if route.clear {
            self.routes.clear(route.url.as_deref())?;
        } else if !route.only_lists() {
            let (own, model) = (route.clone(), context.request.settings.permissions.clone());
            let file = route.file.as_deref().or(route.har.as_deref()).unwrap_or(Path::new(""));
            self.routes
                .add(context.progress.on_file(file, move |_| Rule::load(&own, model.as_ref())).await?)?;
        }
        if let Some(opened) = opened.filter(|it| it.browser.is_alive() && !route.only_lists()) {
            context.progress.wait_for("the page to answer");
            opened.browser.update_routing().await?;
        }
        Ok(Reply::with(RouteResult { routes: self.routes.list() }))
    }

    async fn emulate(
        &self,
        emulate: &Emulate,
        opened: Option<&OpenBrowser>,
        context: RequestContext<'_>,
    ) -> Reply {
        let (RequestContext { request, progress, .. }, wanted) =
            (context, emulate.applied_to(&self.emulation.borrow()));
        let Some(OpenBrowser { browser, engine, .. }) = opened else {
            self.emulation.replace(wanted);
            return Reply { note: Some("it takes effect at the next `open`".into()), ..Reply::done() };
        };
        let has_another_device = wanted.device != self.emulation.borrow().device;
        let mut reply = engine
            .run_as_an_action(&request.command, request.options(), progress, browser.emulate(wanted))
            .await;
        self.emulation.replace(browser.emulation());
        if reply.ok && has_another_device {
            reply.add_note("a page that tells devices apart as it loads needs a `reload`");
        }
        reply
    }

    /// The browser for an `open`: the one that is running, or a new one.
    async fn prepare(
        &self,
        current: &mut Option<Arc<OpenBrowser>>,
        open: &Open,
        context: RequestContext<'_>,
        lease_guard: &mut LeaseGuard<'_>,
    ) -> Result<Arc<OpenBrowser>> {
        let RequestContext { request, progress, .. } = context;
        let logins = match &open.state {
            Some(file) => Some(progress.on_file(file, read_logins).await?),
            None => None,
        };
        progress.wait_for("the browser");
        open.domains()?.require(&open.url)?;
        if let Some(opened) = current.as_ref().filter(|it| it.browser.is_alive()) {
            require_same_browser(open, &opened.started_by)?;
            refuse_if(
                open.tab.is_some() && !opened.started_by.joins_a_browser(),
                NO_TABS,
                "`tab` switches between the session's own",
            )?;
            opened.browser.prepare(open).await?;
        } else {
            refuse_if(open.tab.is_some() && !open.joins_a_browser(), NO_TABS, "give --attach or --cdp too")?;
            // A browser that crashed comes back as it was started: its domain list must not lapse.
            let earlier = current.as_ref().map(|dead| dead.started_by.clone());
            let earlier = earlier.filter(|it| !it.joins_a_browser());
            earlier.iter().try_for_each(|it| require_same_browser(open, it))?;
            if let Some(dead) = current.as_ref() {
                dead.browser.close().await;
                dead.lease.as_deref().map(Lease::start_release);
                dead.profile.as_ref().map(Profile::release);
            }
            let first = self
                .dir
                .under_domain_list(earlier.as_ref().unwrap_or(open), request.settings.permissions.as_ref())?;
            first.domains()?.require(&open.url)?;
            let emulation = self.emulation.borrow().overridden_by(&open.emulation);
            let started = self.start(&Open { emulation, ..first }, context).await?;
            (lease_guard.lease, lease_guard.is_first) = (started.lease.clone(), current.is_none());
            let opened = current.insert(Arc::new(started));
            self.dir.keep_domain_list(&open.allow_domain, request.settings.permissions.is_some())?;
            if earlier.is_some() {
                opened.browser.prepare(open).await?;
            }
        }
        let opened = current.clone().ok_or_else(|| self.dir.nothing_is_open())?;
        self.emulation.replace(opened.browser.emulation());
        if let Some(logins) = logins {
            logins.load_into(&opened.browser).await?;
        }
        Ok(opened)
    }

    async fn start(&self, open: &Open, context: RequestContext<'_>) -> Result<OpenBrowser> {
        let (ids, caller) = (self.engines.storage.element_ids.clone(), &context.request.caller);
        let (browser, profile, lease) = match (&open.cdp, open.grid()?) {
            (Some(address), _) => {
                (Browser::attach(std::slice::from_ref(address), open, ids).await?, None, None)
            }
            _ if open.attach => {
                let (folder, environment) =
                    (open.profile_folder().map(|it| caller.folder.join(it)), caller.environment.clone());
                let addresses = foveal_os::on_own_thread(move || {
                    foveal_browser::running_browsers(folder.as_deref(), &environment)
                })
                .await?;
                context.progress.wait_for("the browser's user to allow the connection");
                (Browser::attach(&addresses, open, ids).await?, None, None)
            }
            (None, Some(grid)) => {
                let (browser, lease) = borrow(&grid, open, context, &self.dir, ids).await?;
                (browser, None, Some(lease))
            }
            (None, None) => {
                let browsers =
                    foveal_browser::find_browsers(&caller.environment, &caller.folder, self.dir.home())?;
                if open.headed && !caller.has_display() {
                    let message = "--headed needs a display, and DISPLAY is not set";
                    return Err(Error::new(Code::Unavailable, message)
                        .hint("leave out --headed, or run under a desktop or `xvfb-run`"));
                }
                let (wanted, dir, folder) = (open.clone(), self.dir.clone(), caller.folder.clone());
                let profile =
                    foveal_os::on_own_thread(move || Profile::claim(&wanted, &dir, &folder)).await?;
                self.dir.remove_unfinished_downloads();
                let launch = Launch {
                    browsers: &browsers,
                    open,
                    downloads: self.dir.downloads(),
                    incoming_downloads: self.dir.incoming_downloads(),
                    environment: caller.browser_variables(),
                    profile: profile.path.clone(),
                    log: self.dir.file("browser.log"),
                    user_home: caller.environment.get("HOME").map(Into::into),
                };
                (Browser::launch(&launch, ids).await?, Some(profile), None)
            }
        };
        browser.use_routes(self.routes.clone());
        if let Err(error) = browser.prepare(open).await {
            browser.close().await;
            if let Some(lease) = &lease {
                give_back_soon(lease).await;
            }
            return Err(error);
        }
        if let Some(profile) = &profile {
            profile.restore_cookies(&browser).await;
        }
        let browser = Arc::new(browser);
        Ok(OpenBrowser {
            engine: self.engines.on(browser.clone()),
            browser,
            profile,
            lease,
            started_by: open.clone(),
            has_logins: AtomicBool::new(open.profile.is_some()),
        })
    }

    /// Returns a warning if the browser may still be running.
    pub async fn close(&self) -> Option<String> {
        let warning = self.opened.lock().await.take()?.close().await;
        self.dir.remove_unfinished_downloads();
        warning
    }
}

/// A grid's browser that an `open` has just taken. It goes back unless the page loads, also if the client goes away.
struct LeaseGuard<'a> {
    browsing: &'a Browsing,
    lease: Option<Arc<Lease>>,
    /// It has not replaced a browser that died, whose flags must hold for the next one.
    is_first: bool,
}

impl LeaseGuard<'_> {
    async fn release_on_error(mut self, reply: &mut Reply) {
        match (&self.lease, &mut reply.error) {
            (Some(lease), Some(error)) => {
                give_back_soon(lease).await;
                error.hint += "; the grid's browser was given back, and it reaches only what its node can";
            }
            _ => self.lease = None,
        }
    }
}

impl Drop for LeaseGuard<'_> {
    fn drop(&mut self) {
        let Some(lease) = &self.lease else { return };
        lease.start_release();
        if let Ok(mut current) = self.browsing.opened.try_lock() {
            current.iter().for_each(|opened| opened.browser.disconnect());
            current.take_if(|_| self.is_first);
        }
    }
}

/// Starting another browser would lose this one's logins and pages, so that takes a `close`.
fn require_same_browser(open: &Open, first: &Open) -> Result<()> {
    let grid = first.grid()?;
    grid.is_some().then(|| open.check_for_a_grid()).transpose()?;
    let differs = |now: &Option<String>, then: &Option<String>| now.is_some() && now != then;
    let is_another_grid = |now| !grid.as_ref().is_some_and(|then| is_same_grid(&now, then));
    let differences = [
        ("--headed", open.headed && !first.headed),
        ("--cdp", differs(&open.cdp, &first.cdp)),
        ("--attach", open.attach && !first.attach),
        ("--isolated", open.isolated && !first.isolated),
        ("--grid", open.grid()?.is_some_and(is_another_grid)),
        ("--proxy", differs(&open.proxy, &first.proxy)),
        ("--profile", differs(&open.profile, &first.profile)),
        ("--allow-domain", !open.allow_domain.is_empty() && open.domains()? != first.domains()?),
        ("--browser-arg", open.browser_arg.iter().any(|argument| !first.browser_arg.contains(argument))),
    ];
    let Some((flag, _)) = differences.into_iter().find(|(_, differs)| *differs) else { return Ok(()) };
    let code = if first.joins_a_browser() && !["--cdp", "--attach", "--isolated"].contains(&flag) {
        Code::Unsupported
    } else {
        Code::BadInput
    };
    Err(Error::new(code, format!("the session's browser was started without this {flag}"))
        .hint("`close` it first, or use another --session"))
}
