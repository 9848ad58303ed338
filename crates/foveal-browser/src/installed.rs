//! Finding a browser where each system keeps one.

use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;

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

pub(crate) const INSTALL_HINT: &str = match cfg!(target_os = "linux") {
    true => {
        "install Chromium, Chrome or Edge (on Debian: `sudo apt-get install chromium`), \
         or set FOVEAL_BROWSER to the path of one"
    }
    false => "install Chrome, Edge or Chromium, or set FOVEAL_BROWSER to the path of one",
};

/// Returns the browser that `FOVEAL_BROWSER` names, or else the first of the usual ones that is installed.
pub fn find_browser(environment: &Environment, folder: &Path) -> Result<PathBuf> {
    let find = |name: &str| environment.find_program(name, folder);
    let missing = |message: String| Error::new(Code::Unavailable, message).hint(INSTALL_HINT);
    match environment.get("FOVEAL_BROWSER") {
        Some(name) => {
            find(name).ok_or_else(|| missing(format!("FOVEAL_BROWSER is {name}, which is not a program")))
        }
        None => candidates(std::env::consts::OS, environment)
            .iter()
            .find_map(|it| find(it))
            .ok_or_else(|| missing("no browser was found".into())),
    }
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
