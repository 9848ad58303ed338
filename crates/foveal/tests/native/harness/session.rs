//! Runs the binary in a home and a working folder of the test's own.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Session {
    folder: TempDir,
}

impl Session {
    /// Returns a session with nothing open yet.
    pub fn new() -> Self {
        Self { folder: tempfile::Builder::new().prefix("foveal é ").tempdir().unwrap() }
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        name.split('/').fold(self.folder.path().to_owned(), |path, part| path.join(part))
    }

    /// `line` is split as a POSIX shell would split it, so a Windows path needs single quotes.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(std::path::absolute(env!("CARGO_BIN_EXE_foveal")).unwrap());
        command.args(["--format", "json"]);
        command.args(shlex::split(line).unwrap_or_else(|| panic!("bad quoting: {line}")));
        command.current_dir(self.folder.path());
        command.env("FOVEAL_HOME", self.path("home")).env("FOVEAL_SESSION", "test");
        command
    }

    /// The reply, whose exit status must agree with it.
    #[track_caller]
    pub fn reply(&self, line: &str) -> Value {
        let output = self.command(line).output().unwrap();
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
            let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            panic!("`{line}` ({}): {error}: {out}{err}", output.status)
        });
        assert_eq!(output.status.success(), reply["ok"] == true, "`{line}` ({}): {reply}", output.status);
        reply
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Value {
        let reply = self.reply(line);
        assert_eq!(reply["ok"], true, "`{line}` failed: {reply}");
        reply
    }

    /// The `error` of a command that must fail with this code and a hint.
    #[track_caller]
    pub fn fails(&self, line: &str, code: &str) -> Value {
        let reply = self.reply(line);
        assert_eq!(reply["error"]["code"], code, "`{line}`: {reply}");
        assert!(reply["error"]["hint"].as_str().is_some_and(|hint| !hint.is_empty()), "`{line}` has no hint");
        reply["error"].clone()
    }

    /// The id of the daemon's process.
    #[track_caller]
    pub fn daemon(&self) -> u32 {
        let log = std::fs::read_to_string(self.path("home/sessions/test/daemon.log")).unwrap();
        log.lines().next().and_then(|it| it.rsplit(' ').next()?.parse().ok()).expect(&log)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for session in std::fs::read_dir(self.path("home/sessions")).into_iter().flatten().flatten() {
            let _ = self.command("close --session").arg(session.file_name()).output();
        }
    }
}
