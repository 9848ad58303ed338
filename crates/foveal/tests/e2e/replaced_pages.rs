//! Pictures of a page that is replaced while they are taken. Each test replaces it at every point in turn.

use image::RgbImage;
use serde_json::Value;

use crate::harness::{DevToolsRelay, OutsideBrowser, Session, picture};

const MASK: [u8; 3] = [254, 1, 253];
const CLOCK: [u8; 3] = [0, 0, 255];
const REPLACE_PAGE: &str = "location.replace('/after')";

/// The two pages differ in their colour, the size of the card, and the place of the clock on it.
fn page(title: &str, colour: &str, width: u32) -> String {
    format!(
        "<title>{title}</title><body style='margin: 0'>
        <div id=card role=group aria-label=Card style='width: {width}px; height: 60px; background: {colour}'>
        <div id=clock role=img aria-label=Clock style='float: right; width: 20px; height: 20px; background: #00f'></div></div>"
    )
}

struct Rig {
    session: Session,
    relay: DevToolsRelay,
    _browser: OutsideBrowser,
}

impl Rig {
    fn start() -> Self {
        let (session, browser) = (Session::new(), OutsideBrowser::start("about:blank"));
        let relay = DevToolsRelay::to(&browser);
        session.site.page("/after", &page("After", "#0f0", 200));
        session
            .site
            .page("/framed", "<body style='margin: 0'><iframe src=/before style='border: 0'></iframe>");
        let url = session.site.page("/before", &page("Before", "#f00", 100));
        session.ok(&format!("open {url} --cdp {} --viewport 400x300", relay.url));
        Self { session, relay, _browser: browser }
    }

    /// Runs the command once for each call that it makes to the page, with `script` navigating before that call.
    fn at_each_call(&self, path: &str, script: &str, command: &str, check: impl Fn(&Value, usize)) {
        for calls in 0.. {
            self.session.ok(&format!("open {}", self.session.site.url(path)));
            self.relay.navigate_after(calls, script);
            let reply = self.session.run(&format!("{command} --format json")).json();
            let has_navigated = self.relay.has_navigated();
            check(&reply, calls);
            if !has_navigated {
                return assert!(calls > 2, "`{command}` made only {calls} calls");
            }
        }
    }

    /// Takes the file away, so that the next run must write its own.
    fn baseline(&self) -> Option<RgbImage> {
        let path = self.session.path("base.png");
        let saved = image::open(&path).ok()?.into_rgb8();
        std::fs::remove_file(path).unwrap();
        Some(saved)
    }
}

/// The width of the card, going by the colour of the page in the picture.
fn card_width(picture: &RgbImage) -> u32 {
    match picture[(5, 50)].0 {
        [255, 0, 0] => 100,
        [0, 255, 0] => 200,
        other => panic!("the picture shows neither page, but {other:?}"),
    }
}

fn has_only_its_clock_masked(picture: &RgbImage) -> bool {
    let clock = card_width(picture) - 21..card_width(picture) + 1;
    picture.enumerate_pixels().all(|(x, _, it)| it.0 != CLOCK && (it.0 != MASK || clock.contains(&x)))
}

#[test]
fn a_baseline_has_the_target_the_masks_and_the_pixels_of_one_page() {
    let rig = Rig::start();
    let command = "assert --looks-like base.png --update --selector '#card' --mask '#clock' --timeout 30";
    rig.at_each_call("/before", REPLACE_PAGE, command, |reply, calls| {
        let saved = rig.baseline().unwrap_or_else(|| panic!("after {calls} calls: {reply}"));
        assert_eq!(saved.width(), card_width(&saved), "after {calls} calls");
        assert!(has_only_its_clock_masked(&saved), "after {calls} calls");
    });
}

#[test]
fn a_baseline_has_the_masks_of_the_document_that_its_frame_shows() {
    let rig = Rig::start();
    let command = "assert --looks-like base.png --update --mask '#clock' --timeout 30";
    rig.at_each_call("/framed", "frames[0].location.replace('/after')", command, |reply, calls| {
        let saved = rig.baseline().unwrap_or_else(|| panic!("after {calls} calls: {reply}"));
        assert!(has_only_its_clock_masked(&saved), "after {calls} calls");
    });
}

#[test]
fn a_baseline_is_saved_from_and_compared_with_only_a_page_that_meets_the_other_conditions() {
    let rig = Rig::start();
    let command = "assert --title Before --looks-like base.png --update --timeout 0";
    rig.at_each_call("/before", REPLACE_PAGE, command, |reply, calls| {
        let expected = (reply["ok"] == true).then_some(100);
        assert_eq!(rig.baseline().map(|it| card_width(&it)), expected, "after {calls} calls: {reply}");
    });

    rig.session.ok(&format!("open {}", rig.session.site.url("/after")));
    rig.session.ok("assert --looks-like after.png --update");
    let command = "assert --title Before --looks-like after.png --timeout 0";
    rig.at_each_call("/before", REPLACE_PAGE, command, |reply, calls| {
        assert_eq!(reply["ok"], false, "after {calls} calls: {reply}");
    });
}

#[test]
fn a_screenshot_of_a_target_and_a_look_each_show_and_mark_one_page() {
    let rig = Rig::start();
    rig.at_each_call(
        "/before",
        REPLACE_PAGE,
        "screenshot --selector '#card' --marks --timeout 30",
        |reply, calls| {
            assert_eq!(reply["ok"], true, "after {calls} calls: {reply}");
            assert_eq!(picture(reply).width(), card_width(&picture(reply)), "after {calls} calls");
        },
    );

    for (path, name, colour) in [("/before", "Red", "#f00"), ("/after", "Green", "#0f0")] {
        rig.session.site.page(path, &format!("<body style='background: {colour}'><button>{name}</button>"));
    }
    rig.at_each_call("/before", REPLACE_PAGE, "look --no-focus --timeout 30", |reply, calls| {
        let name = if picture(reply)[(200, 200)].0 == [255, 0, 0] { "Red" } else { "Green" };
        assert!(reply["legend"].as_str().unwrap().contains(name), "after {calls} calls: {reply}");
    });
}

#[test]
fn what_a_selector_picks_in_both_pages_is_never_gone() {
    let rig = Rig::start();
    rig.at_each_call(
        "/before",
        REPLACE_PAGE,
        "assert --selector '#card' --gone --timeout 0.3",
        |reply, calls| {
            assert_eq!(reply["ok"], false, "after {calls} calls: {reply}");
        },
    );
}
