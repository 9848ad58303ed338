//! What each toolkit needs before it offers an accessibility tree.

use std::path::{Path, PathBuf};

use foveal_os::Environment;

/// With these, Qt, Chromium, Electron and Firefox offer their trees.
const TREE_VARIABLES: [(&str, &str); 3] =
    [("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"), ("ACCESSIBILITY_ENABLED", "1"), ("GNOME_ACCESSIBILITY", "1")];
const TREE_LIBRARIES: [&str; 5] = ["libatk-bridge", "libatk-wrapper", "libgtk-4", "libQt5Gui", "libQt6Gui"];
const GTK2_LIBRARY: &str = "libgtk-x11-2.0.so.0";
/// Each file with the Debian package that has it.
const GTK2_MODULES: [(&str, &str); 2] = [
    ("gtk-2.0/modules/libgail.so", "libgail-common"),
    ("gtk-2.0/modules/libatk-bridge.so", "libatk-adaptor"),
];
const JAVA_PACKAGE: &str = "libatk-wrapper-java-jni";
const JAVA_WRAPPER: &str = "/usr/share/java/java-atk-wrapper.jar";

fn find_library(name: &str) -> Option<PathBuf> {
    let folders =
        [format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH), "/usr/lib64".into(), "/usr/lib".into()];
    folders.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists())
}

fn missing_for_gtk2() -> Vec<&'static str> {
    GTK2_MODULES
        .iter()
        .filter(|(file, _)| find_library(file).is_none())
        .map(|(_, package)| *package)
        .collect()
}

/// Java ends at its start if it is asked for a wrapper that it cannot load, so this names both of its parts.
fn java_options() -> Option<String> {
    let library = find_library("jni/libatk-wrapper.so").filter(|_| Path::new(JAVA_WRAPPER).exists())?;
    Some(format!(
        "-Xbootclasspath/a:{JAVA_WRAPPER} -Dsun.boot.library.path={} \
         -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        library.parent()?.display()
    ))
}

/// Adds the variables with which every toolkit here offers its tree.
pub fn with_trees(environment: Environment) -> Environment {
    let gtk2 = missing_for_gtk2().is_empty().then(|| "gail:atk-bridge".to_owned());
    let added = [("GTK_MODULES", ":", gtk2), ("JAVA_TOOL_OPTIONS", " ", java_options())].map(
        |(name, joint, ours)| {
            let theirs = environment.get(name).filter(|it| !it.is_empty());
            ours.map(|ours| (name, theirs.map_or(ours.clone(), |theirs| [theirs, &ours].join(joint))))
        },
    );
    environment
        .with(added.iter().flatten().map(|(name, value)| (*name, value.as_str())).chain(TREE_VARIABLES))
}

fn libraries_of(pid: u32) -> String {
    std::fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default()
}

/// Whether it is worth waiting for the process to join the accessibility bus.
pub fn may_offer_a_tree(pid: u32) -> bool {
    let libraries = libraries_of(pid);
    TREE_LIBRARIES.iter().any(|library| libraries.contains(library))
}

/// Returns the Debian packages without which the process, or with none any installed toolkit, offers no tree.
pub fn missing_packages(pid: Option<u32>) -> Vec<&'static str> {
    let (uses_gtk2, uses_java) = match pid.map(libraries_of) {
        Some(libraries) => (libraries.contains(GTK2_LIBRARY), libraries.contains("libawt_xawt")),
        None => (find_library(GTK2_LIBRARY).is_some(), Path::new("/usr/bin/java").exists()),
    };
    let for_java = (uses_java && java_options().is_none()).then_some(JAVA_PACKAGE);
    missing_for_gtk2().into_iter().filter(|_| uses_gtk2).chain(for_java).collect()
}
