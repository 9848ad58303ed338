//! What a page asks of the browser and of its server: requests, popups, permissions, and content that waits for scrolling.

use crate::harness::{Response, Session, picture};

#[test]
fn a_request_that_input_causes_is_awaited_although_its_address_is_polled() {
    let session = Session::on(
        r#"<label>Sync <input type=checkbox id=sync></label>
        <script>
          setInterval(() => fetch("/slow?ms=1"), 100);
          sync.onchange = () => setTimeout(() => fetch("/slow?ms=400").then(() => (sync.checked = false)), 150);
        </script>"#,
    );
    crate::harness::eventually("the poll", || session.site.requests().len() > 8);
    session.fails("action --text Sync --action check", "value_mismatch");
}

#[test]
fn a_header_holds_through_a_service_worker() {
    let session = Session::new();
    let worker = "oninstall = () => skipWaiting(); onactivate = (it) => it.waitUntil(clients.claim());
        onfetch = (it) => it.respondWith(fetch(it.request))";
    session
        .site
        .handle("/worker.js", move |_| Response::new(200, worker).header("Content-Type", "text/javascript"));
    session
        .site
        .handle("/echo", |it| Response::new(200, it.headers.get("x-team").cloned().unwrap_or_default()));
    let page = session.site.page(
        "/",
        "<script>navigator.serviceWorker.register('worker.js');
        const isControlled = new Promise((done) => setInterval(() => navigator.serviceWorker.controller && done(), 20))</script>",
    );
    for team in ["blue", "red"] {
        session.ok(&format!("open {page} --header 'X-Team: {team}'"));
        assert_eq!(session.eval("await isControlled; await (await fetch('/echo')).text()"), team);
    }
}

#[test]
fn a_blocked_popup_and_a_request_for_a_permission_are_reported() {
    let session = Session::on(
        r#"<button onclick="navigator.geolocation.getCurrentPosition(() => {})">Locate</button>
        <button onclick="window.open('/first'); window.open('/second')">Both</button>"#,
    );
    let note = |line: &str| session.ok(line)["note"].as_str().unwrap().to_owned();
    assert!(note("click --text Locate").contains("permission geolocation"));
    let blocked = note("click --text Both");
    assert!(
        blocked.contains("blocked a popup") && blocked.contains("/second") && !blocked.contains("/first"),
        "{blocked}"
    );
}

#[test]
fn a_picture_of_the_whole_page_has_its_lazy_content() {
    let session = Session::on(
        r#"<body style=margin:0><div style=height:2000px></div>
        <section style="content-visibility:auto;contain-intrinsic-size:auto 100px"><div style=height:100px;background:#00f></div></section>
        <div id=band style="height:100px;background:#f00;opacity:0"></div><div style=height:3000px></div>
        <img loading=lazy src=/green.svg width=100 height=100 style=display:block>
        <script>new IntersectionObserver(([it]) => (band.style.opacity = +it.isIntersecting)).observe(band)</script>"#,
    );
    let green = "<svg xmlns='http://www.w3.org/2000/svg'><rect width='100' height='100' fill='#0f0'/></svg>";
    session
        .site
        .handle("/green.svg", move |_| Response::new(200, green).header("Content-Type", "image/svg+xml"));
    let whole = picture(&session.ok("screenshot --full-page"));
    assert_eq!([2050, 2150, 5250].map(|y| whole.get_pixel(50, y).0), [[0, 0, 255], [255, 0, 0], [0, 255, 0]]);
    assert_eq!(session.eval("[scrollY, band.style.opacity]"), serde_json::json!([0, "0"]));
}
