//! Collects what a command logs when its caller has set `FOVEAL_LOG`.
//!
//! The lines go back with the reply. So the variable works for one command, whatever the daemon was started with,
//! and a password that the command enters is known by the time that the lines are masked.

use std::io;
use std::sync::{Arc, Mutex};

use foveal_core::error::{Error, Result};
use foveal_core::lock;
use foveal_core::text::excerpt;
use tracing::Dispatch;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::layer::SubscriberExt;

/// A command that waits for long would otherwise fill the memory.
const MOST_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct CommandLog(Arc<Mutex<Vec<u8>>>);

impl CommandLog {
    /// Returns a subscriber that writes to this log. `level` is the value of `FOVEAL_LOG`.
    pub fn subscriber(&self, level: &str) -> Result<Dispatch> {
        let level: LevelFilter = level.parse().map_err(|_| {
            Error::bad_input(
                format!("FOVEAL_LOG is {}, which is no level", excerpt(level)),
                "set it to debug or trace, or unset it",
            )
        })?;
        let log = self.clone();
        let lines = fmt::layer().with_timer(fmt::time::uptime()).with_writer(move || log.clone());
        // Libraries may log what they send, which can hold a secret.
        let own_crates = Targets::new().with_target("foveal", level);
        Ok(tracing_subscriber::registry().with(own_crates).with(lines).into())
    }

    pub fn lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&lock(&self.0)).lines().map(|line| line.trim().to_owned()).collect()
    }
}

impl io::Write for CommandLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut log = lock(&self.0);
        if log.len() < MOST_BYTES {
            log.extend(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
