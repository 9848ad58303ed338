//! One coordinate system through crops, sizes, zooms and scales; and heat.

use image::RgbImage;
use serde_json::{Value, json};

use crate::harness::{OutsideBrowser, Session, picture};

/// Pointer events keep the fractions that clicks round away.
const DOT_PAGE: &str = "<body style='margin:0;height:4000px;width:3000px'>
    <div id=dot style='position:absolute;width:10px;height:10px;background:#f00;pointer-events:none'></div>
    <script>
      const place = (x, y) => {
        // On whole pixels at every zoom, or the browser would paint it beside its own box.
        const length = (at) => `${Math.round(at / dot.currentCSSZoom / 10) * 10}px`;
        Object.assign(dot.style, { left: length(scrollX + x), top: length(scrollY + y) });
      };
      onpointerdown = (e) => {
        const box = dot.getBoundingClientRect();
        saw(`${e.clientX - box.x - box.width / 2} ${e.clientY - box.y - box.height / 2}`);
      };
    </script>";

/// SplitMix64: the cases are random, and the same on every run.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: u64, high: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        low + ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) % (high - low + 1)
    }
}

/// The middle of what is red, as a pixel's index.
fn red_middle(shot: &RgbImage) -> (f64, f64) {
    let (mut total, mut across, mut down) = (0.0, 0.0, 0.0);
    for (x, y, pixel) in shot.enumerate_pixels() {
        let redness = f64::from(pixel[0].saturating_sub(pixel[1]));
        (total, across, down) =
            (total + redness, across + redness * f64::from(x), down + redness * f64::from(y));
    }
    assert!(total > 0.0, "the dot is not in the picture");
    (across / total, down / total)
}

fn dot_is_hit_in_every_space(session: &Session, dice: &mut Dice, setting: &str) {
    let (width, height) = (dice.between(120, 380), dice.between(100, 260));
    let (x, y) = (dice.between(0, 400 - width), dice.between(0, 280 - height));
    let (dot_x, dot_y) = (x + dice.between(16, width - 30), y + dice.between(16, height - 30));
    session.eval(&format!(
        "scrollTo({}, {}); place({dot_x}, {dot_y})",
        dice.between(0, 900),
        dice.between(0, 900)
    ));
    session.ok(&format!("crop {x},{y},{width},{height}"));
    let mut line = ["screenshot", "look --no-focus"][dice.between(0, 1) as usize].to_owned();
    line += ["", " --zoom 2", " --zoom 3.5"][dice.between(0, 2) as usize];
    if dice.between(0, 2) > 0 {
        line += &format!(" --size {}x{}", dice.between(90, 600), dice.between(90, 400));
    }
    let reply = session.ok(&line);
    let shot = picture(&reply);
    let clip: [f64; 4] = serde_json::from_value(reply["image"]["clip"].clone()).unwrap();
    let (across, down) = red_middle(&shot);
    let (last_x, last_y) = (f64::from(shot.width() - 1), f64::from(shot.height() - 1));
    let pixel = clip[2] / f64::from(shot.width());
    let on_surface =
        (clip[0] + (across + 0.5) * pixel, clip[1] + (down + 0.5) * clip[3] / f64::from(shot.height()));
    for (space, (x, y), slack) in [
        ("image", (across.round(), down.round()), pixel),
        ("norm", (across / last_x * 1000.0, down / last_y * 1000.0), pixel),
        // A reply's clip is rounded to whole units.
        ("surface", on_surface, pixel + 1.0),
    ] {
        session.ok(&format!("click --x {x} --y {y} --space {space}"));
        let seen = session.seen();
        let is_close = seen[0].split(' ').all(|miss| miss.parse::<f64>().unwrap().abs() <= slack);
        assert!(is_close, "{setting}, {line}, {space}: missed by {seen:?} with pixels of {pixel}: {reply}");
    }
}

#[test]
fn a_dot_found_in_the_picture_is_hit_at_any_crop_size_zoom_and_scale() {
    let (session, mut dice) = (Session::new(), Dice(7));
    for (scale, css_zoom) in [(1.0, 1.0), (2.0, 1.0), (1.25, 1.0), (1.0, 1.5), (1.25, 0.8)] {
        let page = session.site.page("/", &format!("<style>html {{ zoom: {css_zoom} }}</style>{DOT_PAGE}"));
        session.ok(&format!("open {page} --viewport 801x603 --scale {scale}"));
        assert_eq!(session.eval("devicePixelRatio").as_f64(), Some(scale));
        for _ in 0..5 {
            dot_is_hit_in_every_space(&session, &mut dice, &format!("scale {scale}, CSS zoom {css_zoom}"));
        }
    }
}

#[test]
fn a_dot_is_hit_under_the_browsers_own_zoom() {
    let (session, mut dice) = (Session::new(), Dice(11));
    let level = 1.5_f64.ln() / 1.2_f64.ln();
    let browser = OutsideBrowser::with_preferences(
        "about:blank",
        &json!({"partition": {"default_zoom_level": {"x": level}}}),
    );
    session.ok(&format!(
        "open {} --cdp {} --viewport 1000x700",
        session.site.page("/", DOT_PAGE),
        browser.port
    ));
    assert_eq!(session.eval("Math.round(devicePixelRatio * 100)"), 150);
    for _ in 0..6 {
        dot_is_hit_in_every_space(&session, &mut dice, "browser zoom 150%");
    }
}

#[test]
fn a_dot_and_a_button_are_hit_on_a_pinched_page() {
    let (session, browser) = (Session::new(), OutsideBrowser::start("about:blank"));
    let page = session.site.page(
        "/",
        &format!("{DOT_PAGE}<button id=far style='position:absolute;left:800px;top:560px'>Far</button>"),
    );
    session.ok(&format!("open {page} --cdp {} --viewport 1000x700", browser.port));
    let _pinch = browser.pinch(&page, 2.0);
    session.ok("click --text Far");
    assert_eq!(session.seen()[1], "far");
    assert_eq!(
        session.eval("place(750, 500); [visualViewport.scale, visualViewport.offsetLeft > 0]"),
        json!([2, true])
    );
    for line in ["screenshot", "screenshot --zoom 2"] {
        let (x, y) = red_middle(&picture(&session.ok(line)));
        session.ok(&format!("click --x {x} --y {y} --space image"));
        let seen = session.seen();
        assert!(seen[0].split(' ').all(|miss| miss.parse::<f64>().unwrap().abs() <= 0.5), "{line}: {seen:?}");
    }
}

#[test]
fn a_crop_limits_pictures_and_the_pointer_until_it_is_cleared() {
    let page = "<button id=out>Outside</button><button id=half style='position:absolute;left:0;top:150px;width:120px'>Half in</button>
        <script>onpointerdown = (e) => saw(`${Math.floor(e.clientX)},${Math.floor(e.clientY)}`)</script>";
    let session = Session::on(page);
    session.fails("crop 1400,0,100,100", "bad_input");
    session.ok("crop 100,100,401,201");
    session.ok("click --x 500 --y 500 --space norm");
    assert_eq!(session.seen(), ["300,200"]);
    session.show(page);
    for line in ["screenshot", "look", "screenshot --full-page", "screenshot --clip 0,0,900,900"] {
        assert_eq!(session.ok(line)["image"]["clip"], json!([100, 100, 401, 201]), "{line}");
    }
    for line in [
        "click --x 50 --y 50",
        "hover --x 1001 --y 0 --space norm",
        "drag --from 200,200 --to 900,200",
        "pixel 5,5",
        "screenshot --clip 0,0,9,9",
    ] {
        session.fails(line, "bad_input");
    }
    session.fails("click --text Outside", "denied");
    assert!(session.seen().is_empty());
    session.ok("click --text 'Half in'");
    let seen = session.seen();
    assert!(seen[0].starts_with("11") && seen[1] == "half", "{seen:?}");
    session.ok("crop --clear");
    session.ok("click --text Outside");
    assert_eq!(session.ok("look")["image"]["width"], 1440);
}

#[test]
fn size_keeps_the_shape_and_the_name_picks_the_format() {
    let session = Session::on("<h1>Hello</h1>");
    for (flags, size, format) in [
        ("--size 512x288", (461, 288), image::ImageFormat::Png),
        ("--size 9000x9000 --out a.JPG", (1440, 900), image::ImageFormat::Jpeg),
        ("--size 144x900 --image-format jpeg --quality 40", (144, 90), image::ImageFormat::Jpeg),
    ] {
        let reply = session.ok(&format!("look {flags}"));
        let bytes = std::fs::read(reply["image"]["path"].as_str().unwrap()).unwrap();
        assert_eq!((picture(&reply).dimensions(), image::guess_format(&bytes).unwrap()), (size, format));
    }
    for flags in [
        "--out a.webp",
        "--out a.png --image-format jpeg",
        "--zoom 0",
        "--zoom 99",
        "--size 0x5",
        "--quality 0",
    ] {
        session.fails(&format!("screenshot {flags}"), "bad_input");
    }
}

#[test]
fn zoom_shows_detail_that_the_plain_picture_lacks_and_leaves_the_page_alone() {
    let session = Session::on(
        "<body style='margin:0'><svg width=20 height=20><path d='M4 0h.25v20H4zM4.5 0h.25v20H4.5z' /></svg>
         <script>setTimeout(() => { onresize = () => saw('resize'); onscroll = () => saw('scroll') }, 200)</script>",
    );
    let shot = picture(&session.ok("screenshot --clip 0,0,20,20 --zoom 4"));
    assert_eq!(shot.dimensions(), (80, 80));
    assert_eq!([16, 17, 18, 19].map(|x| shot.get_pixel(x, 40)[0]), [0, 255, 0, 255]);
    assert_eq!(session.seen(), [] as [&str; 0]);
}

const CANVAS: &str = "<body style='margin:0'><canvas id=c width=1440 height=900 style='display:block'></canvas>
    <script>const pen = c.getContext('2d'); const box = (colour, ...sides) => { pen.fillStyle = colour; pen.fillRect(...sides) }</script>";

#[test]
fn focus_on_pixels_follows_what_changed_and_ignores_a_caret() {
    let session = Session::on(CANVAS);
    let look = |drawing: &str| {
        session.eval(drawing);
        let image = session.ok("look --focus pixels")["image"].clone();
        (image["focused"] == true).then(|| image["clip"].clone())
    };
    assert_eq!(look("box('#eee', 0, 0, 1440, 900)"), None);
    assert_eq!(look("box('#000', 100, 100, 1, 18)"), None);
    assert_eq!(
        look("box('#eee', 100, 100, 1, 18); box('#08f', 600, 400, 200, 100)"),
        Some(json!([550, 350, 300, 200]))
    );
    assert_eq!(look("box('#f80', 1400, 0, 40, 30)"), Some(json!([1350, 0, 90, 80])));
    assert_eq!(look("box('#0a0', 100, 100, 900, 600)"), None);
}

#[test]
fn a_pixel_has_its_colour_and_a_canvas_its_own_pixels() {
    let session = Session::new();
    let page = "<body style='margin:0'><canvas id=flat width=40 height=20 style='width:80px;border:5px solid'></canvas><canvas id=gpu width=30 height=30></canvas>
        <script>
          const pen = flat.getContext('2d'); pen.fillStyle = '#123456'; pen.fillRect(0, 0, 20, 20);
          const gl = gpu.getContext('webgl'); gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
          const sha = async (bytes) => [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))].map((it) => it.toString(16).padStart(2, 0)).join('');
        </script>";
    session.ok(&format!("open {}", session.site.page("/", page)));
    let colour = session.ok("pixel 10,10");
    assert_eq!((&colour["color"], &colour["rgb"]), (&json!("#123456"), &json!([18, 52, 86])));

    let flat = session.ok("screenshot --selector '#flat'");
    assert_eq!((picture(&flat).dimensions(), &flat["image"]["clip"]), ((40, 20), &json!([5, 5, 80, 40])));
    assert_eq!(flat["sha256"], session.eval("sha(pen.getImageData(0, 0, 40, 20).data)"));
    assert_eq!(session.ok("pixel 5,5 --space image")["color"], "#123456");
    let gpu = session.ok("screenshot --selector '#gpu'");
    assert_eq!(
        gpu["sha256"],
        session.eval("sha(new Uint8Array(30 * 30 * 4).map((_, at) => at % 2 ? 255 : 0))"),
        "{gpu}"
    );
}

fn heat_at(shot: &RgbImage, x: u32, y: u32) -> u8 {
    255 - shot.get_pixel(x, y)[2]
}

fn hot(session: &Session) -> RgbImage {
    picture(&session.ok("screenshot --heat"))
}

#[test]
fn heat_agrees_with_chromiums_own_gradients() {
    /// In levels of 255, on any channel. Chromium rounds and dithers each blob before it adds them up.
    const TOLERANCE: u8 = 6;
    let session = Session::on(&format!(
        "{CANVAS}<script>box('#fff', 0, 0, 1440, 900); box('#2050a0', 0, 380, 1440, 200)</script>"
    ));
    for line in ["click --x 300 --y 300", "click --x 380 --y 340", "drag --from 800,500 --to 1180,500"] {
        session.ok(line);
    }
    let ours = hot(&session);
    session.eval(
        "const layer = new OffscreenCanvas(1440, 900), heat = layer.getContext('2d'), radius = 900 * 0.22;
         heat.globalCompositeOperation = 'lighter';
         const blob = (x, y, r) => {
           const gradient = heat.createRadialGradient(x, y, 0, x, y, r);
           for (const [at, colour] of [[0, '255,40,0,.88'], [.25, '255,80,0,.7'], [.55, '255,120,0,.35'], [1, '255,120,0,0']]) gradient.addColorStop(at, `rgba(${colour})`);
           heat.fillStyle = gradient; heat.fillRect(0, 0, 1440, 900);
         };
         for (const [x, y] of [[300, 300], [380, 340], [800, 500], [1180, 500]]) blob(x, y, radius);
         for (let along = 0.4 * radius; along < 380; along += 0.4 * radius) blob(800 + along, 500, 0.75 * radius);
         pen.drawImage(layer, 0, 0)",
    );
    let theirs = picture(&session.ok("screenshot"));
    let markers = [(300.0, 300.0), (380.0, 340.0), (800.0, 500.0), (1180.0, 500.0)];
    let mut under_markers = 0;
    for (x, y, pixel) in ours.enumerate_pixels() {
        let apart =
            (0..3).map(|channel| pixel[channel].abs_diff(theirs.get_pixel(x, y)[channel])).max().unwrap();
        let is_marker =
            markers.iter().any(|(mx, my)| (f64::from(x) + 0.5 - mx).hypot(f64::from(y) + 0.5 - my) <= 14.0);
        assert!(is_marker || apart <= TOLERANCE, "{apart} levels apart at {x},{y}");
        under_markers += u32::from(is_marker && pixel.0 == [255; 3]);
    }
    assert!(under_markers > 80, "the markers have {under_markers} white pixels");
}

#[test]
fn heat_adds_up_runs_along_a_drag_and_is_gone_from_the_picture_after_next() {
    let session = Session::on("<body style='height:3000px;user-select:none'>");
    for line in [
        "click --x 200 --y 200",
        "click --x 700 --y 200",
        "click --x 700 --y 200",
        "drag --from 200,700 --to 1200,700",
    ] {
        session.ok(line);
    }
    session.ok("hover --x 1200 --y 200");
    session.fails("click --x 1500 --y 200", "bad_input");
    assert_eq!(heat_at(&picture(&session.ok("screenshot")), 200, 260), 0);
    session.fails("screenshot --heat --out .", "io");
    let shot = hot(&session);
    assert!(heat_at(&shot, 200, 300) > 50 && heat_at(&shot, 700, 300) > heat_at(&shot, 200, 300) + 50);
    assert_eq!(heat_at(&shot, 1200, 200), 0);
    let across_the_drag: Vec<u8> = (400..=1000).step_by(25).map(|x| heat_at(&shot, x, 770)).collect();
    assert!(across_the_drag.iter().all(|&heat| heat > 150), "{across_the_drag:?}");
    assert_eq!(heat_at(&shot, 700, 520), 0);
    assert!(hot(&session).pixels().all(|pixel| pixel.0 == [255; 3]));

    session.ok("click --x 700 --y 700");
    session.ok("scroll down --amount 500");
    let scrolled = hot(&session);
    assert!(heat_at(&scrolled, 700, 240) > 100 && heat_at(&scrolled, 700, 740) == 0);
}

#[test]
fn heat_spares_what_the_click_revealed_and_a_navigation_drops_it() {
    let session = Session::on(
        "<button style='position:fixed;left:400px;top:300px' onclick='menu.hidden = false'>Open</button><a href='/?again'>Again</a>
         <div id=menu hidden style='position:fixed;left:400px;top:340px;width:200px;height:100px;background:#fff'><button>Item</button></div>",
    );
    session.ok("click --text Open");
    let reply: Value = session.ok("look --heat --no-focus");
    let shot = picture(&reply);
    assert!(heat_at(&shot, 420, 260) > 100 && heat_at(&shot, 440, 400) == 0);
    session.ok("click --text Again");
    assert_eq!(heat_at(&hot(&session), 60, 60), 0);
}
