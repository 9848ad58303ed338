//! The description of a program to start, and the result of starting a daemon.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::{Environment, Lifeline};

/// The hidden subcommand that runs `supervise`.
pub const SUPERVISOR_COMMAND: &str = "supervise";
/// The supervisor's exit status when the program cannot be started. Shells use the same number.
pub(crate) const NOT_RUNNABLE: u8 = 126;

pub struct Program {
    pub words: Vec<String>,
    pub environment: Environment,
    pub folder: PathBuf,
    /// The program's output is appended to this file.
    pub log: PathBuf,
}

pub enum DaemonStart {
    /// The daemon is ready: it has written to its standard output. `lifeline` is set if it is tied to the caller.
    Announced {
        id: u32,
        lifeline: Option<Lifeline>,
    },
    Ended(ExitStatus),
}

impl Program {
    pub(crate) fn open_log(&self) -> io::Result<File> {
        File::options().create(true).append(true).open(&self.log)
    }

    pub(crate) async fn first_line(
        &self,
        output: impl AsyncRead + Send + Unpin + 'static,
    ) -> io::Result<String> {
        let (mut output, mut line) = (BufReader::new(output), String::new());
        if output.read_line(&mut line).await? == 0 {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            return Err(io::Error::other(log.lines().rfind(|it| it.len() > 8).unwrap_or("it ended at once")));
        }
        // Keep draining the pipe: a write to a closed one would kill the program or its children.
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
        Ok(line.trim().to_owned())
    }
}
