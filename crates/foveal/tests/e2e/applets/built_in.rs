//! The applets that ship in the binary.

use serde_json::json;

use super::{results, run_test};
use crate::harness::{Session, each};
use crate::mcp::peer::Peer;

#[test]
fn the_sketch_pad_sends_what_was_drawn() {
    let verdict = run_test(&Session::new(), "sketch-pad", 0);
    let prompt = &verdict["prompts"][0];
    assert_eq!((&prompt["prompt"], &prompt["clicked"]), (&json!("What is this roof's angle?"), &json!(true)));
    assert!(prompt["image"].as_str().unwrap().starts_with("image/png"));
    assert_eq!(verdict["canvases"][0]["blank"], false);
    assert_eq!(each(&verdict["state"]["strokes"], "ink"), ["#2563eb", "#2563eb"]);
}

#[test]
fn the_visual_diff_finds_the_regions_of_its_example() {
    let verdict = run_test(&Session::new(), "visual-diff", 0);
    assert!(verdict["steps"][1]["target"]["t"].as_str().unwrap().starts_with("3 regions changed"));
}

#[test]
fn the_harness_runs_camera_ocrs_test_and_shows_it_pass() {
    let verdict = run_test(&Session::new(), "test-harness", 0);
    assert!(verdict["steps"][2]["target"]["t"].as_str().unwrap().starts_with("1 passed, 0 failed"));
}

#[test]
fn a_changed_copy_of_a_built_in_has_none_of_its_permissions() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "");
    peer.ok("save_applet", json!({"slug": "test-harness", "js": "// mine"}));
    let steps = json!([{"assert": "Run all"}, {"eval": "typeof testApplet"}]);
    assert_eq!(
        results(&peer.ok("test_applet", json!({"slug": "test-harness", "steps": steps}))),
        ["undefined"]
    );
}
