//! Starting a browser of our own. It talks over a pipe, so it ends when the daemon does.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_os::PipedChild;
use foveal_protocol::command::Open;

use crate::browser::DEFAULT_VIEWPORT;
use crate::cdp::{Connection, transport};
use crate::installed::INSTALL_HINT;

const ARGUMENTS: [&str; 17] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-search-engine-choice-screen",
    // A page must keep running, and painting, while nobody looks at it.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    "--force-color-profile=srgb",
    // These avoid a prompt from the desktop's key ring.
    "--password-store=basic",
    "--use-mock-keychain",
];

const DISABLED_FEATURES: [&str; 13] = [
    // It drops input for a moment after a navigation.
    "PaintHolding",
    // After a click or a key, it holds a page's timers back until the next frame.
    "DeferRendererTasksAfterInput",
    // A page that comes back from it would bring back elements whose ids are already stale.
    "BackForwardCache",
    // On macOS, each browser that is killed would leave a copy of its whole application behind.
    "MacAppCodeSignClone",
    // These call home or open bubbles.
    "Translate",
    "MediaRouter",
    "OptimizationHints",
    "AutofillServerCommunication",
    "HttpsUpgrades",
    // These cost a renderer process at every start.
    "PreloadTopChromeWebUI",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "InitialWebUI",
];

/// This feature saves a frame for each screenshot. It cannot capture a hidden window, so it is headless only.
const FAST_SCREENSHOTS: &str = "CDPScreenshotNewSurface";

#[derive(Clone)]
pub struct Launch<'a> {
    /// The programs to try, in order.
    pub browsers: &'a [PathBuf],
    pub open: &'a Open,
    pub downloads: PathBuf,
    /// Where a download is written until it is complete.
    pub incoming_downloads: PathBuf,
    /// Variables to set, such as the display of the command that asked for a window.
    pub environment: Vec<(String, String)>,
    pub profile: PathBuf,
    pub log: PathBuf,
    pub user_home: Option<PathBuf>,
}

/// Deletes a profile, and the temporary folder that a killed Chromium leaves behind.
pub fn remove_profile(profile: &Path) {
    if let Ok(socket) = fs::read_link(profile.join("SingletonSocket")) {
        for name in ["SingletonSocket", "SingletonCookie"] {
            let _ = fs::remove_file(socket.with_file_name(name));
        }
        let _ = socket.parent().map(fs::remove_dir);
    }
    let _ = fs::remove_dir_all(profile);
}

impl Launch<'_> {
    pub(crate) fn spawn(&self, program: &Path) -> Result<(PipedChild, Connection)> {
        let log = File::create(&self.log)
            .map_err(|error| Error::io(format!("write {}", self.log.display()), error))?;
        let mut line = ["--remote-debugging-pipe", "--no-startup-window"].map(String::from).to_vec();
        line.push(format!("--user-data-dir={}", self.profile.display()));
        line.extend(arguments(self.open, true)?);
        let spawned = PipedChild::spawn(program, &line, &self.environment, log);
        let (child, to_browser, from_browser) = spawned.map_err(|error| {
            Error::new(Code::Unavailable, format!("could not start {}: {error}", program.display()))
                .hint(INSTALL_HINT)
        })?;
        Ok((child, transport::over_pipes(to_browser, from_browser)))
    }

    /// Returns the error for a browser that ended before it answered, with its last words.
    pub(crate) fn failure(&self, program: &Path) -> Error {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines = Vec::from_iter(log.lines().filter(|line| !line.trim().is_empty()));
        // A fatal error is followed by a stack trace.
        let fatal = lines.iter().find(|line| line.contains(":FATAL:")).map(|it| it.to_string());
        let words = fatal.unwrap_or_else(|| lines[lines.len().saturating_sub(3)..].join(" | "));
        let said = if words.is_empty() {
            String::new()
        } else {
            format!(": {}", foveal_core::text::shortened(&words, 600))
        };
        Error::new(
            Code::Unavailable,
            format!("{} ended without answering as a browser{said}", program.display()),
        )
        .hint(hint_for_failure(program, &log))
    }

    /// Whether the browser that has just ended was not let into its profile's folder, as happens to a snap.
    pub(crate) fn was_denied_its_profile(&self) -> bool {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        cfg!(target_os = "linux") && log.lines().any(|it| it.contains("SingletonLock: Permission denied"))
    }
}

/// Says what to do about a browser that wrote this, and ended.
pub fn hint_for_failure(program: &Path, log: &str) -> String {
    // Chrome for Testing comes with a list of the packages that it needs.
    let packages = program.with_file_name("deb.deps");
    match (log.contains("No usable sandbox"), log.contains("error while loading shared libraries")) {
        (true, _) => "this system gives it no sandbox: install Google Chrome's own package, or, for pages that you trust, \
                      give --browser-arg=--no-sandbox"
            .into(),
        (_, true) if packages.is_file() => format!(
            "install the libraries that it needs; on Debian or Ubuntu: `sudo apt-get satisfy \"$(paste -sd, '{}')\"`",
            packages.display()
        ),
        (_, true) => "install the library that it names".into(),
        _ => format!("check --browser-arg, or {INSTALL_HINT}"),
    }
}

/// Returns the command-line arguments with which a grid is to start its browser.
pub fn remote_arguments(open: &Open) -> Result<Vec<String>> {
    arguments(open, false)
}

fn arguments(open: &Open, is_local: bool) -> Result<Vec<String>> {
    let window = open.emulation.viewport.unwrap_or(DEFAULT_VIEWPORT);
    let mut line: Vec<String> = ARGUMENTS.map(String::from).into();
    line.push(format!("--window-size={},{}", window.width, window.height));
    if !open.headed {
        // Without the settings, pages would find no mouse and switch their hover styles off.
        let has_a_mouse = "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
        line.extend(["--headless", "--hide-scrollbars", "--mute-audio", has_a_mouse].map(String::from));
    }
    if is_local && foveal_os::is_root() {
        line.push("--no-sandbox".into());
    }
    if is_local && cfg!(windows) {
        // Either would start the browser a second time, without the pipes.
        line.extend(["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"].map(String::from));
    }
    // Chromium reads only the last list of each kind, so the user's are joined to ours.
    let mut lists = [
        ("--disable-features=", DISABLED_FEATURES.to_vec()),
        ("--enable-features=", Vec::from_iter((!open.headed).then_some(FAST_SCREENSHOTS))),
    ];
    for argument in &open.browser_arg {
        match lists.iter_mut().find(|(flag, _)| argument.starts_with(flag)) {
            Some((flag, features)) => features.push(&argument[flag.len()..]),
            None => line.push(argument.clone()),
        }
    }
    let lists = lists.iter().filter(|(_, features)| !features.is_empty());
    line.extend(lists.map(|(flag, features)| format!("{flag}{}", features.join(","))));
    line.extend(routing_arguments(open)?);
    Ok(line)
}

/// Returns the arguments that send requests through a proxy, or limit them to the allowed domains.
pub(crate) fn routing_arguments(open: &Open) -> Result<Vec<String>> {
    if let Some(proxy) = open.proxy()? {
        let address = &proxy[url::Position::BeforeHost..url::Position::AfterPort];
        return Ok(vec![
            format!("--proxy-server={}://{address}", proxy.scheme()),
            "--proxy-bypass-list=<-loopback>".into(),
        ]);
    }
    let domains = open.domains()?;
    if domains.entries().is_empty() {
        return Ok(Vec::new());
    }
    // Every connection looks its host up, even a WebSocket's and one to a bare address, so the
    // list is enforced there. A proxy or WebRTC's own UDP would get round that.
    let rules = domains.entries().iter().map(|domain| match (&domain.host, domain.port) {
        // An exclusion cannot name a port, and the first mapping that fits is the one that counts.
        (_, Some(_)) => format!("MAP {domain} {domain}, "),
        (url::Host::Domain(name), None) => format!("EXCLUDE {name}, EXCLUDE *.{name}, "),
        (url::Host::Ipv4(address), None) => format!("EXCLUDE {address}, "),
        (url::Host::Ipv6(address), None) => format!("EXCLUDE {address}, "),
    });
    Ok(vec![
        format!("--host-resolver-rules={}MAP * ~NOTFOUND", rules.collect::<String>()),
        "--no-proxy-server".into(),
        "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
    ])
}
