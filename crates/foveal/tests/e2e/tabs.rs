//! Tabs, popups, history and native dialogs.

use serde_json::json;

use crate::harness::{OutsideBrowser, Session, each, picture};

fn with_popups(session: &Session, flags: &str) {
    session.site.page("/help", "<title>Help</title><button id=helpful>Helpful</button>");
    session.site.page(
        "/login",
        "<title>Login</title><button onclick='opener.saw(`token`); window.close()'>Allow</button>",
    );
    let page = session.site.page("/", "<title>Home</title><a href=/help target=_blank>Help</a><button onclick='window.open(`/login`, ``, `width=400`)'>Sign in</button>");
    session.ok(&format!("open {page} {flags}"));
}

fn popups_are_reported_switched_to_and_closed(session: &Session) {
    let opened = session.ok("click --text Help")["tabs_opened"].clone();
    assert_eq!(
        (each(&opened, "url"), &opened[0]["active"]),
        (vec![session.site.url("/help")], &json!(false))
    );
    assert_eq!(session.ok("read")["title"], "Home");
    session.ok("look");
    assert_eq!(each(&session.ok(&format!("tab {}", opened[0]["id"]))["changes"]["added"], "t"), ["Helpful"]);
    session.ok("click --text Helpful");
    assert_eq!(session.seen(), ["helpful"]);
    assert_eq!(each(&session.ok("tab --close")["tabs"], "title"), ["Home"]);

    let popup = session.ok("click --text 'Sign in'")["tabs_opened"][0]["id"].clone();
    session.ok(&format!("tab {popup}"));
    assert_eq!(session.ok("click --text Allow")["tabs_closed"], json!([popup]));
    assert_eq!(session.seen(), ["token"]);
    session.fails(&format!("tab {popup}"), "not_found");
    session.fails("tab --close", "bad_input");
}

#[test]
fn a_popup_is_reported_and_can_be_switched_to_and_closed() {
    let session = Session::new();
    with_popups(&session, "");
    popups_are_reported_switched_to_and_closed(&session);
    session.ok(&format!("open {} --new-tab", session.site.url("/help")));
    assert_eq!(each(&session.ok("list")["tabs"], "title"), ["Home", "Help"]);
}

#[test]
fn in_someone_elses_browser_only_our_popups_are_touched() {
    let session = Session::new();
    let browser = OutsideBrowser::start(&session.site.page(
        "/theirs",
        "<title>Theirs</title><script>document.onvisibilitychange = () => document.title = 'Hidden'; onresize = () => innerWidth === 800 && (document.title = 'Resized')</script>",
    ));
    crate::harness::eventually("their tab has loaded", || browser.titles() == ["Theirs"]);
    with_popups(&session, &format!("--cdp {} --viewport 800x600", browser.port));
    popups_are_reported_switched_to_and_closed(&session);
    session.ok("click --text Help");
    session.fails("download --text Help", "unsupported");
    session.ok("close");
    crate::harness::eventually("only their tab is left", || browser.titles().len() == 1);
    assert_eq!(browser.titles(), ["Theirs"]);
}

#[test]
fn back_forward_and_reload_wait_for_their_page() {
    let session = Session::new();
    session.site.page("/two", "<h1>Two</h1><input aria-label=Note><button onclick='history.pushState(0, ``, `/pushed`)'>Push</button>");
    session.show("<h1>One</h1><a href=/two>Next</a>");
    assert_eq!(session.fails("back", "navigation_failed")["acted"], "no");
    session.ok("click --text Next");
    assert_eq!(session.ok("back")["changes"]["added"][0]["t"], "One");
    assert_eq!(session.ok("forward")["changes"]["added"][0]["t"], "Two");
    session.fails("forward", "navigation_failed");
    session.ok("click --text Push");
    assert_eq!(session.ok("back")["changes"]["url"], session.site.url("/two"));
    session.eval("saw('before')");
    assert_eq!(session.ok("reload")["changes"]["added"][0]["t"], "Two");
    assert!(session.seen().is_empty());
}

#[test]
fn native_dialogs_are_overlays_with_buttons() {
    let session = Session::on(
        "<button id=twin>OK</button><button onclick='alert(`Saved`); alert(`Again`); saw(`alerted`)'>Alert</button>
         <button onclick='saw(`sure ${confirm(`Really?`)}`); setTimeout(() => document.body.append(`Answered`), 200)'>Confirm</button>
         <button onclick='saw(`name ${prompt(`Your name`, `Anon`)}`)'>Prompt</button>",
    );
    let shown = session.ok("click --text Alert")["changes"].clone();
    assert_eq!(each(&shown["added"], "t"), ["", "Saved", "OK"]);
    assert!(shown["overlay"].as_str().unwrap().starts_with("alertdialog"));
    session.fails("click --text Prompt", "not_found");
    for line in ["click --text Prompt --no-auto-scope", "eval 1", "click --x 5 --y 800", "reload", "markdown"]
    {
        session.fails(line, "covered");
    }
    assert!(session.ok("click --text OK")["auto_scoped"].is_string());
    session.ok("assert --text Again");
    session.ok("press Enter");
    assert_eq!(session.seen(), ["alerted"]);

    for (answer, seen) in [
        ("click --text Cancel", "sure false"),
        ("action --text OK", "sure true"),
        ("press Escape", "sure false"),
    ] {
        session.ok("click --text Confirm");
        assert!(session.ok(answer)["changes"].to_string().contains("Answered"), "{answer}");
        assert_eq!(session.seen(), [seen]);
    }

    session.ok("look");
    session.ok("click --text Prompt");
    session.ok("type --target 'Your name' --text 'Zoë'");
    let look = session.ok("look");
    assert!(look["legend"].as_str().unwrap().contains("input \"Your name\" = \"Zoë\""), "{look}");
    let (x, y, _) = picture(&look)
        .enumerate_pixels()
        .filter(|(_, _, it)| it.0 == [26, 95, 208])
        .nth(1500)
        .map(|(x, y, it)| (x, y, *it))
        .unwrap();
    session.ok(&format!("click --x {x} --y {y} --space image"));
    assert_eq!(session.seen(), ["name Zoë"]);
}

#[test]
fn a_dialog_during_a_load_or_out_of_the_blue_hangs_nothing() {
    let session = Session::new();
    let opened = session.show("<script>alert('Welcome')</script><h1>Loaded</h1><button id=go>Go</button>");
    assert!(each(&opened["changes"]["added"], "t").contains(&"Welcome".to_owned()), "{opened}");
    assert!(each(&session.ok("click --text OK")["changes"]["added"], "t").contains(&"Loaded".to_owned()));
    session.eval("setTimeout(() => alert('Later'), 1200)");
    session.ok("wait --text Later");
    assert!(
        session.show("Next page")["note"]
            .as_str()
            .unwrap()
            .contains("\"Later\" was still open, and was dismissed")
    );
}

#[test]
fn a_leave_page_box_can_be_answered_either_way() {
    let session = Session::new();
    let away = session.site.page("/away", "<h1>Away</h1>");
    let draft = || {
        session.show("<input aria-label=Draft><a href=/away>Exit</a><script>onbeforeunload = (e) => e.preventDefault()</script>");
        session.ok("type --target Draft --text unsaved");
    };
    draft();
    assert!(each(&session.ok("click --text Exit")["changes"]["added"], "t").contains(&"Stay".to_owned()));
    session.ok("click --text Stay");
    for line in [format!("open {away}"), "reload".to_owned()] {
        assert!(session.fails(&line, "covered")["hint"].as_str().unwrap().contains("click --text Leave"));
        session.ok("click --text Stay");
    }
    session.ok("assert --text Draft --value unsaved");
    session.ok("click --text Exit");
    assert_eq!(session.ok("click --text Leave")["changes"]["url"], away);
}

#[test]
fn the_rest_of_an_action_never_answers_a_dialog_that_it_opened() {
    let session = Session::on(
        "<button autofocus onclick='saw(`sure ${confirm(`Erase?`)}`)'>Erase</button>
         <div role=combobox aria-label=Plan style='width:99px' onclick='list.hidden = false'>Free</div>
         <div id=list role=listbox hidden style='position:absolute'><div role=option onclick='saw(`pay ${confirm(`Pay?`)}`)'>Pro</div></div>",
    );
    session.fails("press 'Enter Enter'", "covered");
    session.ok("click --text Cancel");
    assert_eq!(session.seen(), ["sure false"]);
    assert_eq!(session.ok("select --target Plan --option Pro")["verified"], false);
    session.ok("click --text OK");
    assert_eq!(session.seen()[0], "pay true");
}
