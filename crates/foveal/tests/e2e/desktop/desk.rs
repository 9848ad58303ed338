//! A session with applications on it, and ways to see them from outside foveal.

use std::cell::Cell;
use std::ops::Deref;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Outcome, Session, eventually};

/// Debian's Python has the toolkits' bindings.
const PYTHON: &str = "/usr/bin/python3";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/desktop");

pub struct Desk {
    session: Session,
    /// The reply to the first launch.
    pub launched: Value,
    lines_seen: Cell<usize>,
}

impl Deref for Desk {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

/// The command line of a fixture, which records what it sees in the working folder.
pub fn fixture(name: &str) -> String {
    format!("{PYTHON} -B {FIXTURES}/{name}.py seen.log")
}

pub fn twins(toolkit: &str) -> String {
    fixture(&format!("{toolkit}_twins"))
}

impl Desk {
    pub fn with(program: &str) -> Self {
        Self::of(Session::with_own_browser(), "--virtual", program)
    }

    /// Launches the program with an empty home folder, so that nobody's settings count and none are changed.
    pub fn of(mut session: Session, flags: &str, program: &str) -> Self {
        let home = session.path("user");
        std::fs::create_dir(&home).unwrap();
        let folders = ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
        session.variables.extend(folders.map(|name| (name.into(), home.clone().into())));
        session.variables.push(("LC_ALL".into(), "C.UTF-8".into()));
        let launched = launch(&session, flags, program);
        Self { session, launched, lines_seen: Cell::default() }
    }

    /// Gives its process id.
    pub fn launch(&self, program: &str) -> i64 {
        launch(self, "", program)["pid"].as_i64().unwrap()
    }

    pub fn pid(&self) -> i64 {
        self.launched["pid"].as_i64().unwrap()
    }

    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Checks what the fixture has recorded since the last call.
    #[track_caller]
    pub fn saw(&self, expected: &[&str]) {
        let fresh = || {
            self.file("seen.log").lines().skip(self.lines_seen.get()).map(String::from).collect::<Vec<_>>()
        };
        eventually(&format!("the application saw {expected:?}"), || fresh().len() >= expected.len());
        assert_eq!(fresh(), expected);
        self.lines_seen.set(self.lines_seen.get() + expected.len());
    }

    /// What a program needs to join the virtual desktop.
    pub fn address(&self) -> Vec<(String, std::ffi::OsString)> {
        let key = std::path::Path::new(self.launched["xauthority"].as_str().unwrap());
        vec![
            ("DISPLAY".into(), self.launched["display"].as_str().unwrap().into()),
            ("XAUTHORITY".into(), key.into()),
            (
                "DBUS_SESSION_BUS_ADDRESS".into(),
                format!("unix:path={}", key.with_file_name("bus").display()).into(),
            ),
        ]
    }

    /// Runs a program such as xdotool on the virtual desktop, and gives its output.
    #[track_caller]
    pub fn outside(&self, line: &str) -> String {
        let words = shlex::split(line).unwrap();
        let outcome = Outcome::of(Command::new(&words[0]).args(&words[1..]).envs(self.address()));
        assert_eq!(outcome.status, 0, "`{line}` failed");
        outcome.text.trim().to_owned()
    }

    /// Where the pointer is, and which window has the keyboard.
    pub fn hands(&self) -> (String, String) {
        let pointer = self.outside("xdotool getmouselocation");
        (
            pointer.split(" screen").next().unwrap().to_owned(),
            self.outside("xdotool getactivewindow getwindowname"),
        )
    }
}

fn launch(session: &Session, flags: &str, program: &str) -> Value {
    let outcome = session.run(&format!("launch --format json {flags} -- {program}"));
    assert_eq!(outcome.status, 0, "{program} did not launch: {}", outcome.text);
    outcome.json()
}

pub fn is_running(pid: i64) -> bool {
    foveal_os::is_running(pid as u32)
}

/// One test for each toolkit, from a function that takes its name.
macro_rules! in_toolkits {
    ($test:ident: $($toolkit:ident),+) => {
        mod $test {
            $(#[test]
            fn $toolkit() {
                super::$test(stringify!($toolkit));
            })+
        }
    };
}
pub(crate) use in_toolkits;
