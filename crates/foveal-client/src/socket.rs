//! What crosses the socket: lines of JSON. The daemon greets, the client asks once, the daemon replies.
//! A stream's events come before its reply.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, io};

use crate::policy::{self, SurfaceFacts};
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::text::excerpt;
use foveal_engine::{Outputs, RequestOptions};
use foveal_os::Environment;
use foveal_protocol::command::{Command, Launch};
use foveal_protocol::definition::Needs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::client::Settings;
use crate::home::SessionDir;

/// The version includes the program's size, which tells two builds of one version apart.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let size = env::current_exe().and_then(std::fs::metadata).map_or(0, |it| it.len());
    format!("{} (build {size:x})", env!("CARGO_PKG_VERSION"))
});
pub const LARGEST_REQUEST: u64 = 8 << 20;
/// How long one of several jobs waits for the others' browsers on a grid, beside its deadline.
pub const QUEUE_TIME: Duration = Duration::from_secs(30 * 60);

/// The variables that say which browser to start, and where its window goes.
const BROWSER_VARIABLES: [&str; 6] =
    ["FOVEAL_BROWSER", "PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

/// Every version must be able to read this.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub version: String,
    pub pid: u32,
}

/// `{"command": {"close": {}}}` must stay a whole request, so that any version can close any other.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub command: Command,
    #[serde(default)]
    pub caller: Caller,
    #[serde(flatten)]
    pub settings: Settings,
}

impl Request {
    pub fn options(&self) -> RequestOptions {
        RequestOptions {
            format: self.settings.format,
            budget: self.settings.reply.budget.map(|it| it as usize),
            has_boxes: self.settings.reply.boxes,
            is_step: self.settings.is_step,
            is_recorded: self.settings.is_recorded,
            is_from_a_model: self.settings.permissions.is_some(),
            is_out_of_band: self.settings.is_out_of_band,
        }
    }

    pub fn validate(&self) -> Result<()> {
        self.command.validate()?;
        self.settings.on.validate()?;
        let (command, on) = (&self.command, &self.settings.on);
        refuse_if(
            command.definition().needs == Needs::OwnBrowser && on.is_given(),
            format!("`{}` is for foveal's own browser", command.name()),
            "leave out --app, --window, --pid and --desktop",
        )?;
        let names_an_application = matches!(command, Command::Launch(_)) && on.is_given() && !on.desktop;
        refuse_if(
            names_an_application,
            "`launch` starts a new application",
            "leave out --app, --window and --pid",
        )?;
        let hint = "`close` ends the session, and `close --window ID` a window";
        refuse_if(matches!(command, Command::Close {}) && on.desktop, "the desktop cannot be closed", hint)
    }

    pub fn require_program(&self) -> Result<()> {
        let Command::Launch(Launch { program, .. }) = &self.command else { return Ok(()) };
        self.caller.environment.find_program(&program[0], &self.caller.folder).map(drop).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no program {}", excerpt(&program[0]))).hint(
                "install it, or give the path of an executable file; its arguments are words of their own",
            )
        })
    }

    pub fn check_surface(&self, surface: SurfaceFacts) -> Result<()> {
        self.settings.permissions.iter().try_for_each(|it| policy::check_surface(it, surface))
    }

    pub fn outputs(&self, dir: &SessionDir) -> Outputs {
        Outputs::new(dir.home(), self.settings.permissions.is_some())
    }

    /// With a window named, `close` is for that window.
    pub fn ends_the_session(&self) -> bool {
        self.command == Command::Close {} && !self.settings.on.is_given()
    }
}

/// The client's folder and environment. The daemon's own are those of whichever command started it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub folder: PathBuf,
    pub environment: Environment,
}

impl Caller {
    pub fn current() -> Result<Self> {
        Ok(Self { folder: crate::home::working_folder()?, environment: Environment::current() })
    }

    pub fn browser_variables(&self) -> Vec<(String, String)> {
        let variables = self.environment.only(&BROWSER_VARIABLES);
        variables.iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    pub fn ocr_folder(&self) -> Option<PathBuf> {
        self.environment.get("FOVEAL_OCR_DIR").filter(|it| !it.is_empty()).map(|it| self.folder.join(it))
    }

    pub fn has_display(&self) -> bool {
        foveal_os::has_display(|name| self.environment.get(name).is_some())
    }
}

pub async fn send(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line).await
}

pub async fn receive<T: DeserializeOwned>(
    from: &mut (impl AsyncBufRead + Unpin),
    limit: u64,
) -> io::Result<T> {
    Ok(serde_json::from_slice(&receive_line(from, limit).await?)?)
}

pub async fn receive_line(from: &mut (impl AsyncBufRead + Unpin), limit: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    from.take(limit).read_until(b'\n', &mut line).await?;
    match line.last() {
        Some(b'\n') => Ok(line),
        _ if line.len() as u64 == limit => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
