//! Runs the binary as a shell would, in a home and a working folder of the test's own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Site, shared_browsers};

pub struct Outcome {
    pub status: i32,
    pub text: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self { status: output.status.code().unwrap_or(-1), text: String::from_utf8(output.stdout).unwrap() }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error}: {}", self.text))
    }
}

pub struct Session {
    pub site: Site,
    /// The environment variables that each command gets.
    pub variables: Vec<(String, OsString)>,
    folder: TempDir,
}

impl Session {
    /// Returns a session with nothing open yet. Its browsers come from a pool.
    pub fn new() -> Self {
        let mut session = Self::with_own_browser();
        session.variables = shared_browsers::variables();
        session
    }

    /// Like `new`, but foveal starts each browser itself. A test of processes needs this.
    pub fn with_own_browser() -> Self {
        Self { site: Site::start(None), variables: Vec::new(), folder: TempDir::new().unwrap() }
    }

    /// Like `new`, with a site that serves this folder.
    pub fn serving(folder: PathBuf) -> Self {
        let mut session = Self::new();
        session.site = Site::start(Some(folder));
        session
    }

    /// Returns a session with this page open.
    pub fn on(html: &str) -> Self {
        let session = Self::new();
        session.show(html);
        session
    }

    pub fn show(&self, html: &str) -> Value {
        // The largest pages take a slow machine longer than the default.
        self.ok(&format!("open {} --timeout 120", self.site.page("/", html)))
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_foveal"));
        command.args(shlex::split(line).unwrap_or_else(|| panic!("bad quoting: {line}")));
        command
    }

    /// Returns a program to run in the folder and the environment of foveal's commands.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command
            .current_dir(self.folder.path())
            .env("FOVEAL_HOME", self.path("home"))
            .env("FOVEAL_SESSION", "test");
        // No test may reach the desktop of whoever runs it.
        for name in
            ["DISPLAY", "WAYLAND_DISPLAY", "SWAYSOCK", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"]
        {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// The JSON reply of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Value {
        let outcome = self.run(&format!("{line} --format json"));
        let reply = outcome.json();
        assert!(reply["ok"] == true && outcome.status == 0, "`{line}` failed: {}", outcome.text);
        reply
    }

    /// The `error` of a command that must fail with this code, a hint and the right exit status.
    #[track_caller]
    pub fn fails(&self, line: &str, code: &str) -> Value {
        let outcome = self.run(&format!("{line} --format json"));
        let reply = outcome.json();
        assert!(
            reply["ok"] == false && reply["error"]["code"] == code,
            "`{line}` should be {code}: {}",
            outcome.text
        );
        assert_eq!(outcome.status, if code == "bad_input" { 2 } else { 1 }, "`{line}`: {}", outcome.text);
        assert!(reply["error"]["hint"].as_str().is_some_and(|hint| !hint.is_empty()), "`{line}` has no hint");
        reply["error"].clone()
    }

    /// Types a text with any characters, and checks that the reply vouches for it.
    #[track_caller]
    pub fn enter(&self, flags: &str, text: &str) {
        let reply = self.ok(&format!("type {flags} --text {}", shlex::try_quote(text).unwrap()));
        assert!(reply["verified"].is_null() && reply["reformatted"].is_null(), "{reply}");
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        self.ok(&format!("eval {}", shlex::try_quote(script).unwrap()))["result"].clone()
    }

    /// What the page has recorded since the last call.
    #[track_caller]
    pub fn seen(&self) -> Vec<String> {
        serde_json::from_value(self.eval("seen.splice(0)")).unwrap()
    }

    /// The id and command line of each running process that names this test's home.
    pub fn processes(&self) -> Vec<(i64, String)> {
        let is_shared = self.variables.iter().any(|(name, _)| name == "SHARED_BROWSERS_PORT");
        assert!(!is_shared, "a test of processes needs Session::with_own_browser");
        let listing = Outcome::of(Command::new("ps").args(["-Aww", "-o", "pid=,args="])).text;
        let ours = listing.lines().filter(|line| line.contains(self.path("home").to_str().unwrap()));
        ours.filter_map(|line| line.trim().split_once(' '))
            .map(|(id, line)| (id.parse().unwrap(), line.to_owned()))
            .collect()
    }

    /// The id of the first match of a target, such as `--text Save`.
    #[track_caller]
    pub fn id_of(&self, target: &str) -> u64 {
        self.ok(&format!("find {target}"))["elements"][0]["i"].as_u64().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for session in std::fs::read_dir(self.path("home/sessions")).into_iter().flatten().flatten() {
            self.run(&format!("close --session {}", session.file_name().to_string_lossy()));
        }
    }
}
