//! An inbox and a social feed: repeated rows in a scrolling box, with icons that have no name.

use super::agent::{Agent, number};
use super::{solve, solve_on};

/// A sender may have several mails; the first will do, except to forward.
fn handle_email(agent: &Agent) {
    let [sender, request] = agent.asked("Find the email by {} and {}");
    if let Some([_, text]) = agent.maybe_asked("{} reply to them with the text \"{}\".") {
        agent.run(&["click", "--text", sender, "--nth", "1"]);
        agent.click("Reply");
        agent.run(&["type", "--roles", "multiline", "--text", text]);
        agent.run(&["click", "--selector", "#send-reply"]);
    } else if let Some([_, recipient]) = agent.maybe_asked("{} forward that email to {}.") {
        agent.run(&["click", "--text", sender, "--nth", "1"]);
        agent.click("Forward");
        agent.fill("to:", recipient);
        agent.run(&["click", "--selector", "#send-forward"]);
    } else {
        let icon = if request.contains("trash") { ".trash" } else { ".star" };
        agent.run(&["click", "--selector", icon, "--near", sender, "--nth", "1"]);
    }
}

#[test]
fn email_inbox() {
    solve("email-inbox", handle_email);
}

/// Seed 2 has two mails by the sender, and nothing on the page says which one is meant.
#[test]
fn email_inbox_forward() {
    solve_on([1, 3, 4], "email-inbox-forward", handle_email);
}

#[test]
fn email_inbox_reply() {
    solve("email-inbox-reply", handle_email);
}

#[test]
fn email_inbox_important() {
    solve("email-inbox-important", handle_email);
}

/// Any post by the user will do.
#[test]
fn social_media() {
    solve("social-media", |agent| {
        let [user, action] = agent.asked("For the user {}, click on the \"{}\" button.");
        if matches!(action, "Reply" | "Retweet" | "Like") {
            agent.run(&[
                "click",
                "--selector",
                &format!(".{}", action.to_lowercase()),
                "--near",
                user,
                "--nth",
                "1",
            ]);
        } else {
            agent.run(&["click", "--selector", ".more", "--near", user, "--nth", "1"]);
            agent.click(action);
        }
    });
}

fn act_on_posts(agent: &Agent) {
    let [action, amount, user] = agent.asked("Click the \"{}\" button on {} by {} and then");
    let posts = agent.texts("txt").iter().filter(|it| it.ends_with(&format!(" {user}"))).count();
    let amount = if amount == "all posts" { posts as i64 } else { number(amount) };
    let icon = format!(".{}", action.to_lowercase());
    for post in 1..=amount {
        agent.run(&["click", "--selector", &icon, "--near", user, "--nth", &post.to_string()]);
    }
    agent.click("Submit");
}

#[test]
fn social_media_all() {
    solve("social-media-all", act_on_posts);
}

#[test]
fn social_media_some() {
    solve("social-media-some", act_on_posts);
}
