//! The process of a browser that foveal started. A task waits on it, so it is reaped as soon as it ends.

use std::sync::Mutex;

use foveal_core::lock;
use foveal_os::PipedChild;
use tokio::sync::{oneshot, watch};

/// Dropping it kills the browser.
pub struct BrowserProcess {
    /// The task kills the browser when this is dropped.
    keep_running: Mutex<Option<oneshot::Sender<()>>>,
    /// The task drops the sender once the browser and its helpers have ended.
    running: watch::Receiver<()>,
}

impl BrowserProcess {
    pub fn watch(mut child: PipedChild) -> Self {
        let (keep_running, kill_order) = oneshot::channel();
        let (is_running, running) = watch::channel(());
        tokio::spawn(async move {
            tokio::select! {
                _ = child.exited() => {}
                _ = kill_order => {
                    child.kill();
                    let _ = child.exited().await;
                }
            }
            drop(is_running);
        });
        Self { keep_running: Mutex::new(Some(keep_running)), running }
    }

    pub async fn exited(&self) {
        let _ = self.running.clone().changed().await;
    }

    /// Kills the browser, and waits until it has ended.
    pub async fn kill(&self) {
        drop(lock(&self.keep_running).take());
        self.exited().await;
    }
}
