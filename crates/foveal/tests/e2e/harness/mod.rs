//! A session of the real binary, and a site on loopback for it to open.

mod background;
mod devtools;
mod gate;
pub mod junit;
pub mod model;
mod outside;
mod relay;
mod session;
mod shared_browsers;
mod site;
pub mod vendor;

use std::path::PathBuf;

pub use background::Background;
pub use foveal_test_support::eventually;
pub use gate::Gate;
pub use outside::{OutsideBrowser, QUIET_BROWSER, TlsServer, VirtualDisplay, installed_browser};
pub use relay::DevToolsRelay;
pub use session::{Outcome, Session};
pub use site::{Response, Site};

/// A folder that `scripts/test` fills. A test fails, and never skips, without it.
pub fn installed(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../target").join(name);
    assert!(
        folder.is_dir(),
        "{} is missing: ./scripts/test installs it, with `selenium::` for the grid",
        folder.display()
    );
    folder
}

/// The given key of each element in a list; "" where it is absent.
pub fn each(list: &serde_json::Value, key: &str) -> Vec<String> {
    let text = |item: &serde_json::Value| item[key].as_str().unwrap_or_default().to_owned();
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(text).collect()
}

/// The picture that a reply names.
pub fn picture(reply: &serde_json::Value) -> image::RgbImage {
    image::open(reply["image"]["path"].as_str().unwrap()).unwrap().into_rgb8()
}

/// A negative id means that process group.
pub fn signal(name: &str, id: i64) {
    let _ = std::process::Command::new("bash").arg("-c").arg(format!("kill -{name} -- {id}")).status();
}

/// `doctor` has this check only on a machine whose Java or GTK 2 lacks a package.
pub fn toolkit_check() -> &'static [&'static str] {
    if foveal_daemon::missing_toolkit_packages().is_some() { &["toolkits"] } else { &[] }
}
