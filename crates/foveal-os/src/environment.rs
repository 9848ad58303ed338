//! A caller's environment variables, passed as data, since the daemon inherited its own from an earlier command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::system::files::{candidate_paths, is_runnable, registered_program};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    /// Returns this process's variables, except those that are not Unicode.
    pub fn current() -> Self {
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        Self(std::env::vars_os().filter_map(as_text).collect())
    }

    /// An empty variable counts as not set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(it, _)| is_same_name(it, name)).map(|it| it.1).filter(|value| !value.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    #[must_use]
    pub fn only(&self, names: &[&str]) -> Self {
        Self::default().with(names.iter().filter_map(|&name| Some((name, self.get(name)?))))
    }

    #[must_use]
    pub fn without(&self, names: &[&str]) -> Self {
        Self::default().with(self.iter().filter(|(name, _)| !names.iter().any(|it| is_same_name(it, name))))
    }

    #[must_use]
    pub fn with<'a>(mut self, variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        for (name, value) in variables {
            self.0.retain(|it, _| !is_same_name(it, name));
            self.0.insert(name.into(), value.into());
        }
        self
    }

    /// The file that a shell in `folder` would run for this name.
    pub fn find_program(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        let runnable = |path| candidate_paths(path, self).into_iter().find(|it| is_runnable(it));
        if name.contains(std::path::is_separator) {
            return runnable(folder.join(name));
        }
        let mut folders = self.get("PATH").into_iter().flat_map(std::env::split_paths);
        folders
            .find_map(|it| runnable(folder.join(it).join(name)))
            .or_else(|| runnable(registered_program(name)?))
    }
}

/// Windows writes `Path` for `PATH`.
fn is_same_name(a: &str, b: &str) -> bool {
    if cfg!(windows) { a.eq_ignore_ascii_case(b) } else { a == b }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_same_in_any_case() {
        let environment = Environment::default().with([("Path", "a"), ("Api_Key", "b")]);
        assert_eq!(environment.get("PATH"), Some("a"));
        let changed = environment.without(&["API_KEY"]).with([("PATH", "c")]);
        assert_eq!(changed.iter().collect::<Vec<_>>(), [("PATH", "c")]);
    }

    #[test]
    fn a_program_is_found_by_the_extensions_of_pathext_in_their_order() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["tool", "tool.cmd", "tool.exe", "v1.2.exe", "notes.txt"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let found = |extensions, name| {
            let variables = [("Path", folder.path().to_str().unwrap()), ("PathExt", extensions)];
            let path = Environment::default().with(variables).find_program(name, folder.path())?;
            Some(path.file_name()?.to_str()?.to_owned())
        };
        assert_eq!(found("", "tool").unwrap(), "tool.exe");
        assert_eq!(found(".CMD;.EXE", "tool").unwrap(), "tool.cmd");
        assert_eq!(found(".CMD", "./tool.exe").unwrap(), "tool.exe");
        assert_eq!(found("", "v1.2").unwrap(), "v1.2.exe");
        assert_eq!(found(".TXT", "notes.txt"), None);
    }
}
