//! Pictures and points, checked against where the program says that the pointer was.

use std::process::Command;

use serde_json::json;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::{Desk, GREEN, program};
use crate::harness::model::ScriptedModel;
use crate::harness::{Session, eventually, picture};

#[test]
fn with_no_session_open_a_picture_of_the_desktop_is_the_whole_screen() {
    let desk = Desk::empty();
    let mut form = Command::new(program()).current_dir(desk.path("")).spawn().unwrap();
    let shows = |reply: &serde_json::Value| picture(reply).pixels().filter(|it| it.0 == GREEN).count() >= 400;
    eventually("the program has painted", || shows(&Session::new().ok("screenshot --desktop")));
    let reply = desk.ok("screenshot --desktop");
    form.kill().unwrap();
    form.wait().unwrap();

    // SAFETY: they take plain values.
    #[allow(unsafe_code)]
    let screen = unsafe {
        let _ = SetProcessDPIAware();
        [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN]
            .map(|it| GetSystemMetrics(it))
    };
    assert_eq!(reply["image"]["clip"], json!(screen));
    assert_eq!(picture(&reply).dimensions(), (screen[2] as u32, screen[3] as u32));
    assert!(shows(&reply));
}

#[test]
fn clicks_drags_and_the_wheel_land_on_the_exact_pixel() {
    let desk = Desk::with_form();
    let [x, y] = desk.canvas();
    desk.ok(&format!("click --x {x} --y {y}"));
    desk.ok(&format!("click --x {} --y {}", x + 199, y + 119));
    desk.ok(&format!("drag --from {},{} --to {},{}", x + 13, y + 17, x + 151, y + 83));
    desk.ok(&format!("scroll down --amount 120 --x {} --y {}", x + 50, y + 50));
    desk.saw(&[
        "down 0,0",
        "up 0,0",
        "down 199,119",
        "up 199,119",
        "down 13,17",
        "up 151,83",
        "wheel -120",
        "wheel -120",
    ]);
}

#[test]
fn the_click_of_a_pixels_run_with_a_crop_lands_where_the_model_saw_its_target() {
    let desk = Desk::with_form();
    let [x, y] = desk.canvas();
    let model = ScriptedModel::with(|number, asked| match number {
        1 => format!("There it is.\nclick{:?}", asked.norm_of(GREEN)),
        _ => "done(\"clicked\")".into(),
    });
    let crop = format!("{},{},320,180", x - 100, y - 30);
    let flags = format!("--mode pixels --crop {crop} --desktop --allow desktop --yes {}", model.flags());
    assert_eq!(desk.ok(&format!("run 'Click the green square' {flags}"))["answer"], "clicked");
    assert_eq!(model.asked()[0].picture().dimensions(), (320, 180));
    let seen = desk.seen();
    let at: Vec<i32> = seen[0].trim_start_matches("down ").split(',').map(|it| it.parse().unwrap()).collect();
    assert!(seen.len() == 2 && at[0].abs_diff(150) <= 2 && at[1].abs_diff(80) <= 2, "{seen:?}");
}

#[test]
fn a_look_closes_in_on_a_new_dialog_and_names_a_window_that_covers_it() {
    let desk = Desk::empty();
    desk.launch("First");
    assert_eq!(desk.ok("look")["image"]["focused"], false);
    desk.ok("click --text Rename");
    let look = desk.ok("look");
    let legend = look["legend"].as_str().unwrap();
    assert!(
        legend.starts_with("FOCUSED VIEW") && legend.contains("Cancel") && look["note"].is_null(),
        "{look}"
    );

    desk.launch("Second");
    let covered = desk.ok("look --window First");
    assert!(covered["note"].as_str().is_some_and(|it| it.contains("Second")), "{covered}");
    desk.ok("focus --window First");
    assert!(desk.ok("look")["note"].is_null());
    desk.ok("press Escape");
    desk.ok("assert --text Cancel --gone");
}
