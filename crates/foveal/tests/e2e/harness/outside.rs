//! Programs that a test starts beside foveal. Each ends when it is dropped.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use tungstenite::protocol::Role;

use super::devtools::{Receiver, Sender, split};
use super::{eventually, signal};

/// With these a browser asks nothing of the network by itself.
pub const QUIET_BROWSER: [&str; 5] = [
    "--no-first-run",
    "--disable-sync",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
];

pub fn installed_browser() -> PathBuf {
    let environment = foveal_os::Environment::current();
    foveal_browser::find_browsers(&environment, ".".as_ref(), ".".as_ref()).unwrap().swap_remove(0)
}

pub struct VirtualDisplay {
    server: Child,
    pub name: String,
}

impl VirtualDisplay {
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"];
        let mut server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { server, name: format!(":{}", number.trim()) }
    }
}

impl Drop for VirtualDisplay {
    fn drop(&mut self) {
        signal("TERM", self.server.id().into());
        let _ = self.server.wait();
    }
}

/// A browser of the user's own, with a DevTools port.
pub struct OutsideBrowser {
    process: Child,
    pub port: u16,
    profile: TempDir,
}

impl OutsideBrowser {
    pub fn start(url: &str) -> Self {
        Self::with_preferences(url, &serde_json::json!({}))
    }

    pub fn with_preferences(url: &str, preferences: &serde_json::Value) -> Self {
        let profile = TempDir::new().unwrap();
        std::fs::create_dir(profile.path().join("Default")).unwrap();
        std::fs::write(profile.path().join("Default/Preferences"), preferences.to_string()).unwrap();
        let arguments = ["--headless", url].into_iter().chain(QUIET_BROWSER);
        Self::launch(profile, arguments.chain(foveal_os::is_root().then_some("--no-sandbox")))
    }

    pub fn with_arguments(arguments: &[String]) -> Self {
        Self::launch(TempDir::new().unwrap(), arguments.iter().map(String::as_str))
    }

    fn launch<'a>(profile: TempDir, arguments: impl Iterator<Item = &'a str>) -> Self {
        // The shell clears up when its input closes, which also happens if this process ends with no drop.
        let script =
            r#"TMPDIR=$0 setsid "$@" --user-data-dir="$0" & read -r; kill -KILL -- -$!; wait; rm -rf "$0""#;
        let mut command = Command::new("bash");
        command.args(["-c", script]).arg(profile.path()).arg(installed_browser());
        command.arg("--remote-debugging-port=0").args(arguments);
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = command.spawn().unwrap();
        let port = || {
            std::fs::read_to_string(profile.path().join("DevToolsActivePort"))
                .ok()?
                .lines()
                .next()?
                .parse()
                .ok()
        };
        eventually("the browser listens", || port().is_some());
        Self { process, port: port().unwrap(), profile }
    }

    pub fn folder(&self) -> &Path {
        self.profile.path()
    }

    /// The browser's own DevTools socket.
    pub fn socket_url(&self) -> String {
        let address = std::fs::read_to_string(self.profile.path().join("DevToolsActivePort")).unwrap();
        format!("ws://127.0.0.1:{}{}", self.port, address.lines().nth(1).unwrap())
    }

    pub fn connect(&self) -> (Sender, Receiver) {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        split(tungstenite::client(self.socket_url(), stream).unwrap().0, Role::Client)
    }

    pub fn titles(&self) -> Vec<String> {
        self.tabs().iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect()
    }

    /// Zooms a page as a pinch does. The zoom lasts until the returned connection is dropped.
    pub fn pinch(&self, url: &str, factor: f64) -> impl Sized + use<> {
        let tab = self.tabs().into_iter().find(|it| it["url"] == url).unwrap();
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let (mut socket, _) =
            tungstenite::client(tab["webSocketDebuggerUrl"].as_str().unwrap(), stream).unwrap();
        let call = serde_json::json!({"id": 1, "method": "Emulation.setPageScaleFactor", "params": {"pageScaleFactor": factor}});
        socket.send(call.to_string().into()).unwrap();
        socket.read().unwrap();
        socket
    }

    fn tabs(&self) -> Vec<serde_json::Value> {
        let mut stream = BufReader::new(TcpStream::connect(("127.0.0.1", self.port)).unwrap());
        stream.get_mut().write_all(b"GET /json/list HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let headers: Vec<String> =
            (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = headers
            .iter()
            .find_map(|line| line.strip_prefix("Content-Length:"))
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        let targets: Vec<serde_json::Value> = serde_json::from_reader(stream.take(length)).unwrap();
        targets.into_iter().filter(|it| it["type"] == "page").collect()
    }
}

impl Drop for OutsideBrowser {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        let _ = self.process.wait();
    }
}

/// A status page behind a self-signed certificate.
pub struct TlsServer {
    process: Child,
    pub url: String,
    _folder: TempDir,
}

impl TlsServer {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let openssl = |arguments: &str| {
            let mut command = Command::new("openssl");
            command
                .args(arguments.split(' '))
                .current_dir(folder.path())
                .stdout(Stdio::piped())
                .stderr(Stdio::null());
            command.spawn().expect("openssl")
        };
        assert!(
            openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert")
                .wait()
                .unwrap()
                .success()
        );
        let mut process = openssl("s_server -accept 127.0.0.1:0 -key key -cert cert -www");
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(format!("https://{}/", line.strip_prefix("ACCEPT ")?))).unwrap();
        Self { process, url, _folder: folder }
    }
}

impl Drop for TlsServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
