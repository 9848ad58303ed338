//! Wayland: everything under sway, and the tree with its actions under a compositor that offers no more.

#[path = "../../../../foveal-desktop/tests/wayland/sway.rs"]
#[expect(dead_code, reason = "the desktop crate's own tests use the rest")]
mod sway;

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::desk::{Desk, twins};
use crate::harness::{Session, eventually, picture, signal};
use sway::Sway;

/// A program that ends, with all that it started, when this is dropped.
struct Service(Child);

impl Drop for Service {
    fn drop(&mut self) {
        signal("KILL", -i64::from(self.0.id()));
        let _ = self.0.wait();
    }
}

/// A session with these variables, and the bus of its login.
fn login(variables: Vec<(&'static str, OsString)>) -> (Session, Service) {
    let mut session = Session::new();
    session.variables = variables.into_iter().map(|(name, value)| (name.into(), value)).collect();
    session.variables.push(("GSETTINGS_BACKEND".into(), "memory".into()));
    let mut bus = Command::new("dbus-daemon");
    bus.args(["--session", "--nofork", "--print-address"])
        .env_remove("DISPLAY")
        .envs(session.variables.clone());
    let mut bus = Service(bus.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut address = String::new();
    BufReader::new(bus.0.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
    session.variables.push(("DBUS_SESSION_BUS_ADDRESS".into(), address.trim().into()));
    (session, bus)
}

#[test]
fn under_sway_a_point_in_a_picture_and_a_name_both_reach_their_button() {
    for toolkit in ["gtk3", "gtk4"] {
        let sway = Sway::start("for_window [title=Twins] floating enable, move position 300 150");
        let (session, _bus) = login(sway.variables());
        let desk = Desk::of(session, "", &twins(toolkit));
        let (shot, button) = (desk.ok("screenshot"), desk.ok("find --text Save")["elements"][0]["b"].clone());
        let side = |at: usize| button[at].as_i64().unwrap();
        let [x, y] = [0, 1].map(|axis| (side(axis) - shot["image"]["clip"][axis].as_i64().unwrap()) as u32);
        let drawn =
            image::imageops::crop_imm(&picture(&shot), x, y, side(2) as u32, side(3) as u32).to_image();
        assert!(
            drawn.pixels().any(|it| it.0[0] < 120) && drawn.pixels().any(|it| it.0[0] > 200),
            "it shows a label"
        );

        desk.ok(&format!("click --x {} --y {} --space image", x + drawn.width() / 2, y + drawn.height() / 2));
        desk.ok("click --text Modal");
        desk.ok("type --target Name --text 'é世🙂'");
        desk.ok("click --text Save");
        desk.ok("menu 'Edit > Undo'");
        desk.saw(&["main save ", "modal save é世🙂", "menu Undo"]);

        desk.ok("select --target Colour --option Blue --timeout 60");
        desk.ok("click --text Popover");
        desk.ok("type --target Name --text afloat");
        desk.ok("action --text Save");
        desk.saw(&["colour Blue", "popover save afloat"]);
    }
}

#[test]
fn under_another_compositor_actions_work_and_the_rest_names_the_way_out() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--no-config", "--socket=w"]);
    let _weston = Service(
        weston.env("XDG_RUNTIME_DIR", folder.path()).process_group(0).stderr(Stdio::null()).spawn().unwrap(),
    );
    eventually("weston listens", || folder.path().join("w").exists());
    let (session, _bus) =
        login(vec![("XDG_RUNTIME_DIR", folder.path().into()), ("WAYLAND_DISPLAY", "w".into())]);
    let desk = Desk::of(session, "", &twins("gtk3"));

    let behind = desk.id_of("--text Save");
    desk.ok("action --text Modal");
    desk.fails(&format!("action --id {behind}"), "covered");
    desk.ok("set-value --text Name --value 'no hands'");
    desk.ok("action --text Save");
    desk.saw(&["modal save no hands"]);
    for line in
        ["click --text Save", "click --x 5 --y 5", "press Enter", "type --target Name --text x", "look"]
    {
        let error = desk.fails(line, "unsupported");
        assert!(error["acted"] == "no" && error["hint"].as_str().unwrap().contains("--virtual"), "{error}");
    }
    desk.saw(&[]);
}
