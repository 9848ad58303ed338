//! Files that never open, downloads that never end, and a daemon that no longer answers.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;

use crate::harness::{Session, eventually, signal};

fn daemon_of(session: &Session) -> i64 {
    session.processes().into_iter().find(|(_, line)| line.contains(" daemon ")).unwrap().0
}

#[test]
fn a_named_pipe_is_refused_by_every_command_that_takes_a_file() {
    let session = Session::with_own_browser();
    session.show("<input type=file><p>Here");
    assert!(Command::new("mkfifo").arg(session.path("pipe.png")).status().unwrap().success());
    let open = format!("open {} --state", session.site.url("/"));
    let writers =
        ["markdown --out", "pdf --out", "screenshot --out", "save-state", "assert --update --looks-like"];
    for command in ["upload", "load-state", "read-image", &open].into_iter().chain(writers) {
        session.fails(&format!("{command} pipe.png"), "io");
    }
    session.fails("assert --looks-like pipe.png", "assertion_failed");
    session.ok("assert --text Here");
}

#[test]
fn a_pipe_whose_reader_stalls_holds_up_neither_other_commands_nor_close() {
    let session = Session::with_own_browser();
    session.show("<script>document.write('<p>Many words</p>'.repeat(12000))</script>");
    assert!(Command::new("mkfifo").arg(session.path("pipe")).status().unwrap().success());
    let _reader = std::fs::File::options().read(true).write(true).open(session.path("pipe")).unwrap();
    eventually("the write is what a command waits for", || {
        session.fails("markdown --out pipe --timeout 3", "timeout")["message"]
            .as_str()
            .unwrap()
            .contains("pipe")
    });
    session.ok("list");
    assert!(session.ok("close")["note"].is_null());
    eventually("all has ended", || session.processes().is_empty());
}

#[test]
fn close_ends_a_daemon_that_does_not_answer() {
    let session = Session::with_own_browser();
    session.show("<p>Here");
    signal("STOP", daemon_of(&session));
    assert!(session.ok("close")["note"].as_str().unwrap().contains("killed"));
    eventually("all has ended", || session.processes().is_empty());
    session.show("<p>Again");
}

#[test]
fn an_unfinished_download_is_removed_by_close_even_after_its_daemon_was_killed() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = format!("<a href=http://{}/big.bin>Get</a>", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut open = Vec::new();
        for mut stream in server.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let head = "HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Length: 9000000\r\n\r\n";
            let _ = stream.write_all(&[head.as_bytes(), &[0; 50_000]].concat());
            open.push(stream);
        }
    });
    let session = Session::with_own_browser();
    let incoming = session.path("home/sessions/test/downloads/.incoming");
    let files = || std::fs::read_dir(&incoming).into_iter().flatten().count();
    for is_killed in [false, true] {
        session.show(&page);
        session.ok("click --text Get");
        eventually("the download has begun", || files() == 1);
        if is_killed {
            session.processes().into_iter().for_each(|(id, _)| signal("KILL", id));
            eventually("all has ended", || session.processes().is_empty());
        }
        session.ok("close");
        assert_eq!(files(), 0);
    }
}
