use foveal_core::error::{Acted, Code};
use foveal_core::keys::Chord;
use foveal_desktop::screen::Screen;
use foveal_test_support::wait_for;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::protocol::xtest::ConnectionExt as _;

use crate::client::Client;
use crate::desktop::{TestDesktop, stays_pending};

const ENTRY: &[&str] = &["--entry", "--title=ask"];
const CAPS_LOCK: u8 = 66;
const NUM_LOCK: u8 = 77;
const SCROLL_LOCK: u8 = 78;
const CONTROL_KEY: u8 = 37;

/// More characters than the spare keys hold at once.
fn hard_text() -> String {
    let ideographs: String = ('一'..).take(200).collect();
    format!("Hello, World? <a|b> @{{}}^~`'\" éÉßñ€ Привет e\u{301} 👩\u{200d}💻 İıΣς {ideographs} 123")
}

async fn press(desktop: &TestDesktop, chords: &str, only_to: u64) {
    for chord in Chord::parse_all(chords).unwrap() {
        desktop.screen.press(&chord, Some(only_to)).await.unwrap();
    }
}

fn tap(client: &Client, key: u8) {
    for event in [KEY_PRESS_EVENT, KEY_RELEASE_EVENT] {
        client.conn.xtest_fake_input(event, key, 0, 0, 0, 0, 0).unwrap().check().unwrap();
    }
}

/// On Xvfb's own keyboard, which stands for a person's.
fn hold_by_hand(client: &Client, key: u8) {
    const DEVICE: u8 = 7;
    let input = client.conn.query_extension(b"XInputExtension").unwrap().reply().unwrap();
    client.conn.xtest_fake_input(input.first_event + 1, key, 0, 0, 0, 0, DEVICE).unwrap().check().unwrap();
}

#[tokio::test]
async fn any_text_arrives_on_any_layout_and_leaves_it_as_it_was() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let (zenity, window) = desktop.open("ask", "zenity", ENTRY).await;
    let layouts: [(&str, &[u8]); 5] =
        [("us", &[]), ("de", &[CAPS_LOCK, NUM_LOCK]), ("fr", &[]), ("ru", &[]), ("us,ru", &[SCROLL_LOCK])];
    for (layout, locks) in layouts {
        desktop.run("setxkbmap", &[layout, "-option", "grp:sclk_toggle"]);
        locks.iter().for_each(|&key| tap(&client, key));
        let before = (client.keymap(), client.state());
        assert!(locks.is_empty() || before.1 != 0);
        // It clears what the last round typed.
        press(&desktop, "Ctrl+A Ctrl+X", window).await;
        desktop.screen.type_text(&hard_text(), Some(window)).await.unwrap();
        press(&desktop, "Ctrl+A Ctrl+C", window).await;
        desktop.screen.await_input_taken(window).await.unwrap();
        assert_eq!(desktop.screen.clipboard().await.unwrap(), Some(hard_text()), "{layout}");
        assert!((client.keymap(), client.state()) == before && client.no_key_is_down(), "{layout}");
        desktop.screen.set_clipboard("").await.unwrap();
    }
    assert_eq!(client.state() >> 13, 1, "the second group is active");
    press(&desktop, "Enter", window).await;
    assert_eq!(desktop.printed("ask", zenity).await, hard_text() + "\n");
}

#[tokio::test]
async fn any_text_arrives_in_a_terminal_that_answers_no_pings() {
    let desktop = TestDesktop::bare().await;
    let (xterm, window) = desktop.open("term", "xterm", &["-T", "term", "-e", "head -2 > term"]).await;
    desktop.stop(&xterm).await;
    let text = hard_text() + "\r\nsecond\n";
    let mut typing = desktop.screen.type_text(&text, Some(window));
    assert!(stays_pending(&mut typing).await);
    xterm.signal("CONT");
    typing.await.unwrap();
    assert_eq!(desktop.printed("term", xterm).await, hard_text() + "\nsecond\n");
}

#[tokio::test]
async fn borrowed_keys_outlast_a_dropped_call_until_the_application_has_read_them() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let (zenity, window) = desktop.open("ask", "zenity", ENTRY).await;
    desktop.screen.type_text("a", Some(window)).await.unwrap();
    desktop.screen.await_input_taken(window).await.unwrap();
    let before = client.keymap();
    desktop.stop(&zenity).await;
    let mut typing = desktop.screen.type_text("日本", None);
    assert!(stays_pending(&mut typing).await);
    wait_for("keys are borrowed", async || (client.keymap() != before).then_some(())).await;
    drop(typing);
    desktop.screen.type_text("b", None).await.unwrap();
    assert!(client.keymap() != before && client.no_key_is_down());
    zenity.signal("CONT");
    wait_for("the layout is back", async || (client.keymap() == before).then_some(())).await;
    press(&desktop, "Enter", window).await;
    assert_eq!(desktop.printed("ask", zenity).await, "a日本b\n");
}

#[tokio::test]
async fn dropping_the_screen_gives_borrowed_keys_back() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([0, 0, 99, 99], 0);
    client.set(window, "WM_PROTOCOLS", AtomEnum::ATOM, &[client.atom("_NET_WM_PING")]);
    desktop.screen.activate(window.into()).await.unwrap();
    let before = client.keymap();
    let mut typing = desktop.screen.type_text("日本", None);
    assert!(stays_pending(&mut typing).await);
    wait_for("keys are borrowed", async || (client.keymap() != before).then_some(())).await;
    drop(typing);
    drop(desktop.screen);
    wait_for("the layout is back", async || (client.keymap() == before).then_some(())).await;
}

#[tokio::test]
async fn keys_have_the_layouts_modifiers_and_not_those_a_person_holds() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([0, 0, 99, 99], 0).into();
    desktop.screen.activate(window).await.unwrap();
    let last = || client.key_presses().last().map(|press| (press.detail, u16::from(press.state)));
    press(&desktop, "Ctrl++", window).await;
    assert_eq!(last(), Some((21, 5)));
    desktop.run("setxkbmap", &["ru"]);
    press(&desktop, "Ctrl+S", window).await;
    assert_eq!(last(), Some((39, 4)), "a shortcut keeps its American place");
    desktop.run("setxkbmap", &["de"]);
    press(&desktop, "Ctrl++", window).await;
    assert_eq!(last(), Some((35, 4)));
    hold_by_hand(&client, CONTROL_KEY);
    assert_eq!(client.state(), 4);
    desktop.screen.type_text("?", Some(window)).await.unwrap();
    assert_eq!(last(), Some((20, 1)));
    assert!(client.no_key_is_down());
}

#[tokio::test]
async fn keys_for_one_window_reach_no_other() {
    let desktop = TestDesktop::bare().await;
    let (mine, other) = (desktop.client(), desktop.client());
    let (window, stranger) = (mine.window([0, 0, 99, 99], 0), other.window([0, 0, 99, 99], 0));
    let refusal = async |text| {
        desktop.screen.type_text(text, Some(window.into())).await.err().map(|it| (it.code, it.acted))
    };
    desktop.screen.activate(stranger.into()).await.unwrap();
    assert_eq!(refusal("a").await, Some((Code::Covered, Acted::No)));

    desktop.screen.activate(window.into()).await.unwrap();
    assert_eq!(refusal("a\u{1b}").await, Some((Code::BadInput, Acted::No)));
    mine.events();
    assert_eq!(refusal("a").await, None);
    assert!(matches!(mine.events()[..], [.., Event::KeyPress(_), Event::KeyRelease(_)]));
    assert_eq!(refusal("a").await, None);
    assert_eq!(mine.events().len(), 2, "looking for a grab disturbs nothing");

    let menu = other.popup([0, 0, 50, 50], 0);
    other.grab_keyboard(menu);
    assert_eq!(refusal("a").await, Some((Code::Covered, Acted::No)));
    other.conn.destroy_window(menu).unwrap().check().unwrap();
    mine.grab_keyboard(mine.popup([0, 0, 50, 50], 0));
    assert_eq!(refusal("a").await, None);
    assert_eq!((mine.key_presses().len(), other.key_presses().len()), (1, 0));
}

#[tokio::test]
async fn typing_stops_at_a_dialog_that_its_enter_opened() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let window = client.create([0, 0, 200, 200], 0, false);
    client.set(window, "WM_PROTOCOLS", AtomEnum::ATOM, &[client.atom("_NET_WM_PING")]);
    let handle = desktop.shown(client.map(window)).await.handle;
    desktop.screen.activate(handle).await.unwrap();
    let end = client.atom("END");
    let application = std::thread::spawn(move || {
        let mut keys = Vec::new();
        loop {
            match client.conn.wait_for_event().unwrap() {
                Event::KeyPress(press) => {
                    keys.push(press.event);
                    if press.detail == 36 {
                        client.window([0, 0, 50, 50], 0);
                    }
                }
                Event::ClientMessage(message) if message.type_ == end => return keys,
                Event::ClientMessage(ping) => {
                    let pong = ClientMessageEvent { window: client.root, ..ping };
                    client.conn.send_event(false, client.root, EventMask::SUBSTRUCTURE_NOTIFY, pong).unwrap();
                    client.conn.flush().unwrap();
                }
                _ => {}
            }
        }
    });
    let refusal = desktop.screen.type_text("ab\nsecret", Some(handle)).await.unwrap_err();
    assert_eq!((refusal.code, refusal.acted), (Code::Covered, Acted::Yes));
    let (other, end) = (desktop.client(), ClientMessageEvent::new(32, window, end, [0; 5]));
    other.conn.send_event(false, window, EventMask::NO_EVENT, end).unwrap().check().unwrap();
    assert_eq!(application.join().unwrap(), [window; 3]);
}
