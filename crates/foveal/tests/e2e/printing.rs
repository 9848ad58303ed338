//! A page that asks to print, in a browser with a window, where the print dialog would stop it.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Response, Session, VirtualDisplay, eventually};

const RECORD_EVENTS: &str = "<script>onbeforeprint = onafterprint = (event) => saw(event.type)</script>";
const FINISH: &str = "<button id=finish>Finish</button>";

fn headed(display: &VirtualDisplay) -> Session {
    let mut session = Session::new();
    session.variables.push(("DISPLAY".into(), display.name.clone().into()));
    session.ok(&format!("open {} --headed --timeout 120", session.site.page("/", "<p>Start")));
    session
}

fn mentions_printing(reply: &Value) -> bool {
    reply["note"].as_str().is_some_and(|note| note.contains("asked to print"))
}

#[test]
fn a_page_that_prints_goes_on_as_if_the_dialog_was_dismissed() {
    let display = VirtualDisplay::start();
    let session = headed(&display);
    for script in [
        "print()",
        "document.execCommand(`Print`)",
        "onbeforeprint = () => { saw(`beforeprint`); print() }; print()",
    ] {
        session.show(&format!(
            "{RECORD_EVENTS}<button onclick='{script}; saw(`returned`)'>Receipt</button>{FINISH}"
        ));
        let reply = session.ok("click --text Receipt");
        assert!(mentions_printing(&reply), "{script}: {reply}");
        session.ok("press Escape");
        assert!(!mentions_printing(&session.ok("click --text Finish")));
        assert_eq!(session.seen(), ["beforeprint", "afterprint", "returned", "finish"], "{script}");
    }

    let opened = session.show(&format!("<script>print()</script>{RECORD_EVENTS}{FINISH}"));
    assert!(mentions_printing(&opened), "{opened}");
    session.ok("press Ctrl+P");
    session.ok("click --text Finish");
    assert_eq!(session.seen(), ["beforeprint", "afterprint", "finish"]);
    assert_eq!(session.ok("console")["console"], serde_json::json!([]));
}

#[test]
fn a_frame_or_a_popup_that_prints_holds_up_no_command() {
    let display = VirtualDisplay::start();
    let session = headed(&display);
    session.site.page("/prints", "<body onload='print()'>Invoice");
    let far = session.site.url_at("far.localhost", "/prints");
    let frame = "const frame = document.createElement(`iframe`);";
    let print_on_load = "frame.onload = () => frame.contentWindow.print(); document.body.append(frame)";
    session.ok("pdf --out made.pdf");
    let pdf = std::fs::read(session.path("made.pdf")).unwrap();
    session
        .site
        .handle("/a.pdf", move |_| Response::new(200, pdf.clone()).header("Content-Type", "application/pdf"));
    for script in [
        format!("{frame} document.body.append(frame); frame.contentWindow.print(); frame.remove()"),
        format!("{frame} frame.srcdoc = `Invoice`; {print_on_load}"),
        format!("{frame} frame.src = `/a.pdf`; {print_on_load}"),
        format!("{frame} frame.src = `{far}`; document.body.append(frame)"),
        "const it = window.open(); it.document.write(`Invoice`); it.document.close(); it.print(); it.close()"
            .into(),
        "window.open(`/prints`)".into(),
        format!("window.open(`{far}`, `_blank`, `noopener`)"),
    ] {
        session.show(&format!("<button onclick='{script}'>Receipt</button>{FINISH}"));
        if !mentions_printing(&session.ok("click --text Receipt")) {
            eventually(&format!("a reply tells of `{script}`"), || mentions_printing(&session.ok("eval 0")));
        }
        session.ok("click --text Finish");
        assert_eq!(session.seen(), ["finish"], "{script}");
    }
}

#[test]
fn a_print_dialog_from_the_real_keyboard_is_closed_by_the_next_command() {
    let display = VirtualDisplay::start();
    let session = headed(&display);
    session.show(&format!("<script>onbeforeprint = () => fetch('/printing')</script>{FINISH}"));
    let mut keyboard = Command::new("xdotool");
    keyboard.args(["mousemove", "600", "600", "click", "1", "key", "ctrl+p"]).env("DISPLAY", &display.name);
    assert!(keyboard.status().expect("xdotool").success());
    eventually("the dialog has opened", || session.site.requests().iter().any(|it| it.target == "/printing"));
    eventually("a command has closed it", || mentions_printing(&session.ok("eval 0")));
    session.ok("click --text Finish");
    assert_eq!(session.seen(), ["finish"]);
    assert_eq!(session.ok("list")["tabs"].as_array().unwrap().len(), 1);
}
