//! What crosses the socket: lines of JSON. The daemon greets, the client asks once, the daemon replies.

use std::env;
use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use foveal_core::command::Command;
use foveal_core::error::Result;
use foveal_core::render::Format;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// With the program's size, which tells two builds of one version apart.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let size = env::current_exe().and_then(std::fs::metadata).map_or(0, |it| it.len());
    format!("{} (build {size:x})", env!("CARGO_PKG_VERSION"))
});
pub const LARGEST_REQUEST: u64 = 8 << 20;

/// The variables that say which browser to start, and where its window goes.
const PASSED_VARIABLES: [&str; 6] =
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
    pub timeout: Option<Duration>,
    #[serde(default)]
    pub format: Format,
    #[serde(default)]
    pub caller: Caller,
}

/// The client's surroundings. The daemon's own date from whichever command started it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Caller {
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
}

impl Caller {
    pub fn current() -> Result<Self> {
        let set =
            |name: &str| Some((name.to_owned(), env::var(name).ok().filter(|value| !value.is_empty())?));
        Ok(Self {
            folder: crate::home::working_folder()?,
            variables: PASSED_VARIABLES.into_iter().filter_map(set).collect(),
        })
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn browser(&self) -> Result<PathBuf> {
        foveal_browser::find_browser(self.variable("FOVEAL_BROWSER"), self.variable("PATH"), &self.folder)
    }

    pub fn has_display(&self) -> bool {
        foveal_os::has_display(|name| self.variable(name).is_some())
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
    let mut line = Vec::new();
    from.take(limit).read_until(b'\n', &mut line).await?;
    match line.last() {
        Some(b'\n') => Ok(serde_json::from_slice(&line)?),
        _ if line.len() as u64 == limit => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
