//! What `doctor` finds out about desktops, by trying them. It sends no input.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Rect, Size};
use foveal_desktop::Desktop;
use foveal_desktop::system::{self, VirtualDesktop};
use foveal_os::Environment;
use tokio::time::timeout;

use crate::counter::Counter;
use foveal_client::SessionDir;
use foveal_client::socket::Caller;

const LONGEST_TRIAL: Duration = Duration::from_secs(20);
const TRIAL_SIZE: Size = Size { width: 640, height: 480 };

/// Each check's name, with what was found or what is wrong.
pub async fn examine_desktops(caller: &Caller, dir: &SessionDir) -> Vec<(&'static str, Result<String>)> {
    let mut findings = Vec::new();
    if caller.has_display() {
        match with_timeout(connect(&caller.environment, dir)).await {
            Ok(desktop) => findings.extend([
                ("desktop", with_timeout(screen(&desktop)).await),
                ("input", desktop.screen().input()),
                ("accessibility", with_timeout(accessibility(&desktop)).await),
            ]),
            Err(error) => findings.push(("desktop", Err(error))),
        }
    }
    // Other systems have none, so nothing is missing there.
    if cfg!(target_os = "linux") {
        findings.push(("virtual", with_timeout(try_virtual(caller, dir)).await));
    }
    findings
}

/// Returns what is wrong if an installed toolkit lacks a package for its tree, and the command that installs it.
pub fn missing_toolkit_packages() -> Option<(String, String)> {
    let packages = Some(system::missing_packages(None).join(" ")).filter(|it| !it.is_empty())?;
    let found = format!("GTK 2 or Java applications offer no tree without {packages}");
    Some((found, format!("on Debian: `sudo apt-get install {packages}`")))
}

async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = || {
        Error::new(Code::Timeout, "it does not answer")
            .hint("check that none of the desktop's processes is stopped")
    };
    timeout(LONGEST_TRIAL, work).await.unwrap_or_else(|_| Err(silent()))
}

async fn connect(environment: &Environment, dir: &SessionDir) -> Result<Desktop> {
    system::connect(environment, Arc::new(Counter::load(dir.file("trial-ids.json"), 1000))).await
}

async fn screen(desktop: &Desktop) -> Result<String> {
    let screen = desktop.screen();
    let monitors = screen.layout().await?.monitors;
    let first = monitors.first().copied().unwrap_or_default();
    screen.capture(Rect { width: 64.0, height: 64.0, ..first }, &[]).await?;
    let permission = if cfg!(target_os = "macos") { ", with the Screen Recording permission" } else { "" };
    let (name, count) = (screen.describe(), monitors.len());
    Ok(format!("{name}, with {count} monitor(s); pictures can be taken{permission}"))
}

async fn accessibility(desktop: &Desktop) -> Result<String> {
    if let Some(error) = desktop.accessibility_error() {
        return Err(error.clone());
    }
    let apps = desktop.applications().await?;
    let without_tree: Vec<&str> = apps.iter().filter(|app| !app.tree).map(|app| app.name.as_str()).collect();
    let (with_tree, all) = (apps.len() - without_tree.len(), apps.len());
    let mut found = format!("elements can be read, and {with_tree} of {all} application(s) have a tree");
    if !without_tree.is_empty() {
        found += &format!("; by pixels only: {}", without_tree.join(", "));
    }
    Ok(found)
}

async fn try_virtual(caller: &Caller, dir: &SessionDir) -> Result<String> {
    let virtual_desktop = VirtualDesktop::start(TRIAL_SIZE, dir.path(), &caller.environment).await?;
    let work = async {
        let desktop = connect(&virtual_desktop.environment(&caller.environment), dir).await?;
        screen(&desktop).await?;
        accessibility(&desktop).await
    };
    let outcome = work.await;
    virtual_desktop.end().await;
    outcome.map(|_| "a private desktop starts, with pictures, input and accessibility".into())
}
