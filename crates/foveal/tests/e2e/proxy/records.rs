//! What the proxy leaves in its folder.

use std::fs;

use serde_json::{Value, json};

use super::rig::{KEY, Rig};
use super::screens::{asking, file_in, heat_in, png};
use super::wire::piece;
use crate::harness::eventually;

#[test]
fn the_record_has_each_turn_and_picture_and_neither_the_key_nor_image_data() {
    let mut rig = Rig::start("");
    let mut first = asking("One");
    first["messages"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"role": "system", "content": format!("Use {KEY}")}));
    let got =
        [rig.turn(&first, "There.\nclick(250, 250)"), rig.turn(&asking(&format!("It was {}", png())), KEY)];
    rig.exchange(
        "",
        &asking("Three"),
        401,
        &json!({"error": {"message": format!("Wrong key {KEY}")}}).to_string(),
    );
    let (client, mut upstream, _) = rig.open("", &asking("Four"));
    upstream.begin_stream("");
    upstream.write_chunk(piece("Under way"));
    let mut response = client.message();
    response.wire.chunk().unwrap();

    let turns = rig.interrupt();
    assert_eq!(response.wire.chunk(), None);
    let read = |name: &str| fs::read(rig.session.path("run").join(name)).unwrap();
    assert_eq!([read("turn_0001.png"), read("turn_0002.png")], got.map(|it| file_in(&it)));
    let one = &turns[0];
    assert_eq!(one["actions"], json!([{"click": {"x": 250, "y": 250}}]));
    assert_eq!(json!([one["turn"], one["prompt"], one["thought"]]), json!([1, "One", "There."]));
    assert_eq!(json!([one["usage"], one["picture"]["width"]]), json!([{"input": 500, "output": 50}, 200]));
    assert!(one["timings"]["total_ms"].is_number());
    assert_eq!(turns[2]["error"]["message"], "the upstream answered 401 Unauthorized: Wrong key ********");
    assert_eq!(json!([turns[3]["reply"], turns[3]["error"]["code"]]), json!(["Under way", "stopped"]));
    let run: Value = serde_json::from_slice(&read("run.json")).unwrap();
    assert_eq!(json!([run["status"], run["turns"], run["model"]]), json!(["stopped", 4, "some-model"]));
    assert!(read("run.gif").starts_with(b"GIF89a"));
    let texts = ["turns.jsonl", "run.json", "report.html"].map(|it| String::from_utf8(read(it)).unwrap());
    assert!(texts.iter().chain([&rig.log()]).all(|text| !text.contains(KEY)));
    assert!(!texts[0].contains("iVBOR") && texts[2].contains("There."));
}

#[test]
fn a_proxys_record_is_neither_overwritten_nor_replayed() {
    let mut rig = Rig::start("");
    rig.turn(&asking("One"), "click(250, 250)");
    rig.interrupt();
    let again = format!("proxy --upstream {} --out run --no-open", rig.session.site.url("/v1"));
    for (line, words) in [
        (&*again, "never overwritten"),
        ("replay run", "a proxy's record"),
        ("replay run --export", "a proxy's record"),
    ] {
        assert!(rig.session.fails(line, "bad_input")["message"].as_str().unwrap().contains(words), "{line}");
    }
}

#[test]
fn a_record_that_fails_or_hangs_does_not_hold_up_forwarding() {
    let rig = Rig::start("");
    fs::create_dir(rig.session.path("run/turn_0001.png")).unwrap();
    // Writing to a pipe that nobody reads waits for ever.
    let pipe = std::process::Command::new("mkfifo").arg(rig.session.path("run/turn_0002.png")).status();
    assert!(pipe.unwrap().success());
    rig.turn(&asking("One"), "click(250, 250)");
    eventually("the failure is told", || rig.log().contains("Requests are still forwarded"));
    for text in ["Two", "Three", "Four"] {
        assert_eq!(heat_in(&rig.turn(&asking(text), "click(250, 250)")), [[250, 250]]);
    }
}
