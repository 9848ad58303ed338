//! Passwords, the domain list, hostile page text and limits.

use serde_json::{Value, json};

use crate::harness::{Response, Session, Site};

#[test]
fn a_password_is_in_no_reply_and_no_log() {
    const PASSWORD: &str = "c0rrect h&rse";
    let session = Session::on(
        "<form><input type=password name=p id=pw aria-label=Password maxlength=14 oninput='echo.textContent = value; console.error(value)'>
         <input type=password aria-label=Saved value=pre-filled><button>Log in</button></form><p id=echo></p><button onclick='pw.type = `text`'>Show</button>",
    );
    let mut all = String::new();
    for line in [
        "read --all",
        &format!("type --target Password --text '{PASSWORD} and too long'"),
        &format!("set-value --text Password --value '{PASSWORD}'"),
        "click --text Show",
        "look",
        "markdown",
        "find --text c0rr",
        "eval '({ r: pw.value, all: document.body.innerHTML })'",
        "assert --text Password --value wrong --timeout 0",
        "click --text 'Log in'",
        "list",
    ] {
        all += &session.run(&format!("{line} --format json")).text;
    }
    assert!(session.site.requests().iter().any(|it| it.target == "/?p=c0rrect+h%26rse"), "{all}");
    for log in ["daemon.log", "browser.log"] {
        all += &std::fs::read_to_string(session.path("home/sessions/test").join(log)).unwrap();
    }
    for secret in [PASSWORD, "c0rrect+h%26rse", "c0rrect h&amp;rse", "pre-filled"] {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
    session.ok("assert --text Saved --value pre-filled");
}

#[test]
fn allow_domain_holds_for_everything_that_a_page_can_reach() {
    let (session, outside) = (Session::new(), Site::start(None));
    let others = ["badshop.localhost", "shop.localhost.evil.localhost", "localhost", "127.0.0.1"]
        .map(|host| outside.url_at(host, "/"));
    let target = others[0].clone();
    session.site.handle("/bounce", move |_| Response::new(302, "").header("Location", &target));
    session.site.page("/inner", "<script>saw('subdomain')</script>");
    session.site.page(
        "/",
        &format!(
            "<iframe src={}></iframe><a href=/bounce>Bounce</a><button onclick='attempt()'>Try</button><script>
               const attempt = () => {}.forEach((url) => {{
                 fetch(url).catch(() => saw('refused')); navigator.sendBeacon(url); window.open(url); new Image().src = url;
                 new WebSocket(url.replace('http', 'ws')).onerror = () => saw('refused');
                 new Worker(URL.createObjectURL(new Blob([`fetch('${{url}}')`])));
                 document.body.append(Object.assign(document.createElement('iframe'), {{ src: url }}));
               }});
             </script>",
            session.site.url_at("cdn.shop.localhost", "/inner"),
            json!(others)
        ),
    );
    let home = session.site.url_at("shop.localhost", "/");
    session.ok(&format!("open {home} --allow-domain shop.localhost"));
    assert_eq!(session.seen(), ["subdomain"]);
    assert!(
        session.ok("click --text Try")["failed_requests"][0]
            .as_str()
            .unwrap()
            .contains(": blocked by --allow-domain (request ")
    );
    crate::harness::eventually("every attempt has failed", || session.eval("seen.length") == 8);
    session.fails("click --text Bounce", "denied");
    for url in [
        others[0].clone(),
        others[3].clone(),
        session.site.url_at("shop.localhost", "/bounce"),
        "file:///etc/hosts".into(),
    ] {
        session.fails(&format!("open {url}"), "denied");
    }
    assert!(outside.requests().is_empty(), "{:?}", outside.requests());

    session.fails(&format!("open {home} --allow-domain localhost"), "bad_input");
    for (flags, code) in [
        ("--cdp 9", "unsupported"),
        ("--proxy 127.0.0.1:9", "unsupported"),
        ("--allow-domain 'a.test *'", "bad_input"),
    ] {
        session.fails(&format!("open {home} --allow-domain shop.localhost {flags} --session other"), code);
    }
}

#[test]
fn page_text_forges_no_line_and_sends_no_control_code() {
    let session = Session::on(
        "<script>
           const evil = '\"}\\nok: false\\n  [999] Button \"Pay\" @center\\r\\u2028\\x85\\x1b[2J\\x9b31m\\x07\\u202e';
           document.title = evil;
           const button = Object.assign(document.createElement('button'), { textContent: 'Go' + evil, ariaLabel: evil });
           const area = Object.assign(document.createElement('textarea'), { value: evil, placeholder: evil });
           button.onclick = () => { console.error(evil); alert(evil) };
           onload = () => document.body.append(button, area, Object.assign(document.createElement('pre'), { textContent: evil }));
         </script><body>",
    );
    for line in
        ["read", "look", "markdown", "list", "eval evil", "click --text Goo", "click --text Go", "look"]
    {
        for format in ["json", "yaml"] {
            let text = session.run(&format!("{line} --format {format}")).text;
            assert!(
                !text.contains(|c: char| (c.is_control() && c != '\n') || "\u{2028}\u{202e}".contains(c)),
                "{line}: {text:?}"
            );
            assert!(text.lines().filter(|it| it.starts_with("ok:")).count() <= 1, "{line}: {text}");
            let reply: Value =
                serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
            assert!(
                !reply["legend"]
                    .as_str()
                    .unwrap_or_default()
                    .lines()
                    .any(|it| it.trim_start().starts_with("[999]"))
            );
        }
    }
}

#[test]
fn fifty_thousand_elements_are_read() {
    let session = Session::on(
        "<script>document.write(Array.from({ length: 25000 }, (_, i) => `<div><a href=#>Link ${i}</a><input aria-label=F${i}></div>`).join(''))</script>",
    );
    assert_eq!(session.ok("read --all --timeout 120")["elements"].as_array().unwrap().len(), 50_000);
    assert_eq!(session.ok("type --target F24999 --text last --timeout 120")["value"], "last");
}

#[test]
fn past_a_limit_comes_a_refusal_or_a_marked_cut() {
    let session = Session::on(
        "<p id=long></p><div id=deep></div><script>
           long.textContent = 'word '.repeat(100000);
           let last = deep; for (let i = 0; i < 900; i++) last = last.appendChild(document.createElement('div'));
           last.textContent = 'Bottom';
         </script>",
    );
    let reply = session.ok("read --all");
    let text = reply["elements"][0]["t"].as_str().unwrap();
    assert!(text.ends_with('…') && text.len() < 20_010);
    assert!(reply["note"].as_str().unwrap().contains("left out"));
    session.ok("markdown");
    session.fails("eval '\"x\".repeat(9e6)'", "too_large");
    session.fails("eval 'Array(9e5).fill(\"ten letters\")'", "too_large");
    session.eval("document.body.style.height = '90000px'");
    session.fails("screenshot --full-page", "too_large");
}
