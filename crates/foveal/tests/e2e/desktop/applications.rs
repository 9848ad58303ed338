//! Real applications, judged by the files and output that they leave.

use super::desk::{Desk, is_running};
use crate::harness::{Session, each, eventually, picture};

const TEXT: &str = "Crème brûlée, ÉTÉ, 你好世界, 🙂 and zyx@€";

#[test]
fn mousepad_saves_any_text_on_any_layout_through_its_file_chooser() {
    let desk = Desk::with("mousepad");
    desk.outside("setxkbmap de");
    assert_eq!(desk.ok(&format!("type --text '{TEXT}'"))["value"], TEXT);
    desk.ok("menu 'File > Save As'");
    desk.ok(&format!("type --target Name --text '{}'", desk.path("naïve 文.txt").display()));
    assert!(
        desk.ok("click --text Save --app mousepad")["auto_scoped"].as_str().unwrap().starts_with("dialog")
    );
    eventually("the file is saved", || desk.file("naïve 文.txt") == TEXT);

    desk.outside("setxkbmap ru");
    desk.ok("type --text '\nsecond line'");
    desk.ok("press Ctrl+S");
    eventually("the file is saved again", || desk.file("naïve 文.txt") == format!("{TEXT}\nsecond line"));
}

#[test]
fn an_open_menu_gives_a_focused_look() {
    let desk = Desk::with("mousepad");
    let whole = desk.ok("look");
    assert_eq!(whole["image"]["clip"], desk.ok("list")["apps"][0]["windows"][0]["b"]);
    desk.ok("click --text File");
    let (look, item) = (desk.ok("look"), desk.ok("find --text 'Save As'")["elements"][0].clone());
    let legend = look["legend"].as_str().unwrap();
    let in_view = legend.split("Other elements").next().unwrap();
    assert!(legend.starts_with("FOCUSED VIEW") && in_view.contains("\"Save As...\""), "{legend}");
    assert!(picture(&look).width() < picture(&whole).width());

    let at =
        |axis: usize| item["b"][axis].as_i64().unwrap() - look["image"]["clip"][axis].as_i64().unwrap() + 10;
    let clicked = desk.ok(&format!("click --x {} --y {} --space image", at(0), at(1)));
    assert_eq!(clicked["target"]["i"], item["i"]);
    desk.ok("wait --text Name --roles input");
}

/// Asks the X server, which knows a tooltip as a window of its own.
fn galculator_windows_at(desk: &Desk, x: i64, y: i64) -> usize {
    let listing =
        desk.outside("xdotool search --onlyvisible --class galculator getwindowgeometry --shell %@");
    let numbers: Vec<i64> =
        listing.lines().map(|it| it.split_once('=').unwrap().1.parse().unwrap()).collect();
    // Each window has WINDOW, X, Y, WIDTH, HEIGHT and SCREEN.
    numbers
        .chunks(6)
        .filter(|it| (it[1]..it[1] + it[3]).contains(&x) && (it[2]..it[2] + it[4]).contains(&y))
        .count()
}

#[test]
fn galculator_multiplies_by_button_names() {
    let desk = Desk::with("galculator");
    for button in ["3", "*", "7"] {
        desk.ok(&format!("click --text '{button}'"));
    }
    assert_eq!(each(&desk.ok("click --text =")["changes"]["changed"], "v"), ["21"]);
    desk.ok("menu 'Edit > Copy'");
    assert_eq!(desk.outside("xclip -o -selection clipboard"), "21");

    // The tooltip of one button lies over the next.
    desk.ok("hover --text '*'");
    let minus = desk.ok("find --text - --exact")["elements"][0]["b"].clone();
    let [x, y, width, height]: [i64; 4] = serde_json::from_value(minus).unwrap();
    eventually("the tooltip covers the minus button", || {
        galculator_windows_at(&desk, x + width / 2, y + height / 2) == 2
    });
    for button in ["-", "1"] {
        desk.ok(&format!("click --text '{button}'"));
    }
    assert_eq!(each(&desk.ok("click --text =")["changes"]["changed"], "v"), ["20"]);

    // GTK 3 sends no event for the buttons that this packs in.
    desk.ok("menu 'View > Scientific'");
    desk.ok("wait --text sin");
}

#[test]
fn zenity_gets_its_answer_and_ends() {
    let desk = Desk::with("zenity --entry --text 'Your name'");
    desk.ok("type --target 'Your name' --text 'Zoë 李'");
    assert!(desk.ok("click --text OK")["note"].as_str().unwrap().ends_with("has ended"));
    let output = std::fs::read_to_string(desk.launched["output"].as_str().unwrap()).unwrap();
    assert_eq!(output.lines().last(), Some("Zoë 李"));
    desk.fails("read", "gone");
}

#[test]
fn a_file_chooser_takes_enter_or_a_click_straight_after_the_name() {
    let desk = Desk::with("mousepad");
    for name in ["todo.txt.bak", "todo.txt.old"] {
        std::fs::write(desk.path(name), "").unwrap();
    }
    let saves = [("long.txt", "key: Enter}"), ("todo.txt", "}\n- click: Save")];
    for (name, ending) in saves {
        let steps = format!(
            "- press: Ctrl+N\n- type: {{text: hi}}\n- menu: File > Save As\n- type: {{target: Name, text: {name}, {ending}"
        );
        std::fs::write(desk.path("save.yaml"), steps).unwrap();
        desk.ok("do save.yaml");
        eventually("the file is saved", || desk.file(name) == "hi");
    }
}

#[test]
fn a_tooltip_of_gtk_4_is_no_wall() {
    let desk = Desk::with("gtk4-demo --run=builder");
    desk.ok("hover --x 722 --y 452");
    desk.ok("wait --text 'row' --roles txt");
    assert!(desk.ok("read")["overlay"].is_null());
    desk.ok("menu 'Help > About'");
    desk.ok("wait --text 'Builder demo'");
}

#[test]
fn featherpad_asks_about_unsaved_changes() {
    let session = Session::new();
    std::fs::write(session.path("draft.txt"), "draft").unwrap();
    let desk = Desk::of(session, "--virtual", "featherpad draft.txt");
    let reply = desk.ok("menu 'Options > Wrap Lines'");
    assert!(reply["note"].as_str().unwrap().starts_with("the item was on before"), "{reply}");
    desk.ok("menu 'Options > Preferences'");
    desk.ok("assert --text 'Tab position' --roles select --value North");
    desk.ok("press Escape");
    desk.ok("press Ctrl+End");
    desk.ok("type --text ' é 🙂'");
    let asked = desk.ok("press Ctrl+Q");
    assert!(asked["changes"]["overlay"].as_str().unwrap().starts_with("alertdialog"));
    assert!(each(&asked["changes"]["added"], "t").contains(&"Save changes?".into()));
    desk.ok("click --text Cancel");
    assert_eq!(desk.file("draft.txt"), "draft");

    // The toolbar behind the box has a "Save" too.
    desk.ok("menu 'File > Quit'");
    desk.ok("click --text Save");
    eventually("it ends", || !is_running(desk.pid()));
    assert_eq!(desk.file("draft.txt").trim_end(), "draft é 🙂");
}

#[test]
fn an_application_with_no_tree_works_by_pixels() {
    let desk = Desk::with("xterm -u8 -e sh -c 'cat > typed.txt'");
    let read = desk.ok("read");
    assert!(read["note"].as_str().unwrap().contains("offers no accessibility tree"));
    assert_eq!(each(&read["elements"], "r"), Vec::<String>::new());
    assert_eq!(desk.ok("list")["apps"][0]["tree"], false);

    desk.fails("assert --text anything --gone", "unsupported");

    let before = picture(&desk.ok("screenshot"));
    assert_eq!(desk.ok("click --x 500 --y 500 --space norm")["verified"], false);
    let typed = desk.ok("type --text 'héllo' --key Enter");
    assert_eq!(
        (&typed["verified"], &typed["note"]),
        (&false.into(), &"the picture changed; `look` shows it".into())
    );
    eventually("the terminal has the text", || desk.file("typed.txt") == "héllo\n");
    assert!(picture(&desk.ok("screenshot")) != before);
}

#[test]
fn the_desktop_demo_saves_its_note_and_its_pictures() {
    let mut session = Session::with_own_browser();
    session.variables.push(("HOME".into(), session.path("").into()));
    for _ in 0..2 {
        assert_eq!(session.run("demo --desktop --out tour").status, 0);
    }
    assert!(std::fs::read_to_string(session.path("tour/note.txt")).unwrap().contains("寿司"));
    assert!(image::open(session.path("tour/2-menu.png")).unwrap().width() < 640);
    eventually("nothing is left", || session.processes().is_empty());
}
