//! Linux's table of processes, in /proc.

use std::fs;

use super::processes::{Process, State};

/// The fields after the name, of which the first is the state as `ps` abbreviates it.
fn status_of(id: u32) -> Option<String> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    Some(String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.to_owned())
}

pub(super) fn one(id: u32) -> Option<Process> {
    let status = status_of(id)?;
    let fields: Vec<&str> = status.split(' ').collect();
    let &[state, parent, _, session, ..] = &fields[..] else { return None };
    Some(Process {
        id,
        parent: parent.parse().ok()?,
        // It is -1 for a process that is being collected.
        session: session.parse().unwrap_or_default(),
        started: fields.get(19)?.parse().ok()?,
        state: match state {
            "T" | "t" => State::Stopped,
            "Z" => State::Ended,
            _ => State::Alive,
        },
    })
}

pub(super) fn all() -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| one(entry.file_name().to_str()?.parse().ok()?)).collect()
}

pub fn children_of(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists =
        String::from_iter(threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()));
    lists.split_whitespace().filter_map(|it| it.parse().ok()).collect()
}

/// Whether the process's main thread is running or runnable.
pub fn is_busy(id: u32) -> bool {
    status_of(id).is_some_and(|status| status.starts_with('R'))
}

/// The file name of the program that it was started as.
pub fn process_name(id: u32) -> Option<String> {
    let words = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let program = String::from_utf8_lossy(words.split(|&byte| byte == 0).next()?).into_owned();
    Some(program.split(" -").next()?.rsplit('/').next()?.to_owned())
}

/// The name of the script, module or class that the process runs, if its program is an interpreter.
pub fn script_name(id: u32) -> Option<String> {
    const INTERPRETERS: [&str; 11] =
        ["python", "perl", "ruby", "node", "gjs", "lua", "wish", "tclsh", "java", "mono", "php"];
    const FLAGS_WITH_A_VALUE: [&str; 6] = ["-cp", "-classpath", "--class-path", "-c", "-W", "-X"];
    let program = process_name(id)?;
    INTERPRETERS
        .contains(&program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
        .then_some(())?;
    let line = fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?;
    let words = Vec::from_iter(line.split('\0'));
    let is_the_script = |pair: &&[&str]| !pair[1].starts_with('-') && !FLAGS_WITH_A_VALUE.contains(&pair[0]);
    let script = std::path::Path::new(words.windows(2).find(is_the_script)?[1]);
    Some(
        if script.is_absolute() || program != "java" { script.file_stem()? } else { script.file_name()? }
            .to_str()?
            .to_owned(),
    )
}
