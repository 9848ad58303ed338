//! A session of the real binary, and a site on loopback for it to open.

mod session;
mod site;

use std::path::PathBuf;

pub use session::{Outcome, Session};
pub use site::Site;

/// A folder that `scripts/test` fills. A test fails, and never skips, without it.
pub fn installed(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../target").join(name);
    assert!(folder.is_dir(), "{} is missing: run ./scripts/test, which installs it", folder.display());
    folder
}

/// The given key of each element in a list; "" where it is absent.
pub fn each(list: &serde_json::Value, key: &str) -> Vec<String> {
    let text = |item: &serde_json::Value| item[key].as_str().unwrap_or_default().to_owned();
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(text).collect()
}
