//! The applets that ship in the binary. A folder with the same slug overrides one, but gets none of its permissions.

use crate::parts::Applet;

macro_rules! built_in {
    ($slug:literal, $permissions:expr) => {
        BuiltIn {
            slug: $slug,
            permissions: $permissions,
            files: [
                include_str!(concat!("../assets/applets/built-in/", $slug, "/meta.json")),
                include_str!(concat!("../assets/applets/built-in/", $slug, "/content.html")),
                include_str!(concat!("../assets/applets/built-in/", $slug, "/script.js")),
                include_str!(concat!("../assets/applets/built-in/", $slug, "/style.css")),
                include_str!(concat!("../assets/applets/built-in/", $slug, "/test.yaml")),
            ],
        }
    };
}

struct BuiltIn {
    slug: &'static str,
    /// Globals that no other applet has.
    permissions: &'static [&'static str],
    files: [&'static str; 5],
}

static BUILT_IN: [BuiltIn; 4] = [
    built_in!("camera-ocr", &[]),
    built_in!("sketch-pad", &[]),
    built_in!("test-harness", &["listApplets", "testApplet"]),
    built_in!("visual-diff", &["diffPictures"]),
];

pub fn slugs() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|it| it.slug)
}

pub fn named(slug: &str) -> Option<Applet> {
    let [meta, html, js, css, test] = BUILT_IN.iter().find(|it| it.slug == slug)?.files.map(String::from);
    Some(Applet { meta: serde_json::from_str(&meta).ok()?, html, js, css, test, is_built_in: true })
}

pub fn permissions(slug: &str, applet: &Applet) -> &'static [&'static str] {
    BUILT_IN.iter().find(|it| applet.is_built_in && it.slug == slug).map_or(&[], |it| it.permissions)
}
