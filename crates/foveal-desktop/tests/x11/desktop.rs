//! An X server for one test, and the programs on it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use foveal_desktop::activity::Activity;
use foveal_desktop::linux::x11::X11;
use foveal_desktop::screen::{NativeWindow, Screen};
use foveal_os::is_stopped;
use foveal_test_support::wait_for;
use tempfile::TempDir;

use crate::client::Client;

pub const TIMEOUT: Duration = Duration::from_secs(30);
/// Long enough for a call that is not held up to finish.
pub const SHORT_WAIT: Duration = Duration::from_millis(300);

pub async fn stays_pending<T>(call: impl Future<Output = T>) -> bool {
    tokio::time::timeout(SHORT_WAIT, call).await.is_err()
}

pub struct Program(pub Child);

impl Program {
    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    pub async fn ended(&mut self) {
        wait_for("the program ends", async || self.0.try_wait().unwrap()).await;
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Xvfb {
    pub display: String,
    pub program: Program,
}

impl Xvfb {
    pub fn start(options: &[&str]) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "800x600x24"]);
        let child = command.args(options).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut program = Program(child.expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(program.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { display: format!(":{}", number.trim()), program }
    }
}

impl Drop for Xvfb {
    /// A killed server would leave its socket behind.
    fn drop(&mut self) {
        if self.program.0.try_wait().unwrap().is_none() {
            self.program.signal("CONT");
            self.program.signal("TERM");
            let _ = self.program.0.wait();
        }
    }
}

pub struct TestDesktop {
    pub screen: X11,
    pub activity: Arc<Activity>,
    pub window_manager: Option<Program>,
    pub xvfb: Xvfb,
    pub home: TempDir,
}

impl TestDesktop {
    pub async fn bare() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(options: &[&str]) -> Self {
        let (xvfb, activity) = (Xvfb::start(options), Arc::<Activity>::default());
        let screen = X11::connect(&xvfb.display, None, activity.clone()).await.unwrap();
        Self { screen, activity, window_manager: None, xvfb, home: TempDir::new().unwrap() }
    }

    pub async fn managed() -> Self {
        let mut desktop = Self::bare().await;
        let (settings, ready) = (desktop.home.path().join("rc.xml"), desktop.home.path().join("ready"));
        let xml = r#"<openbox_config xmlns="http://openbox.org/3.4/rc">
            <theme><animateIconify>no</animateIconify></theme>
            <desktops><number>2</number><popupTime>0</popupTime></desktops>
        </openbox_config>"#;
        std::fs::write(&settings, xml).unwrap();
        let startup = format!("touch {}", ready.display());
        let options = ["--sm-disable", "--config-file", settings.to_str().unwrap(), "--startup", &startup];
        desktop.window_manager =
            Some(Program(desktop.command("openbox", &options).env("LANG", "C").spawn().unwrap()));
        wait_for("openbox starts", async || ready.exists().then_some(())).await;
        desktop
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.xvfb.display)
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().current_dir(self.home.path()).stderr(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.home.path());
        command.envs([
            ("DISPLAY", self.xvfb.display.as_str()),
            ("LANG", "C.UTF-8"),
            ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
            ("GSETTINGS_BACKEND", "memory"),
            ("GSK_RENDERER", "cairo"),
            ("GTK_A11Y", "none"),
            ("NO_AT_BRIDGE", "1"),
        ]);
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        let output = self.command(program, arguments).output().expect(program);
        assert!(output.status.success(), "{program} failed");
        output.stdout
    }

    /// Starts a program whose window has this title. What it prints goes to the file of that name.
    pub async fn open(&self, title: &str, program: &str, arguments: &[&str]) -> (Program, u64) {
        let output = File::create(self.home.path().join(title)).unwrap();
        let program = Program(self.command(program, arguments).stdout(output).spawn().expect(program));
        let handle = self.window(|window| window.title == title && !window.hidden).await.handle;
        self.screen.activate(handle).await.unwrap();
        (program, handle)
    }

    /// Stops a program at a moment when it has not grabbed the server, since that would stop every client.
    pub async fn stop(&self, program: &Program) {
        wait_for("the program is stopped and the server answers", async || {
            program.signal("STOP");
            wait_for("the program is stopped", async || is_stopped(program.0.id()).then_some(())).await;
            if stays_pending(self.windows()).await {
                program.signal("CONT");
                return None;
            }
            Some(())
        })
        .await;
    }

    pub async fn printed(&self, title: &str, mut program: Program) -> String {
        program.ended().await;
        std::fs::read_to_string(self.home.path().join(title)).unwrap()
    }

    pub async fn windows(&self) -> Vec<NativeWindow> {
        self.screen.layout().await.unwrap().windows.unwrap()
    }

    pub async fn window(&self, wanted: impl Fn(&NativeWindow) -> bool) -> NativeWindow {
        wait_for("the window is listed", async || self.windows().await.into_iter().find(&wanted)).await
    }

    pub async fn shown(&self, window: u32) -> NativeWindow {
        self.window(|it| it.handle == u64::from(window) && !it.hidden).await
    }
}
