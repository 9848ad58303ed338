//! A sway, a screen on it, and the applications that a test starts there.

use std::fmt::Debug;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use foveal_core::keys::Chord;
use foveal_desktop::linux::wayland::Wayland;
use foveal_desktop::screen::{NativeWindow, Screen};
use foveal_test_support::poll_until;
use tempfile::NamedTempFile;

use crate::sway::Sway;

pub struct TestDesktop {
    pub screen: Wayland,
    pub sway: Sway,
}

pub struct App {
    process: Child,
    output: NamedTempFile,
}

/// A process that is stopped until this is dropped.
pub struct Stopped(u32);

impl TestDesktop {
    pub async fn start(config: &str) -> Self {
        Self::on(Sway::start(config)).await
    }

    pub async fn on(sway: Sway) -> Self {
        Self { screen: Wayland::connect(&sway.socket(), None, Arc::default()).await.unwrap(), sway }
    }

    pub async fn windows(&self) -> Vec<NativeWindow> {
        self.screen.layout().await.unwrap().windows.unwrap()
    }

    pub async fn window_of(&self, app: &App) -> NativeWindow {
        let find = async || self.windows().await.into_iter().find(|window| window.pid == Some(app.pid()));
        poll_until(find, Option::is_some).await.unwrap()
    }

    pub async fn open(&self, command: &[&str]) -> (App, NativeWindow) {
        let app = App::start(&self.sway, command);
        let window = self.window_of(&app).await;
        (app, window)
    }

    pub async fn press(&self, chords: &str) {
        for chord in Chord::parse_all(chords).unwrap() {
            self.screen.press(&chord, None).await.unwrap();
        }
    }

    /// What another program gets from the clipboard.
    pub async fn pasted(&self) -> String {
        App::start(&self.sway, &["wl-paste", "--no-newline"]).finish().await
    }
}

pub const ENTRY: &[&str] = &["zenity", "--entry"];
/// Prints each event that its window gets.
pub const WEV: &[&str] = &["stdbuf", "-oL", "wev"];

impl App {
    pub fn start(sway: &Sway, command: &[&str]) -> Self {
        let mut app = Command::new(command[0]);
        app.args(&command[1..]).envs(sway.variables()).env("LC_ALL", "C.UTF-8");
        app.envs([("DBUS_SESSION_BUS_ADDRESS", "disabled:"), ("GSETTINGS_BACKEND", "memory")]);
        app.envs([("NO_AT_BRIDGE", "1"), ("GTK_A11Y", "none"), ("GTK_IM_MODULE", "gtk-im-context-simple")]);
        Self::spawn(&mut app)
    }

    pub fn spawn(command: &mut Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        command.stdin(Stdio::null()).stdout(output.reopen().unwrap()).stderr(Stdio::null());
        Self { process: command.spawn().unwrap_or_else(|cause| panic!("{command:?}: {cause}")), output }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Without a screen, which would give the seat its devices.
    pub async fn await_window(&self, sway: &Sway) {
        let tree = async || Self::start(sway, &["swaymsg", "-t", "get_tree"]).finish().await;
        poll_until(tree, |tree| tree.contains(&format!("\"pid\": {},", self.pid()))).await;
    }

    pub async fn await_idle(&self) {
        await_state(self.pid(), 'S').await;
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path()).unwrap()).into_owned()
    }

    pub async fn finish(mut self) -> String {
        poll_until(async || self.process.try_wait().unwrap(), Option::is_some).await;
        self.printed()
    }

    /// Waits until the lines that mention `topic` are, one for one, those that hold the `expected` words.
    pub async fn saw(&self, topic: &str, expected: &[&str]) {
        let lines =
            async || self.printed().lines().filter(|line| line.contains(topic)).map(Into::into).collect();
        let all = |lines: &Vec<String>| {
            lines.len() == expected.len()
                && lines.iter().zip(expected).all(|(line, part)| line.contains(part))
        };
        poll_until(lines, all).await;
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Stopped {
    pub async fn new(pid: u32) -> Self {
        signal("STOP", pid);
        await_state(pid, 'T').await;
        Self(pid)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        signal("CONT", self.0);
    }
}

async fn await_state(pid: u32, state: char) {
    let status = async || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    poll_until(status, |status| status.contains(&format!(") {state}"))).await;
}

fn signal(name: &str, pid: u32) {
    Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap();
}

/// Fails if the work ends within a moment.
pub async fn stays_pending<T: Debug>(work: impl Future<Output = T>) {
    tokio::time::timeout(Duration::from_millis(200), work).await.expect_err("it should have waited");
}
