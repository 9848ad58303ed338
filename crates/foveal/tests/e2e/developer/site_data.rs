//! `cookies` and `storage`.

use serde_json::json;

use crate::harness::{Response, Session, each};
use crate::mcp::peer::Peer;

#[test]
fn cookies_are_listed_set_and_removed_as_the_server_sees_them() {
    let session = Session::new();
    session
        .site
        .handle("/login", |_| Response::html("In").header("Set-Cookie", "sid=s1; HttpOnly; Max-Age=600"));
    session.ok(&format!("open {}", session.site.url("/login")));
    let sent = || {
        session.eval("fetch('/slow?ms=0').then(() => 0)");
        session.site.requests().pop().unwrap().headers.remove("cookie").unwrap_or_default()
    };
    let listed = &session.ok("cookies")["cookies"][0];
    assert_eq!(
        (&listed["name"], &listed["value"], &listed["http_only"]),
        (&json!("sid"), &json!("s1"), &json!(true))
    );
    session.ok("cookies --set theme=a=b");
    assert_eq!(sent(), "sid=s1; theme=a=b");
    session.ok("cookies --set sid=s2");
    assert!(sent().contains("sid=s2") && !sent().contains("s1"));
    session.ok("cookies --delete sid");
    assert_eq!(sent(), "theme=a=b");
    session.fails("cookies --set 'a=x;y'", "bad_input");
    session.fails("cookies --set novalue", "bad_input");
    session.fails("cookies --delete sid", "not_found");
    session.ok("cookies --clear");
    assert_eq!(sent(), "");
}

#[test]
fn storage_is_listed_set_and_removed_as_the_page_sees_it() {
    let session = Session::on("<script>localStorage.cart = '[1]'; sessionStorage.step = 2</script>");
    let listed = session.ok("storage")["storage"].clone();
    assert_eq!(
        listed,
        json!([{"kind": "local", "name": "cart", "value": "[1]"}, {"kind": "session", "name": "step", "value": "2"}])
    );
    session.ok("storage --set 'note=a \"b\" = é' --delete cart");
    session.ok("storage --kind session --set step=3");
    assert_eq!(
        session.eval("[{...localStorage}, {...sessionStorage}]"),
        json!([{"note": "a \"b\" = é"}, {"step": "3"}])
    );
    session.ok("storage --clear --kind session");
    assert_eq!(each(&session.ok("storage")["storage"], "name"), ["note"]);
}

#[test]
fn a_model_needs_the_login_permission_for_either() {
    let session = Session::on("<script>localStorage.token = document.cookie = 'k=v'</script>");
    for name in ["cookies", "storage"] {
        let steps = json!({"steps": [{name: {}}]});
        assert!(
            Peer::start(&session, "--session test")
                .fails("do", steps.clone(), "denied")
                .contains("--allow login")
        );
        assert!(
            Peer::start(&session, "--session test --allow login").ok("do", steps).to_string().contains("v\"")
        );
    }
}
