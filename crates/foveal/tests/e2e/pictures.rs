//! `screenshot` and `look`: what the picture holds, and where a point in it lands.

use serde_json::{Value, json};

use crate::harness::{Session, installed, picture};

fn numbers(list: &Value) -> [i64; 4] {
    serde_json::from_value(list.clone()).unwrap()
}

fn legend_parts(reply: &Value) -> (&str, &str) {
    let legend = reply["legend"].as_str().unwrap();
    legend.split_once("Other elements (not shown in screenshot):").unwrap_or((legend, ""))
}

#[test]
fn a_radix_select_is_focused_while_open_and_picked_by_picture_coordinates() {
    let session = Session::serving(installed("test-pages"));
    session.ok(&format!("open {}", session.site.url("/radix-select.html")));
    let first = session.ok("look");
    assert_eq!(
        (&first["image"]["focused"], &first["image"]["clip"]),
        (&json!(false), &json!([0, 0, 1440, 900]))
    );
    assert!(first["legend"].as_str().unwrap().starts_with("FULL VIEW\n"));

    session.ok("click --text Theme");
    let open = session.ok("look");
    let [x, y, width, height] = numbers(&open["image"]["clip"]);
    let expected = session.eval(
        "const [a, b] = ['combobox', 'listbox'].map((role) => document.querySelector(`[role=${role}]`).getBoundingClientRect());
         const [x, y] = [Math.floor(Math.min(a.left, b.left)) - 50, Math.floor(a.top) - 50];
         [x, y, Math.ceil(Math.max(a.right, b.right)) + 50 - x, Math.ceil(b.bottom) + 50 - y]",
    );
    assert_eq!((&open["image"]["focused"], &open["image"]["clip"]), (&json!(true), &expected));
    let shot = picture(&open);
    assert_eq!((i64::from(shot.width()), i64::from(shot.height())), (width, height));
    let (in_view, others) = legend_parts(&open);
    assert!(in_view.starts_with(&format!(
        "FOCUSED VIEW: Zoomed into dropdown area (x:{x} y:{y} w:{width} h:{height})\n"
    )));
    assert!(in_view.contains("] option \"Purple\"") && !in_view.contains("Home"), "{in_view}");
    assert!(others.contains("] link \"Home\""), "{others}");

    // The purple swatch is found in the picture, as a model would find it.
    let swatch = session.eval(
        "const purple = [...document.querySelectorAll('[role=option]')].at(-1);
         const colours = [...purple.querySelectorAll('*')].map((it) => getComputedStyle(it).backgroundColor);
         colours.find((it) => it.startsWith('rgb(')).match(/\\d+/g).map(Number)",
    );
    let swatch: [u8; 3] = serde_json::from_value(swatch).unwrap();
    let (across, down, _) = shot.enumerate_pixels().find(|(_, _, pixel)| pixel.0 == swatch).unwrap();
    session.seen();
    assert_eq!(session.ok(&format!("click --x {across} --y {down} --space image"))["target"]["t"], "Purple");
    assert_eq!(session.seen(), ["page:Theme=Purple"]);
    assert_eq!(session.ok("look")["image"]["focused"], false);
}

#[test]
fn the_region_follows_the_rule() {
    let session = Session::new();
    let three = "<button>A</button><button>B</button><button>C</button>";
    let panel = |place: &str, inside: &str| {
        format!("<div style='position:fixed;background:#eee;{place}'>{inside}</div>")
    };
    for (appears, clip) in [
        (panel("left:300px;top:200px;width:200px;height:100px", three), Some([50, 50, 500, 300])),
        // With the clicked button the region would be most of the viewport.
        (panel("right:0;bottom:0;width:200px;height:100px", three), Some([1190, 750, 250, 150])),
        (
            panel("inset:0", &panel("left:300px;top:200px;width:200px;height:100px", three)),
            Some([50, 50, 500, 300]),
        ),
        (panel("left:300px;top:200px;width:1000px;height:600px", three), None),
        ("<p>One</p><p>Two</p>".to_owned(), None),
    ] {
        session.show(&format!(
            "<button style='position:fixed;left:100px;top:100px' onclick='late.hidden = false'>Open</button><div id=late hidden>{appears}</div>"
        ));
        assert_eq!(session.ok("look")["image"]["focused"], false);
        session.ok("click --text Open");
        session.ok("screenshot");
        let image = session.ok("look")["image"].clone();
        assert_eq!(
            (numbers(&image["clip"]), &image["focused"]),
            (clip.unwrap_or([0, 0, 1440, 900]), &json!(clip.is_some())),
            "{appears}"
        );
        assert_eq!(session.ok("look")["image"]["focused"], false);
    }
}

#[test]
fn scrolling_and_re_rendering_are_not_new_and_no_focus_shows_all() {
    let buttons = "<button>A</button><button>B</button><button>C</button>";
    let session =
        Session::on(&format!("<div id=a>{buttons}</div><div style='margin:1000px 0'>{buttons}</div>"));
    session.ok("look");
    session.eval("a.innerHTML = a.innerHTML");
    assert_eq!(session.ok("look")["image"]["focused"], false);
    session.ok("scroll down");
    assert_eq!(session.ok("look")["image"]["focused"], false);
    session.eval("scrollTo(0, 0); a.innerHTML += a.innerHTML");
    assert_eq!(session.ok("look --no-focus")["image"]["focused"], false);
}

#[test]
fn marks_go_only_on_what_is_not_behind_a_wall_and_spare_its_text() {
    let session = Session::on(
        "<button style='margin:20px'>Behind</button>
         <dialog id=d><button>Save all</button> <a href=#>Help</a><p><input aria-label=Name value=Ada style='caret-color:transparent'></dialog><script>d.showModal()</script>",
    );
    let (plain, marked) = (picture(&session.ok("screenshot")), session.ok("look"));
    let (in_view, others) = legend_parts(&marked);
    assert!(
        in_view.contains("input \"Name\" = \"Ada\"\n")
            && others.contains("button \"Behind\" behind @top-left"),
        "{marked}"
    );
    let marked = picture(&marked);
    let differs_in = |[x, y, width, height]: [i64; 4]| {
        (x..x + width).any(|x| {
            (y..y + height)
                .any(|y| plain.get_pixel(x as u32, y as u32) != marked.get_pixel(x as u32, y as u32))
        })
    };
    assert!(!differs_in([0, 0, 400, 200]));
    assert!(differs_in(numbers(&session.ok("find --roles dialog")["elements"][0]["b"])));
    let words = session.eval(
        "const range = new Range(); range.selectNodeContents(d.querySelector('button'));
         const box = range.getBoundingClientRect(); [box.x, box.y + 2, box.width, box.height - 4].map(Math.round)",
    );
    assert!(!differs_in(numbers(&words)));
}

#[test]
fn a_screenshot_holds_the_region_that_was_asked_for() {
    let session = Session::on(
        "<body style='margin:0;height:3000px'><div id=near style='position:absolute;left:100px;top:300px;width:60px;height:40px;background:#f00'></div>
         <div id=far style='position:absolute;left:10px;top:2500px;width:30px;height:20px;background:#00f'></div><script>scrollTo(0, 200)</script>",
    );
    let (red, blue, white) = ([255, 0, 0], [0, 0, 255], [255; 3]);
    for (flags, clip, (x, y), colour) in [
        ("", [0, 0, 1440, 900], (100, 100), red),
        ("--clip 99,99,20,10", [99, 99, 20, 10], (0, 0), white),
        ("--clip 100,100,20,10", [100, 100, 20, 10], (0, 0), red),
        ("--clip 10,2300,5,5", [10, 2300, 5, 5], (0, 0), blue),
        ("--selector '#near'", [100, 100, 60, 40], (59, 39), red),
        ("--selector '#far'", [10, 2300, 30, 20], (0, 0), blue),
        ("--full-page", [0, -200, 1440, 3000], (10, 2500), blue),
    ] {
        let reply = session.ok(&format!("screenshot {flags} --out 'shots/a b.png'"));
        assert_eq!(
            (numbers(&reply["image"]["clip"]), &reply["image"]["path"]),
            (clip, &json!(session.path("shots/a b.png")))
        );
        let shot = picture(&reply);
        assert_eq!(
            (shot.dimensions(), shot.get_pixel(x, y).0),
            ((clip[2] as u32, clip[3] as u32), colour),
            "{flags}"
        );
    }
    assert_eq!(session.eval("scrollY"), 200);
    session.fails("screenshot --selector div", "ambiguous");
}

#[test]
fn a_picture_comes_although_the_page_is_replaced_while_it_is_taken() {
    // The second is how a window, or someone else's browser, takes its pictures.
    for flags in ["", "--browser-arg --disable-features=CDPScreenshotNewSurface"] {
        let session = Session::new();
        let page = "<p>Again<script>
            if (sessionStorage.left-- > 0) setTimeout(() => location.reload(), 30 + Math.random() * 120);
            else if (sessionStorage.left == -1) document.title = 'Still'</script>";
        session.ok(&format!("open {} {flags}", session.site.page("/", page)));
        session.eval("sessionStorage.left = 30; setTimeout(() => location.reload(), 1000); 0");
        for _ in (0..500).take_while(|_| session.run("assert --title Still --timeout 0").status != 0) {
            assert_eq!(
                session.ok("screenshot --clip 0,0,100,50 --zoom 2 --timeout 30")["image"]["width"],
                200
            );
            assert_eq!(session.ok("screenshot --timeout 30")["image"]["width"], 1440);
        }
        session.ok("wait --title Still");
        assert_eq!(session.eval("[innerWidth, innerHeight, devicePixelRatio]"), json!([1440, 900, 1]));
    }
}

#[test]
fn a_picture_is_never_cut_to_the_measure_of_the_page_before_it() {
    let session = Session::new();
    let page = |colour: &str, height: u32, next: &str| {
        format!(
            "<html style='background: {colour}; height: {height}px'><script>
            if (sessionStorage.left-- > 0) setTimeout(() => location.replace('{next}'), 100 + Math.random() * 200);
            else if (sessionStorage.left == -1) document.title = 'Still'</script>"
        )
    };
    session.site.page("/long", &page("#0f0", 600, "/short"));
    session
        .ok(&format!("open {} --viewport 400x300", session.site.page("/short", &page("#f00", 400, "/long"))));
    session.eval("sessionStorage.left = 30; setTimeout(() => location.reload(), 1000); 0");
    for _ in (0..500).take_while(|_| session.run("assert --title Still --timeout 0").status != 0) {
        let whole = picture(&session.ok("screenshot --full-page --timeout 30"));
        let taken = (whole.get_pixel(200, 150).0, whole.height());
        assert!(![([255, 0, 0], 600), ([0, 255, 0], 400)].contains(&taken), "{taken:?}");
    }
    session.ok("wait --title Still");
    let whole = picture(&session.ok("screenshot --full-page"));
    assert_eq!((whole.get_pixel(200, 150).0, whole.height()), ([255, 0, 0], 400));
}

#[test]
fn points_go_through_the_frame_of_their_picture_until_it_is_stale() {
    let session = Session::on(
        "<body style='height:3000px'><script>onclick = (e) => saw(`${e.clientX},${e.clientY}`)</script>",
    );
    let click = |flags: &str| {
        session.ok(&format!("click {flags}"));
        session.seen().join(" ")
    };
    assert_eq!(click("--x 1000 --y 1000 --space norm"), "1439,899");
    let earlier = session.ok("screenshot --clip 100,200,301,101")["image"]["id"].clone();
    assert_eq!(click("--x 5 --y 6 --space image"), "105,206");
    assert_eq!(click("--x 500 --y 500 --space norm"), "250,250");
    assert_eq!(click("--x 5 --y 6"), "5,6");
    session.fails("click --x 301 --y 6 --space image", "bad_input");
    session.ok("look");
    assert_eq!(click(&format!("--x 5 --y 6 --space image --image {earlier}")), "105,206");
    session.fails("click --x 5 --y 6 --space image --image 999", "not_found");
    session.ok("scroll down");
    session.fails("click --x 5 --y 6 --space image", "stale");
    session.ok("look");
    session.show("Another page");
    session.fails("click --x 5 --y 6 --space norm", "stale");
}
