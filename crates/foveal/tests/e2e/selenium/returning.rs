//! However a session ends, the grid's own `/status` shows its browser given back.

use std::time::Instant;

use super::grid::{Grid, IDLE_SECONDS};
use crate::harness::{Background, Gate, Response, Session, eventually, signal};

fn process(session: &Session, command: &str) -> i64 {
    let found = || session.processes().into_iter().filter(|it| it.1.contains(command)).collect::<Vec<_>>();
    eventually("there is one such process", || found().len() == 1);
    found()[0].0
}

#[test]
fn a_browser_goes_back_whichever_process_is_killed() {
    let (grid, session) = (Grid::take(), Session::with_own_browser());
    let open = |url: &str| format!("open {url} --grid {}", grid.url());
    for (name, command) in [("TERM", " daemon "), ("KILL", " daemon "), ("TERM", " hold ")] {
        session.ok(&open("about:blank"));
        assert_eq!(grid.taken(), 1);
        signal(name, process(&session, command));
        grid.await_all_back();
    }
    assert!(session.fails("eval 1 --timeout 60", "gone").to_string().contains("has lost it"));
    session.ok("open about:blank");
    signal("KILL", process(&session, " hold "));
    session.ok("close");
    grid.await_all_back();

    let gate = Gate::shut();
    let held = gate.clone();
    session.site.handle("/", move |_| {
        held.pass();
        Response::html("")
    });
    std::fs::write(session.path("a.yaml"), format!("- open: {}", session.site.url("/"))).unwrap();
    let batch = format!("do a.yaml a.yaml --jobs 2 --grid {}", grid.url());
    for (name, line, count) in
        [("KILL", open(&session.site.url("/")), 1), ("KILL", batch.clone(), 3), ("INT", batch, 5)]
    {
        let client = Background::start(&session, &line);
        eventually("the pages are loading", || gate.arrivals() == count);
        signal(name, client.id());
        client.end();
        grid.await_all_back();
        eventually("nothing is left", || session.processes().is_empty());
    }
    gate.open();
}

#[test]
fn a_browser_that_crashes_frees_its_place_and_the_next_comes_with_its_flags() {
    let (grid, session) = (Grid::take(), Session::with_own_browser());
    // This names the browser in the list of the session's processes.
    let mark = format!("--test-mark={}", session.path("home").display());
    session.ok(&format!(
        "open about:blank --grid {} --allow-domain a.localhost --browser-arg {mark}",
        grid.url()
    ));
    signal("KILL", process(&session, "--test-mark"));
    session.fails("eval 1 --timeout 60", "gone");
    grid.await_all_back();
    session.fails(&format!("open {}", session.site.page("/", "")), "denied");
    grid.await_all_back();
    session.ok(&format!("open {}", session.site.url_at("a.localhost", "/")));
    assert_eq!(grid.taken(), 1);
    session.ok("close");
    grid.await_all_back();
}

#[test]
fn a_failed_open_keeps_no_browser() {
    let (grid, session) = (Grid::take(), Session::with_own_browser());
    session.site.handle("/", |_| Response::new(302, "").header("Location", "/"));
    session.fails(&format!("open {} --grid {}", session.site.url("/"), grid.url()), "navigation_failed");
    grid.await_all_back();
    session.fails(&format!("open about:blank --timezone Mars/Base --grid {}", grid.url()), "bad_input");
    grid.await_all_back();
    session.fails("read", "no_surface");
    let error = session.fails(&format!("open about:blank --grid {}/amiss", grid.url()), "unavailable");
    assert!(error["message"].as_str().unwrap().contains("/amiss is not a Selenium Grid"), "{error}");
}

#[test]
fn idle_sessions_keep_their_browsers_and_an_open_on_the_full_grid_says_so() {
    let (grid, session) = (Grid::take(), Session::with_own_browser());
    let open = |name: &str| format!("open about:blank --grid {} --session {name}", grid.url());
    session.ok(&open("a"));
    session.ok(&open("b"));
    let idle_since = Instant::now();
    let outcome = Background::start(&session, &format!("{} --timeout {IDLE_SECONDS}", open("c"))).end();
    assert!(
        outcome.text.starts_with("error: timeout: ") && outcome.text.contains("all 2 are in use"),
        "{}",
        outcome.text
    );
    assert!(
        std::fs::read_to_string(session.path("log"))
            .unwrap()
            .starts_with("Waiting for a browser from the grid")
    );
    eventually("the nodes' idle timeout has passed", || idle_since.elapsed().as_secs() >= IDLE_SECONDS);
    assert_eq!((grid.taken(), grid.live_sessions()), (2, 2));
    session.ok("eval 1 --session a");
    session.ok("close --session a");
    session.ok("close --session b");
    eventually("the request that was given up has had its turn", || session.processes().is_empty());
    grid.await_all_back();
}
