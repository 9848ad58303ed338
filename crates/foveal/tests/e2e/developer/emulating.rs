//! `emulate`.

use serde_json::json;

use super::fetched;
use crate::harness::{Session, picture};

const PHONE_PAGE: &str = "<meta name=viewport content='width=device-width'>
    <style>@media (min-width: 600px) { #menu { display: none } }</style>
    <button id=menu ontouchend=\"saw('touchend')\" onpointerdown='saw(event.pointerType)'>Menu</button>
    <input id=note aria-label=Note><div style='height: 2000px'></div><button id=end>End</button>";

#[test]
fn on_a_phone_a_click_is_a_tap_and_the_page_is_not_reloaded() {
    let session = Session::on(PHONE_PAGE);
    session.ok("type --target Note --text kept");
    session.seen();
    let reply = session.run("emulate --device 'Pixel 7'").text;
    assert!(reply.starts_with("ok:") && reply.contains("] Menu"), "{reply}");
    let facts = "[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, matchMedia('(pointer: coarse)').matches, /Pixel 7/.test(navigator.userAgent), note.value]";
    assert_eq!(session.eval(facts), json!([412, 2.625, true, true, true, "kept"]));
    session.ok("click --text Menu");
    session.ok("click --text End");
    assert_eq!(session.seen(), ["touch", "touchend", "menu", "end"]);
    assert_eq!(picture(&session.ok("screenshot")).width(), 1082);

    session.ok("emulate --viewport 500x700");
    assert_eq!(session.eval("[innerWidth, innerHeight]"), json!([500, 700]));
    session.ok("emulate --reset");
    assert_eq!(session.eval(facts), json!([1440, 1, false, false, false, "kept"]));
    let hint = session.fails("emulate --device 'Pixle 7'", "bad_input")["hint"].to_string();
    assert!(hint.contains("Pixel 7"), "{hint}");
}

#[test]
fn a_phone_opens_a_page_that_has_no_mobile_layout_and_its_taps_land() {
    let session = Session::new();
    let page = "<button id=left>Left</button><button id=right style='position: absolute; left: 850px; top: 1200px'>Right</button>
        <button id=far style='position: absolute; left: 400px; top: 4000px' ondblclick=\"saw('twice')\">Far</button><input id=note aria-label=Note>";
    session.ok(&format!("open {} --device 'iPhone 15'", session.site.page("/", page)));
    assert!(session.site.requests()[0].headers["user-agent"].contains("iPhone"));
    for name in ["Right", "Left", "Far"] {
        session.ok(&format!("click --text {name}"));
    }
    assert_eq!(session.seen(), ["right", "left", "far"]);
    session.enter("--target Note", "tea");
    session.ok("scroll down");
    assert!(session.eval("scrollY + visualViewport.offsetTop").as_f64() > Some(100.0));
}

#[test]
fn a_page_gets_the_place_permissions_medium_motion_and_time_that_are_set() {
    let session = Session::on("<style>@media print { nav { display: none } }</style><nav>Links</nav>");
    session.ok("emulate --geolocation 38.72,-9.14 --permission notifications --media print --reduced-motion --time 2030-01-31T09:00:00Z");
    let place = "new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done([coords.latitude, coords.longitude]), () => done('refused')))";
    let facts = "navigator.permissions.query({name: 'notifications'}).then((it) =>
        [it.state == 'granted', matchMedia('print').matches, matchMedia('(prefers-reduced-motion)').matches, new Date().toISOString() == '2030-01-31T09:00:00.000Z'])";
    for _ in ["at once", "after a reload"] {
        assert_eq!(
            (session.eval(place), session.eval(facts)),
            (json!([38.72, -9.14]), json!([true; 4].to_vec()))
        );
        session.ok("assert --text Links --gone");
        assert_eq!(session.eval("new Promise((done) => setTimeout(done, 20)).then(() => [Date.now(), +new Date(5), new Date() instanceof Date])"), json!([1_896_080_400_000_i64, 5, true]));
        session.ok("reload");
    }
    session.ok("emulate --permission geolocation=denied");
    assert_eq!(session.eval(place), "refused");
    session.ok("emulate --reset");
    assert_eq!(session.eval(facts), json!([false; 4].to_vec()));
    for flags in [
        "--geolocation 91,0",
        "--permission everything",
        "--throttle warp",
        "--time tomorrow",
        "--timezone Mars/Base",
        "",
    ] {
        session.fails(&format!("emulate {flags}"), "bad_input");
    }
}

#[test]
fn the_network_can_be_cut_off_and_slowed_down() {
    let session =
        Session::on("<script>onoffline = () => saw('offline'); ononline = () => saw('online')</script>");
    session.ok("emulate --offline");
    assert_eq!(fetched(&session, "'/slow?ms=1'"), "failed");
    session.ok("emulate --offline false --throttle 3g");
    session.eval("Promise.all([fetch('/slow?ms=1').then(() => saw('answer')), new Promise(it => setTimeout(it, 300)).then(() => saw('timer'))])");
    assert_eq!(session.seen(), ["offline", "online", "timer", "answer"]);
}
