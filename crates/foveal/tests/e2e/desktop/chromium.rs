//! Chromium seen from outside, as any other application.

use super::desk::Desk;
use crate::harness::Session;

const PAGE: &str = r#"<p>Some <b>bold</b> words</p>
<button onclick="tell('page')">Save</button>
<button onclick="modal.showModal()">Modal</button>
<button popovertarget=pop>Popover</button>
<button onclick="tell(confirm('Sure?'))">Ask</button>
<label>Pet <select onchange="tell(this.value)"><option>Ant<option>Bee</select></label>
<label>Attach <input type=file onchange="this.files[0].text().then(tell)"></label>
<div id=pop popover><button onclick="tell('popover'); pop.hidePopover()">Save</button></div>
<dialog id=modal><input id=field aria-label=Name><button onclick="tell(field.value); modal.close()">Save</button></dialog>
<script>const told = []; const tell = (what) => { told.push(what); document.title = told.join() + ';'; };</script>"#;

#[test]
fn a_page_s_overlays_and_the_browser_s_own_are_in_front() {
    let session = Session::new();
    let (browser, url) = (crate::harness::installed_browser(), session.site.page("/", PAGE));
    let sandbox = if foveal_os::is_root() { "--no-sandbox" } else { "" };
    let flags = crate::harness::QUIET_BROWSER.join(" ");
    let desk = Desk::of(
        session,
        "--virtual",
        &format!("{} {sandbox} {flags} --user-data-dir=profile {url}", browser.display()),
    );
    std::fs::write(desk.path("user/note.txt"), "noted").unwrap();
    desk.ok("wait --text 'Some bold words' --timeout 30");
    for line in [
        "click --text Modal",
        "type --target Name --text 'é世🙂'",
        "click --text Save",
        "click --text Popover",
        "action --text Save",
        "click --text Ask",
        "click --text OK",
        "select --target Pet --option Bee",
        "click --text Save",
        "click --text Attach",
        "wait --text Cancel",
        "click --text Home",
        "wait --text note.txt",
        "click --text note.txt",
        "click --text Open",
    ] {
        desk.ok(line);
    }
    crate::harness::eventually("the page has told all", || {
        desk.hands().1.starts_with("é世🙂,popover,true,Bee,page,noted;")
    });
    assert!(
        desk.ok("click --right --text 'Some bold words'")["changes"]["overlay"]
            .as_str()
            .unwrap()
            .starts_with("menu")
    );
    desk.fails("click --text Modal", "not_found");

    desk.ok("press Escape");
    desk.ok("press Ctrl+S");
    desk.ok("wait --text Cancel");
    desk.ok(&format!("set-value --text Name --value {}", desk.path("kept.html").display()));
    desk.ok("click --text Save");
    crate::harness::eventually("the page is saved", || desk.file("kept.html").contains("<b>bold</b>"));
}
