//! Opens a page in the user's own browser, never through a shell.

use std::process::{Command, Stdio};

const USUAL: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Returns at once. If no browser opens, `complain` gets a notice for the user, from another thread.
pub fn open_in_browser(url: &str, complain: impl FnOnce(&str) + Send + 'static) {
    let commands = commands(&std::env::var("BROWSER").unwrap_or_default(), url);
    // A browser that was not yet running may return only when it is closed.
    std::thread::spawn(move || {
        let mut failures = Vec::new();
        for words in commands {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            match command.status() {
                Ok(status) if status.success() || status.code().is_none() => return,
                Ok(status) => failures.push(format!("{}: {status}", words[0])),
                Err(error) => failures.push(format!("{}: {error}", words[0])),
            }
        }
        complain(&format!("No browser could be opened ({}). Open the URL yourself.", failures.join("; ")));
    });
}

/// `BROWSER` lists commands between colons. In each, `%s` stands for the URL, which otherwise comes last.
fn commands(browser: &str, url: &str) -> Vec<Vec<String>> {
    let words_of = |entry: &str| match std::path::Path::new(entry).is_file() {
        true => Some(vec![entry.to_owned()]),
        false => shlex::split(entry).filter(|words| !words.is_empty()),
    };
    let mut commands: Vec<_> = browser.split(':').filter_map(words_of).collect();
    if commands.is_empty() {
        commands.push(vec![USUAL.into()]);
    }
    for words in &mut commands {
        if words.iter().any(|word| word.contains("%s")) {
            words.iter_mut().for_each(|word| *word = word.replace("%s", url));
        } else {
            words.push(url.into());
        }
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_is_always_one_word() {
        let url = "http://127.0.0.1:1/?token=a;b c";
        assert_eq!(commands("", url), [[USUAL, url]]);
        assert_eq!(commands("one --app=%s:'t wo'", url), [["one", &format!("--app={url}")], ["t wo", url]]);
    }
}
