//! The text format on real pages: what a reply shows, and that nothing is lost between replies.

use crate::harness::{Gate, Response, Session, eventually};

/// A page with no landmarks: a side bar, a bar at the top, and rows that are only `div`s.
fn ledger(heading: &str, rows: usize) -> String {
    let row = |number| {
        format!(
            "<div class=row onclick=\"saw('open {number}')\"><input type=checkbox onclick='event.stopPropagation()'>\
             <span>INV-{number:04}</span><span>Tea House</span><span>${number}.00</span><button>Edit</button></div>"
        )
    };
    format!(
        "<style>.row {{ display: flex; gap: 40px; height: 30px; cursor: pointer }} #side a {{ display: block; margin: 12px }}</style>
         <title>{heading}</title><div style='display: flex'>
         <div id=side style='width: 200px'><a href=/>Invoices</a><a href=/bills>Bills</a><a href=/people>People</a></div>
         <div style='flex: 1'><h1>{heading}</h1>{}</div></div>",
        String::from_iter((1..=rows).map(row))
    )
}

fn text(session: &Session, line: &str) -> String {
    session.run(line).text
}

fn open(session: &Session, html: &str) -> String {
    text(session, &format!("open {}", session.site.page("/", html)))
}

#[test]
fn open_shows_the_main_content_first_and_more_gives_the_rest_once() {
    let session = Session::new();
    let opened = open(&session, &ledger("Invoices", 200));
    assert!(
        opened.contains("main\n # Invoices\n [1] [2] ☐ | INV-0001 | Tea House | $1.00 [3] Edit\n"),
        "{opened}"
    );
    assert!(opened.contains("more rows: read --more\nnav\n") && opened.len() < 3000, "{opened}");
    let mut all = opened;
    while all.rsplit("ok: ").next().unwrap().contains("read --more") {
        let more = text(&session, "read --more --budget 4000");
        assert!(more.starts_with("ok: ") && more.len() <= 4000, "{more}");
        all += &more;
    }
    assert!((1..=200).all(|number| all.matches(&format!("INV-{number:04}")).count() == 1), "{all}");
    session.fails("read --more", "not_found");
}

#[test]
fn navigation_is_shown_once_and_ids_go_only_to_what_is_shown() {
    let session = Session::new();
    session.site.page("/bills", &ledger("Bills", 2));
    open(&session, &ledger("Invoices", 2000));
    let reply = text(&session, "click --text Bills");
    assert!(
        reply.contains("url: /bills \"Bills\"\nmain\n # Bills\n") && reply.ends_with("nav: as before\n"),
        "{reply}"
    );
    assert!(session.id_of("--text People") < 200);
    session.fails("click --id 1", "stale");
    session.fails("click --id 5000", "not_found");
    assert!(text(&session, "read").contains("] People"));
}

#[test]
fn a_rows_checkbox_does_not_take_the_click_on_its_number() {
    let session = Session::on(&ledger("Invoices", 3));
    session.ok("click --text INV-0002");
    session.show("<table><tr><td><input type=checkbox onclick=saw('tick')><td><a href=# onclick=saw('link')>INV-1</a><td width=600>Tea</table>");
    session.ok(&format!("click --id {}", session.id_of("--roles row")));
    assert_eq!(session.seen(), ["link"]);
    session.show(&ledger("Invoices", 3));
    session.ok("click --text INV-0002");
    assert_eq!(session.seen(), ["open 2"]);
}

const SLOW: &str = "<input aria-label=Name id=who> <button>Other</button><div id=out></div>
    <script>const finish = () => { history.pushState(0, '', '#created'); out.innerHTML = '<h1>Done</h1><p role=alert>No mail was sent</p>' }</script>";

/// Changes the page between two commands, as its own timer would.
fn later(session: &Session, script: &str) {
    let gate = Gate::shut();
    let held = gate.clone();
    session.site.handle("/go", move |_| {
        held.pass();
        Response::new(200, "")
    });
    session.eval(&format!("void fetch('/go').then(() => {{ {script}; fetch('/gone') }})"));
    gate.open();
    eventually("the page has changed", || session.site.requests().iter().any(|it| it.target == "/gone"));
}

#[test]
fn what_came_after_an_action_is_in_the_next_reply_and_only_there() {
    for next in ["wait --text Done", "click --text Other", "click --text Missing", "find --text Other"] {
        let session = Session::on(SLOW);
        later(&session, "finish()");
        let reply = text(&session, next);
        assert!(
            reply.contains("url: /#created\n") && reply.contains("alert: No mail was sent\n"),
            "{next}: {reply}"
        );
        assert!(!text(&session, "click --text Other").contains("mail"));
    }
    let session = Session::on(SLOW);
    later(&session, "finish()");
    assert!(session.ok("wait --text Done")["late_changes"]["url"].as_str().unwrap().ends_with("#created"));
}

#[test]
fn a_field_that_goes_back_is_reported() {
    let session = Session::on(SLOW);
    session.ok("type --target Name --text Ada");
    later(&session, "who.value = ''");
    let reply = text(&session, "click --text Other");
    assert!(reply.contains("reverted:\n [1] input \"Name\"\n"), "{reply}");
}

#[test]
fn icons_swatches_and_states_are_told_in_words() {
    let session = Session::new();
    let reply = open(
        &session,
        "<style>svg, i, .swatch { display: inline-block; width: 16px; height: 16px } .tab { cursor: pointer; padding: 8px } .x7 { font-weight: 700 }</style>
         <p><button data-tooltip-content='Mark as read'><svg></svg></button> <button><i class='set set-trash ms-2'></i></button>
         <p><span class=swatch style='background: #d32f2f' onclick=''></span>
         <div><span class=tab>Day</span><span class='tab x7'>Week</span><span class=tab>Year</span></div>
         <p><input aria-label=Mail required aria-invalid=true><p style='text-decoration: line-through'>Buy milk</p>
         <div style='width: 6px; height: 200px; background: grey' onmousedown=''></div>
         <table><tr><th>User<th>Active<tr><td>ada<td><svg class=icon-check aria-hidden=true><path d='M2 8l4 4 8-8'/></svg>
         <tr><td>bob<td><svg class=icon-x aria-hidden=true><path d='M2 2l12 12'/></svg></table>",
    );
    for words in [
        "Mark as read",
        "] trash",
        "red #d32f2f",
        "] Week selected",
        "\"Mail\" required invalid",
        "Buy milk struck",
        "ada | image \"check\"",
        "bob | image \"x\"",
    ] {
        assert!(reply.contains(words), "{words} is not in {reply}");
    }
    assert!(!reply.contains("box:") && reply.matches("selected").count() == 1, "{reply}");
    assert!(text(&session, "markdown").contains("| check"));
}

#[test]
fn markdown_gives_navigation_once_and_keeps_badges_on_their_line() {
    let session = Session::new();
    let page = |words: &str| {
        format!(
            "<nav><a href=/>Home</a> <a href=/b>Blog</a></nav><p>{words}</p><div style='display: flex'><div>bug</div><div>urgent</div></div>"
        )
    };
    open(&session, &page("first_name is list[0]"));
    let first = text(&session, "markdown");
    assert!(
        first.contains("[Blog]") && first.contains("first_name is list[0]\n") && first.contains("bug urgent"),
        "{first}"
    );
    session.ok(&format!("open {}", session.site.page("/b", &page("Second"))));
    assert!(
        !text(&session, "markdown").contains("[Blog]") && text(&session, "markdown --all").contains("[Blog]")
    );
}

#[test]
fn console_gives_each_message_once_from_a_level_up() {
    let session = Session::on("<script>console.log('a'); console.warn('b'); console.error('c')</script>");
    assert_eq!(
        session.ok("console --level warning")["console"],
        serde_json::json!(["warning: b", "error: c"])
    );
    assert_eq!(session.ok("console")["console"], serde_json::json!(["log: a"]));
    assert_eq!(session.ok("console --all")["console"].as_array().unwrap().len(), 3);
}

#[test]
fn a_miss_says_why_its_near_matches_were_refused() {
    let session = Session::on("<button>Unfollow</button><button>Order 170</button><p>Name</p>");
    for (line, why) in [
        ("click --text Follow", "says the opposite"),
        ("click --text 'Order 17'", "has another number"),
        ("type --target Name --text x", "is not a field"),
    ] {
        assert!(session.fails(line, "not_found")["hint"].as_str().unwrap().contains(why), "{line}");
    }
}

#[test]
fn every_command_takes_a_point_in_both_ways() {
    let session = Session::on(
        "<body style='margin: 0; background: red; height: 100vh' onclick=saw(event.x+','+event.y)>",
    );
    session.ok("click 120,88");
    session.ok("click --x 30 --y 40");
    assert_eq!(session.seen(), ["120,88", "30,40"]);
    assert_eq!(session.ok("pixel --x 5 --y 5")["color"], session.ok("pixel 5,5")["color"]);
    assert_eq!(session.ok("drag --from-x 5 --from-y 5 --to 50,60")["to"], serde_json::json!([50.0, 60.0]));
    let help = text(&session, "help click");
    assert!(help.contains("--double") && !help.contains("--session"), "{help}");
}

#[test]
fn what_an_action_caused_can_be_checked_in_the_text_format_too() {
    let session = Session::on(&format!("{SLOW}<button onclick=finish()>Send</button>"));
    text(&session, "click --text Send");
    session.ok("assert --brought alert");
}

#[test]
fn a_grid_with_no_roles_keeps_its_columns_and_a_red_button_is_not_the_chosen_one() {
    let row = |cells: [&str; 4]| {
        format!(
            "<div style='display: grid; grid-template-columns: repeat(4, 100px)'><div>{}</div></div>",
            cells.join("</div><div>")
        )
    };
    let rows = [["Name", "Debit", "Credit", "Note"], ["Ann", "10", "", "tea"], ["Bob", "", "20", "fee"]]
        .map(row)
        .concat();
    let buttons =
        "<p><button>Save</button><button>Copy</button><button style='background: red'>Delete</button>";
    let reply = open(&Session::new(), &format!("<div>{rows}</div>{buttons}"));
    assert!(
        reply.contains(" Ann | 10 | | tea\n Bob | | 20 | fee\n") && !reply.contains("selected"),
        "{reply}"
    );
}

#[test]
fn a_sorted_list_is_shown_whole_and_a_bare_number_with_its_heading() {
    let session = Session::on(
        "<h2>Fruit</h2><ul><li>Apple<li>Pear<li>Plum</ul><h2>Failed</h2><p>4</p>
         <button onclick=\"const list = document.querySelector('ul'); list.append(...[...list.children].reverse())\">Sort</button>
         <button onclick=\"document.querySelector('p').textContent = 5\">Add</button>",
    );
    assert!(text(&session, "click --text Sort").ends_with(" Plum\n Pear\n Apple\n"));
    assert!(text(&session, "click --text Add").ends_with(" # Failed\n 5\n"));
}

#[test]
fn a_toolbar_under_the_pointer_is_no_overlay_and_each_thing_is_marked_once() {
    let session = Session::on(
        "<style>.row { position: relative; width: 600px; padding: 8px } .tools { display: none; position: absolute; right: 200px; top: 20px; background: #eee } .row:hover .tools { display: block }</style>
         <div class=row>Invoice one<div class=tools><button aria-label=Archive>▼</button><button aria-label=Delete>×</button></div></div>
         <div class=row>Invoice two, which the toolbar of the first row lies over in part when it is shown</div>
         <table><tr><td onclick='' style='cursor: pointer'>Tea<td onclick='' width=60 style='cursor: pointer'></table>
         <div onclick='' style='cursor: pointer; display: inline-block'><a href=#><button>Pay</button></a></div>",
    );
    let changes = session.ok("hover --text 'Invoice one'")["changes"].clone();
    assert!(changes["added"].to_string().contains("Archive") && changes["overlay"].is_null(), "{changes}");
    let legend = text(&session, "look --no-focus");
    assert_eq!([legend.matches("\"Pay\"").count(), legend.matches("] cell").count()], [1, 1], "{legend}");
}

#[test]
fn a_script_that_opens_a_page_ends_with_that_page() {
    let session = Session::new();
    let url = session.site.page("/", "<h1>Orders</h1><button onclick='box.show()'>New</button><dialog id=box><input aria-label=Item></dialog>");
    std::fs::write(session.path("new.yaml"), format!("- open: {url}\n- click: New")).unwrap();
    // The second time, the client knows an earlier copy of the page.
    for _ in 0..2 {
        let text = session.run("do new.yaml").text;
        assert!(text.contains("input \"Item\"") && text.contains("Orders"), "{text}");
    }
    std::fs::write(session.path("read.yaml"), format!("- open: {url}\n- read:")).unwrap();
    assert_eq!(session.run("do read.yaml").text.matches("Orders").count(), 1);
}

#[test]
fn a_page_that_failed_to_load_is_not_reported_again_with_the_next() {
    let session = Session::new();
    session.fails("open http://127.0.0.1:1/", "navigation_failed");
    assert!(session.show("<p>Here")["failed_requests"].is_null());
}
