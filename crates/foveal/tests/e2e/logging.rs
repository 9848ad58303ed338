//! What `FOVEAL_LOG` shows, and what it leaves out.

use crate::harness::Session;

fn log_of(session: &Session, level: &str, line: &str) -> String {
    let output = session.command(line).env("FOVEAL_LOG", level).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_log_of_a_click_tells_what_matched_and_which_was_chosen() {
    let session = Session::on(
        "<button>Save</button><dialog open id=box><button>Save as</button></dialog><script>box.close(); box.showModal()</script>",
    );
    let log = log_of(&session, "debug", "click --text Save");
    for words in [
        "in_front=Some(\"dialog",
        "the target is btn \"Save as\"",
        "the hit test",
        "Delivered",
        "settled=true",
    ] {
        assert!(log.contains(words), "{words} is not in {log}");
    }
    assert_eq!(log_of(&session, "", "click --text Save"), "");
    let refusal = session.command("read").env("FOVEAL_LOG", "loud").output().unwrap();
    assert_eq!(refusal.status.code(), Some(2));
}

#[test]
fn no_password_header_or_script_is_logged() {
    let session = Session::new();
    let url = session.site.page("/", "<input type=password aria-label=Password oninput='retry.textContent = `Retry ` + value'><button id=retry>Retry</button>");
    let lines = [
        &format!("open {url}?key=k3y-in-url --header 'X-Key: k3y-in-header'"),
        "type --target Password --text k3y-typed",
        "click --text Retry",
        "eval '\"k3y-in-script\"'",
    ];
    let log = lines.map(|line| log_of(&session, "trace", line)).concat();
    assert!(
        log.contains("Retry ********") && log.contains("Input.dispatchMouseEvent") && !log.contains("k3y"),
        "{log}"
    );
}
