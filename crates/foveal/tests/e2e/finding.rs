//! Whatever a person sees can be found by its name, and a name or an id never leads to the wrong element.

use crate::harness::{Session, each};

#[test]
fn an_id_is_stale_once_its_node_shows_another_row() {
    let session = Session::on(
        r#"<table id=people></table><div id=cards></div><div id=links></div><p id=clock>1</p>
        <button onclick="this.textContent = this.textContent == 'Play' ? 'Pause' : 'Play'">Play</button>
        <script>
          people.innerHTML = "<tr><td><td><td><button>Delete</button>".repeat(3);
          cards.innerHTML = "<div><b></b> <button>Open</button></div>".repeat(3);
          links.innerHTML = "<a href=# style=display:block></a>".repeat(3);
          function draw(names, state) {
            names.forEach((name, at) => {
              const [cell, other] = people.rows[at].cells;
              [cell.textContent, other.textContent] = [name, `${state} ${at}`];
              cards.children[at].firstChild.textContent = `Card of ${name}`;
              links.children[at].textContent = `Mail ${name}`;
            });
          }
          draw(["Alice", "Bob", "Carol"], "Waiting");
        </script>"#,
    );
    let ids = ["Delete", "Open", "'Mail Alice'"].map(|name| session.id_of(&format!("--text {name}")));
    let play = session.id_of("--text Play");
    session.eval("draw(['Alice', 'Bob', 'Carol'], 'Done')");
    for id in ids.into_iter().chain([play, play]) {
        session.ok(&format!("click --id {id}"));
    }
    session.eval("seen.length = 0; draw(['Zed', 'Alice', 'Bob'], 'Done')");
    for id in ids {
        session.fails(&format!("click --id {id}"), "stale");
    }
    let delete = session.id_of("--text Delete --row Alice");
    session.eval("draw(['Row 17', 'Row 18', 'Row 19'], 'Done')");
    session.fails(&format!("click --id {delete}"), "stale");
    let delete = session.id_of("--text Delete --row 'Row 18'");
    session.eval("draw(['Row 42', 'Row 43', 'Row 44'], 'Done')");
    session.fails(&format!("click --id {delete}"), "stale");
    assert!(session.seen().is_empty());
}

#[test]
fn a_docked_panel_is_no_wall_and_an_exact_name_in_view_beats_a_part_in_front() {
    let session = Session::on(
        r#"<style>div { position: absolute; background: white }</style>
        <button id=file>File</button> <button onclick="pane.hidden = false; cell.focus()">New</button>
        <button id=write onclick="note.hidden = false; subject.focus()">Write</button> <button id=send>Send</button>
        <div style="inset:60px 0 0 200px"><p style="margin:100px">Nothing is open</p>
          <div id=pane style="inset:5px" hidden><button>Run</button><textarea id=cell></textarea></div></div>
        <p style="margin-top:200px">Under the note</p>
        <div id=note role=dialog style="left:0;top:200px;height:200px;z-index:1" hidden>
          <input id=subject><button id=later>Send later</button><button>Write more</button></div>"#,
    );
    assert!(session.ok("click --text New")["changes"]["overlay"].is_null());
    session.ok("click --text File");
    session.ok("click --text Write");
    session.fails("click --text File", "not_found");
    session.ok("click --text Send");
    session.ok("click --text Write");
    assert_eq!(session.seen(), ["file", "write", "later", "write"]);
}

#[test]
fn controls_that_are_hidden_behind_their_drawing_are_found() {
    let session = Session::on(
        r#"<style>
          .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
          .mark { display: inline-block; width: 20px; height: 16px; background: grey }
          #dot::before { content: ""; position: absolute; width: 20px; height: 20px; background: red }
        </style>
        <label><span class=unseen><input type=checkbox role=switch id=wrap></span><i class=mark></i>Wrap</label>
        <label><span class=unseen><input type=radio id=large></span><i class=mark></i>Large</label>
        <div class=mark style=position:relative><div class=unseen><input type=range id=level aria-label=Level></div></div>
        <div style="height:0;overflow:hidden"><input type=range aria-label=Folded></div>
        <iframe tabindex=0 srcdoc="<textarea placeholder=Body></textarea>"></iframe>
        <p><a id=contents href=# style=display:contents>Contents</a></p>
        <div style="position:relative;height:40px"><a id=parts href=#><i style=position:absolute>Parts</i></a></div>
        <div style="height:40px"><span id=dot role=button aria-label=Dot style="position:absolute"></span></div>
        <p><button id=hyphen>Re‑send e–mail</button></p>"#,
    );
    for (name, value) in [("Wrap", "true"), ("Large", "true"), ("Level", "35"), ("Body", "hi")] {
        session.ok(&format!("set-value --text {name} --value {value}"));
    }
    let held =
        session.eval("[wrap.checked, large.checked, level.value, frames[0].document.activeElement.value]");
    assert_eq!(held, serde_json::json!([true, true, "35", "hi"]));
    session.fails("find --text Folded", "not_found");
    session.seen();
    for name in ["Contents", "Parts", "Dot", "'Re-send e-mail'"] {
        session.ok(&format!("click --text {name}"));
    }
    assert_eq!(session.seen(), ["contents", "parts", "dot", "hyphen"]);
}

#[test]
fn the_parts_of_a_picture_are_found() {
    let session = Session::on(
        r##"<img usemap="#plan" width=200 height=100 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=plan><area id=hall href=# alt=Hall coords="0,0,50,100">
          <area id=stairs href=# alt=Stairs shape=poly coords="60,0,200,0,200,100,190,100,190,10,60,10"></map>
        <svg role=img aria-label=Sales width=300 height=100>
          <rect id=march x=10 y=10 width=40 height=80><title>March</title></rect>
          <circle id=ring cx=150 cy=50 r=40 fill=none stroke=red stroke-width=2 aria-label=Goal /></svg>
        <canvas width=300 height=90>Your browser cannot draw this
          <table><tr><th>sku<th>stock<tr><td>A3<td>31</table><button onclick="saw('zoom')">Zoom</button></canvas>"##,
    );
    for name in ["Hall", "Stairs", "March", "Goal", "Zoom"] {
        session.ok(&format!("click --text {name}"));
    }
    assert_eq!(session.seen(), ["hall", "stairs", "march", "ring", "zoom"]);
    let shown = session.run("read").text;
    assert!(shown.contains("A3 | 31") && !shown.contains("cannot draw"), "{shown}");
    assert_eq!(session.fails("click --text A3", "unsupported")["acted"], "no");
}

#[test]
fn an_application_on_a_canvas_is_asked_for_its_controls() {
    let session = Session::on(
        r#"<div id=ask role=button aria-label="Enable accessibility" style="position:absolute;left:-1px;top:-1px;width:1px;height:1px"></div>
        <div id=host style="position:relative;width:400px"><canvas width=400></canvas></div>
        <script>
          ask.onclick = () => {
            ask.remove();
            host.insertAdjacentHTML("beforeend", `<div style="position:absolute;inset:0;z-index:2"></div>
              <div role=button style="position:absolute;left:10px;top:10px;width:70px;color:transparent">Add</div>`);
          };
          host.onpointerup = (event) => event.offsetX < 80 && event.offsetY < 40 && saw("added");
        </script>"#,
    );
    let shown = session.ok("read");
    assert!(
        shown["note"].is_string() && each(&shown["elements"], "d").contains(&"Enable accessibility".into()),
        "{shown}"
    );
    session.ok("click --text Add");
    assert!(session.seen().contains(&"added".to_owned()));
}

#[test]
fn a_field_is_named_by_the_label_that_stands_above_it() {
    let session = Session::on(
        r#"<div style="display:grid;grid-template-columns:200px 200px">
          <span>City</span><span>Street</span><input id=city><input id=street></div>
        <div>Email</div><div>We never show it to anyone.</div><input id=email>
        <h2>Story</h2><div><button>B</button><button>Link</button></div>
        <div id=story contenteditable style="height:50px;border:1px solid"></div>"#,
    );
    for name in ["City", "Street", "Email", "Story"] {
        session.enter(&format!("--target {name}"), name);
    }
    let held = session.eval("[city.value, street.value, email.value, story.textContent]");
    assert_eq!(held, serde_json::json!(["City", "Street", "Email", "Story"]));
}

#[test]
fn a_row_is_scrolled_into_the_gap_between_sticky_bars() {
    let rows = String::from_iter((1..60).map(|n| format!("<div><button id=line{n}>Line {n}</button></div>")));
    let session = Session::on(&format!(
        r#"<div style="height:340px;overflow:auto"><div style="position:sticky;top:0;height:200px;background:#ccd">Order</div>
        {rows}<div style="position:sticky;bottom:0;height:60px;background:#cdc">Totals</div></div>"#
    ));
    session.ok("click --text 'Line 40'");
    session.ok("assert --text 'Line 37'");
    assert_eq!(session.seen(), ["line40"]);
}

#[test]
fn a_check_sees_any_word_of_a_button_and_nothing_under_a_cover() {
    let session = Session::on(
        r#"<style>.cover { position: absolute; inset: 0; background: white }</style>
        <button>Python 3 | Idle</button>
        <div style=position:relative>Paid in full<div class=cover style=pointer-events:none></div></div>
        <div style=position:relative>Dimmed<div class=cover style=background:#0005></div></div>
        <div style=position:relative><div class=cover></div><b style=position:relative>On top</b></div>
        <div style="position:relative;margin-top:3000px">Far down<div class=cover></div></div>"#,
    );
    for name in ["Idle", "Dimmed", "'On top'"] {
        session.ok(&format!("assert --text {name}"));
    }
    for check in ["Idle --gone", "'Paid in full'", "'Far down'"] {
        session.fails(&format!("assert --text {check} --timeout 0.1"), "assertion_failed");
    }
    session.fails("click --text Idle", "not_found");
}

#[test]
fn an_id_is_stale_in_a_grid_that_has_no_wrappers_for_its_rows() {
    let session = Session::on(
        r#"<button onclick="[a.textContent, b.textContent] = [b.textContent, a.textContent]">Sort</button>
        <div style="display:grid;grid-template-columns:200px 100px"><span id=a>Ann</span><button>Delete</button><span id=b>Bob</span><button>Delete</button></div>"#,
    );
    let id = session.id_of("--text Delete --nth 1");
    session.ok("click --text Sort");
    session.fails(&format!("click --id {id}"), "stale");
}

#[test]
fn text_under_an_opaque_pseudo_element_passes_no_check() {
    let session = Session::on(
        "<style>div { position: relative } div::after { content: ''; position: absolute; inset: 0; background: #ccc }</style>
        <div><p>Order shipped</p></div><div>Refund sent</div><div><p style='position:relative;z-index:1'>Raised</p></div>",
    );
    for text in ["Order shipped", "Refund sent"] {
        session.fails(&format!("assert --text '{text}' --timeout 0.2"), "assertion_failed");
    }
    session.ok("assert --text Raised");
}

#[test]
fn the_last_row_keeps_its_ids_when_the_others_go() {
    let row = |name: &str| {
        format!("<div><span>{name}</span> <button onclick='parentNode.remove()'>Delete</button></div>")
    };
    let session = Session::on(&format!("<h1>People</h1><div>{}{}</div>", row("Ann"), row("Bob")));
    let ids = [1, 2].map(|nth| session.id_of(&format!("--text Delete --nth {nth}")));
    for id in ids {
        session.ok(&format!("click --id {id}"));
    }
}
