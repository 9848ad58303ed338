//! `--near` and `--row` reach the match that goes with a text, and never its neighbour's.

use crate::harness::Session;

/// Each page has buttons named Go, with ids. A case is the text, and the id or else the error.
#[test]
fn near_stays_in_the_row_card_or_section_of_its_text() {
    let card =
        |name: &str, rest: &str| format!("<div style='width: 200px'><h3>{name}</h3><p>$5</p>{rest}</div>");
    let cards = [
        card("Pot", "<button id=pot>Go</button>"),
        card("Cup", "<i>Sold out</i>"),
        card("Jug", "<button id=jug>Go</button>"),
    ];
    let split = |name: &str| {
        format!(
            "<div><div><b>{name}</b><p>About {name}</div><div><button id={name}>Go</button> <button>Stop</button></div></div>"
        )
    };
    let story = |name: &str| {
        format!("<tr><td>1.<td><a href=#>{name}</a><tr><td><td>12 points <button id={name}>Go</button>")
    };
    let pages: [(String, &[(&str, &str)]); 10] = [
        (
            "<table><tr><td>New<td>Ada<td><tr><td><td>Bob<td><button id=bob>Go</button></table>".into(),
            &[("Ada", "not_found")],
        ),
        (
            "<table><tr><td>Ada<td>Owner<td><tr><td>Bob<td>Member<td><button id=bob>Go</button></table>".into(),
            &[("Ada", "not_found"), ("Bob", "bob")],
        ),
        (
            "<ul><li><b>Ada</b><p>Owner<li>Bob <button id=bob>Go</button><li>Cy <button id=cy>Go</button></ul>".into(),
            &[("Ada", "not_found"), ("Cy", "cy")],
        ),
        (cards.concat(), &[("Cup", "not_found"), ("Jug", "jug")]),
        (format!("<div style='display: flex'>{}</div>", cards.concat()), &[("Cup", "not_found"), ("Pot", "pot")]),
        (split("a") + &split("b"), &[("About a", "a"), ("About b", "b")]),
        (format!("<table>{}{}</table>", story("first"), story("second")), &[("first", "first"), ("second", "second")]),
        (
            "<h2>Billing</h2><button id=bill>Go</button><h2>Shipping</h2><p>Where to?<h3>Home</h3><button id=ship>Go</button><h2>Notes</h2>".into(),
            &[("Billing", "bill"), ("Shipping", "ship"), ("Notes", "not_found")],
        ),
        ("<button id=a>Go</button><p>Between</p><button id=b>Go</button>".into(), &[("Between", "ambiguous")]),
        ("Ada <button id=a>Go</button><br>Bob <button id=b>Go</button>".into(), &[("Ada", "a"), ("Bob", "b")]),
    ];
    let session = Session::new();
    for (html, cases) in pages {
        session.show(&html);
        for &(near, outcome) in cases {
            let reply = session.run(&format!("click --text Go --near '{near}' --format json")).json();
            let seen = session.seen().concat();
            assert_eq!(reply["error"]["code"].as_str().unwrap_or(&seen), outcome, "{near} in {html}");
            assert_eq!(reply["ok"], !seen.is_empty());
        }
    }
}

#[test]
fn a_grid_with_a_pinned_column_has_whole_rows_and_says_that_it_has_more() {
    let side = |left: u32, column: u32, cell: &dyn Fn(u32) -> String| {
        let row = |at: u32| {
            format!(
                "<div role=row aria-rowindex={at} style='position: absolute; top: {}px; left: {left}px; width: 200px; height: 30px'>
                 <div role=gridcell aria-colindex={column}>{}</div></div>",
                at * 30,
                cell(at)
            )
        };
        format!("<div role=rowgroup>{}</div>", [3, 1, 2].map(row).concat())
    };
    let refund = |at| if at == 2 { "None".into() } else { format!("<button id=r{at}>Refund</button>") };
    let session = Session::on(&format!(
        "<div role=grid aria-rowcount=500 style='position: relative; height: 150px'>{}{}</div>",
        side(0, 1, &|at| format!("ORD-{at}")),
        side(200, 2, &refund)
    ));
    for flag in ["--row", "--near"] {
        session.ok(&format!("click --text Refund {flag} ORD-3"));
        session.fails(&format!("click --text Refund {flag} ORD-2"), "not_found");
        assert_eq!(session.seen(), ["r3"]);
    }
    assert_eq!(session.ok("assert --text ORD-300 --gone")["verified"], false);
    let reply = session.ok("markdown");
    let lines: Vec<_> =
        reply["markdown"].as_str().unwrap().lines().skip(2).map(foveal_core::text::one_line).collect();
    assert_eq!(lines, ["| ORD-1 | Refund |", "| ORD-2 | None |", "| ORD-3 | Refund |"]);
    assert!(reply["note"].as_str().unwrap().contains("more rows"));
}

#[test]
fn a_tie_names_the_rows_of_its_candidates() {
    let session = Session::on(
        "<table><tr><td>Tea<td><button>Delete</button><tr><td>Milk<td><button>Delete</button></table>",
    );
    let hint = session.fails("click --text Delete", "ambiguous")["hint"].clone();
    assert!(hint.as_str().unwrap().ends_with(r#"their rows have "Tea", "Milk""#), "{hint}");
}
