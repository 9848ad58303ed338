//! Where the heat lands, and on which picture.

use image::ImageFormat;
use serde_json::json;

use super::rig::Rig;
use super::screens::{NONE, asking, file_in, heat_in, picture_in, png, screen, showing};
use super::wire::completion;

#[test]
fn heat_lasts_one_request_and_each_action_has_its_marker() {
    let rig = Rig::start("");
    let mut pictures = Vec::new();
    for call in
        ["click(500, 500)", "right_click(500, 500)", "double_click(500, 500)", "drag(500, 500, 750, 250)"]
    {
        let first = asking("One");
        assert_eq!(
            rig.turn(&first, &format!("I could click(250, 250).\n{call}")),
            first.to_string().as_bytes()
        );
        let got = rig.turn(&asking("Two"), "write(\"tea\")");
        let end = call.starts_with("drag").then_some([750, 250]);
        assert_eq!(heat_in(&got), [[500, 500]].into_iter().chain(end).collect::<Vec<_>>(), "{call}");
        assert!(!pictures.contains(&picture_in(&got)), "{call}");
        pictures.push(picture_in(&got));
    }
}

#[test]
fn points_are_measured_on_the_picture_that_the_model_saw() {
    for (flags, model, call) in [
        ("", "some-model", "click(750, 250)"),
        ("--coords image", "qwen3-vl", "click(150, 30)"),
        ("--coords resized", "some-model", "click(147, 28)"),
        ("", "gpt-5", "click(150, 30)"),
        ("--coords norm", "gpt-5", "click(750, 250)"),
    ] {
        let (rig, mut first) = (Rig::start(flags), asking("One"));
        first["model"] = model.into();
        rig.turn(&first, call);
        let got = rig.turn(&showing("Two", &screen(120, 320, ImageFormat::Png)), "");
        assert_eq!(
            (heat_in(&got), picture_in(&got).dimensions()),
            (vec![[750, 250]], (120, 320)),
            "{flags} {model}"
        );
    }
}

#[test]
fn a_bad_call_is_warned_of_and_costs_no_other_its_heat() {
    let mut rig = Rig::start("");
    let grid: Vec<_> = [250, 500, 750].iter().flat_map(|x| [250, 500, 750].map(|y| [*x, y])).collect();
    let calls: String = grid.iter().map(|[x, y]| format!("click({x}, {y})\n")).collect();
    rig.turn(&asking("One"), &format!("click(1400, 20)\nclick(the button)\n{calls}"));
    assert_eq!(heat_in(&rig.turn(&asking("Two"), "")), grid);
    let notices = rig.interrupt()[0]["notices"].to_string();
    assert!(
        notices.contains("(1400, 20) is out of range") && notices.contains("cannot be read"),
        "{notices}"
    );
    assert!(rig.log().contains("(1400, 20) is out of range"));
}

#[test]
fn any_format_takes_heat_in_a_tool_message_and_a_jpeg_stays_one() {
    let mut rig = Rig::start("");
    let call = json!({"id": "a", "function": {"name": "click", "arguments": r#"{"x": 250, "y": 500}"#}});
    let reply = completion(json!({"content": null, "tool_calls": [call]}), "tool_calls");
    rig.exchange("", &asking("One"), 200, &reply);
    let mut sent = Vec::new();
    for format in [ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        let part = json!({"type": "image_url", "image_url": screen(200, 120, format)});
        let got = rig.exchange("", &json!({"messages": [{"role": "tool", "content": [part]}]}), 200, &reply);
        let kept = if format == ImageFormat::Jpeg { format } else { ImageFormat::Png };
        assert_eq!((heat_in(&got), image::guess_format(&file_in(&got)).unwrap()), (vec![[250, 500]], kept));
        assert!(String::from_utf8_lossy(&got).contains(&format!("\"data:{};base64,", kept.to_mime_type())));
        sent.push(picture_in(&got));
    }
    rig.interrupt();
    for (turn, picture) in (2..).zip(sent) {
        let recorded = image::open(rig.session.path(&format!("run/turn_000{turn}.png"))).unwrap();
        assert!(recorded.into_rgb8() == picture, "turn {turn}");
    }
}

#[test]
fn a_picture_that_cannot_be_decoded_passes_through_with_a_warning() {
    let mut rig = Rig::start("");
    let (link, whole) = (rig.session.site.url("/screen.png"), png());
    let damaged = format!("{}AAAAAAAA{}", &whole[..90], &whole[98..]);
    let urls = [
        &damaged,
        "data:image/png;base64,bm90IGEgcGljdHVyZQ==",
        "data:image/png;base64,?",
        &whole[..102],
        &link,
    ];
    for url in urls {
        let body = showing("Look", url);
        assert_eq!(rig.turn(&body, "click(500, 500)"), body.to_string().as_bytes());
    }
    assert_eq!(heat_in(&rig.turn(&asking("At last"), "")), [[500, 500]]);
    for turn in &rig.interrupt()[..urls.len()] {
        assert!(turn["notices"].to_string().contains("as it was") && turn["picture"].is_null(), "{turn}");
    }
    assert_eq!(rig.log().matches("Warning").count(), urls.len());
    assert!(rig.session.site.requests().is_empty());
}

#[test]
fn a_request_with_no_picture_keeps_the_heat_for_the_next() {
    let rig = Rig::start("--coords image");
    rig.turn(&asking("One"), "click(50, 30)");
    let words = json!({"messages": [{"role": "user", "content": "And then?"}]});
    assert_eq!(rig.turn(&words, "click(150, 90)"), words.to_string().as_bytes());
    assert_eq!(heat_in(&rig.turn(&asking("Three"), "")), [[250, 250], [750, 750]]);
    assert_eq!(heat_in(&rig.turn(&asking("Four"), "")), NONE);
}
