//! A program that hangs, a desktop that does not have the screen, and the user's stop.
#![allow(unsafe_code)]

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use windows::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, KEYBD_EVENT_FLAGS, KEYEVENTF_KEYUP, VK_LBUTTON, VK_PAUSE, keybd_event,
};
use windows::Win32::UI::WindowsAndMessaging::SetCursorPos;

use super::{Desk, program};
use crate::harness::eventually;
use crate::harness::model::ScriptedModel;

#[test]
fn a_hung_program_times_out_gets_nothing_and_holds_up_no_other() {
    let desk = Desk::with_form();
    assert_eq!(desk.reply("action --text Hang --timeout 5")["error"]["acted"], "yes");
    desk.await_line("hanging");
    for line in ["read", "click --text Save", "action --text Save", "type --target Name --text late"] {
        assert_eq!(desk.fails(&format!("{line} --timeout 1"), "timeout")["acted"], "no");
    }
    desk.ok("screenshot --desktop");
    desk.launch("Other");
    desk.ok("type --target Name --text other --key Alt+S");
    std::fs::write(desk.path("wake"), "").unwrap();
    desk.ok("click --window Form --text Save");
    desk.saw(&["hanging", r#"main save ["other", "", ""]"#, r#"main save ["", "", ""]"#]);
}

#[test]
fn text_stops_when_another_program_takes_the_keyboard() {
    let desk = Desk::empty();
    desk.launch("Thief");
    desk.ok("click --text Notes");
    desk.launch("Form");
    let error = desk.fails("type --target Notes --text 'one\ttwo'", "covered");
    assert!(error["message"].as_str().unwrap().contains("Thief") && error["acted"] != "no", "{error}");
    desk.ok("action --window Thief --text Save");
    desk.ok("action --text Save");
    desk.saw(&[r#"main save ["", "", ""]"#, r#"main save ["", "", "one"]"#]);
}

#[test]
fn a_drag_that_is_cut_short_lets_go_of_the_button() {
    let desk = Desk::with_form();
    let [x, y] = desk.canvas();
    std::fs::write(desk.path("hang-on-press"), "").unwrap();
    let mut drag = desk.command(&format!("drag --from {x},{y} --to {},{y}", x + 99));
    let mut drag = drag.stdout(Stdio::null()).spawn().unwrap();
    desk.await_line("down 0,0");
    drag.kill().unwrap();
    drag.wait().unwrap();
    // SAFETY: it takes a plain value.
    eventually("the button is up", || unsafe { GetAsyncKeyState(VK_LBUTTON.0.into()) } >= 0);
    std::fs::remove_file(desk.path("hang-on-press")).unwrap();
    eventually("it has seen the release", || desk.seen().iter().any(|it| it.starts_with("up ")));
}

#[test]
#[cfg_attr(target_env = "gnu", ignore = "Wine does not tell which desktop has the screen")]
fn input_and_pictures_are_denied_while_another_desktop_has_the_screen() {
    let desk = Desk::empty();
    let first = desk.command("");
    let mut elsewhere = Command::new(program());
    let line = format!(r#""{}" launch -- "{}""#, first.get_program().display(), program().display());
    elsewhere
        .args(["elsewhere", &line])
        .envs(first.get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert!(elsewhere.current_dir(desk.path("")).stdout(Stdio::null()).status().unwrap().success());

    for line in [
        "screenshot --desktop",
        "click --desktop --x 99 --y 99",
        "press F6",
        "click --text Save",
        "action --text Save",
    ] {
        let error = desk.fails(line, "denied");
        assert!(
            error["message"].as_str().unwrap().contains("Elsewhere") && error["acted"] == "no",
            "{line}: {error}"
        );
    }
    desk.saw(&[]);
}

fn press_pause() {
    for flags in [KEYBD_EVENT_FLAGS(0), KEYEVENTF_KEYUP] {
        // SAFETY: it takes plain values.
        unsafe { keybd_event(VK_PAUSE.0 as u8, 0, flags, 0) };
    }
}

fn go_to_a_corner() {
    // SAFETY: it takes plain values.
    unsafe { SetCursorPos(0, 0) }.unwrap();
}

#[test]
fn the_users_stop_key_and_corner_pause_a_run_and_its_own_input_does_not() {
    let signals: [(&str, fn()); 2] =
        [("Pause was pressed", press_pause), ("was moved into a corner", go_to_a_corner)];
    let desk = Desk::with_form();
    for (reason, signal) in signals {
        let ((tell, asked), log) = (mpsc::channel(), desk.path("run.log"));
        let model = ScriptedModel::with(move |number, _| {
            if number == 1 {
                return "hover(0, 0)\nhover(500, 500)".into();
            }
            // A run that its own visit to the corner had paused would not ask again.
            if number == 2 {
                signal();
                tell.send(()).unwrap();
            }
            format!("hover({}, 400)", 300 + number * 20)
        });
        let mut run =
            desk.command(&format!("run Go --mode pixels --desktop --allow desktop --yes {}", model.flags()));
        let mut run = run.stdout(Stdio::null()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
        asked.recv_timeout(Duration::from_secs(120)).unwrap();
        eventually("the run has paused", || std::fs::read_to_string(&log).unwrap().contains(reason));
        run.kill().unwrap();
        run.wait().unwrap();
    }
}
