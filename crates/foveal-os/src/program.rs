//! What starting a program takes and gives, on any system.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::{Environment, Lifeline};

/// The hidden subcommand that runs `keep`.
pub const KEEPER_COMMAND: &str = "keep";
/// A keeper's exit status, as a shell's, for a program that would not start.
pub(crate) const NOT_RUNNABLE: u8 = 126;

pub struct Program {
    pub words: Vec<String>,
    pub environment: Environment,
    pub folder: PathBuf,
    /// What it writes is added to this file.
    pub log: PathBuf,
}

pub enum DaemonStart {
    /// It has written to its standard output. A tied one has a lifeline.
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
        // It, and what it starts, would be killed by writing to a closed pipe.
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
        Ok(line.trim().to_owned())
    }
}
