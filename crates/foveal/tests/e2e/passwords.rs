//! What is masked once a password has been entered, and what must stay as it is.

use serde_json::json;

use crate::harness::{Response, Session, each};

/// It echoes the password in its text, its console and a request, or with `?get` sends it in its URL.
const ECHOING: &str = "<form onsubmit=\"if (location.search != '?get') { event.preventDefault(); this.remove();
      said.textContent = 'Wrong password: ' + this.p.value; document.title = 'No ' + this.p.value;
      console.error('login failed', JSON.stringify({ p: this.p.value })); fetch('/api?pw=' + encodeURIComponent(this.p.value)) }\">
    <label>User <input name=u></label><label>Password <input type=password name=p></label><button>Log in</button></form><p id=said></p>";

/// It holds "admin", "test" and "1234" in its own right, and shows them after the login.
const SHOP: &str = "<form onsubmit=\"event.preventDefault(); this.hidden = true; app.hidden = false; history.pushState(0, '', '/admin/orders/1234')\">
    <label>User <input name=u></label><label>Password <input type=password name=p></label><button>Log in</button></form>
    <div id=app hidden><a href=/admin/users>admin panel</a>
    <p id=order>Logged in as administrator. Order 91234 total $1234.50. Phone 555-1234. Latest test results</p></div>";

fn everything_shown(session: &Session) -> String {
    let lines = [
        "read --all",
        "look",
        "markdown",
        "list",
        "console",
        "wait --url nowhere --timeout 0",
        "eval location.href",
    ];
    lines.map(|line| session.run(&format!("{line} --format json")).text).concat()
}

#[test]
fn a_password_is_masked_although_its_form_goes_away_as_it_is_typed() {
    let session = Session::new();
    let url = session.site.page("/", ECHOING);
    // Each password has a part that no escape changes.
    for (query, entry, password, part) in [
        ("", "type --target Password --key Enter --text", "Tr0ub\"4 &é!", "Tr0ub"),
        ("?get", "type --target Password --key Enter --text", "S3cret-(xyz)", "S3cret"),
        ("", "type --target Password --key Enter --text", "swordfish", "swordfish"),
        ("?get", "type --key Enter --text", "qzx", "qzx"),
        ("?get", "press", "j w v k q Enter", "jwvkq"),
    ] {
        session.ok(&format!("open {url}{query}"));
        session.ok("click --text Password");
        let reply = session.ok(&format!("{entry} {}", shlex::try_quote(password).unwrap())).to_string();
        let all = reply.clone() + &everything_shown(&session);
        assert!(
            session.site.requests().iter().any(|it| it.target.contains(part)),
            "the site never got {part}"
        );
        assert!(reply.contains("********") && !all.contains(part), "{part} is in {all}");
    }
}

#[test]
fn a_password_that_is_logged_at_each_key_or_cut_short_does_not_show_in_part() {
    let session = Session::on(
        "<input type=password aria-label=Password oninput=\"console.error('typed ' + value); said.textContent = 'x '.repeat(116) + value\"><p id=said></p>",
    );
    let all =
        session.ok("type --target Password --text Zq7kw-Yv3pn").to_string() + &everything_shown(&session);
    assert!(all.contains("typed ********") && !all.contains("Zq7"), "{all}");
}

#[test]
fn a_common_password_alters_no_word_no_number_and_no_text_that_was_there_before() {
    const ORDER: &str =
        "Logged in as administrator. Order 91234 total $1234.50. Phone 555-1234. Latest test results";
    let session = Session::new();
    for password in ["1234", "admin", "test", "password"] {
        session.show(SHOP);
        let typed = session.ok(&format!("type --target Password --text {password}"));
        assert_eq!(typed["note"], "the field holds the password, which replies do not show");
        let changes = &session.ok("click --text 'Log in'")["changes"];
        assert_eq!(each(&changes["added"], "t"), ["admin panel", ORDER]);
        assert_eq!(changes["url"], session.site.url("/admin/orders/1234"));
        assert_eq!(
            session.eval("[order.textContent, location.pathname]"),
            json!([ORDER, "/admin/orders/1234"])
        );
        assert_eq!(session.eval("document.forms[0].p.value"), "********");
        session.ok("markdown --out page.md");
        let saved = std::fs::read_to_string(session.path("page.md")).unwrap().replace('\\', "");
        assert!(saved.contains(ORDER) && saved.contains("/admin/users") && !saved.contains("***"), "{saved}");
        let miss = session.fails(&format!("click --text {password} --roles slider"), "not_found");
        assert!(!miss.to_string().contains("***"), "{miss}");
        session.ok("close");
    }
}

#[test]
fn a_common_password_is_masked_where_it_is_echoed_and_stays_in_the_field_of_the_user() {
    let session = Session::new();
    session.site.handle("/next", |_| {
        Response::html("<p>The admin guide<p>Wrong password: <b>admin</b><p><b>admin</b>istrator <label>User <input value=admin></label>")
    });
    session.show(
        "<p>The admin guide<form action=/next><label>User <input name=u></label><label>Password <input type=password name=p></label><button>Go</button></form>",
    );
    session.ok("type --target User --text admin");
    let changes = &session.ok("type --target Password --text admin --key Enter")["changes"];
    assert_eq!(changes["url"], session.site.url("/next?u=admin&p=********"));
    assert_eq!(each(&changes["added"], "t")[..2], ["The admin guide", "Wrong password: ********"]);
    assert_eq!(session.ok("find --text User --roles input")["elements"][0]["v"], "admin");
    assert!(session.ok("look")["legend"].as_str().unwrap().contains(" = \"admin\""));
    let markdown = session.ok("markdown")["markdown"].as_str().unwrap().replace(['*', '\\'], "");
    assert!(markdown.contains("Wrong password: \n") && markdown.contains("administrator"), "{markdown}");
    session.ok("assert --text 'Wrong password: admin'");
}

#[test]
fn a_secret_stays_masked_when_letters_are_typed_beside_it() {
    let session = Session::on("<input aria-label=Note><p>Total $4821.50");
    let steps = "- type: {target: Note, text: 'x${PIN}'}\n- read: {}\n- type: {target: Note, text: '${PIN}'}\n- press: y\n- read: {}";
    std::fs::write(session.path("steps.yaml"), steps).unwrap();
    let reply = session.ok("do steps.yaml --secret PIN=4821 --session test").to_string();
    assert!(reply.contains("$4821.50") && !reply.replace("$4821.50", "").contains("4821"), "{reply}");
    assert_eq!(session.eval("document.querySelector('input').value == 4821 + 'y'"), true);
}

#[test]
fn a_common_password_on_a_later_page_is_masked_only_where_it_reads_as_one() {
    let session = Session::new();
    session.site.page("/home", "<p>Order 1234 shipped<p>You typed 1234<p><a href=/orders/1234/edit>Edit</a>");
    session.site.page(
        "/orders/1234/edit",
        "<p>1234<p>Street: 1234 Main St<p>Your PIN is 1234<p><input aria-label=Count value=1234>",
    );
    session.show("<form method=post action=/home><input type=password name=p aria-label=Password></form>");
    let changes = &session.ok("type --target Password --text 1234 --key Enter")["changes"];
    assert_eq!(each(&changes["added"], "t")[..2], ["Order 1234 shipped", "You typed ********"]);
    assert!(session.ok("markdown")["markdown"].as_str().unwrap().contains("/orders/1234/edit"));
    let changes = &session.ok("click --text Edit")["changes"];
    assert_eq!(changes["url"], session.site.url("/orders/1234/edit"));
    assert_eq!(each(&changes["added"], "t")[..3], ["1234", "Street: 1234 Main St", "Your PIN is ********"]);
    assert_eq!(
        (&changes["added"][3]["v"], session.eval("document.querySelector('input').value")),
        (&json!("1234"), json!("1234"))
    );
}
