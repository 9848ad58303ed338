//! A process that foveal started leaves no zombie when it dies, even if no further command comes.

use std::path::Path;
use std::process::Command;

use crate::harness::{Outcome, Session, eventually, signal};

/// A zombie keeps its entry until its parent has waited for it.
fn has_entry(process: i64) -> bool {
    Path::new(&format!("/proc/{process}")).exists()
}

fn children_of(parent: i64) -> Vec<i64> {
    let listing = Outcome::of(Command::new("ps").args(["-o", "pid=", "--ppid", &parent.to_string()]));
    listing.text.split_whitespace().map(|id| id.parse().unwrap()).collect()
}

fn daemon_of(session: &Session) -> i64 {
    session.processes().into_iter().find(|(_, line)| line.contains(" daemon ")).unwrap().0
}

#[test]
fn a_crashed_browser_is_reaped_with_no_further_command() {
    let session = Session::with_own_browser();
    session.show("<button id=go>Go</button>");
    let daemon = daemon_of(&session);
    let [browser] = children_of(daemon)[..] else { panic!("the daemon should have one child") };
    signal("KILL", browser);
    eventually("the browser is reaped", || !has_entry(browser));
    assert!(has_entry(daemon));
    session.fails("read", "gone");
    session.show("<button id=go>Go</button>");
    session.ok("click --text Go");
    assert_eq!(session.seen(), ["go"]);
}

#[test]
fn a_crashed_program_and_a_crashed_virtual_desktop_are_reaped_with_no_further_command() {
    let session = Session::with_own_browser();
    let launched = session.run("launch --virtual --timeout 120 --format json -- zenity --info").json();
    let daemon = daemon_of(&session);
    let program = launched["pid"].as_i64().unwrap();
    let supervisors = children_of(daemon);
    let supervised: Vec<i64> = supervisors.iter().flat_map(|&supervisor| children_of(supervisor)).collect();
    assert!(supervised.contains(&program), "{program} is not among {supervised:?}");
    signal("KILL", program);
    eventually("the program is reaped", || !has_entry(program));

    // The others may end by themselves once the X server has.
    supervised.iter().filter(|&&process| has_entry(process)).for_each(|&process| signal("KILL", process));
    eventually("the desktop's processes are reaped", || {
        !supervised.iter().any(|&process| has_entry(process))
    });
    // A supervisor goes on while a process that it has adopted runs, such as the accessibility bus.
    eventually("each supervisor with nothing left to supervise is reaped", || {
        supervisors.iter().all(|&supervisor| !has_entry(supervisor) || !children_of(supervisor).is_empty())
    });
    assert!(has_entry(daemon));
}
