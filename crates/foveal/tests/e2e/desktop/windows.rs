//! Several applications on one desktop: choosing among them, and input that goes only where it is meant to.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::desk::{Desk, is_running, twins};
use crate::harness::{Session, each, eventually, picture, toolkit_check};

fn asking(title: &str) -> String {
    format!("sh -c 'zenity --entry --title {title} > {title}.txt'")
}

#[test]
fn applications_and_windows_are_chosen_by_name_id_or_process() {
    let desk = Desk::with(&twins("gtk3"));
    let (left, right) = (desk.launch(&asking("Left")), desk.launch(&asking("Right")));
    let apps = desk.ok("list")["apps"].clone();
    assert_eq!(each(&apps, "name"), ["zenity", "zenity", "twins"]);
    assert_eq!((&apps[0]["pid"], &apps[0]["windows"][0]["active"]), (&json!(right), &json!(true)));

    assert_eq!(desk.ok("read --app WIN")["title"], "Twins");
    assert_eq!(desk.ok("read")["title"], "Right", "--app is for one command");
    assert!(
        desk.fails("read --app zenity", "ambiguous")["hint"].as_str().unwrap().contains(&left.to_string())
    );
    assert!(desk.fails("read --app nothing", "not_found")["hint"].as_str().unwrap().contains("twins"));
    desk.fails("read --window 424242", "not_found");
    desk.fails("eval 1", "unsupported");
    desk.fails("click --selector button", "unsupported");

    // Keys go to the window that is meant, not to the one in front.
    desk.ok(&format!("type --text left --pid {left}"));
    desk.ok("type --text right --window Right");
    desk.ok(&format!("press Enter --window {}", apps[1]["windows"][0]["id"]));
    eventually("the left one answers", || desk.file("Left.txt") == "left\n");
    assert_eq!(desk.ok("focus --app twins")["app"], "twins");
    assert_eq!(desk.hands().1, "Twins");
    desk.ok("click --text Save");
    desk.saw(&["main save "]);
    desk.ok("click --text OK --desktop");
    eventually("the right one answers", || desk.file("Right.txt") == "right\n");

    desk.ok("close --app twins");
    eventually("its window closes it", || !is_running(desk.pid()));
    desk.ok("list");
}

#[test]
fn a_desktop_that_foveal_did_not_start_is_found_by_its_variables_and_left_running() {
    let desk = Desk::with(&twins("qt"));
    let mut visitor = Session::new();
    assert!(visitor.fails("read --app twins", "unavailable")["hint"].as_str().unwrap().contains("--virtual"));
    visitor.variables = desk.address();
    assert_eq!(each(&visitor.ok("list")["apps"], "name"), ["twins"]);
    visitor.fails("click --text Save", "no_surface");
    visitor.ok("click --text Save --app twins");
    desk.saw(&["main save "]);
    let checks = visitor.ok("doctor --desktop")["checks"].clone();
    assert_eq!(
        each(&checks, "check"),
        [&["home", "display", "desktop", "input", "accessibility", "virtual", "ocr"], toolkit_check()]
            .concat()
    );

    let own = visitor.run("launch --format json -- zenity --info").json()["pid"].as_i64().unwrap();
    visitor.ok("close");
    assert!(!is_running(own) && is_running(desk.pid()));
}

#[test]
fn a_covered_or_minimised_window_is_pictured_without_being_moved_and_raised_for_a_click() {
    let desk = Desk::with(&twins("gtk3"));
    let bounds = desk.ok("find --text Export")["elements"][0]["b"].clone();
    let clip = format!("--clip {},{},{},{}", bounds[0], bounds[1], bounds[2], bounds[3]);
    desk.launch("xterm -T Cover -bg red -geometry 300x100+0+0");
    let is_red = |reply: &Value| picture(reply).pixels().all(|it| it.0 == [255, 0, 0]);
    assert!(is_red(&desk.ok(&format!("screenshot {clip} --desktop"))));
    assert!(!is_red(&desk.ok(&format!("screenshot {clip} --app twins"))));
    assert_eq!(desk.hands().1, "Cover");
    desk.ok("click --text Save --app twins");

    desk.outside("xdotool getactivewindow windowminimize --sync");
    assert!(desk.fails("look --app twins", "covered")["hint"].as_str().unwrap().contains("focus"));
    desk.ok("click --text Save --app twins");
    desk.saw(&["main save ", "main save "]);
}

#[test]
fn another_application_s_open_menu_is_not_clicked_through() {
    let desk = Desk::with(&asking("Answer"));
    desk.launch(&twins("gtk3"));
    desk.ok("click --text File");
    for line in ["click --text OK", "type --text x", "press Enter"] {
        assert_eq!(desk.fails(&format!("{line} --app zenity"), "covered")["acted"], "no");
    }
    desk.saw(&[]);
}

#[test]
fn the_screen_is_one_surface_over_two_monitors() {
    let desk = Desk::of(Session::new(), "--virtual --viewport 2000x700", &twins("gtk3"));
    desk.outside("xrandr --setmonitor left 1000/260x700/180+0+0 screen");
    desk.outside("xrandr --setmonitor right 1000/260x700/180+1000+0 none");
    assert_eq!(desk.ok("list")["monitors"], json!([[0, 0, 1000, 700], [1000, 0, 1000, 700]]));
    desk.ok("focus --desktop");
    assert_eq!(desk.ok("screenshot")["image"]["clip"], json!([0, 0, 2000, 700]));

    desk.outside("xdotool getactivewindow windowmove --sync 1300 100");
    desk.fails("click --x 10 --y 10 --space image", "stale");
    assert!(desk.ok("click --text Save")["target"]["b"][0].as_i64().unwrap() > 1000);
    desk.saw(&["main save "]);
}

#[test]
fn the_clipboard_goes_both_ways() {
    let desk = Desk::with(&twins("qt"));
    assert_eq!(desk.ok("clipboard")["text"], "");
    desk.ok("clipboard --set 'pâte 🙂'");
    desk.ok("press Ctrl+V");
    desk.ok("click --text Save");
    desk.saw(&["main save pâte 🙂"]);
    desk.ok("type --target Name --text copié --key 'Ctrl+A Ctrl+C'");
    assert_eq!(desk.ok("clipboard")["text"], "copié");
}

#[test]
fn observe_streams_changes_beside_other_commands() {
    let desk = Desk::with(&twins("gtk3"));
    let mut watcher =
        desk.command("observe --format json --timeout 60").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(events.next().unwrap()["event"], 0);
    desk.ok("action --text Later");
    assert!(events.any(|event| each(&event["changes"]["changed"], "t") == ["Finished"]));
    desk.ok("click --text Modal");
    assert!(events.any(|event| each(&event["changes"]["added"], "t").contains(&"Form".into())));
    desk.ok("close");
    assert_eq!(events.last().unwrap()["error"]["code"], "gone");
    watcher.wait().unwrap();
}

#[test]
fn observe_ends_at_its_deadline_and_works_in_a_browser() {
    let session = Session::on("<p id=p>0</p><script>setInterval(() => p.textContent++, 100)</script>");
    let events: Vec<Value> =
        serde_saphyr::from_multiple(&session.run("observe --count 2 --format yaml").text).unwrap();
    assert_eq!(
        events.iter().map(|it| it["event"].as_u64()).collect::<Vec<_>>(),
        [Some(0), Some(1), Some(2), None]
    );
    session.show("<p>Still</p>");
    assert!(session.run("observe --timeout 0.3").text.ends_with("ok: observe\ncount: 0\n"));
}

#[test]
fn a_window_s_id_ends_with_it() {
    let desk = Desk::with("xterm");
    let id = desk.ok("list")["apps"][0]["windows"][0]["id"].clone();
    crate::harness::signal("TERM", desk.pid());
    eventually("it has ended", || !is_running(desk.pid()));
    // X gives the next client the same window names.
    let mut next = std::process::Command::new("xterm").envs(desk.address()).spawn().unwrap();
    desk.outside("xdotool search --sync --onlyvisible --class xterm");
    desk.fails(&format!("close --window {id}"), "not_found");
    next.kill().unwrap();
    next.wait().unwrap();
}

#[test]
fn closing_a_window_is_no_success_while_it_stays() {
    let desk = Desk::with(&twins("gtk3"));
    desk.ok("click --text Modal");
    assert_eq!(desk.fails("close --window Twins", "covered")["acted"], "no");
    desk.ok("close --window Form");
    assert_eq!(each(&desk.ok("list")["apps"][0]["windows"], "title"), ["Twins"]);

    desk.launch("mousepad");
    desk.ok("type --text unsaved");
    assert_eq!(desk.fails("close --app mousepad", "covered")["acted"], "yes");
}
