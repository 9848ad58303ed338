//! `drag`, by what the page made of it.

use serde_json::json;

use crate::harness::{Session, installed};

#[test]
fn a_canvas_gets_a_whole_stroke_in_any_space() {
    let session = Session::on(
        "<body style='margin:0'><canvas width=800 height=600></canvas><script>
           let moves = 0;
           onpointerdown = (e) => { moves = 0; saw(`down ${Math.floor(e.clientX)},${Math.floor(e.clientY)} ${e.isTrusted}`) };
           onpointermove = (e) => moves += e.buttons;
           onpointerup = (e) => saw(`up ${Math.floor(e.clientX)},${Math.floor(e.clientY)} ${moves > 5}`);
         </script>",
    );
    session.ok("screenshot --clip 100,100,401,201");
    for flags in [
        "--from 100,100 --to 300,200",
        "--from 0,0 --to 200,100 --space image",
        "--from 0,0 --to 500,500 --space norm",
    ] {
        session.ok(&format!("drag {flags}"));
        assert_eq!(session.seen(), ["down 100,100 true", "up 300,200 true"], "{flags}");
    }
    for flags in [
        "--from 0,0 --to 401,0 --space image",
        "--from 5,5",
        "--from 5 --to 6,6",
        "--from 5,5 --from-text A --to 6,6",
    ] {
        session.fails(&format!("drag {flags}"), "bad_input");
    }
    session.fails("drag --from 5,5 --to-text Nowhere", "not_found");
    assert!(session.seen().is_empty());
}

#[test]
fn a_slider_follows_the_drag() {
    let session = Session::on(
        "<body style='margin:0'><input id=level type=range aria-label=Level style='width:416px;margin:0;display:block'>",
    );
    session.ok("drag --from-text Level --to 308,8");
    assert_eq!(session.eval("level.value"), "75");
}

#[test]
fn html_drag_and_drop_carries_its_data_even_to_a_zone_out_of_view() {
    let zone = |name: &str| {
        format!(
            "<div style='height:90px;margin-bottom:1500px' ondragover='return false' ondrop='saw(`{name} ${{event.dataTransfer.getData(`text`)}}`)'>{name}</div>"
        )
    };
    let session = Session::on(&format!(
        "<div draggable=true ondragstart='event.dataTransfer.setData(`text`, `parcel`)'>Parcel</div>{}{}",
        zone("Near"),
        zone("Far")
    ));
    for name in ["Near", "Far"] {
        session.ok(&format!("drag --from-text Parcel --to-text {name}"));
        assert_eq!(session.seen(), [format!("{name} parcel")]);
    }
}

#[test]
fn sortable_lists_and_a_drawn_slider_from_libraries_follow_the_drag() {
    let session = Session::serving(installed("test-pages"));
    session.ok(&format!("open {}", session.site.url("/dragging.html")));
    let order =
        |list: &str| session.eval(&format!("[...{list}.children].map((it) => it.textContent).join(' ')"));
    let reply = session.ok("drag --from-text Ant --to-text Cat");
    assert_eq!((order("animals"), reply["note"].clone()), (json!("Bee Cat Ant Dog"), json!(null)));
    session.ok(&format!(
        "drag --from-id {} --to-id {}",
        session.id_of("--text Dog"),
        session.id_of("--text Bee")
    ));
    assert_eq!(order("animals"), "Dog Bee Cat Ant");
    session.ok("drag --from-text Fig --to-text Lime");
    assert_eq!(order("fruit"), "Kiwi Lime Fig Pear");
    session.ok("drag --from-selector '#slider span' --to-selector '#slider'");
    assert_eq!(session.eval("values.slider"), 5);
}

#[test]
fn a_press_is_held_and_a_drag_follows_a_path_with_keys_down() {
    let session = Session::on(
        r#"<button style="position:fixed;left:600px" onpointerdown="this.timer = setTimeout(() => saw('held'), 400)"
          onpointerup="clearTimeout(this.timer)">Archive</button>
        <script>
          const path = [];
          onmousemove = (event) => event.buttons && path.push(`${event.x},${event.y} ${event.shiftKey}`);
          onkeydown = onkeyup = (event) => saw(`${event.type} ${event.key}`);
        </script>"#,
    );
    session.ok("click --text Archive");
    session.ok("click --text Archive --hold 0.6");
    assert_eq!(session.seen(), ["held"]);
    session.fails("click --text Archive --hold 1000", "bad_input");

    session.ok("drag --from 20,20 --via 300,20 --via 300,200 --to 20,200 --modifiers Shift");
    let corners = session.eval("path.filter((it) => /^(300|20),(20|200) /.test(it))");
    assert_eq!(corners, serde_json::json!(["300,20 true", "300,200 true", "20,200 true", "20,200 true"]));
    assert_eq!(session.seen(), ["keydown Shift", "keyup Shift"]);
}
