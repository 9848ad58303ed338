//! Finds the DevTools address of a browser that the user runs, from the file that it keeps in its data folder.

use std::path::{Path, PathBuf};

use foveal_core::error::{Code, Error, Result};
use foveal_core::text_file::read_text;
use foveal_os::{Environment, open_file};

const PORT_FILE: &str = "DevToolsActivePort";
pub const DEBUGGING_HINT: &str = "in Chrome 144 or later, switch remote debugging on at chrome://inspect/#remote-debugging, \
    and allow the connection when Chrome asks; --profile DIR names a data folder that is not the usual one";

fn usual_folders(environment: &Environment) -> Vec<PathBuf> {
    let variable = |name: &str| environment.get(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let in_home = |path: &str| variable("HOME").map(|home| home.join(path));
    let under = |base: Option<PathBuf>, names: &[&str]| {
        Vec::from_iter(names.iter().filter_map(|name| Some(base.as_ref()?.join(name))))
    };
    let names = ["Google/Chrome", "Google/Chrome Beta", "Google/Chrome Dev", "Chromium"];
    if cfg!(windows) {
        let folders =
            under(variable("LOCALAPPDATA"), &[&names[..], &["Google/Chrome SxS", "Microsoft/Edge"]].concat());
        folders.iter().map(|it| it.join("User Data")).collect()
    } else if cfg!(target_os = "macos") {
        under(
            in_home("Library/Application Support"),
            &[&names[..], &["Google/Chrome Canary", "Microsoft Edge"]].concat(),
        )
    } else {
        let base = variable("CHROME_CONFIG_HOME").or(variable("XDG_CONFIG_HOME")).or(in_home(".config"));
        let mut folders = under(
            base,
            &["google-chrome", "google-chrome-beta", "google-chrome-unstable", "chromium", "microsoft-edge"],
        );
        folders.extend(
            variable("CHROME_USER_DATA_DIR").into_iter().chain(in_home("snap/chromium/common/chromium")),
        );
        folders
    }
}

/// Returns the addresses to try, that of the latest browser first. A browser that has ended may have left its file.
pub fn running_browsers(folder: Option<&Path>, environment: &Environment) -> Result<Vec<String>> {
    let address_in = |folder: &PathBuf| {
        let file = open_file(&folder.join(PORT_FILE)).ok()?;
        let written = file.metadata().and_then(|it| it.modified()).ok();
        let text = read_text(Ok(file), PORT_FILE, 1 << 20).ok()?;
        let (port, path) = text.trim().split_once('\n').filter(|it| it.1.starts_with('/'))?;
        Some((written, format!("ws://127.0.0.1:{}{path}", port.trim().parse::<u16>().ok()?)))
    };
    let folders = folder.map_or_else(|| usual_folders(environment), |it| vec![it.into()]);
    let mut found = Vec::from_iter(folders.iter().filter_map(address_in));
    found.sort_by(|a, b| b.cmp(a));
    if found.is_empty() {
        return Err(
            Error::new(Code::Unavailable, "no browser of yours allows remote debugging").hint(DEBUGGING_HINT)
        );
    }
    Ok(found.into_iter().map(|it| it.1).collect())
}
