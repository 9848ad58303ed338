//! An action's reply holds what the action led to, and `wait`, `assert`, `scroll` and `eval`.

use serde_json::json;

use crate::harness::{Response, Session, each};

const RESULT: &str = "<script>const done = (text = 'Result') => document.body.append(Object.assign(document.createElement('p'), { textContent: text }))</script>";

#[test]
fn the_reply_holds_the_result_of_the_work_that_a_click_started() {
    let session = Session::new();
    session.site.handle("/late.js", |_| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        Response::new(200, "done()")
    });
    for work in [
        "fetch(`/slow?ms=400`).then((it) => it.text()).then(() => done())",
        "fetch(`/slow?ms=200`).then(() => fetch(`/slow?ms=200`)).then(() => setTimeout(done, 150))",
        "const x = new XMLHttpRequest(); x.open(`GET`, `/slow?ms=300`); x.onload = () => done(); x.send()",
        "setTimeout(done, 600)",
        "this.animate({ marginLeft: [`0`, `90px`] }, 500).finished.then(() => done())",
        "let n = 0; const step = () => { this.style.marginLeft = `${++n}px`; n < 20 ? requestAnimationFrame(step) : done() }; step()",
        "document.head.append(Object.assign(document.createElement(`script`), { src: `/late.js` }))",
    ] {
        session.show(&format!("<button onclick='{work}'>Go</button>{RESULT}"));
        let reply = session.ok("click --text Go");
        assert_eq!(
            (each(&reply["changes"]["added"], "t"), &reply["settled"]),
            (vec!["Result".to_owned()], &json!(true)),
            "{work}"
        );
    }
}

#[test]
fn tasks_that_are_still_queued_when_a_frame_comes_are_awaited() {
    let session = Session::new();
    for queue in [
        "postAll((step) => shared.port2.postMessage(step))",
        "postAll((step) => channel().port2.postMessage(step))",
        "postAll((step) => postMessage(step))",
        "postAll((step) => scheduler.postTask(() => work(step)))",
        "window.goOn = (step) => shared.port2.postMessage(step); goOn(0)",
        "window.goOn = (step) => postMessage(step); goOn(0)",
        "window.goOn = (step) => scheduler.postTask(() => work(step)); goOn(0)",
    ] {
        // The steps take so long that the browser draws frames between them, as it does on a busy machine.
        session.show(&format!(
            "<button onclick='setTimeout(() => {{ {queue} }}, 200)'>Go</button>{RESULT}<script>
            function work(step) {{
              for (const end = performance.now() + 60; performance.now() < end; );
              step === 5 ? setTimeout(done, 100) : window.goOn?.(step + 1);
            }}
            onmessage = ({{ data }}) => work(data);
            function channel() {{ const it = new MessageChannel(); it.port1.onmessage = onmessage; return it }}
            const shared = channel(), postAll = (post) => [0, 1, 2, 3, 4, 5].forEach((step) => post(step));
            </script>"
        ));
        let reply = session.ok("click --text Go");
        assert_eq!(each(&reply["changes"]["added"], "t"), ["Result"], "{queue}: {reply}");
    }
}

#[test]
fn an_entry_that_needs_no_frame_still_reports_what_it_started() {
    let session = Session::new();
    session.site.handle("/next", |_| Response::new(200, "<p>Result"));
    for work in [
        "form.submit()",
        "form.requestSubmit()",
        "location = `/next`",
        "requestAnimationFrame(() => done())",
        "fetch(`/slow?ms=50`).then(() => done())",
        "new ResizeObserver(() => done()).observe(this)",
    ] {
        for command in [
            "type --target Word --text a",
            "set-value --text Word --value a",
            "select --target Size --option L",
        ] {
            session.show(&format!(
                "<form action=/next><input aria-label=Word oninput='{work}'>
                <select aria-label=Size onchange='{work}'><option>S<option>L</select></form>{RESULT}"
            ));
            let added = each(&session.ok(command)["changes"]["added"], "t");
            assert!(added.contains(&"Result".to_owned()), "{command} with {work}: {added:?}");
        }
    }
}

#[test]
fn a_click_reports_what_only_the_next_frame_brings() {
    let session = Session::new();
    let watch = |observer: &str, condition: &str| {
        format!("<script>new {observer}(([it]) => window.on && {condition} && done()).observe(box)</script>")
    };
    for (work, rest) in [
        (
            "",
            "<script>(function look() { window.on ? done() : requestAnimationFrame(look) })()</script>"
                .into(),
        ),
        ("box.style.width = `50px`", watch("ResizeObserver", "true")),
        ("box.style.marginTop = 0", watch("IntersectionObserver", "it.isIntersecting")),
        ("box.scrollIntoView()", "<script>onscroll = () => done()</script>".into()),
        ("box.focus()", "<script>onscroll = () => done()</script>".into()),
        (
            "this.remove()",
            "<p onmouseover='done()' style='position: absolute; inset: 0; margin: 0; z-index: -1'>".into(),
        ),
        ("this.onblur = () => done(); this.style.visibility = `hidden`", String::new()),
        ("document.startViewTransition(() => done())", String::new()),
        ("new Blob([`a`]).text().then(() => done())", String::new()),
        ("postMessage(1)", "<script>onmessage = () => done()</script>".into()),
        ("history.pushState(1, ``); history.back()", "<script>onpopstate = () => done()</script>".into()),
        ("this.after(Object.assign(new Image(), { onerror: () => done(), src: `data:,` }))", String::new()),
    ] {
        session.show(&format!(
            "{RESULT}<button onclick='window.on = true; {work}'>Go</button>
            <div id=box tabindex=-1 style='margin-top: 2000px'>Box</div>{rest}"
        ));
        let added = each(&session.ok("click --text Go")["changes"]["added"], "t");
        assert!(added.contains(&"Result".to_owned()), "{work} with {rest}: {added:?}");
    }
}

#[test]
fn an_entry_that_makes_its_field_grow_reports_what_an_observer_did() {
    let session = Session::on(&format!(
        "<input id=word aria-label=Word style='field-sizing: content; min-width: 130px'>{RESULT}
        <script>new ResizeObserver(() => word.value && done(`Grew to ${{word.value.length}}`)).observe(word)</script>"
    ));
    for length in [30, 40, 50, 60] {
        let reply = session.ok(&format!("type --target Word --text {}", "w".repeat(length)));
        assert!(reply["changes"].to_string().contains(&format!("Grew to {length}")), "{reply}");
    }
}

#[test]
fn a_script_that_only_scrolls_or_sends_a_form_reports_what_that_led_to() {
    let session = Session::new();
    session.site.handle("/next", |_| Response::new(200, "<p>Result"));
    for script in ["scrollTo(0, 50)", "box.scrollTop = 50", "send.submit()", "location.hash = `#a`"] {
        session.show(&format!(
            "<body onscroll='done()' onhashchange='done()' style='height: 2000px'><form id=send action=/next></form>
            <div id=box onscroll='done()' style='height: 40px; overflow: auto'><p style='height: 200px'>Long</div>{RESULT}"
        ));
        let added = each(&session.ok(&format!("eval '{script}'"))["changes"]["added"], "t");
        assert!(added.contains(&"Result".to_owned()), "{script}: {added:?}");
    }
}

#[test]
fn a_menu_that_unfolds_in_the_page_is_followed() {
    let session = Session::on(&format!(
        "<button onclick='styles.hidden = false'>Format</button>
        <div id=styles role=menu hidden><button role=menuitem onclick='done()'>Bold</button></div>{RESULT}"
    ));
    assert!(
        each(&session.ok("menu 'Format > Bold'")["changes"]["added"], "t").contains(&"Result".to_owned())
    );
}

#[test]
fn a_debounced_search_has_its_results_in_the_reply() {
    let session = Session::on(&format!(
        "<input aria-label=Search oninput='clearTimeout(window.t); t = setTimeout(() => fetch(`/slow?ms=150&q=${{value}}`).then(() => done(`Found ${{value}}`)), 500)'>{RESULT}"
    ));
    for word in ["otter", "badger", "stoat", "weasel", "marten"] {
        assert_eq!(
            each(&session.ok(&format!("type --target Search --text {word}"))["changes"]["added"], "t"),
            [format!("Found {word}")]
        );
    }
}

#[test]
fn a_page_that_is_never_still_settles_all_the_same() {
    let session = Session::new();
    for noise in [
        "<style>@keyframes spin { to { rotate: 1turn } }</style><div style='animation: spin 1s infinite;width:20px'>+</div>",
        "<p id=clock></p><script>(function tick() { clock.textContent = performance.now(); requestAnimationFrame(tick) })()</script>",
        "<script>setInterval(() => fetch(`/slow?ms=250&t=${Date.now()}`), 100)</script>",
        "<script>(async () => { for (;;) { await fetch('/slow?ms=30'); await new Promise((go) => setTimeout(go, 100)) } })()</script>",
        "<script>(async () => { for (;;) await fetch('/slow?ms=30000') })()</script>",
        "<script>new EventSource('/slow?ms=30000'); new WebSocket(`ws://${location.host}/slow?ms=30000`)</script>",
    ] {
        session.show(&format!("<button onclick='setTimeout(done, 200)'>Go</button>{noise}{RESULT}"));
        for _ in 0..2 {
            let reply = session.ok("click --text Go");
            assert_eq!(reply["settled"], true, "{noise}");
            assert!(each(&reply["changes"]["added"], "t").contains(&"Result".to_owned()), "{noise}: {reply}");
        }
    }
}

#[test]
fn work_that_outlasts_the_cap_is_not_called_settled() {
    let session = Session::on(&format!(
        "<button onclick='fetch(`/slow?ms=3500`).then(() => done())'>Go</button>{RESULT}"
    ));
    assert_eq!(session.ok("click --text Go")["settled"], false);
    session.ok("wait --text Result");
}

#[test]
fn changes_tell_added_removed_changed_and_nothing() {
    let session = Session::on(&format!(
        "<p id=old>Old</p><p id=count>0</p><div id=list><p>Same</p></div><button>Dead</button>
         <button onclick='old.remove(); count.textContent = 1; list.innerHTML = `<p>Same</p>`; done()'>Go</button>{RESULT}"
    ));
    let changes = session.ok("click --text Go")["changes"].clone();
    assert_eq!(
        [each(&changes["added"], "t"), each(&changes["removed"], "t"), each(&changes["changed"], "t")],
        [["Result"], ["Old"], ["1"]]
    );
    assert_eq!(session.ok("click --text Dead")["note"], "nothing changed");
    session.eval("count.textContent = 'word '.repeat(200) + 'before'");
    let late = session.ok("eval 'count.textContent = `word `.repeat(200) + `after`; 0'");
    assert!(late["changes"]["changed"][0]["t"].as_str().unwrap().ends_with("word after"), "{late}");
}

#[test]
fn a_navigation_is_awaited_and_reported() {
    let session = Session::new();
    let next = session.site.page(
        "/next",
        "<script src='/slow?ms=300'></script><h1>Arrived</h1><a href='http://127.0.0.1:1/'>Broken</a>",
    );
    session.show("<a href=/next>Link</a><button onclick='history.pushState(0, ``, `/pushed`)'>Push</button>");
    assert_eq!(session.ok("click --text Push")["changes"]["url"], session.site.url("/pushed"));
    let changes = session.ok("click --text Link")["changes"].clone();
    assert_eq!((&changes["url"], &changes["added"][0]["t"]), (&json!(next), &json!("Arrived")));
    session.ok("assert --url '*/next'");
    assert_eq!(session.fails("click --text Broken", "navigation_failed")["acted"], "yes");
}

#[test]
fn wait_and_assert_retry_until_it_is_so() {
    let session = Session::on(
        "<p id=busy>Loading</p><h2>Name</h2><input id=field aria-label=Name><label><input id=box type=checkbox>Agree</label><button id=pay disabled>Pay</button><ul id=list></ul>",
    );
    let expectations = [
        "--text Loading --gone",
        "--text Name --value Ada",
        "--text Agree --checked",
        "--text Pay --enabled",
        "--selector li --count 2",
        "--text Two",
        "--url '*#done'",
    ];
    for expectation in expectations {
        session.fails(&format!("assert {expectation} --timeout 0"), "assertion_failed");
    }
    let late = session.fails("wait --text Two --timeout 0.2", "timeout");
    assert!(late["message"].as_str().unwrap().contains("text \"Two\""), "{late}");
    session.eval("setTimeout(() => { busy.remove(); field.value = 'Ada'; box.checked = true; pay.disabled = false; list.innerHTML = '<li>One<li>Two'; location.hash = 'done' }, 1200)");
    for expectation in expectations {
        session.ok(&format!("wait {expectation}"));
        session.ok(&format!("assert {expectation}"));
    }
}

#[test]
fn scroll_moves_the_page_a_box_or_the_dialog_in_front() {
    let session = Session::on(
        "<div id=box aria-label=Messages style='position:fixed;left:500px;top:300px;width:400px;height:300px;overflow:auto'><div style='height:900px;width:900px'>First</div></div>
         <p style='margin:1000px 0 4000px'>Second screen</p><p>End</p><dialog id=d style='height:200px'><div style='height:900px'>Terms</div></dialog>
         <script>onwheel = (e) => saw(`wheel ${e.isTrusted}`)</script>",
    );
    let offsets = || session.eval("[scrollY, box.scrollLeft, box.scrollTop, d.scrollTop]");
    let reply = session.ok("scroll down");
    assert_eq!(
        (&reply["scroll"]["by"], each(&reply["changes"]["revealed"], "t")),
        (&json!([0, 720]), vec!["Second screen".to_owned()])
    );
    assert_eq!(session.seen(), ["wheel true"]);
    session.ok("scroll up --amount 20");
    session.ok("scroll down --text Messages --amount 5000");
    session.ok("scroll right --text First --amount 30");
    assert!(
        session.ok("scroll down --text Messages")["note"].as_str().unwrap().starts_with("nothing scrolled")
    );
    assert_eq!(offsets(), json!([700, 30, 600, 0]));
    session.eval("d.showModal()");
    session.ok("scroll down --amount 50");
    assert_eq!(offsets(), json!([700, 30, 600, 50]));
    session.ok("press Escape");
    let top = session.ok("scroll --text End")["target"]["b"][1].as_i64().unwrap();
    assert!((0..900).contains(&top));
}

#[test]
fn a_scroll_ends_where_the_wheel_would_and_reports_what_it_led_to() {
    let session = Session::new();
    let rows = "<p style='height: 500px; margin: 0; scroll-snap-align: start'>Row</p>".repeat(9);
    for (page, offset) in [
        ("", 400),
        ("<style>html { scroll-behavior: smooth }</style>", 400),
        ("<style>html { scroll-snap-type: y mandatory }</style>", 500),
        ("<style>body { overflow: hidden }</style>", 0),
        ("<script>addEventListener('wheel', (it) => it.preventDefault(), { passive: false })</script>", 0),
    ] {
        session.show(&format!("<body style='margin: 0' onscroll='done()'>{page}{rows}{RESULT}"));
        let added = each(&session.ok("scroll down --amount 400")["changes"]["added"], "t");
        assert_eq!((session.eval("scrollY"), added.is_empty()), (json!(offset), offset == 0), "{page}");
    }
}

#[test]
fn eval_runs_in_the_pages_own_world_and_gives_its_last_value() {
    let session = Session::on("<p id=p>x</p><script>const secret = 7</script>");
    for (script, value) in [
        ("let a = 1; a + secret", json!(8)),
        ("let a = 2; a", json!(2)),
        ("await fetch('/slow?ms=1').then((it) => it.text())", json!("slow answer")),
        ("Promise.resolve([p, new Set([1]), 2n])", json!(["<p id=\"p\">", [1], "2"])),
        ("{a: 1, b: null}", json!({"a": 1, "b": null})),
        ("if (secret) return 'early'", json!("early")),
        ("const o = {}; o.o = o; o", json!({"o": "[circular]"})),
        ("undefined", json!(null)),
        ("'\\ud83d'", json!("\u{fffd}")),
    ] {
        assert_eq!(session.eval(script), value, "{script}");
    }
    assert!(session.run("eval null").text.contains("result: null"));
    assert!(
        session.fails("eval 'nope()'", "script_error")["message"]
            .as_str()
            .unwrap()
            .contains("nope is not defined")
    );
    session.fails("eval 'Promise.reject(new Error(`no`))'", "script_error");
    session.fails("eval 'new Promise(() => {})' --timeout 0.2", "timeout");
    assert_eq!(session.eval("1"), 1);
}

#[test]
fn an_open_socket_holds_nothing_up_and_its_answer_is_in_the_reply() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        while let Ok(message) = socket.read() {
            std::thread::sleep(std::time::Duration::from_millis(150));
            let _ = socket.send(message);
        }
    });
    let session = Session::on(&format!(
        "<button onclick='socket.send(`Echo`)'>Send</button><button>Dead</button>{RESULT}
         <script>const socket = new WebSocket('ws://{address}'); socket.onopen = () => done('Open'); socket.onmessage = (e) => done(e.data)</script>"
    ));
    session.ok("wait --text Open");
    assert_eq!(session.ok("click --text Dead")["settled"], true);
    assert_eq!(each(&session.ok("click --text Send")["changes"]["added"], "t"), ["Echo"]);
}

#[test]
fn a_pages_worker_runs() {
    let session = Session::on(&format!(
        "{RESULT}<script>new Worker(URL.createObjectURL(new Blob(['postMessage(6 * 7)']))).onmessage = (e) => done(e.data)</script>"
    ));
    session.ok("wait --text 42");
}

#[test]
fn a_message_that_comes_and_goes_while_the_action_settles_is_reported() {
    let session = Session::on(
        "<button onclick=\"toast('Card declined', 'status')\">Pay</button><button onclick=\"toast('Link copied')\">Share</button>
         <script>function toast(textContent, role) {
           const box = Object.assign(document.createElement('div'), { textContent, role, style: role ? '' : 'position: fixed' });
           document.body.append(box);
           requestAnimationFrame(() => setTimeout(() => box.remove(), 800));
         }</script>",
    );
    for (button, message) in [("Pay", "Card declined"), ("Share", "Link copied")] {
        let reply = session.ok(&format!("click --text {button}"));
        assert_eq!((&reply["flashed"], reply.get("note")), (&serde_json::json!([message]), None), "{reply}");
        session.ok(&format!("wait --text '{message}'"));
        session.fails(&format!("assert --text '{message}' --timeout 0"), "assertion_failed");
    }
    session.fails("wait --text declined --timeout 0", "timeout");
}
