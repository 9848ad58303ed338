//! Canvases and images in a page.

use super::{orders, with_model};
use crate::harness::model::ScriptedModel;
use crate::harness::{Session, each};

/// A page with a button of its own, and a canvas on which `script` draws with `pen`.
fn beside_a_button(script: &str) -> String {
    format!(
        "<button onclick=\"seen.push('button')\">Refresh</button><br><canvas width=500 height=200></canvas>
         <script>window.seen = []; const canvas = document.querySelector('canvas'), pen = canvas.getContext('2d');
         canvas.onclick = (event) => seen.push(`${{Math.floor(event.offsetX / 100)}},${{Math.floor(event.offsetY / 50)}}`);
         pen.font = '16px sans-serif'; {script}</script>"
    )
}

#[test]
fn a_dialog_on_a_canvas_walls_off_its_twin_at_any_scale() {
    for scale in [1, 2] {
        let session = with_model(Session::new());
        session.ok(&format!("open --scale {scale} {}", session.site.page("/", &orders())));
        let behind = session.id_of("--text Save --exact");
        assert_eq!(session.ok("click --text New")["target"]["ocr"], true);
        session.fails(&format!("click --id {behind}"), "covered");
        assert_eq!(session.ok("type --target Name --text 'Tea 42'")["value"], "Tea 42");
        session.ok("action --text 'Gift wrap' --action check");
        assert!(session.ok("click --text Save")["auto_scoped"].as_str().unwrap().starts_with("dialog"));
        session.ok(&format!("click --id {behind}"));
        assert_eq!(session.seen(), ["Saved: Tea 42, wrapped", "The list was saved"]);
    }
}

#[test]
fn a_field_that_cuts_its_text_is_a_mismatch() {
    let session = with_model(Session::new());
    session.show(&orders());
    session.ok("click --text New");
    session.fails("type --target Name --text 'a name of 25 letters here'", "value_mismatch");
}

#[test]
fn an_id_follows_its_row_through_a_scroll() {
    let session = with_model(Session::new());
    session.show(&orders());
    let [first, third] =
        ["Green", "Rooibos"].map(|row| session.id_of(&format!("--text Delete --near {row}")));
    session.ok("scroll down --text Rooibos");
    session.fails(&format!("click --id {first}"), "stale");
    session.ok(&format!("click --id {third}"));
    session.ok("click --text Delete --row Mint");
    assert_eq!(session.seen(), ["Deleted Rooibos", "Deleted Mint"]);
    assert_eq!(session.ok("assert --text 'Green tea' --gone")["verified"], false);
}

#[test]
fn a_chart_is_not_read_until_a_name_is_missed() {
    let mut session = with_model(Session::new());
    session.variables.push(("FOVEAL_LOG".into(), "debug".into()));
    let reads_pixels = |line: &str| {
        session
            .command(line)
            .output()
            .map(|it| String::from_utf8_lossy(&it.stderr).contains("lines are new"))
            .unwrap()
    };
    let page = session.site.page("/", &beside_a_button("pen.fillText('Revenue and Costs', 130, 80)"));
    assert!(!reads_pixels(&format!("open {page}")) && !reads_pixels("click --text Refresh"));
    assert!(!reads_pixels("click --text Costs --ocr never"));
    assert!(reads_pixels("click --text Costs"));
    assert_eq!(session.seen(), ["button", "2,1"]);
}

#[test]
fn letters_that_look_alike_are_forgiven_and_a_digit_or_a_negation_is_not() {
    let session = with_model(Session::new());
    let texts = "['lmport', 'Room 101', \"Don't Save\", 'Unfollow'].forEach((it, row) => pen.fillText(it, 10, 30 + row * 50))";
    session.show(&beside_a_button(&format!("pen.font = '20px DejaVu Serif'; {texts}")));
    assert_eq!(session.ok("click --text Import")["match"], "ocr");
    for name in ["'Room l0l'", "'Room 1O1'", "'Room 10'", "Save", "follow"] {
        session.fails(&format!("click --text {name}"), "not_found");
    }
    assert_eq!(session.seen(), ["0,0"]);
}

#[test]
fn a_digit_that_may_be_either_of_two_is_refused() {
    let session = with_model(Session::new());
    // From one label to the next, a smudge closes more of the 3 into an 8.
    let label = |at: u8| format!("Gate{}", char::from(b'A' + at));
    let draw = |at: u8| {
        let (x, y, label) = (10 + i32::from(at) % 4 * 120, 25 + at / 4 * 30, label(at));
        let share = 0.25 + f64::from(at) / 60.0;
        format!(
            "pen.globalAlpha = 1; pen.fillText('{label} ', {x}, {y});
             pen.globalAlpha = {share}; pen.fillText('8', {x} + 52, {y});
             pen.globalAlpha = 1 - {share}; pen.fillText('3', {x} + 52, {y});"
        )
    };
    session.show(&beside_a_button(&String::from_iter((0..24).map(draw))));
    let names = (0..24).flat_map(|at| [3, 8].map(|digit| format!("{} {digit}", label(at))));
    let mut errors =
        names.map(|it| session.run(&format!("hover --format json --text '{it}'")).json()["error"].clone());
    let refusal = errors.find(|it| it["code"] == "ambiguous").unwrap();
    assert!(
        refusal["message"].as_str().unwrap().contains("misread") && refusal["candidates"][0]["ocr"] == true,
        "{refusal}"
    );
}

#[test]
fn an_image_is_read_only_on_request_and_so_is_text_on_a_photograph() {
    let session = with_model(Session::new());
    session.show(&beside_a_button(
        "for (let at = 0; at < 25000; at++) {
           pen.fillStyle = `rgb(${at * 37 % 90}, ${at * 53 % 110}, ${at * 71 % 130})`;
           pen.fillRect(at % 250 * 2, Math.floor(at / 250) * 2, 2, 2);
         }
         pen.fillStyle = '#fff'; pen.font = 'bold 32px sans-serif'; pen.fillText('Summer sale', 120, 110);
         canvas.replaceWith(Object.assign(new Image(), { src: canvas.toDataURL(), alt: 'Banner' }));",
    ));
    session.fails("find --text 'Summer sale'", "not_found");
    assert_eq!(each(&session.ok("find --text 'Summer sale' --ocr always")["elements"], "t"), ["Summer sale"]);
}

#[test]
fn what_the_page_lays_over_a_canvas_is_not_read_twice() {
    let session = with_model(Session::new());
    let page = beside_a_button("pen.fillText('Drawn', 10, 30); pen.fillText('Hidden', 10, 130)");
    session.show(&format!("{page}<p style='position: absolute; top: 110px; left: 0; padding: 20px 60px; background: #eee'>Laid over"));
    let texts = each(&session.ok("read")["elements"], "t");
    assert_eq!(Vec::from_iter(texts.iter().filter(|it| !it.is_empty())), ["Refresh", "Drawn", "Laid over"]);
}

#[test]
fn choose_mode_offers_what_is_drawn() {
    let session = with_model(Session::new());
    session.show(&orders());
    let model = ScriptedModel::with(|number, asked| match number {
        1 => format!(
            "click {}",
            asked.latest().lines().find(|it| it.contains("\"New")).unwrap().split_once(' ').unwrap().1
        ),
        2 => "type \"Name\" \"Tea\"".into(),
        3 => "click \"Save\"".into(),
        _ => "done".into(),
    });
    session.ok(&format!("run Order --mode choose {}", model.flags()));
    assert!(session.seen()[0].starts_with("Saved: Tea"));
}
