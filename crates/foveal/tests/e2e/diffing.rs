//! `diff`, and `assert --looks-like`.

use image::{Rgb, RgbImage};
use serde_json::json;

use crate::harness::Session;

fn white_with(boxes: &[[u32; 4]]) -> RgbImage {
    let is_inked = |x, y| {
        boxes.iter().any(|&[left, top, width, height]| {
            (left..left + width).contains(&x) && (top..top + height).contains(&y)
        })
    };
    RgbImage::from_fn(200, 100, |x, y| Rgb([if is_inked(x, y) { 0 } else { 255 }; 3]))
}

#[test]
fn diff_tells_how_much_changed_and_where_with_no_browser() {
    let session = Session::with_own_browser();
    white_with(&[]).save(session.path("a.png")).unwrap();
    white_with(&[[10, 10, 20, 10], [150, 80, 10, 10]]).save(session.path("b.png")).unwrap();
    RgbImage::from_pixel(200, 100, Rgb([252; 3])).save(session.path("faint.png")).unwrap();
    RgbImage::new(50, 50).save(session.path("small.png")).unwrap();
    white_with(&[]).save_with_format(session.path("really-a-jpeg.png"), image::ImageFormat::Jpeg).unwrap();

    let different = session.run("diff a.png b.png --out shown.png --format json");
    let reply = different.json();
    assert_eq!(
        (different.status, &reply["same"], &reply["changed_share"]),
        (1, &json!(false), &json!(0.015))
    );
    assert_eq!(reply["regions"], json!([[10, 10, 20, 10], [150, 80, 10, 10]]));
    let shown = image::open(session.path("shown.png")).unwrap().into_rgb8();
    assert!(
        shown.get_pixel(20, 15)[0] > 200
            && shown.get_pixel(20, 15)[1] < 80
            && shown.get_pixel(100, 50)[1] > 200
    );

    for (line, status) in [
        ("a.png a.png", 0),
        ("a.png really-a-jpeg.png", 0),
        ("a.png faint.png", 0),
        ("a.png faint.png --threshold 0", 1),
        ("a.png b.png --ignore 0,0,40,40", 1),
        ("a.png b.png --ignore 0,0,40,40 --ignore 140,70,30,30", 0),
        ("a.png b.png --max-changed 0.02", 0),
    ] {
        assert_eq!(session.run(&format!("diff {line}")).status, status, "{line}");
    }
    let sizes = session.run("diff a.png small.png");
    assert!(
        sizes.status == 1 && sizes.text.contains("the sizes differ: 200x100 and 50x50"),
        "{}",
        sizes.text
    );
    assert!(session.processes().is_empty());
}

#[test]
fn a_file_that_is_no_whole_image_is_trouble() {
    let session = Session::new();
    white_with(&[[9, 9, 50, 50]]).save(session.path("a.png")).unwrap();
    let whole = std::fs::read(session.path("a.png")).unwrap();
    let huge_gif = [
        b"GIF89a".as_slice(),
        &[0xff, 0xff, 0xff, 0xff, 0, 0, 0],
        b",\0\0\0\0\xff\xff\xff\xff\0\x02\x02\x44\x01\0;",
    ]
    .concat();
    for (name, bytes) in [
        ("text.png", b"hello".as_slice()),
        ("empty.png", &[]),
        ("cut.png", &whole[..whole.len() / 2]),
        ("huge.gif", &huge_gif),
    ] {
        std::fs::write(session.path(name), bytes).unwrap();
    }
    for (second, code) in [
        ("text.png", "bad_input"),
        ("empty.png", "bad_input"),
        ("cut.png", "bad_input"),
        ("/dev/zero", "io"),
        ("huge.gif", "too_large"),
        ("missing.png", "io"),
        (".", "io"),
        ("a.png --out a.png", "bad_input"),
    ] {
        let outcome = session.run(&format!("diff a.png {second} --format json"));
        assert_eq!((outcome.status, &outcome.json()["error"]["code"]), (2, &json!(code)), "{}", outcome.text);
    }
    assert_eq!(std::fs::read(session.path("a.png")).unwrap(), whole);
}

#[test]
fn looks_like_is_a_visual_regression_test_with_masks() {
    let session = Session::on(
        "<h1 id=title>Total 18</h1><p><span id=clock>12:00:00 and a bit</span></p><div id=card style='width:99px'>Card</div>",
    );
    let check = "assert --looks-like base/home.png --mask '#clock' --timeout 0.3";
    assert!(session.fails(check, "assertion_failed")["hint"].as_str().unwrap().contains("--update"));
    assert!(!session.path("base/home.png").exists());
    session.ok(&format!("{check} --update"));
    session.ok("assert --looks-like card.png --selector '#card' --update");
    for time in ["1:00", "11:59:59 and a good deal more"] {
        session.eval(&format!("clock.textContent = '{time}'"));
        assert_eq!(session.ok(check)["same"], true);
    }

    session.eval("title.textContent = 'Total 13'");
    let baseline = std::fs::read(session.path("base/home.png")).unwrap();
    let failed = session.run(&format!("{check} --format json"));
    let reply = failed.json();
    assert_eq!(
        (failed.status, &reply["error"]["code"], reply["regions"].as_array().unwrap().len()),
        (1, &json!("assertion_failed"), 1)
    );
    for evidence in ["actual", "highlighted"] {
        assert_eq!(image::image_dimensions(reply[evidence].as_str().unwrap()).unwrap(), (1440, 900));
    }
    assert_eq!(std::fs::read(session.path("base/home.png")).unwrap(), baseline);
    session.ok(&format!("{check} --mask-text Total"));
    session.ok("assert --looks-like card.png --selector '#card'");
}
