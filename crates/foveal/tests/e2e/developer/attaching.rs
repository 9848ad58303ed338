//! `open --attach`, on a browser with a window that its user types in.

use std::process::Command;

use crate::harness::{
    Outcome, OutsideBrowser, QUIET_BROWSER, Response, Session, VirtualDisplay, eventually, picture,
};

const MAIL: &str = "<title>Mail</title><input id=draft autofocus aria-label=Draft oninput=\"document.title = 'Mail ' + value\">
    <button onclick=\"document.title = 'Mail sent'\">Send</button><script>document.cookie = 'user=ada'</script>";

/// A browser drops the keys that come before its page is drawn and has the focus.
const READY: &str = "<script>new PerformanceObserver(function check() {
    if (document.hasFocus() && document.activeElement === draft) document.title = draft.value ? document.title : 'Mail ready';
    else requestAnimationFrame(check);
  }).observe({type: 'paint', buffered: true})</script>";

fn with_a_cookie_page() -> (Session, String) {
    let session = Session::with_own_browser();
    session.site.handle("/who", |request| {
        Response::html(&format!(
            "<title>Who</title>Cookie: {}",
            request.headers.get("cookie").map_or("none", String::as_str)
        ))
    });
    let url = session.site.url("/who");
    (session, url)
}

#[test]
fn it_finds_the_users_browser_shares_its_login_with_a_word_and_keeps_apart_on_request() {
    let (mut session, who) = with_a_cookie_page();
    let browser = OutsideBrowser::start(&session.site.page("/mail", MAIL));
    eventually("the user's tab has loaded", || browser.titles() == ["Mail"]);
    session.variables.push(("XDG_CONFIG_HOME".into(), session.path("config").into()));
    session.variables.push(("HOME".into(), session.path("").into()));
    let hint = session.fails(&format!("open {who} --attach"), "unavailable")["hint"].to_string();
    assert!(hint.contains("chrome://inspect"), "{hint}");
    std::fs::create_dir(session.path("config")).unwrap();
    std::os::unix::fs::symlink(browser.folder(), session.path("config/google-chrome")).unwrap();

    let opened = session.run(&format!("open {who} --attach")).text;
    assert!(opened.contains("user=ada") && opened.contains("--isolated"), "{opened}");
    for (name, other) in [("a", "b"), ("b", "a")] {
        let opened = session.run(&format!("open {who} --attach --isolated --session {name}")).text;
        assert!(opened.contains("Cookie: none") && !opened.contains("--isolated"), "{opened}");
        session.ok(&format!("cookies --set {name}={other} --session {name}"));
    }
    session.ok("reload");
    session.ok("assert --text 'Cookie: user=ada' --exact");

    session.fails("open --tab Calendar", "not_found");
    session.ok("open --tab Mail");
    session.ok("click --text Send");
    for name in ["test", "a", "b"] {
        session.ok(&format!("close --session {name}"));
    }
    eventually("only the user's tab is left", || browser.titles() == ["Mail sent"]);
}

#[test]
fn it_works_in_the_background_while_the_user_keeps_the_keyboard() {
    let (session, display) = (Session::with_own_browser(), VirtualDisplay::start());
    let own = [
        "--ozone-platform=x11",
        "--no-sandbox",
        "--window-size=1200,800",
        &format!("--display={}", display.name),
        &session.site.page("/mail", &format!("{MAIL}{READY}")),
    ]
    .map(String::from);
    let browser = OutsideBrowser::with_arguments(&[&own[..], &QUIET_BROWSER.map(String::from)].concat());
    let xdotool = |line: &str| {
        Outcome::of(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &display.name)).status
    };
    // A search also fails if any window closes while it is under way.
    let find_the_window = |line: &str| eventually("the user's window is shown", || xdotool(line) == 0);
    let user_types = |letter: &str, title: &str| {
        assert_eq!(xdotool(&format!("key {letter}")), 0);
        eventually("the user's key has reached the user's tab", || {
            browser.titles().contains(&title.to_owned())
        });
    };
    find_the_window("search --onlyvisible --name Mail windowfocus --sync");
    eventually("the user's tab takes keys", || browser.titles() == ["Mail ready"]);
    user_types("a", "Mail a");

    let page = "<body style='background: rgb(0, 128, 0)'><input id=note aria-label=Note><button id=go onclick=\"requestAnimationFrame(() => this.after('Drawn'))\">Go</button><a href=/ target=_blank>Help</a>";
    let (url, folder) = (session.site.page("/", page), browser.folder().display());
    session.ok(&format!("open {url} --attach --profile {folder}"));
    user_types("b", "Mail ab");
    session.enter("--target Note", "tea");
    session.ok("click --text Go");
    session.ok("assert --text Drawn");
    assert_eq!(picture(&session.ok("screenshot")).get_pixel(300, 300).0, [0, 128, 0]);
    user_types("c", "Mail abc");
    session.ok(&format!("open {url} --new-tab"));
    session.ok("tab 1");
    user_types("d", "Mail abcd");
    assert_eq!(session.eval("note.value"), "tea");
    session.ok("click --text Help");
    find_the_window("search --onlyvisible --name ^Mail");
    user_types("x", "Mail abcdx");
    session.ok(&format!("open {url} --attach --profile {folder} --isolated --session apart"));
    session.ok("click --text Go --session apart");
    user_types("e", "Mail abcdxe");
    session.ok("close");
    session.ok("close --session apart");
    eventually("only the user's tab is left", || browser.titles() == ["Mail abcdxe"]);
}
