//! A modal dialog with twins behind it, text, menus, and the program's life.

use serde_json::json;

use super::Desk;

#[test]
fn a_modal_dialog_scopes_the_search_and_no_action_passes_through_it() {
    let desk = Desk::with_form();
    let [save, name] = ["Save", "Name --roles input"]
        .map(|it| desk.ok(&format!("find --text {it}"))["elements"][0]["i"].clone());
    // The program answers this press only when its dialog has closed.
    desk.ok("action --text Rename");
    let windows = desk.ok("list --app win32-form")["apps"][0]["windows"].clone();
    assert_eq!((&windows[0]["title"], &windows[0]["modal"]), (&json!("Rename"), &json!(true)));

    for line in [
        format!("action --id {save}"),
        format!("click --id {save}"),
        format!("set-value --id {name} --value x"),
    ] {
        assert_eq!(desk.fails(&line, "covered")["acted"], "no");
    }
    assert!(
        desk.fails("click --text Subscribe", "not_found")["message"]
            .as_str()
            .unwrap()
            .contains("dialog scope")
    );
    desk.ok("type --target Name --text inside");
    assert!(desk.ok("click --text Save")["auto_scoped"].as_str().unwrap().starts_with("dialog"));
    assert_eq!(desk.ok("click --text Save")["target"]["i"], save);
    desk.saw(&["dialog save inside", r#"main save ["", "", ""]"#]);
}

#[test]
fn any_text_arrives_and_a_password_is_never_shown() {
    let desk = Desk::with_form();
    let text = "Crème brûlée, ß, 日本語, Привет 🙂 and more than one batch";
    assert_eq!(desk.ok(&format!("type --target Name --text '{text}'"))["value"], text);
    desk.ok("type --target Notes --text 'one\ntwo'");
    desk.ok("type --target Notes --append --text !");
    let typed = desk.ok("type --target Password --text sw0rdfish");
    assert!(!format!("{typed}{}", desk.ok("read --all")).contains("sw0rdfish"));
    desk.ok("press 'Ctrl+Shift+F6 F6 Alt+S'");
    let saved = format!(r#"main save ["{text}", "sw0rdfish", "one|two!"]"#);
    desk.saw(&["F6 with Ctrl, Shift: [true, true]", "F6 with Ctrl, Shift: [false, false]", &saved]);
}

#[test]
fn the_clipboard_goes_both_ways() {
    let desk = Desk::with_form();
    desk.ok("clipboard --set 'naïve 🙂\nsecond'");
    desk.ok("click --text Notes");
    desk.ok("press 'Ctrl+V Alt+S'");
    desk.saw(&[r#"main save ["", "", "naïve 🙂|second"]"#]);
    desk.ok("type --target Name --text 複写 --key 'Shift+Home Ctrl+C'");
    assert_eq!(desk.ok("clipboard")["text"], "複写");
}

#[test]
fn menus_are_followed_and_closed_again_after_a_miss() {
    let desk = Desk::with_form();
    desk.ok("menu 'File > Save As'");
    desk.ok("click --text Notes");
    desk.ok("click --text File");
    desk.ok("press Escape");
    desk.ok("menu 'File > Recent > a.txt'");
    assert!(desk.fails("menu 'File > Quit'", "not_found")["hint"].as_str().unwrap().contains("Recent"));
    desk.fails("menu 'File > Print'", "disabled");
    let [x, y] = desk.canvas();
    desk.ok(&format!("click --right --x {} --y {}", x + 20, y + 20));
    desk.fails("action --text Save --no-auto-scope", "covered");
    assert!(desk.ok("click --text Flip")["auto_scoped"].as_str().unwrap().starts_with("menu"));
    desk.saw(&["menu save as", "menu a.txt", "menu flip"]);
}

#[test]
fn each_program_is_listed_gets_its_own_keys_and_is_closed() {
    let desk = Desk::empty();
    let (first, second) = (desk.launch("First")["pid"].clone(), desk.launch("Second")["pid"].clone());
    let front = || {
        desk.ok("list")["apps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| [&first, &second].contains(&&it["pid"]))
            .unwrap()
            .clone()
    };
    assert_eq!((&front()["pid"], &front()["windows"][0]["active"]), (&second, &json!(true)));
    desk.fails("read --app win32-form.exe", "ambiguous");

    desk.ok("set-value --window First --text Name --value quietly");
    desk.ok("action --window First --text Save");
    assert_eq!(front()["pid"], second, "neither command raises its window");
    desk.ok("type --window First --target Name --text loudly --key Alt+S");
    assert_eq!(front()["pid"], first);
    desk.ok("click --window Second --text Save");
    desk.ok("close --window First");
    // A window is hidden before it is told of its end.
    desk.await_line("closed");
    desk.saw(&[
        r#"main save ["quietly", "", ""]"#,
        r#"main save ["loudly", "", ""]"#,
        r#"main save ["", "", ""]"#,
        "closed",
    ]);
    desk.fails("read --window First", "not_found");
    desk.ok("assert --app win32-form --text Save");
}
