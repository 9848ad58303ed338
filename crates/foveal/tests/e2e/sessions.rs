//! The daemon's life, the ways to get a browser, and bad input.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use foveal_os::ReservedPort;
use serde_json::json;

use crate::harness::{Outcome, OutsideBrowser, Session, VirtualDisplay, each, eventually, toolkit_check};

#[test]
fn close_ends_the_browser_and_the_daemon_even_while_a_command_waits() {
    let session = Session::with_own_browser();
    session.show("<title>Home</title>");
    assert_eq!(each(&session.ok("list")["tabs"], "title"), ["Home"]);
    let waiter = session
        .command("eval 'fetch(`/started`); new Promise(() => {})' --timeout 60 --format json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the script runs", || session.site.requests().iter().any(|it| it.target == "/started"));
    session.ok("read");
    assert!(session.processes().len() > 2);

    session.ok("close");
    assert!(
        String::from_utf8(waiter.wait_with_output().unwrap().stdout).unwrap().contains("\"code\":\"gone\"")
    );
    eventually("no process is left", || session.processes().is_empty());
    assert_eq!(session.ok("list")["tabs"], json!([]));
    session.fails("read", "no_surface");
    session.ok("close");
}

#[test]
fn the_socket_and_its_folder_are_the_users_alone() {
    let session = Session::on("");
    let mode = |name: &str| std::fs::metadata(session.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("home/sessions/test"), mode("home/sessions/test/socket")), (0o700, 0o600));
}

#[test]
fn a_home_too_long_for_a_socket_works() {
    let session = Session::new();
    let run = |line: &str| {
        Outcome::of(session.command(line).env("FOVEAL_HOME", session.path(&"long ".repeat(30)))).status
    };
    assert_eq!([run("open about:blank"), run("read"), run("close")], [0; 3]);
}

#[test]
fn ids_are_not_reused_after_a_restart() {
    let session = Session::on("<button>One</button>");
    let old = session.id_of("--text One");
    session.ok("close");
    session.show("<button>One</button>");
    assert!(session.id_of("--text One") > old);
    session.fails(&format!("click --id {old}"), "stale");
}

#[test]
fn the_default_session_is_one_for_each_project_folder() {
    let session = Session::new();
    for folder in ["one/.git", "one/src", "two"] {
        std::fs::create_dir_all(session.path(folder)).unwrap();
    }
    std::fs::write(session.path("one/page #1.html"), "<h1>From a file</h1>").unwrap();
    let run = |folder: &str, line: &str| {
        Outcome::of(session.command(line).env_remove("FOVEAL_SESSION").current_dir(session.path(folder)))
            .status
    };
    assert_eq!(run("one", "open 'page #1.html'"), 0);
    assert_eq!(run("one/src", "assert --text 'From a file'"), 0);
    assert_eq!(run("one/src", "screenshot --out here.png"), 0);
    assert!(session.path("one/src/here.png").is_file());
    assert_eq!(run("two", "read"), 1);

    let mut elsewhere = session.command("read --format json");
    let missed = Outcome::of(elsewhere.env_remove("FOVEAL_SESSION").current_dir(session.path("two"))).json();
    assert_eq!(missed["error"]["code"], "no_surface");
    assert!(missed["error"]["hint"].as_str().unwrap().contains("--session"), "{missed}");
    assert!(!session.fails("read", "no_surface").to_string().contains("--session"));
}

#[test]
fn only_a_misspelt_flag_is_answered_with_one_that_is_spelt_like_it() {
    let hint = |line: &str| Session::new().fails(line, "bad_input")["hint"].to_string();
    assert!(hint("select --targt Country --option Peru").contains("'--target'"));
    let of_another_command = hint("select --text Country --option Peru");
    assert!(of_another_command.contains("select --target") && !of_another_command.contains("--exact"));
}

#[test]
fn viewport_and_browser_arguments_reach_the_browser() {
    let session = Session::new();
    session.ok("open about:blank --viewport 390x844 --browser-arg --user-agent=Probe");
    assert_eq!(session.eval("[innerWidth, innerHeight, navigator.userAgent]"), json!([390, 844, "Probe"]));
    session.ok("open about:blank --viewport 800x600");
    assert_eq!(session.ok("look")["image"]["clip"], json!([0, 0, 800, 600]));
    session.fails("open about:blank --browser-arg --lang=fr", "bad_input");
}

#[test]
fn a_users_lists_of_features_are_joined_to_foveals_own() {
    let session = Session::with_own_browser();
    session.ok("open about:blank --browser-arg --enable-features=On --browser-arg --disable-features=Off");
    let processes = session.processes();
    let (_, line) = processes.iter().find(|(_, line)| line.contains("--window-size=")).unwrap();
    let last = |flag: &str| line.split(' ').rfind(|word| word.starts_with(flag)).unwrap();
    assert_eq!(last("--enable-features="), "--enable-features=CDPScreenshotNewSurface,On");
    assert!(last("--disable-features=").ends_with(",InitialWebUI,Off"), "{line}");
}

#[test]
fn headed_shows_a_window_and_needs_a_display() {
    let (display, session) = (VirtualDisplay::start(), Session::new());
    let line = format!("open {} --headed --format json", session.site.page("/", "<button id=go>Go</button>"));
    let refused = Outcome::of(session.command(&line).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert_eq!(refused.json()["error"]["code"], "unavailable");
    assert_eq!(Outcome::of(session.command(&line).env("DISPLAY", &display.name)).status, 0);
    assert_eq!(session.eval("navigator.userAgent.includes('Headless')"), false);
    session.ok("click --text Go");
    assert_eq!(session.seen(), ["go"]);
    session.ok("look");
}

#[test]
fn cdp_works_in_a_tab_of_its_own_and_leaves_the_browser_as_it_was() {
    let session = Session::new();
    let browser = OutsideBrowser::start(&session.site.page("/theirs", "<title>Theirs</title>"));
    eventually("their tab has loaded", || browser.titles() == ["Theirs"]);
    let page = session.site.page("/", "<title>Ours</title><button id=go>Go</button>");
    session.ok(&format!("open {page} --cdp http://127.0.0.1:{}", browser.port));
    session.ok("click --text Go");
    assert_eq!(session.seen(), ["go"]);
    assert_eq!(each(&session.ok("list")["tabs"], "title"), ["Ours"]);
    session.ok("look");
    session.ok("close");
    eventually("only their tab is left", || browser.titles() == ["Theirs"]);
    session.fails(&format!("open {page} --cdp {}", session.site.port()), "unavailable");
}

#[test]
fn with_no_browser_open_and_doctor_say_how_to_get_one() {
    let session = Session::with_own_browser();
    for (variable, value) in
        [("FOVEAL_BROWSER", "/no/such/browser"), ("FOVEAL_BROWSER", "false"), ("PATH", "/nowhere")]
    {
        for line in ["open about:blank", "doctor"] {
            let outcome = Outcome::of(
                session
                    .command(&format!("{line} --format json"))
                    .env_remove("FOVEAL_BROWSER")
                    .env(variable, value),
            );
            let error = outcome.json()["error"].clone();
            assert_eq!((outcome.status, &error["code"]), (1, &json!("unavailable")), "{}", outcome.text);
            assert!(error["hint"].as_str().unwrap().contains("install Chromium"));
        }
    }
    eventually("no daemon is left", || session.processes().is_empty());
    session.ok("open about:blank");
    assert_eq!(
        each(&session.ok("doctor")["checks"], "check"),
        [
            &["home", "browser", "start", "fonts", "display", "virtual", "ocr"],
            toolkit_check(),
            &["llama-server"]
        ]
        .concat()
    );
}

#[test]
fn bad_input_gets_its_code_and_the_session_stays_usable() {
    let session = Session::on("<button id=go>Go</button>");
    for (line, code) in [
        ("click --id 424242", "not_found"),
        ("read --scope-id 424242", "not_found"),
        ("click --text ''", "bad_input"),
        ("type --target ' ' --text x", "bad_input"),
        ("click", "bad_input"),
        ("click --x 5", "bad_input"),
        ("click --x 5000 --y 5", "bad_input"),
        ("click --text Go --x 5 --y 5", "bad_input"),
        ("click --text Go --nth 0", "bad_input"),
        ("click --selector '<<'", "bad_input"),
        ("click --text Go --colour red", "bad_input"),
        ("click --text Go --timeout soon", "bad_input"),
        ("clik --text Go", "bad_input"),
        ("wait", "bad_input"),
        ("screenshot --clip 5000,5000,10,10", "bad_input"),
        ("screenshot --clip 1400,0,100,10", "bad_input"),
        ("screenshot --clip 0,0,0,10", "bad_input"),
        ("screenshot --clip 1,2,3", "bad_input"),
        ("screenshot --selector '#none'", "not_found"),
        ("screenshot --out .", "io"),
        ("open ''", "bad_input"),
        ("open 'javascript:alert(1)'", "bad_input"),
        ("open about:blank --viewport 0x0", "bad_input"),
        ("open about:blank --viewport 99999x99999", "too_large"),
        ("read --session ../up", "bad_input"),
    ] {
        assert_eq!(session.fails(line, code)["acted"], "no", "{line}");
    }
    session.ok("click --text Go");
    assert_eq!(session.seen(), ["go"]);

    let closed = ReservedPort::new().unwrap();
    for url in [format!("http://{}/", closed.address()), "./missing.html".to_owned()] {
        assert!(
            session.fails(&format!("open {url}"), "navigation_failed")["message"]
                .as_str()
                .unwrap()
                .contains("net::ERR_")
        );
        session.show("<button>Again</button>");
        session.ok("click --text Again");
    }
}

#[test]
fn the_demo_shows_scoping_and_focus_and_leaves_nothing_running() {
    let session = Session::with_own_browser();
    let Outcome { status, text } = session.run("demo");
    assert_eq!(status, 0, "{text}");
    for expected in [
        "$ foveal click --text Subject",
        "auto_scoped: dialog (id=",
        "FOCUSED VIEW: Zoomed into dropdown area",
        "Sent: Lunch on Friday",
    ] {
        assert!(text.contains(expected), "no {expected:?} in {text}");
    }
    let size = |name: &str| image::image_dimensions(session.path("foveal-demo").join(name)).unwrap();
    assert_eq!(size("1-inbox.png"), (1440, 900));
    assert!(size("2-theme.png").0 < 400 && size("3-compose.png").0 < 700);
    eventually("no process is left", || session.processes().is_empty());
}

#[test]
fn the_help_of_every_command_has_examples() {
    let session = Session::new();
    let help = session.run("--help").text;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|it| !["", "help"].contains(it))
        .collect();
    assert!(commands.len() >= 20 && help.contains("Examples:"));
    for command in commands {
        assert!(
            session
                .run(&format!("{command} --help"))
                .text
                .contains(&format!("Examples:\n  foveal {command}")),
            "{command}"
        );
    }
}
