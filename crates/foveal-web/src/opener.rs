//! Opens a page in the user's own browser, never through a shell.

use std::process::{Command, Stdio};

const SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

/// Returns at once. If no browser opens, `on_failure` gets a notice for the user, from another thread.
pub fn open_in_browser(url: &str, on_failure: impl FnOnce(&str) + Send + 'static) {
    let commands = commands(&std::env::var("BROWSER").unwrap_or_default(), url);
    let url = url.to_owned();
    // A browser that was not yet running may return only when it is closed.
    std::thread::spawn(move || {
        let mut failures = Vec::new();
        if commands.is_empty() {
            // On Windows, `open::that` would go through PowerShell.
            let opened = if cfg!(windows) { open::that_detached(&url) } else { open::that(&url) };
            let Err(error) = opened else { return };
            failures.push(error.to_string());
        }
        for words in commands {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            match command.status() {
                Ok(status) if status.success() || status.code().is_none() => return,
                Ok(status) => failures.push(format!("{}: {status}", words[0])),
                Err(error) => failures.push(format!("{}: {error}", words[0])),
            }
        }
        on_failure(&format!("No browser could be opened ({}). Open the URL yourself.", failures.join("; ")));
    });
}

/// Parses `BROWSER`, a list like `PATH`. In each command, `%s` stands for the URL, which otherwise comes last.
fn commands(browser: &str, url: &str) -> Vec<Vec<String>> {
    let words_of = |entry: &str| match std::path::Path::new(entry).is_file() {
        true => Some(vec![entry.to_owned()]),
        false if cfg!(windows) => shlex::split(&entry.replace('\\', r"\\")),
        false => shlex::split(entry),
    };
    let entries = browser.split(SEPARATOR);
    let mut commands: Vec<_> = entries.filter_map(words_of).filter(|words| !words.is_empty()).collect();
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
        assert!(commands("", url).is_empty());
        let two = format!("one --app=%s{SEPARATOR}'t wo'");
        assert_eq!(commands(&two, url), [["one", &format!("--app={url}")], ["t wo", url]]);
        #[cfg(windows)]
        assert_eq!(commands(r#""C:\a b\c.exe" -n"#, url), [[r"C:\a b\c.exe", "-n", url]]);
    }
}
