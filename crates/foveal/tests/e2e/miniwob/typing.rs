//! Text and passwords.

use super::agent::index;
use super::solve;

#[test]
fn enter_text() {
    solve("enter-text", |agent| {
        let [text] = agent.asked("Enter \"{}\" into the text field");
        agent.answer(text);
    });
}

#[test]
fn enter_password() {
    solve("enter-password", |agent| {
        let [password] = agent.asked("Enter the password \"{}\" into both");
        agent.fill("Password", password);
        agent.fill("Verify password", password);
        agent.click("Submit");
    });
}

#[test]
fn login_user() {
    solve("login-user", |agent| {
        let [user, password] = agent.asked("Enter the username \"{}\" and the password \"{}\"");
        agent.fill("Username", user);
        agent.fill("Password", password);
        agent.click("Login");
    });
}

#[test]
fn copy_paste() {
    solve("copy-paste", |agent| {
        agent.run(&["click", "--roles", "multiline"]);
        agent.run(&["press", "Mod+A Mod+C"]);
        agent.click_id(agent.read("input").iter().find(|it| it.value.is_empty()).unwrap().id);
        agent.run(&["press", "Mod+V"]);
        agent.click("Submit");
    });
}

/// The value must come through `read` to the letter, with its trailing space.
#[test]
fn copy_paste_2() {
    solve("copy-paste-2", |agent| {
        let [place] = agent.asked("Copy the text from the {} text area");
        let fields = agent.read("input");
        agent.fill_id(fields.last().unwrap().id, &fields[index(place)].value);
        agent.click("Submit");
    });
}
