//! A screen that is reached through TigerVNC's server.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use foveal_os::ReservedPort;
use serde_json::json;

use super::with_model;
use crate::harness::{Session, eventually, signal};
use crate::mcp::peer::Peer;

/// The server, whose programs end with it.
struct Server {
    process: Child,
    display: String,
    url: String,
    _port: ReservedPort,
}

impl Server {
    fn start(session: &Session) -> Self {
        let file = session.path("password");
        let made =
            Command::new("sh").args(["-c", "echo s3cret-1 | tigervncpasswd -f > $0"]).arg(&file).status();
        assert!(made.unwrap().success());
        let reserved = ReservedPort::new().unwrap();
        let port = reserved.number();
        let flags = format!(
            "-displayfd 1 -geometry 1200x760 -localhost -rfbport {port} -SecurityTypes VncAuth -PasswordFile"
        );
        let mut command = Command::new("Xtigervnc");
        let mut process = command
            .args(flags.split(' '))
            .arg(file)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut number = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self {
            process,
            display: format!(":{}", number.trim()),
            url: format!("vnc://127.0.0.1:{port}"),
            _port: reserved,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        signal("TERM", self.process.id().into());
        let _ = self.process.wait();
    }
}

#[test]
fn mousepad_saves_a_note_by_names_and_a_dropped_connection_is_gone() {
    let mut session = with_model(Session::new());
    session.variables.push(("SCREEN_PASSWORD".into(), "s3cret-1".into()));
    let (server, note) = (Server::start(&session), session.path("note.txt"));
    let mut editor = Command::new("openbox");
    editor.args(["--sm-disable", "--startup", "mousepad --disable-server"]).current_dir(session.path(""));
    editor.envs([
        ("DISPLAY", server.display.as_str()),
        ("GSETTINGS_BACKEND", "memory"),
        ("NO_AT_BRIDGE", "1"),
    ]);
    let mut editor = editor.env("HOME", session.path("")).stderr(Stdio::null()).spawn().unwrap();
    session.fails(&format!("open {}", server.url), "denied");
    session.fails(&format!("open {} --secret PASSWORD=wrong", server.url), "denied");
    assert_eq!(session.ok(&format!("open {} --secret SCREEN_PASSWORD", server.url))["url"], server.url);
    session.ok("wait --text Document --timeout 60");
    session.ok("type --text 'Tea for 2, €5!'");
    session.ok("menu 'File > Save As'");
    session.ok("wait --text Cancel --timeout 60");
    session.ok("type --target Name --text note.txt --key Enter");
    eventually("it is saved", || std::fs::read_to_string(&note).is_ok_and(|it| it == "Tea for 2, €5!"));
    drop(server);
    editor.wait().unwrap();
    session.fails("wait --text Never", "gone");
}

#[test]
fn a_model_needs_the_permission_for_desktops_and_gets_the_password_from_a_secret() {
    let session = Session::new();
    let server = Server::start(&session);
    let open = json!({"url": server.url});
    assert!(
        Peer::start(&session, "--secret PASSWORD=s3cret-1")
            .fails("open", open.clone(), "denied")
            .contains("--allow desktop")
    );
    let mut peer = Peer::start(&session, "--allow desktop --secret PASSWORD=s3cret-1");
    peer.ok("open", open);
    peer.fails("do", json!({"steps": [{"open": {"url": server.url, "secret": "HOME"}}]}), "denied");
    session.fails(&format!("open {} --headed", server.url), "bad_input");
}
