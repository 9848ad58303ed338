//! Finds the browsers that are installed: foveal's own download, and those where each system keeps them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;

use crate::snap::is_a_snap;

/// The folder under `FOVEAL_HOME` with one folder for each version that was downloaded.
pub const DOWNLOADED_BROWSERS: &str = "browsers";
const ON_THE_PATH: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "msedge",
];
const MACOS_APPLICATIONS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];
/// The variables that name the folders of one user's programs, and of everyone's.
const WINDOWS_FOLDERS: [&str; 3] = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];

pub(crate) const INSTALL_HINT: &str = "run `foveal install browser`, install Chromium, Chrome or Edge, or set FOVEAL_BROWSER to the path of one";
const WSL_HINT: &str =
    "under WSL, foveal needs a browser for Linux: run `foveal install browser`, or use foveal for Windows";

/// Returns the browser that `FOVEAL_BROWSER` names, or else all that are installed, the likeliest to work first.
pub fn find_browsers(environment: &Environment, folder: &Path, home: &Path) -> Result<Vec<PathBuf>> {
    let find = |name: &str| environment.find_program(name, folder);
    let missing = |message: String, hint| Error::new(Code::Unavailable, message).hint(hint);
    if let Some(name) = environment.get("FOVEAL_BROWSER") {
        return match find(name) {
            None => Err(missing(format!("FOVEAL_BROWSER is {name}, which is not a program"), INSTALL_HINT)),
            Some(it) if is_foreign(&it) => {
                Err(missing(format!("FOVEAL_BROWSER is {name}, which is for Windows"), WSL_HINT))
            }
            Some(it) => Ok(vec![it]),
        };
    }
    let newest = downloaded_versions(home).iter().rev().find_map(|it| program_of_download(it));
    let usual = candidates(std::env::consts::OS, environment);
    let (foreign, mut found): (Vec<_>, Vec<_>) =
        newest.into_iter().chain(usual.iter().filter_map(|it| find(it))).partition(|it| is_foreign(it));
    let mut files = HashSet::new();
    found.retain(|it| files.insert(it.canonicalize().ok()));
    found.sort_by_key(|it| is_a_snap(it));
    let is_wsl = !foreign.is_empty() || environment.get("WSL_DISTRO_NAME").is_some();
    match found.is_empty() {
        true => Err(missing("no browser was found".into(), if is_wsl { WSL_HINT } else { INSTALL_HINT })),
        false => Ok(found),
    }
}

/// Whether it is a Windows program, or a link to one, on another system. WSL starts such a browser, but cannot give it its pipes.
fn is_foreign(program: &Path) -> bool {
    let is_exe = |path: PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("exe"));
    !cfg!(windows) && program.canonicalize().is_ok_and(is_exe)
}

/// Returns the folders that `install browser` has made, the oldest version first.
pub fn downloaded_versions(home: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(home.join(DOWNLOADED_BROWSERS)).into_iter().flatten().flatten();
    let mut versions = Vec::from_iter(entries.filter_map(|entry| {
        let numbers: Option<Vec<u32>> =
            entry.file_name().to_str()?.split('.').map(|it| it.parse().ok()).collect();
        Some((numbers?, entry.path()))
    }));
    versions.sort();
    versions.into_iter().map(|(_, folder)| folder).collect()
}

/// Returns the program in a version's folder. Its archive has one folder, which is named after the platform.
pub fn program_of_download(version: &Path) -> Option<PathBuf> {
    let program = match std::env::consts::OS {
        "macos" => "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        "windows" => "chrome.exe",
        _ => "chrome",
    };
    let mut programs = std::fs::read_dir(version).ok()?.flatten().map(|it| it.path().join(program));
    programs.find(|it| foveal_os::is_runnable(it))
}

/// Paths come first, since what is on `PATH` there is often a script that would not pass the pipes on.
fn candidates(system: &str, environment: &Environment) -> Vec<String> {
    let mut paths = Vec::new();
    if system == "windows" {
        for program in WINDOWS_PROGRAMS {
            let folders = WINDOWS_FOLDERS.iter().filter_map(|it| environment.get(it));
            paths.extend(folders.map(|folder| format!(r"{folder}\{program}")));
        }
    } else if system == "macos" {
        for name in MACOS_APPLICATIONS {
            let homes = [Some(""), environment.get("HOME")].into_iter().flatten();
            paths.extend(homes.map(|home| format!("{home}/Applications/{name}.app/Contents/MacOS/{name}")));
        }
    }
    paths.into_iter().chain(ON_THE_PATH.map(String::from)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places_with_chrome_before_edge() {
        let variables = [("HOME", "/Users/ada"), ("ProgramFiles", r"D:\P"), ("ProgramFiles(x86)", r"D:\P86")];
        let on = |system| candidates(system, &Environment::default().with(variables));
        assert_eq!(on("linux"), ON_THE_PATH);
        assert_eq!(on("macos")[1], "/Users/ada/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
        assert_eq!(on("windows")[0], r"D:\P\Google\Chrome\Application\chrome.exe");
        assert_eq!(on("windows")[5], r"D:\P86\Microsoft\Edge\Application\msedge.exe");
    }
}
