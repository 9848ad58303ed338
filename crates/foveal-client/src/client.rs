//! Sends a command to its session's daemon, starting one for a command that opens something.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use crate::policy::{self, Folders};
use foveal_core::error::{Acted, Code, Error, Result, refuse_if};
use foveal_core::lock;
use foveal_core::render::Format;
use foveal_core::secrets::Masker;
use foveal_core::text::inert;
use foveal_os::{DaemonStart, Lifeline, Stream, on_own_thread};
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, DesktopArgs, Open, ReplyArgs};
use foveal_protocol::permissions::Permissions;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ListResult;
use serde::{Deserialize, Serialize};
use tokio::io::BufReader;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::address;
use crate::closing::{self, await_exit};
use crate::home::{SessionDir, working_folder};
use crate::socket::{self, Caller, Greeting, QUEUE_TIME, Request, VERSION};
use crate::waiting::WaitNotices;

/// The daemon keeps the deadline. The client gives up this much later, on a daemon that is itself stuck.
const DAEMON_GRACE: Duration = Duration::from_secs(5);
const CLOSE_LIMIT: Duration = Duration::from_secs(10);
/// `close` kills a daemon that takes longer than this to notice a client.
const GREETING_LIMIT: Duration = Duration::from_secs(5);
const EXIT_LIMIT: Duration = Duration::from_millis(500);

/// How a command is to be run. It travels to the daemon as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub on: DesktopArgs,
    pub timeout: Option<Duration>,
    pub format: Format,
    pub reply: ReplyArgs,
    /// The command is a step of a script, which reports its changes once, at its end.
    pub is_step: bool,
    /// The commands come from a model, which may do only this much.
    pub permissions: Option<Permissions>,
    pub secrets: Vec<String>,
    /// What relative paths count from, in place of the working folder.
    pub folder: Option<PathBuf>,
    /// An action's reply also says how to do it again.
    pub is_recorded: bool,
    /// The command is a user's, sent beside a run. It leaves the run's crop, heat and pictures alone.
    pub is_out_of_band: bool,
    /// The command is from one of several jobs, and so may have to wait for a grid's browsers that the others hold.
    pub queues: bool,
    /// It gets a message every second while a command waits for a person.
    #[serde(skip)]
    pub on_waiting: Option<mpsc::UnboundedSender<String>>,
}

impl Settings {
    /// These are the defaults, which the invocation's own settings override.
    pub fn for_invocation(&self, invocation: &Invocation) -> Self {
        let has_its_own = invocation.on.is_given() || !invocation.command.takes_a_desktop();
        let on = if has_its_own { &invocation.on } else { &self.on };
        let reply = ReplyArgs {
            budget: invocation.reply.budget.or(self.reply.budget),
            boxes: invocation.reply.boxes || self.reply.boxes,
            ocr: invocation.reply.ocr.or(self.reply.ocr),
        };
        Self { on: on.clone(), timeout: invocation.timeout.or(self.timeout), reply, ..self.clone() }
    }

    /// The daemon masks its own replies. This is for the errors that the client makes.
    pub fn mask(&self, mut error: Error) -> Error {
        let mut masker = Masker::default();
        masker.declare(&self.secrets);
        masker.mask_error(&mut error, &[]);
        error
    }
}

pub struct Client {
    dir: SessionDir,
    /// For a tied client: the daemon that it started, and the pipe whose end closes that.
    lifeline: Option<Mutex<Option<(u32, Lifeline)>>>,
}

struct Connection {
    stream: BufReader<Stream>,
    greeting: Greeting,
}

impl Client {
    pub fn new(dir: SessionDir) -> Self {
        Self { dir, lifeline: None }
    }

    /// A daemon that this client starts ends when the client is dropped, or its process dies.
    pub fn tied(dir: SessionDir) -> Self {
        Self { dir, lifeline: Some(Mutex::default()) }
    }

    pub fn dir(&self) -> &SessionDir {
        &self.dir
    }

    pub async fn is_running(&self) -> bool {
        matches!(self.connect().await, Ok(Some(_)))
    }

    fn started(&self) -> Option<u32> {
        lock(self.lifeline.as_ref()?).as_ref().map(|(pid, _)| *pid)
    }

    /// Ends the daemon that this client started, if there is one, and waits for that. It leaves any other alone.
    pub async fn shut_down(&self) {
        if let Some(pid) = self.started() {
            self.lifeline.iter().for_each(|lifeline| drop(lock(lifeline).take()));
            if !await_exit(pid, CLOSE_LIMIT).await && closing::daemon_id(&self.dir) == Some(pid) {
                closing::kill(pid).await;
            }
            self.dir.end_domain_list(true);
        }
    }

    /// Refuses what would be refused before it is sent.
    pub fn precheck(&self, command: &Command, settings: &Settings) -> Result<()> {
        self.request(command.clone(), settings.clone()).map(drop)
    }

    /// Builds the request, with its paths and addresses made absolute, and checks a model's permissions.
    fn request(&self, command: Command, settings: Settings) -> Result<Request> {
        let mut request = Request { command, caller: Caller::current()?, settings };
        request.validate()?;
        request.caller.folder = request.settings.folder.take().unwrap_or(request.caller.folder);
        let Request { command, caller, settings: Settings { permissions, secrets, .. } } = &mut request;
        for (_, path) in command.paths_mut() {
            *path = caller.folder.join(&*path).components().collect();
        }
        if let Command::Open(open) = command
            && !open.url.is_empty()
        {
            let (url, login) = address::without_login(address::to_url(&open.url, &caller.folder)?);
            (open.url, open.auth) = (url, open.auth.take().or(login));
            if let Some(given) = open.secret.take() {
                secrets.insert(0, vnc_password(&given, open, caller, permissions.is_some())?);
                open.auth = Some(format!(":{}", secrets[0]));
            } else if let ([only], true, None) = (&secrets[..], open.is_vnc(), &open.auth) {
                open.auth = Some(format!(":{only}"));
            }
            // Only now is it known whether the address is a file.
            open.grid.is_some().then(|| open.check_for_a_grid()).transpose()?;
        }
        if let Some(permissions) = permissions {
            for folder in &mut permissions.allow_dir {
                *folder = working_folder()?.join(&*folder).components().collect();
            }
            policy::check(permissions, command, Folders { working: &caller.folder, home: self.dir.home() })?;
        }
        Ok(request)
    }

    /// A command that may have acted is never sent a second time.
    pub async fn send(&self, command: Command, settings: &Settings) -> Reply {
        self.stream(command, settings, |_| true).await
    }

    /// Like `send`, with each event of a stream passed to `on_event`, which says whether to go on.
    pub async fn stream(
        &self,
        command: Command,
        settings: &Settings,
        mut on_event: impl FnMut(Reply) -> bool,
    ) -> Reply {
        let name = command.name();
        let is_opening = matches!(command, Command::Open(_) | Command::Launch(_) | Command::List {});
        let is_open = matches!(command, Command::Open(_));
        let queue_time = if is_open && settings.queues { QUEUE_TIME } else { Duration::ZERO };
        let limit = settings.timeout.unwrap_or(command.default_timeout()) + queue_time + DAEMON_GRACE;
        let (deadline, mut notices) =
            (Mutex::new(Instant::now() + limit), WaitNotices::new(&self.dir, &command, settings));
        let on_event = |event: Reply| {
            match (&event.waiting, event.note.as_deref().filter(|_| is_open)) {
                (Some(waiting), _) => {
                    *lock(&deadline) = Instant::now() + limit;
                    notices.tell(waiting)?;
                }
                // `open` has one reply, and a wait for a grid in silence would look like a hang.
                (_, Some(note)) => _ = writeln!(io::stderr(), "{}", inert(note)),
                _ => return Ok(on_event(Reply { action: Some(name.into()), ..event })),
            }
            Ok(true)
        };
        let is_close = command == Command::Close {} && !settings.on.is_given();
        let exchange = async { self.exchange(self.request(command, settings.clone())?, on_event).await };
        let silence = async {
            while let Some(end) = { Some(*lock(&deadline)).filter(|&end| end > Instant::now()) } {
                sleep_until(end).await;
            }
        };
        let answered = tokio::select! {
            biased;
            reply = exchange => Some(reply),
            () = silence => None,
        };
        let reply = match answered {
            Some(reply) => reply,
            None if is_close => self.close_by_force(settings.permissions.is_some()).await,
            None => Err(self.no_answer()),
        };
        let reply = reply.unwrap_or_else(|error| settings.mask(error).into());
        let session = (is_opening && reply.ok).then(|| self.dir.name());
        Reply { action: Some(name.into()), session, ..reply }
    }

    async fn exchange(
        &self,
        request: Request,
        mut on_event: impl FnMut(Reply) -> Result<bool>,
    ) -> Result<Reply> {
        request.require_program()?;
        // These need no surface, and so no daemon.
        match &request.command {
            Command::Diff(diff) => {
                if diff.out.is_none() {
                    self.dir.create()?;
                }
                let (diff, pictures, outputs) =
                    (diff.clone(), self.dir.pictures(), request.outputs(&self.dir));
                return on_own_thread(move || foveal_engine::diff_files(&diff, &pictures, &outputs)).await;
            }
            Command::ReadImage(read) => {
                self.dir.create()?;
                let (read, pictures) = (read.clone(), self.dir.pictures());
                return on_own_thread(move || foveal_engine::read_image(&read, &pictures)).await;
            }
            _ => {}
        }
        let (is_close, is_from_a_model) =
            (request.ends_the_session(), request.settings.permissions.is_some());
        let line = match is_close {
            true => timeout(GREETING_LIMIT, self.connect()).await,
            false => Ok(self.connect().await),
        };
        let Ok(line) = line else { return self.close_by_force(is_from_a_model).await };
        let Connection { mut stream, greeting } = match (line?, &request.command) {
            (Some(line), _) => line,
            (None, Command::Open(_) | Command::Launch(_) | Command::Clipboard(_)) => self.start().await?,
            // These may come before the page that they are for.
            (None, Command::Route(_) | Command::Emulate(_) | Command::Record(_)) => self.start().await?,
            (None, _) if request.settings.on.is_given() => self.start().await?,
            (None, Command::List {}) if request.caller.has_display() => self.start().await?,
            (None, Command::Close {}) => {
                self.dir.end_domain_list(is_from_a_model);
                self.dir.remove_unfinished_downloads();
                return Ok(Reply { note: Some("nothing was open".into()), ..Reply::done() });
            }
            (None, Command::List {}) => {
                return Ok(Reply::with(ListResult { tabs: Some(Vec::new()), ..ListResult::default() }));
            }
            (None, _) => return Err(self.nothing_is_open(&request)),
        };
        if is_close {
            self.begin_closing(greeting.pid, is_from_a_model)?;
        }
        if greeting.version != *VERSION && !is_close {
            let message =
                format!("the session's daemon is foveal {}, and this is {}", greeting.version, *VERSION);
            return Err(
                Error::new(Code::Unavailable, message).hint("`close` the session, then `open` it again")
            );
        }
        let answer = async {
            socket::send(&mut stream, &request).await?;
            loop {
                let mut reply =
                    request.command.parse_reply(&socket::receive_line(&mut stream, u64::MAX).await?)?;
                for line in reply.log.take().into_iter().flatten() {
                    let _ = writeln!(io::stderr(), "{}", inert(&line));
                }
                if reply.event.is_none() {
                    return Ok(reply);
                }
                match on_event(reply) {
                    Ok(true) => {}
                    outcome => return Ok(outcome.map_or_else(Reply::from, |_| Reply::done())),
                }
            }
        };
        let reply = answer.await.map_err(|error: io::Error| {
            Error::new(Code::Gone, format!("the session's daemon ended without an answer ({error})"))
                .acted(Acted::Unknown)
        })?;
        if is_close {
            await_exit(greeting.pid, EXIT_LIMIT).await;
        }
        Ok(reply)
    }

    fn begin_closing(&self, daemon: u32, is_from_a_model: bool) -> Result<()> {
        if is_from_a_model && self.started() != Some(daemon) {
            let message =
                format!("a model may not close the session {}, which it did not open", self.dir.name());
            return Err(Error::new(Code::Denied, message).hint("the user closes it, with `foveal close`"));
        }
        self.dir.end_domain_list(is_from_a_model);
        Ok(())
    }

    async fn close_by_force(&self, is_from_a_model: bool) -> Result<Reply> {
        let daemon = closing::daemon_id(&self.dir).ok_or_else(|| self.no_answer())?;
        self.begin_closing(daemon, is_from_a_model)?;
        if !closing::kill(daemon).await {
            return Err(self.no_answer());
        }
        self.dir.remove_unfinished_downloads();
        let note = Some("the session's daemon did not answer, so it was killed".into());
        Ok(Reply { note, ..Reply::done() })
    }

    fn no_answer(&self) -> Error {
        let hint = format!("try `close`; its process id and messages are in {}", self.dir.log().display());
        Error::new(Code::Timeout, "the session's daemon does not answer").hint(hint).acted(Acted::Unknown)
    }

    /// A user who has changed folders has changed sessions too, perhaps unawares.
    fn nothing_is_open(&self, request: &Request) -> Error {
        let mut error = self.dir.nothing_is_open();
        if request.settings.permissions.is_none() && self.dir.is_default_of(&request.caller.folder) {
            error.hint +=
                "; each project folder has its own session, so give --session to use that of another folder";
        }
        error
    }

    /// `None` if no daemon is there, or it is on its way out.
    async fn connect(&self) -> Result<Option<Connection>> {
        let greeted = async {
            let mut stream = BufReader::with_capacity(1 << 16, foveal_os::connect(self.dir.path()).await?);
            io::Result::Ok(Connection { greeting: socket::receive(&mut stream, u64::MAX).await?, stream })
        };
        match greeted.await {
            Ok(line) => Ok(Some(line)),
            Err(error) if error.kind() != ErrorKind::PermissionDenied => Ok(None),
            Err(error) => {
                let message = format!("cannot reach the session {}: {error}", self.dir.name());
                Err(Error::new(Code::Denied, message).hint("set FOVEAL_HOME to a folder of your own"))
            }
        }
    }

    /// Of several daemons started at once, one takes the session's lock and the others end.
    async fn start(&self) -> Result<Connection> {
        self.dir.create()?;
        let failed = |error: io::Error| Error::io("start the session's daemon", error);
        loop {
            let log = File::options().create(true).append(true).open(self.dir.log()).map_err(failed)?;
            let is_tied = self.lifeline.is_some();
            let mut arguments = vec!["daemon".into(), self.dir.path().into()];
            arguments.extend(is_tied.then(|| "--tied".into()));
            let start = foveal_os::start_daemon(&arguments, self.dir.path(), "FOVEAL_TOKEN", log, is_tied);
            match (start.await.map_err(failed)?, &self.lifeline) {
                (DaemonStart::Announced { id, lifeline: Some(pipe) }, Some(lifeline)) => {
                    *lock(lifeline) = Some((id, pipe));
                }
                (DaemonStart::Ended(status), _) if !status.success() => {
                    let log = fs::read_to_string(self.dir.log()).unwrap_or_default();
                    return Err(failed(io::Error::other(log.lines().last().unwrap_or("it ended at once"))));
                }
                _ => {}
            }
            if let Some(line) = self.connect().await? {
                return Ok(line);
            }
            // The lock's holder is still starting, or closing.
            sleep(Duration::from_millis(20)).await;
        }
    }
}

/// Returns the value of `open --secret NAME[=VALUE]`.
fn vnc_password(given: &str, open: &Open, caller: &Caller, is_from_a_model: bool) -> Result<String> {
    refuse_if(
        !open.is_vnc(),
        "`open --secret` is for a VNC server's password",
        "for a page, use --auth, or `do --secret`",
    )?;
    match given.split_once('=') {
        Some((_, value)) => Ok(value.into()),
        None if is_from_a_model => {
            Err(Error::new(Code::Denied, "a model may not read an environment variable")
                .hint("write vnc://:${NAME}@HOST:PORT, with a secret that the user has given"))
        }
        None => caller.environment.get(given).map(String::from).ok_or_else(|| {
            Error::bad_input(
                "the environment variable that --secret names is not set",
                "set it, or write NAME=VALUE",
            )
        }),
    }
}
