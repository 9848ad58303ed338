//! The document in an applet's frame: the runtime, which runs first, and then the applet's own HTML.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foveal_agent::report::THEME;
use serde_json::json;

use crate::built_in;
use crate::parts::Applet;
use crate::slug::Slug;

/// `sandbox` is here as well as on the frame, so that it holds if the document is opened by itself.
pub const POLICY: &str = "sandbox allow-scripts allow-forms; default-src 'none'; \
    script-src 'unsafe-inline' 'unsafe-eval' data: blob:; style-src 'unsafe-inline' data: blob:; \
    img-src data: blob:; media-src data: blob:; font-src data: blob:; connect-src data: blob:; \
    worker-src data: blob:; frame-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";

const CONTROLS: &str = include_str!("../assets/applets/controls.css");
const MODULES: [&str; 7] = [
    include_str!("../assets/applets/frame/clicks.js"),
    include_str!("../assets/applets/frame/console.js"),
    include_str!("../assets/applets/frame/sheets.js"),
    include_str!("../assets/applets/frame/clone.js"),
    include_str!("../assets/applets/frame/picture.js"),
    include_str!("../assets/applets/frame/source.js"),
    include_str!("../assets/applets/frame/runtime.js"),
];

/// One classic script, since a module would run after the applet's own scripts and needs the network.
static RUNTIME: LazyLock<String> = LazyLock::new(|| {
    let lines = MODULES.iter().flat_map(|it| it.lines()).filter(|line| !line.starts_with("import "));
    lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
});

/// All that is added is on the first line, so line numbers are those of `content.html`. The script and the style
/// are data for the runtime, and never pass through the HTML parser.
pub fn compose(slug: &Slug, applet: &Applet) -> String {
    let has_theme = applet.meta.get("theme").is_some_and(|it| it == true);
    let setup = json!({
        "js": applet.js,
        "css": applet.css,
        "theme": if has_theme { [THEME, CONTROLS].concat() } else { String::new() },
        "permissions": built_in::permissions(slug.as_str(), applet),
    });
    let script =
        format!("(() => {{'use strict';\n{}\nstart({setup});}})()\n//# sourceURL=foveal-runtime", *RUNTIME);
    format!(
        "<!doctype html><script src=\"data:text/javascript;charset=utf-8;base64,{}\"></script>{}",
        BASE64_STANDARD.encode(script),
        without_own_links(&applet.html)
    )
}

/// A whole document often links to the other parts, which the runtime brings in already.
fn without_own_links(html: &str) -> String {
    let mut html = html.to_owned();
    for (attribute, file) in [("src", "script.js"), ("href", "style.css")] {
        for (quote, folder) in ["\"", "'", ""].into_iter().flat_map(|it| [(it, ""), (it, "./")]) {
            let value = format!("{quote}{folder}{file}{quote}");
            html = html.replace(&format!(" {attribute}={value}"), &format!(" data-part={value}"));
        }
    }
    html
}
