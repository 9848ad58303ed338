//! The proxy's dashboard, in foveal's own browser.

use super::rig::{Rig, TOKEN};
use super::screens::{asking, file_in};
use super::wire::saying;

#[test]
fn the_dashboard_shows_a_turn_and_no_control_that_needs_hands() {
    let rig = Rig::start("");
    rig.turn(&asking("Find the tea pot"), "click(250, 250)");
    let page = &rig.session;
    page.ok(&format!("open {}", rig.url(&format!("/?token={TOKEN}"))));
    let got =
        rig.exchange("X-Foveal-Conversation: shopper\r\n", &asking("Again"), 200, &saying("It is sold out."));
    page.ok("wait --text 'It is sold out.'");

    let shown = page.run("read --all").text;
    for words in ["Turn 1", "Turn 2", "shopper", "Pause", "Step", "Stop"] {
        assert!(shown.contains(words), "{words} is missing: {shown}");
    }
    for words in ["preview", "crop", "hint", "approve", "allowed actions", "sight mode"] {
        assert!(!shown.to_lowercase().contains(words), "{words} is there: {shown}");
    }
    let mut picture = rig.send(&format!("GET /turn/2/screenshot?token={TOKEN}"), "", "").message();
    assert_eq!(picture.body(), file_in(&got));
}
