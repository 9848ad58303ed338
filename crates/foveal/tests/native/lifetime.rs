//! A daemon outlives the command that starts it, and nothing outlives the daemon.

use std::io::Read;
use std::process::Stdio;

use foveal_os::is_running;

use crate::harness::{Session, descendants, eventually, kill};

#[test]
fn a_first_command_whose_output_is_captured_returns_and_a_killed_daemon_takes_its_browser_along() {
    let session = Session::new();
    let mut first = session.command("open about:blank");
    let mut first =
        first.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = first.stdout.take().unwrap().chain(first.stderr.take().unwrap());
    let reading = std::thread::spawn(move || std::io::read_to_string(&mut output).unwrap());
    eventually("both pipes are closed", || reading.is_finished());
    assert!(first.wait().unwrap().success(), "{}", reading.join().unwrap());

    let (daemon, browser) = (session.daemon(), descendants(session.daemon()));
    assert!(is_running(daemon) && browser.len() >= 2, "{browser:?}");
    kill(daemon);
    eventually("the browser has ended", || !browser.iter().copied().any(is_running));
    session.fails("look", "no_surface");
}

#[test]
fn commands_that_start_at_once_share_one_daemon() {
    let session = Session::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| session.ok("open about:blank --new-tab --timeout 120"));
        }
    });
    assert_eq!(session.ok("list")["tabs"].as_array().unwrap().len(), 4);
}
