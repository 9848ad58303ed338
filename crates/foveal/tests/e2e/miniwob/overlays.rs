//! Dialogs, menus and popups.

use super::agent::added;
use super::{solve, solve_on};

#[test]
fn click_dialog() {
    solve("click-dialog", |agent| {
        assert!(agent.click("Close")["auto_scoped"].is_string());
    });
}

#[test]
fn click_dialog_2() {
    solve("click-dialog-2", |agent| {
        let [name] = agent.asked("Click the button in the dialog box labeled \"{}\".");
        assert!(agent.click(if name == "x" { "Close" } else { name })["auto_scoped"].is_string());
    });
}

/// A submenu opens a moment after the pointer arrives, and `hover` has to wait for it.
#[test]
fn click_menu() {
    solve("click-menu", |agent| {
        let [path] = agent.asked("Select {}");
        let path: Vec<&str> = path.split('>').map(str::trim).collect();
        let (item, parents) = path.split_last().unwrap();
        for parent in parents {
            agent.run(&["hover", "--text", parent]);
        }
        agent.click(item);
    });
}

/// On these seeds a popup without a role takes over when a field gets the focus.
#[test]
fn login_user_popup() {
    solve_on([6, 7, 8], "login-user-popup", |agent| {
        let [user, password] = agent.asked("Enter the username \"{}\" and the password \"{}\"");
        let mut interruptions = 0;
        for (field, text) in [("Username", user), ("Password", password)] {
            if let Err(reply) = agent.run_unless("covered", &["type", "--target", field, "--text", text]) {
                assert!(added(&reply).iter().any(|it| it.text == "Cancel"), "{reply}");
                interruptions += 1;
                agent.click("Cancel");
                agent.fill(field, text);
            }
        }
        assert_eq!(interruptions, 1);
        agent.click("OK");
    });
}
