//! `table` on a page.

use serde_json::json;

use crate::harness::Session;

#[test]
fn a_table_is_given_as_rows_and_as_a_file_in_which_no_cell_is_a_formula() {
    let session = Session::on(
        "<table><tr><th>Name<th>Total<tr><td><a href=#>Ann, \"A\"</a><td>-3<tr><td>=1+1<td></table>
         <table><tr><th>Other<tr><td>Tea</table>",
    );
    let table = session.ok("table");
    assert_eq!(table["columns"], json!(["Name", "Total"]));
    assert_eq!(table["rows"], json!([["Ann, \"A\"", "-3"], ["=1+1", ""]]));
    assert_eq!(session.ok("table --range B1:B1")["rows"], json!([["-3"]]));
    assert_eq!(session.ok("table --text Tea")["rows"], json!([["Tea"]]));
    session.ok("table --out rows.csv");
    let written = std::fs::read_to_string(session.path("rows.csv")).unwrap();
    assert_eq!(written, "Name,Total\n\"Ann, \"\"A\"\"\",-3\n'=1+1,\n");
}

/// Draws only the rows in view, and reuses their nodes.
const VIRTUAL_GRID: &str = "<div role=grid style='width: 400px'><div role=row><span role=columnheader>N</span> <span role=columnheader>Kind</span></div>
    <div id=view style='height: 300px; overflow: auto' onscroll='draw()'><div id=rows style='height: 15000px; position: relative'></div></div></div>
    <script>
      rows.innerHTML = '<div role=row style=\"position: absolute; height: 30px\"><span role=gridcell></span> <span role=gridcell></span></div>'.repeat(12);
      const draw = () => [...rows.children].forEach((row, at) => {
        const n = Math.min(Math.floor(view.scrollTop / 30), 488) + at;
        row.style.top = n * 30 + 'px';
        [row.children[0].textContent, row.children[1].textContent] = [Math.floor(n / 3), 'tea'];
      });
      draw();
    </script>";

#[test]
fn a_virtualised_grid_is_read_to_its_end_with_its_equal_rows_and_scrolled_back() {
    let session = Session::on(VIRTUAL_GRID);
    session.eval("view.scrollTop = 900");
    session.ok("table --out rows.json --timeout 60");
    let saved: serde_json::Value =
        serde_json::from_slice(&std::fs::read(session.path("rows.json")).unwrap()).unwrap();
    let rows = Vec::from_iter((0..500).map(|n| [(n / 3).to_string(), "tea".into()]));
    assert_eq!((&saved["columns"], &saved["rows"]), (&json!(["N", "Kind"]), &json!(rows)));
    assert_eq!(session.eval("view.scrollTop"), 900);
}

#[test]
fn a_list_of_cards_is_given_as_rows_with_a_gap_for_what_a_card_lacks() {
    let card = |name: &str, badge: &str, price: &str| {
        format!(
            "<div style='width: 200px; border: 1px solid'><h3>{name}</h3><p style='height: 20px'>{badge}</p><p>{price}</p><button>Buy</button></div>"
        )
    };
    let cards = [card("Sencha", "New", "$4"), card("Assam", "", "$3"), card("Oolong", "Sale", "$6")].concat();
    let session = Session::on(&format!(
        "<nav><a href=#>Home</a> <a href=#>Shop</a></nav><h1>Teas</h1><div style='display: flex'>{cards}</div>"
    ));
    let rows =
        json!([["Sencha", "New", "$4", "Buy"], ["Assam", "", "$3", "Buy"], ["Oolong", "Sale", "$6", "Buy"]]);
    for line in ["table", "table --text Assam", "table --text Teas"] {
        assert_eq!(session.ok(line)["rows"], rows, "{line}");
    }
}

#[test]
fn linked_cards_that_load_as_the_page_scrolls_are_read_to_their_end() {
    let session = Session::on(
        "<main id=list></main><script>
           let count = 0, timer;
           const more = () => { for (let n = 0; n < 20 && count < 60; n++) list.insertAdjacentHTML('beforeend',
             `<a href=# style='display: block; height: 90px'><h3>Tea ${++count}</h3><p>$${count * 2}</p></a>`) };
           onscroll = () => { clearTimeout(timer); if (scrollY + innerHeight > list.offsetHeight - 50) timer = setTimeout(more, 200) };
           more();
         </script>",
    );
    assert_eq!(
        session.ok("table")["rows"],
        json!(Vec::from_iter((1..=60).map(|n| [format!("Tea {n}"), format!("${}", n * 2)])))
    );
    assert_eq!(session.eval("scrollY"), 0);
}

#[test]
fn headings_that_are_links_or_a_tick_box_name_their_columns() {
    let session = Session::on(
        "<table><thead><tr><th><input type=checkbox aria-label='Select all'><th><a href=#>Name</a><th><a href=#>Role</a></thead>
         <tr><td><input type=checkbox aria-label=Select><td>Ada<td>Admin
         <tr><td><input type=checkbox aria-label=Select><td>Grace<td>Editor</table>",
    );
    let reply = session.ok("table");
    assert_eq!(reply["columns"], json!(["Select all", "Name", "Role"]));
    assert_eq!(
        [&reply["rows"][0][1], &reply["rows"][1][2], &reply["rows"][2]],
        [&json!("Ada"), &json!("Editor"), &json!(null)]
    );
}

#[test]
fn a_long_table_is_read_to_its_end_however_the_page_learns_of_scrolling() {
    let session = Session::new();
    for watcher in [
        "add(80)",
        "add(80); for (const row of rows.children) row.style.contentVisibility = 'auto'",
        "box.onscrollend = more",
        "document.addEventListener('scroll', more, true)",
        "(function look() { more(); requestAnimationFrame(look) })()",
    ] {
        session.show(&format!(
            "<div id=box style='height: 300px; overflow: auto'><div id=rows role=table></div></div><script>
               let count = 0;
               const add = (most) => {{ while (most-- && count < 120) rows.insertAdjacentHTML('beforeend',
                 `<div role=row style='display: flex; gap: 20px; height: 30px'><div role=cell>${{++count}}</div><div role=cell>tea</div></div>`) }};
               const more = () => box.scrollTop + 320 > box.scrollHeight && add(40);
               add(40); {watcher}
             </script>"
        ));
        let rows = Vec::from_iter((1..=120).map(|n| [n.to_string(), "tea".into()]));
        assert_eq!(session.ok("table")["rows"], json!(rows), "{watcher}");
    }
}

#[test]
fn headings_that_follow_the_wheel_late_are_all_given() {
    let cells = |tag: &str, end: &str| String::from_iter(('A'..='L').map(|it| format!("<{tag}>{it}{end}")));
    let session = Session::on(&format!(
        "<style>div {{ width: 900px }} table {{ width: 2400px; table-layout: fixed }} td {{ height: 60px }}</style>
        <div id=headings style='overflow: hidden'><table><thead><tr>{}</table></div>
        <div style='overflow: auto; height: 200px' onscroll='setTimeout(() => headings.scrollLeft = this.scrollLeft, 200)'>
        <table>{}</table></div>",
        cells("th", ""),
        String::from_iter((1..=6).map(|row| format!("<tr>{}", cells("td", &row.to_string())))),
    ));
    let table = session.ok("table --timeout 60");
    assert_eq!(table["columns"], json!(Vec::from_iter('A'..='L')), "{table}");
}
