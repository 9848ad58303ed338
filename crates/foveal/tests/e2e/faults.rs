//! Frozen pages, crashes, killed daemons and sessions side by side.

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::thread;

use crate::harness::{Session, eventually, signal};

const PAGE: &str = "<button id=go>Go</button><button onclick='for (;;);'>Freeze</button>";

fn kill(session: &Session, is_it: impl Fn(&str) -> bool) {
    let victims: Vec<i64> =
        session.processes().into_iter().filter(|(_, line)| is_it(line)).map(|(id, _)| id).collect();
    assert!(!victims.is_empty());
    victims.iter().for_each(|&id| signal("KILL", id));
    eventually("they have ended", || session.processes().iter().all(|(id, _)| !victims.contains(id)));
}

fn works_again(session: &Session) {
    session.show(PAGE);
    session.ok("click --text Go");
    assert_eq!(session.seen(), ["go"]);
}

#[test]
fn a_frozen_page_times_out_and_open_or_close_recovers() {
    let session = Session::with_own_browser();
    session.show(PAGE);
    session.eval("document.cookie = 'kept=1'");
    assert_eq!(session.fails("click --text Freeze --timeout 0.5", "timeout")["acted"], "unknown");
    for line in ["read", "look", "click --text Go"] {
        assert_eq!(session.fails(&format!("{line} --timeout 0.1"), "timeout")["acted"], "no");
    }
    works_again(&session);
    assert_eq!(session.eval("document.cookie"), "kept=1");
    session.fails("eval 'for (;;);' --timeout 0.2", "timeout");
    session.ok("close");
    eventually("no process is left", || session.processes().is_empty());
}

#[test]
fn a_server_that_never_answers_is_a_timeout_not_an_open_page() {
    let session = Session::with_own_browser();
    session.show(PAGE);
    let stuck = session.site.page("/stuck", "<script src='/slow?ms=60000'></script><h1>Never</h1>");
    for url in [session.site.url("/slow?ms=60000"), stuck] {
        session.fails(&format!("open {url} --timeout 1"), "timeout");
        works_again(&session);
    }
}

#[test]
fn a_crashed_tab_or_browser_is_gone_and_the_next_open_works() {
    let session = Session::with_own_browser();
    session.show(PAGE);
    let crashes: [fn(&str) -> bool; 2] = [
        |line| line.contains("--type=renderer"),
        |line| line.contains("--remote-debugging-pipe") && !line.contains("--type="),
    ];
    for crash in crashes {
        let old = session.id_of("--text Go");
        kill(&session, crash);
        for line in ["read", "click --text Go", "look"] {
            session.fails(line, "gone");
        }
        works_again(&session);
        session.fails(&format!("click --id {old}"), "stale");
    }
}

#[test]
fn a_killed_daemon_leaves_no_browser_and_the_next_command_starts_afresh() {
    let session = Session::with_own_browser();
    session.show(PAGE);
    let old = session.id_of("--text Go");
    session.fails("click --text Freeze --timeout 0.2", "timeout");
    kill(&session, |line| line.contains(" daemon "));
    eventually("no browser is left", || session.processes().is_empty());
    session.fails("read", "no_surface");
    works_again(&session);
    session.fails(&format!("click --id {old}"), "stale");
}

#[test]
fn first_commands_at_once_start_one_daemon() {
    let session = Session::with_own_browser();
    let open = format!("open {}", session.site.page("/", PAGE));
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| session.ok(&open)))));
    let count = |sign: &str| {
        session
            .processes()
            .iter()
            .filter(|(_, line)| line.contains(sign) && !line.contains("--type="))
            .count()
    };
    assert_eq!((count(" daemon "), count("--remote-debugging-pipe")), (1, 1));
}

#[test]
fn a_daemon_of_another_version_is_noticed_and_gets_no_command() {
    let session = Session::with_own_browser();
    std::fs::create_dir_all(session.path("home/sessions/test")).unwrap();
    let listener = UnixListener::bind(session.path("home/sessions/test/socket")).unwrap();
    let daemon = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(b"{\"version\": \"0.0.1\", \"pid\": 1}\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    });
    let error = session.fails("click --text Go", "unavailable");
    assert!(
        error["message"].as_str().unwrap().contains("foveal 0.0.1")
            && error["hint"].as_str().unwrap().contains("close")
    );
    assert_eq!(daemon.join().unwrap(), "");
}

#[test]
fn eight_sessions_side_by_side_never_see_each_other() {
    let session = Session::with_own_browser();
    let page = session.site.page(
        "/",
        "<input aria-label=Name oninput='document.cookie = `${value}=1`; localStorage[value] = 1'>",
    );
    let each_in_parallel = |work: &(dyn Fn(char, String) + Sync)| {
        thread::scope(|scope| {
            ('a'..='h').for_each(|name| {
                drop(scope.spawn(move || work(name, format!("--session {name} --timeout 120"))))
            })
        });
    };
    each_in_parallel(&|name, flags| {
        session.ok(&format!("open {page} {flags}"));
        session.ok(&format!("type --target Name --text {name} {flags}"));
    });
    each_in_parallel(&|name, flags| {
        let seen = session.ok(&format!("eval '[document.cookie, Object.keys(localStorage), document.querySelector(`input`).value].join()' {flags}"));
        assert_eq!(seen["result"], format!("{name}=1,{name},{name}"));
    });
}
