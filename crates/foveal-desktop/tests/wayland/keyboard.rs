use std::pin::pin;

use foveal_core::error::{Acted, Code};
use foveal_core::keys::Key;
use foveal_desktop::screen::Screen;
use foveal_test_support::poll_until;

use crate::desktop::{App, ENTRY, Stopped, TestDesktop, WEV, stays_pending};
use crate::sway::Sway;

/// All of ASCII, a taste of other scripts, and more distinct characters than one keymap holds.
fn hard_text() -> String {
    let scripts = "Éé ñß Ωж €\u{a0}\u{2329} e\u{301} 한글 🙂👍🏽";
    (' '..='~').chain(scripts.chars()).chain('\u{4e00}'..'\u{4ea0}').collect()
}

#[tokio::test]
async fn any_text_arrives_exactly_in_gtk_3() {
    let desktop = TestDesktop::start("").await;
    let (app, window) = desktop.open(ENTRY).await;
    desktop.screen.type_text(&(hard_text() + "\r\n"), Some(window.handle)).await.unwrap();
    assert_eq!(app.finish().await, hard_text() + "\n");
}

#[tokio::test]
async fn any_text_arrives_exactly_in_gtk_4() {
    let desktop = TestDesktop::start("").await;
    let (_app, window) = desktop.open(&["gtk4-demo", "--run=entry_undo"]).await;
    desktop.screen.type_text(&hard_text(), Some(window.handle)).await.unwrap();
    desktop.press("Ctrl+A Ctrl+C").await;
    poll_until(async || desktop.pasted().await, |pasted| *pasted == hard_text()).await;
}

#[tokio::test]
async fn text_and_chords_arrive_through_xwayland() {
    let desktop = TestDesktop::start("xwayland force").await;
    // Xwayland lets in only sway's own user.
    desktop
        .sway
        .run("exec GDK_BACKEND=x11 NO_AT_BRIDGE=1 LC_ALL=C.UTF-8 zenity --entry --entry-text old > typed");
    let window = poll_until(async || desktop.windows().await.pop(), Option::is_some).await.unwrap();
    assert!(window.knows_its_place);
    assert_eq!(window.class, "Zenity");
    desktop.press("End Ctrl+A").await;
    desktop.screen.type_text("Aé中🙂!\n", Some(window.handle)).await.unwrap();
    let typed = async || std::fs::read_to_string(desktop.sway.socket().with_file_name("typed")).unwrap();
    poll_until(typed, |typed| typed == "Aé中🙂!\n").await;
}

#[tokio::test]
async fn chords_use_the_usual_keys_and_leave_none_down() {
    let desktop = TestDesktop::start("").await;
    let (wev, _) = desktop.open(WEV).await;
    desktop.press("Ctrl+Shift+T Shift+Tab F12 Meta").await;
    // XKB's codes, which are evdev's and 8.
    let codes = [(37, 1), (50, 1), (28, 1), (28, 0), (50, 0), (37, 0), (50, 1), (23, 1), (23, 0), (50, 0)];
    let codes = codes.into_iter().chain([(96, 1), (96, 0), (133, 1), (133, 0)]);
    let keys: Vec<_> = codes.map(|(code, state)| format!("key: {code}; state: {state}")).collect();
    wev.saw("] key:", &keys.iter().map(String::as_str).collect::<Vec<_>>()).await;
    for symbol in ["sym: T ", "sym: ISO_Left_Tab", "sym: F12", "depressed: 00000005"] {
        assert!(wev.printed().contains(symbol), "{symbol} in {}", wev.printed());
    }
}

#[tokio::test]
async fn the_first_key_waits_for_an_application_that_has_not_seen_the_keyboard_yet() {
    let sway = Sway::start("");
    let app = App::start(&sway, ENTRY);
    app.await_window(&sway).await;
    let stopped = Stopped::new(app.pid()).await;
    let desktop = TestDesktop::on(sway).await;
    let mut typing = pin!(desktop.screen.type_text("first\n", None));
    stays_pending(&mut typing).await;
    drop(stopped);
    typing.await.unwrap();
    assert_eq!(app.finish().await, "first\n");
}

#[tokio::test]
async fn long_text_waits_for_a_stuck_application_instead_of_ending_it() {
    let desktop = TestDesktop::start("").await;
    let (wev, window) = desktop.open(WEV).await;
    desktop.press("b").await;
    let stopped = Stopped::new(wev.pid()).await;
    let text = "A".repeat(3000);
    let mut typing = pin!(desktop.screen.type_text(&text, None));
    for _ in 0..5 {
        stays_pending(&mut typing).await;
    }
    stays_pending(desktop.screen.await_input_taken(window.handle)).await;
    drop(stopped);
    typing.await.unwrap();
    desktop.screen.await_input_taken(window.handle).await.unwrap();
    poll_until(async || wev.printed().matches("utf8: 'A'").count(), |&count| count == 3000).await;
}

#[tokio::test]
async fn keys_meant_for_one_window_never_go_to_another() {
    let desktop = TestDesktop::start("").await;
    let (meant_app, meant) = desktop.open(WEV).await;
    let (other_app, other) = desktop.open(WEV).await;
    let refusal = desktop.screen.press(&Key::Enter.into(), Some(meant.handle)).await.unwrap_err();
    assert_eq!((refusal.code, refusal.acted), (Code::Covered, Acted::No));

    desktop.screen.activate(meant.handle).await.unwrap();
    desktop.sway.run(&format!("bindsym z [con_id={}] focus", other.handle));
    let refusal =
        desktop.screen.type_text(&format!("{}zaaa", "a".repeat(15)), Some(meant.handle)).await.unwrap_err();
    assert_eq!((refusal.code, refusal.acted), (Code::Covered, Acted::Yes));
    meant_app.saw("utf8: 'a'", &["sym: a"; 15]).await;
    desktop.press("q").await;
    other_app.saw("state: 1", &["key: 24;"]).await;
}

#[tokio::test]
async fn text_is_typed_whole_or_not_at_all_whatever_layout_sway_is_given() {
    let desktop = TestDesktop::start("input * xkb_layout de").await;
    let (app, _) = desktop.open(ENTRY).await;
    assert_eq!(desktop.screen.type_text("no\u{1b}", None).await.unwrap_err().code, Code::BadInput);
    desktop.screen.type_text("yé", None).await.unwrap();
    desktop.sway.run("input * xkb_layout fr");
    desktop.screen.type_text("aé\n", None).await.unwrap();
    assert_eq!(app.finish().await, "yéaé\n");
}
