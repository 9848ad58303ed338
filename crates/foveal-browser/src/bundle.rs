//! Joins the injected scripts. They are ES modules so that linters and the type checker can read
//! them; a page gets them as one function, with the imports and exports taken out.

use std::sync::LazyLock;

/// A module comes after those whose values it needs while it loads.
const MODULES: &[&str] = &[
    include_str!("../injected/walk/findings.js"),
    include_str!("../injected/cache-deps.js"),
    include_str!("../injected/flat-tree.js"),
    include_str!("../injected/hooks-channel.js"),
    include_str!("../injected/registry.js"),
    include_str!("../injected/transient-messages.js"),
    include_str!("../injected/next-frame.js"),
    include_str!("../injected/activity.js"),
    include_str!("../injected/walk/node.js"),
    include_str!("../injected/walk/clip.js"),
    include_str!("../injected/walk/stacking.js"),
    include_str!("../injected/visibility/colour.js"),
    include_str!("../injected/visibility/effects.js"),
    include_str!("../injected/visibility/boxes.js"),
    include_str!("../injected/visibility/background.js"),
    include_str!("../injected/visibility/visibility.js"),
    include_str!("../injected/text-map.js"),
    include_str!("../injected/walk/editors.js"),
    include_str!("../injected/walk/roles.js"),
    include_str!("../injected/walk/pictures.js"),
    include_str!("../injected/pdf-viewer.js"),
    include_str!("../injected/walk/names.js"),
    include_str!("../injected/walk/controls.js"),
    include_str!("../injected/walk/pressable.js"),
    include_str!("../injected/walk/text.js"),
    include_str!("../injected/walk/icons.js"),
    include_str!("../injected/walk/chosen.js"),
    include_str!("../injected/walk/builder.js"),
    include_str!("../injected/walk/element-info.js"),
    include_str!("../injected/walk/selectors.js"),
    include_str!("../injected/walk/style-rules.js"),
    include_str!("../injected/walk/changes.js"),
    include_str!("../injected/walk/subtrees.js"),
    include_str!("../injected/walk/walk.js"),
    include_str!("../injected/walk/rows.js"),
    include_str!("../injected/walk/read.js"),
    include_str!("../injected/act/aim.js"),
    include_str!("../injected/act/guard.js"),
    include_str!("../injected/act/fields.js"),
    include_str!("../injected/act/words.js"),
    include_str!("../injected/act/scrolling.js"),
    include_str!("../injected/act/clipboard.js"),
    include_str!("../injected/act/drop.js"),
    include_str!("../injected/visibility/cover.js"),
    include_str!("../injected/lazy-content.js"),
    include_str!("../injected/walk/hosts.js"),
    include_str!("../injected/shown-table.js"),
    include_str!("../injected/shown-html.js"),
    include_str!("../injected/source-texts.js"),
    include_str!("../injected/inspect.js"),
    include_str!("../injected/storage.js"),
    include_str!("../injected/view.js"),
    include_str!("../injected/main.js"),
];

/// The hooks, in the same order. The last one tells the isolated world that all are ready.
const HOOK_MODULES: &[&str] = &[
    include_str!("../injected/page/intercept.js"),
    include_str!("../injected/page/tasks.js"),
    include_str!("../injected/page/printing.js"),
    include_str!("../injected/page/permissions.js"),
    include_str!("../injected/page/file-pickers.js"),
    include_str!("../injected/page/file-use.js"),
    include_str!("../injected/page/scroll-watchers.js"),
    include_str!("../injected/page/style-edits.js"),
    include_str!("../injected/page/listeners.js"),
    include_str!("../injected/page/frame-work.js"),
    include_str!("../injected/page/hooks.js"),
];

/// The script for the isolated world of every frame. Running it twice does no harm.
pub static ISOLATED: LazyLock<String> = LazyLock::new(|| {
    let body = joined(MODULES);
    // An element with that id would pass for the global, so the test is for an own property.
    format!("if (!Object.hasOwn(globalThis, 'foveal')) (() => {{'use strict';\n{body}}})();")
});

/// A function that stops the clock of the world that it runs in.
pub static FIX_CLOCK: LazyLock<String> =
    LazyLock::new(|| without_module_syntax(include_str!("../injected/page/fix-clock.js")));

/// The script for the page's own world.
pub static HOOKS: LazyLock<String> =
    LazyLock::new(|| format!("(() => {{'use strict';\n{}}})();", joined(HOOK_MODULES)));

pub static EXPORT_VALUE: LazyLock<String> =
    LazyLock::new(|| without_module_syntax(include_str!("../injected/page/export-value.js")));

fn joined(modules: &[&str]) -> String {
    modules.iter().copied().map(without_module_syntax).collect()
}

fn without_module_syntax(module: &str) -> String {
    let mut in_import = false;
    let mut out = String::with_capacity(module.len());
    for line in module.lines() {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            out.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn no_two_modules_declare_the_same_name() {
        for script in [&*super::ISOLATED, &*super::HOOKS] {
            let mut names = HashSet::new();
            for line in script.lines() {
                let keywords = ["function ", "async function ", "const ", "let ", "class "];
                if let Some(rest) = keywords.iter().find_map(|keyword| line.strip_prefix(keyword)) {
                    let name = rest.split(['(', ' ']).next().unwrap();
                    assert!(name == "{" || names.insert(name), "{name} is declared twice");
                }
            }
            assert!(names.contains("FRAME_MS"));
        }
    }
}
