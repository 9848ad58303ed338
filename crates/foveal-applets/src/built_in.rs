//! The applets that ship in the binary. A folder with the same slug overrides one, but gets none of its permissions.

use crate::ASSETS;
use crate::parts::{Applet, FILES};

pub fn slugs() -> impl Iterator<Item = &'static str> {
    let folders = ASSETS.get_dir("built-in").into_iter().flat_map(|it| it.dirs());
    folders.filter_map(|it| it.path().file_name()?.to_str())
}

pub fn named(slug: &str) -> Option<Applet> {
    let part = |name| ASSETS.get_file(format!("built-in/{slug}/{name}"))?.contents_utf8();
    let [meta, html, js, css, test] = FILES.map(|name| part(name).unwrap_or_default().to_owned());
    Some(Applet { meta: serde_json::from_str(&meta).ok()?, html, js, css, test, is_built_in: true })
}

/// Returns the globals that this applet has and no other does.
pub fn permissions(slug: &str, applet: &Applet) -> &'static [&'static str] {
    match slug {
        "test-harness" if applet.is_built_in => &["listApplets", "testApplet"],
        "visual-diff" if applet.is_built_in => &["diffPictures"],
        "camera-ocr" if applet.is_built_in => &["recognizeText"],
        _ => &[],
    }
}
