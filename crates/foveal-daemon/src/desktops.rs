//! A session's desktop: the user's own or a virtual one, and a surface for each part that is used.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use foveal_client::policy::SurfaceFacts;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_desktop::screen::Alarm;
use foveal_desktop::system::{self, VirtualDesktop};
use foveal_desktop::{Desktop, DesktopSurface, Scope};
use foveal_engine::Engine;
use foveal_os::Environment;
use foveal_protocol::command::{Clipboard, Command, Launch};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, LaunchDetails, ListResult};
use tokio::sync::{Mutex, watch};

use crate::engines::Engines;
use crate::launch::Launched;
use crate::session::RequestContext;
use crate::user_stop;
use foveal_client::SessionDir;

const VIRTUAL_SIZE: Size = Size { width: 1440, height: 900 };
/// Past this many, the surfaces of processes that have ended are dropped.
const MOST_SURFACES: usize = 16;

/// A desktop in use.
pub struct Attached {
    pub desktop: Arc<Desktop>,
    /// The variables that it was found by.
    address: Environment,
    pub virtual_desktop: Option<(VirtualDesktop, Size)>,
    /// The last time that the user asked for a stop.
    pub alarm: watch::Sender<Option<Alarm>>,
    engines: RefCell<HashMap<Scope, Rc<Engine>>>,
    /// Where commands go, and the launch that led there.
    current: RefCell<Option<(Scope, Option<Rc<Launched>>)>>,
}

pub struct Desktops {
    dir: SessionDir,
    engines: Engines,
    attached: Mutex<Option<Rc<Attached>>>,
    launched: RefCell<Vec<Rc<Launched>>>,
}

impl Desktops {
    pub fn new(dir: SessionDir, engines: Engines) -> Self {
        Self { dir, engines, attached: Mutex::default(), launched: RefCell::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.attached.try_lock().is_ok_and(|attached| attached.is_none()) && self.launched.borrow().is_empty()
    }

    pub fn has_current(&self) -> bool {
        self.attached.try_lock().is_ok_and(|it| it.as_ref().is_some_and(|it| it.current.borrow().is_some()))
    }

    pub async fn run(&self, context: RequestContext<'_>) -> Result<Reply> {
        let (request, progress) = (context.request, context.progress);
        progress.use_desktop_hints();
        progress.wait_for("the desktop");
        let attached = progress.limit(self.attach(context)).await?;
        if !request.command.is_an_action() {
            return self.run_on(&attached, context).await;
        }
        // An action that is dropped lets go of all that it holds.
        tokio::select! {
            biased;
            error = user_stop::interruption(&attached, progress) => Err(error),
            reply = self.run_on(&attached, context) => reply,
        }
    }

    async fn run_on(&self, attached: &Attached, context: RequestContext<'_>) -> Result<Reply> {
        let (request, progress, desktop) = (context.request, context.progress, &attached.desktop);
        let (scope, launched) = match &request.command {
            Command::List {} => return progress.limit(list(desktop, context)).await,
            Command::Clipboard(clipboard) => return progress.limit(use_clipboard(desktop, clipboard)).await,
            Command::WatchStop {} => return user_stop::watch(attached, context).await,
            Command::Refocus {} => return progress.limit(user_stop::refocus(attached)).await,
            Command::Launch(launch) => progress.limit(self.launch(attached, launch, context)).await?,
            _ if request.settings.on.is_given() => {
                (progress.limit(desktop.scope(&request.settings.on)).await?, None)
            }
            _ => progress.limit(self.current(attached)).await?,
        };
        let engine = self.engine(attached, scope);
        // The engine allows a little past the deadline for a last read, which a stopped process will not answer.
        let is_stopped = async {
            tokio::time::sleep(progress.left()).await;
            scope.pid().is_some_and(foveal_os::is_stopped) && !matches!(request.command, Command::Observe(_))
        };
        let mut reply = tokio::select! {
            biased;
            reply = engine.run(&request.command, request.options(), progress, context.events) => reply,
            true = is_stopped => progress.timed_out().into(),
        };
        let mut details = LaunchDetails::default();
        let is_launch = matches!(request.command, Command::Launch(_));
        if is_launch || (request.command == Command::Focus {} && reply.ok) {
            let app = desktop.applications().await?.into_iter().find(|app| Some(app.pid) == scope.pid());
            (details.app, details.pid) = (app.map(|it| it.name), scope.pid());
            if let Some(handover) = launched.as_ref().and_then(|it| it.handover()) {
                reply.add_note(handover);
            }
            details.output = launched.as_ref().map(|it| it.output.clone());
            attached.current.replace(Some((scope, launched)));
        }
        if is_launch && attached.virtual_desktop.is_some() {
            details.display = attached.address.get("DISPLAY").map(String::from);
            details.xauthority = attached.address.get("XAUTHORITY").map(Into::into);
        }
        if details != LaunchDetails::default() {
            reply.result = ActionResult { details: details.into(), ..reply.clone().take() }.into();
        }
        if let Some(error) = reply.error.as_mut().filter(|it| it.code == Code::Timeout)
            && let Some(pid) = scope.pid().filter(|&pid| foveal_os::is_stopped(pid))
        {
            error.hint = match cfg!(windows) {
                true => {
                    format!("the process {pid} is suspended: bring its window up, or let its debugger go on")
                }
                false => format!("the process {pid} is stopped: `kill -CONT {pid}` lets it go on"),
            };
        }
        Ok(reply)
    }

    /// A virtual desktop, once there is one, is the session's desktop until `close`.
    async fn attach(&self, context: RequestContext<'_>) -> Result<Rc<Attached>> {
        let (request, mut slot) = (context.request, self.attached.lock().await);
        let launch = if let Command::Launch(launch) = &request.command { Some(launch) } else { None };
        let (environment, is_virtual) = (&request.caller.environment, launch.is_some_and(|it| it.r#virtual));
        let is_real = !is_virtual && slot.as_ref().is_none_or(|it| it.virtual_desktop.is_none());
        request.check_surface(SurfaceFacts { is_a_real_desktop: is_real, ..SurfaceFacts::default() })?;
        let address = environment.only(&system::VARIABLES);
        if let Some(attached) = slot.clone() {
            match &attached.virtual_desktop {
                Some((virtual_desktop, size)) if virtual_desktop.is_running() => {
                    if launch.and_then(|it| it.viewport).is_some_and(|asked| asked != *size) {
                        let message = format!("the session's virtual desktop is {size}");
                        return Err(Error::bad_input(message, "`close` it first, or use another --session"));
                    }
                    return Ok(attached);
                }
                // What was meant for it must not go to the user's own desktop instead.
                Some(_) if !is_virtual => {
                    return Err(Error::new(Code::Gone, "the session's virtual desktop has ended")
                        .hint("`launch --virtual` starts another, and `close` ends the session"));
                }
                Some((virtual_desktop, _)) => virtual_desktop.end().await,
                None if is_virtual => {}
                None if attached.address != address && request.caller.has_display() => {}
                None if attached.desktop.screen().is_connected().await => return Ok(attached),
                None => {}
            }
        }
        let mut virtual_desktop = None;
        if is_virtual {
            context.progress.wait_for("the virtual desktop to start");
            let size = launch.and_then(|it| it.viewport).unwrap_or(VIRTUAL_SIZE);
            virtual_desktop = Some((VirtualDesktop::start(size, self.dir.path(), environment).await?, size));
        }
        let address = virtual_desktop
            .as_ref()
            .map_or(address, |(it, _)| it.environment(environment).only(&system::VARIABLES));
        let desktop = Arc::new(system::connect(&address, self.engines.storage.element_ids.clone()).await?);
        let (alarm, engines, current) = Default::default();
        let attached = Attached { desktop, address, virtual_desktop, alarm, engines, current };
        Ok(slot.insert(Rc::new(attached)).clone())
    }

    async fn launch(
        &self,
        attached: &Attached,
        launch: &Launch,
        context: RequestContext<'_>,
    ) -> Result<(Scope, Option<Rc<Launched>>)> {
        let before = attached.desktop.applications().await?;
        let number = self.launched.borrow().len() + 1;
        let output = self.dir.file(&format!("program-{number}.log"));
        let launched = Rc::new(Launched::start(launch, &context.request.caller, attached, output)?);
        self.launched.borrow_mut().push(launched.clone());
        let pid = launched.await_window(&attached.desktop, &before, context.progress).await?;
        let scope = if context.request.settings.on.desktop { Scope::Screen } else { Scope::Application(pid) };
        Ok((scope, Some(launched)))
    }

    /// When a launched program's window gives way to that of another of its processes, commands follow.
    async fn current(&self, attached: &Attached) -> Result<(Scope, Option<Rc<Launched>>)> {
        let (mut scope, launched) =
            attached.current.borrow().clone().ok_or_else(|| self.dir.nothing_is_open())?;
        if let (Scope::Application(pid), Some(launched)) = (scope, &launched)
            && !attached.desktop.shows(pid).await?
            && let Some(successor) = launched.shown_by(&attached.desktop.applications().await?)
        {
            scope = Scope::Application(successor);
            attached.current.replace(Some((scope, Some(launched.clone()))));
        }
        Ok((scope, launched))
    }

    fn engine(&self, attached: &Attached, scope: Scope) -> Rc<Engine> {
        let mut engines = attached.engines.borrow_mut();
        if engines.len() > MOST_SURFACES {
            engines.retain(|scope, _| scope.pid().is_none_or(foveal_os::is_running));
        }
        let surface = || Arc::new(DesktopSurface::new(attached.desktop.clone(), scope));
        engines.entry(scope).or_insert_with(|| Rc::new(self.engines.on(surface()))).clone()
    }

    pub async fn close(&self) {
        let launched = self.launched.take();
        futures_util::future::join_all(launched.iter().map(|it| it.end())).await;
        if let Some(attached) = self.attached.lock().await.take()
            && let Some((virtual_desktop, _)) = &attached.virtual_desktop
        {
            virtual_desktop.end().await;
        }
    }
}

async fn list(desktop: &Desktop, context: RequestContext<'_>) -> Result<Reply> {
    let pid = desktop.scope(&context.request.settings.on).await?.pid();
    let mut apps = desktop.applications().await?;
    apps.retain(|app| pid.is_none_or(|pid| pid == app.pid));
    let monitors = desktop.screen().layout().await?.monitors.iter().map(|it| it.rounded()).collect();
    let note = desktop.accessibility_error().map(|why| format!("no application has a tree, since {why}"));
    Ok(Reply { note, ..Reply::with(ListResult { tabs: None, apps: Some(apps), monitors: Some(monitors) }) })
}

async fn use_clipboard(desktop: &Desktop, clipboard: &Clipboard) -> Result<Reply> {
    let screen = desktop.screen();
    let text = match &clipboard.set {
        Some(text) => screen.set_clipboard(text).await.map(|()| text.clone())?,
        None => screen.clipboard().await?.unwrap_or_default(),
    };
    Ok(crate::clipboard::reply_to(clipboard, &text))
}
