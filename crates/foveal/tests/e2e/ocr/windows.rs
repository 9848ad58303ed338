//! Applications with no tree.

use super::with_model;
use crate::desktop::desk::{Desk, twins};
use crate::harness::{Session, eventually};

fn desk(program: &str) -> Desk {
    Desk::of(with_model(Session::with_own_browser()), "--virtual", program)
}

#[test]
fn in_tk_a_dialog_and_a_menu_win_over_their_twin() {
    let desk = desk(&twins("tk"));
    desk.ok("click --text Details");
    desk.ok("type --target Name --text 'Lunch 7'");
    desk.ok("click --text 'Gift wrap'");
    desk.ok("assert --text 'Gift wrap' --checked");
    desk.ok("click --text Save");
    desk.ok("menu 'File > Save'");
    desk.ok("menu 'File > Recent > Report 18'");
    desk.fails("menu 'File > Print'", "disabled");
    desk.fails("action --text Save", "unsupported");
    desk.fails("select-text --text Details", "unsupported");
    desk.ok("click --text Save");
    desk.saw(&["dialog Lunch 7 True", "menu", "Report 18", "window"]);
}

#[test]
fn xterm_s_output_is_awaited_and_what_is_typed_is_seen() {
    let desk = desk("xterm -e sh");
    assert!(desk.ok("type --text 'touch made'")["verified"].is_null());
    desk.ok("type --text '; echo ERROR-$((40+2))' --key Enter");
    assert_eq!(desk.ok("wait --text ERROR-42")["target"]["t"], "ERROR-42");
    eventually("the shell has run it", || desk.path("made").exists());
}
