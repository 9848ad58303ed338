//! Pictures as image content.

use image::{Rgb, RgbImage};
use serde_json::json;

use super::peer::{Peer, pictures, reply, save_image};
use crate::harness::Session;

fn assert_just_fits(picture: &RgbImage) {
    let (width, height) = picture.dimensions();
    let tokens = width.div_ceil(28) * height.div_ceil(28);
    assert!(width.max(height) <= 1568 && tokens <= 1568, "{width}x{height}");
    assert!(width.max(height) == 1568 || tokens > 1480, "{width}x{height} is smaller than it need be");
}

#[test]
fn a_point_in_a_shrunk_picture_lands_on_what_it_shows() {
    let session = Session::on(
        "<div id=dot style='position: absolute; left: 1380px; top: 850px; width: 10px; height: 10px; background: #00f'></div>
         <div style='height: 4000px'></div>",
    );
    let mut peer = Peer::start(&session, "");
    let saving = json!({"steps": [{"screenshot": {"out": "full.png"}}]});
    for (tool, arguments) in
        [("look", json!({})), ("do", saving), ("look", json!({"zoom": 1.5, "size": "9000x9000"}))]
    {
        let picture = pictures(&peer.call(tool, arguments)).remove(0);
        assert_just_fits(&picture);
        let is_blue =
            |&(_, _, &Rgb([red, green, blue])): &(u32, u32, &Rgb<u8>)| red < 20 && green < 20 && blue > 235;
        let (x, y, _) = picture.enumerate_pixels().find(is_blue).unwrap();
        peer.ok("click", json!({"x": x + 3, "y": y + 3, "space": "image"}));
        assert_eq!(session.seen(), ["dot"]);
    }
    assert_eq!(image::image_dimensions(session.path("full.png")).unwrap(), (1440, 900));
    assert_just_fits(&pictures(&peer.call("do", json!({"steps": [{"screenshot": {"full_page": true}}]})))[0]);

    let shot = |width: u32| json!({"screenshot": {"clip": [0, 0, width, 10]}});
    let failure = json!({"click": {"id": 999_999}});
    let result =
        peer.call("do", json!({"steps": [shot(1), shot(2), {"try": [shot(3)]}, shot(4), shot(5), failure]}));
    assert_eq!(pictures(&result).iter().map(RgbImage::width).collect::<Vec<_>>(), [2, 3, 4, 5]);
    assert_eq!(result["isError"], true);
    assert!(reply(&result)["steps"][0]["note"].as_str().unwrap().contains("not shown"));

    // A later step may put something else in a picture's place.
    let image = peer.ok("look", json!({"size": "50x50"}))["image"].take();
    let next =
        session.path(&format!("home/sessions/test/pictures/{}.png", image["id"].as_u64().unwrap() + 1));
    peer.fails("do", json!({"steps": [shot(9), {"markdown": {"out": next}}]}), "io");
}

#[test]
fn read_image_cuts_shrinks_and_falls_back_to_jpeg() {
    let session = Session::new();
    let mut state = 1u32;
    let noise = RgbImage::from_fn(1300, 1100, |_, _| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        Rgb([state >> 24, state >> 16, state >> 8].map(|it| it as u8))
    });
    noise.save(session.path("noise.png")).unwrap();
    let mut peer = Peer::start(&session, "");
    let whole = peer.call("read_image", json!({"path": "noise.png"}));
    assert_just_fits(&pictures(&whole)[0]);
    assert!(whole["content"][1]["mimeType"] == "image/jpeg" && whole.to_string().len() < 1 << 20);
    let part = pictures(&peer.call("read_image", json!({"path": "noise.png", "region": [7, 9, 30, 20]})));
    assert_eq!(part, [image::imageops::crop_imm(&noise, 7, 9, 30, 20).to_image()]);

    save_image(&session.path("small.png"));
    let small = pictures(&peer.call("read_image", json!({"path": "small.png", "size": "20x20"})));
    assert_eq!(small[0].dimensions(), (20, 15));
    std::fs::write(session.path("notes.png"), "not a picture").unwrap();
    peer.fails("read_image", json!({"path": "notes.png"}), "bad_input");
    peer.fails("read_image", json!({"path": "missing.png"}), "io");
}

#[test]
fn a_file_that_never_opens_holds_up_nothing() {
    let session = Session::new();
    assert!(std::process::Command::new("mkfifo").arg(session.path("pipe.png")).status().unwrap().success());
    let mut peer = Peer::start(&session, "");
    peer.begin("read_image", json!({"path": "pipe.png"}));
    peer.fails("read", json!({}), "no_surface");
    peer.input = None;
    assert!(peer.process.exit().success());
}

#[test]
fn a_screenshot_that_is_saved_as_a_jpeg_is_sent_too() {
    let session = Session::on("<p>Hello</p>");
    let result =
        Peer::start(&session, "").call("do", json!({"steps": [{"screenshot": {"out": "page.jpg"}}]}));
    assert_eq!(result["content"][1]["mimeType"], "image/jpeg", "{}", result["content"][0]);
}
